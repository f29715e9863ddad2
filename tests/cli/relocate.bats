#!/usr/bin/env bats
# ptunpack relocate, after a move, a copy or plain tar.
load ../helpers/common
load ../helpers/relocation

setup_file() {
    pack_varied_env
}

teardown() {
    unseal "$BATS_TEST_TMPDIR" && nothing_crashed
}

move() {
    mv "$1" "$2"
    ptunpack relocate "${@:2}"
}

@test "a tree moved twice equals one unpacked there" {
    expected=$(fresh_fingerprint c)
    ptunpack -q "$BUNDLE" a
    move a "b 环境"
    move "b 环境" c
    [[ $(fingerprint c) == "$expected" ]]
}

@test "a tree in place is left alone, even if it is read-only" {
    ptunpack -q "$BUNDLE" a
    chmod -R a-w a
    run -0 ptunpack relocate a/
    [[ $output == *"already relocated for $PWD/a" ]]
}

@test "a tree opened by plain tar relocates itself" {
    need zstd
    mkdir a
    tar -C a -xf "$BUNDLE"
    run -0 ptunpack verify a
    [[ $output == *"not relocated yet"* ]]
    a/.ptpack/ptunpack relocate a
    [[ $(a/bin/where) == "$PWD/a/share/hello.txt" ]]
    ptunpack verify a
}

@test "relocating a copy leaves the original alone, even through hard links" {
    ptunpack -q "$BUNDLE" a
    echo "$PWD/a" >a/share/later.txt
    before=$(fingerprint a)
    for option in -r -al; do
        cp "$option" a "copy$option"
        run -0 ptunpack relocate "copy$option"
        [[ $output != *edited* ]]
        [[ $("copy$option/bin/hello") == "$PWD/copy$option" ]]
        ptunpack verify "copy$option"
    done
    [[ $(fingerprint a) == "$before" ]]
}

@test "the prefix is the name that the user gave, and later files may know the other" {
    mkdir real
    ln -s real home
    ptunpack -q "$BUNDLE" a
    mv a real/b
    (cd home && ptunpack relocate b)
    [[ $(real/b/bin/hello) == "$PWD/home/b" ]]
    echo "$PWD/real/b/lib" >real/b/later.pth
    move real/b c
    [[ $(<c/later.pth) == "$PWD/c/lib" ]]
}

@test "edited and added files are reported, and follow every move" {
    ptunpack -q "$BUNDLE" a
    echo "echo edited $PWD/a/lib $PWD/ab" >>a/bin/hello
    echo "$PWD/a/share" >a/share/hello.txt
    printf '#!%s/bin/python\n' "$PWD/a" >a/bin/later
    ln -s "$PWD/a/share" a/later-link
    mv a "b b"
    run -0 ptunpack relocate "b b"
    [[ $output == *"edited since"*"2 files: bin/hello, share/hello.txt"* ]]
    [[ $output == *"added since"*"2 files: bin/later, later-link"* ]]
    move "b b" c
    [[ $(c/bin/hello) == "$PWD/c"$'\n'"edited $PWD/c/lib $PWD/ab" ]]
    [[ $(<c/share/hello.txt) == "$PWD/c/share" ]]
    [[ $(<c/bin/later) == "#!$PWD/c/bin/python" ]]
    [[ $(readlink c/later-link) == "$PWD/c/share" ]]
}

@test "a tree may move into a folder of its own old name" {
    ptunpack -q "$BUNDLE" a
    echo "$PWD/a/lib" >a/later.pth
    mv a v1
    mkdir a
    move v1 a/v1
    [[ $(<a/v1/later.pth) == "$PWD/a/v1/lib" ]]
}

@test "an added program keeps finding its library, and other added binaries are reported" {
    ptunpack -q "$BUNDLE" a
    cc -shared -fPIC -o a/lib/libanswer.so "$FIXTURES/relocation/answer.c"
    cc -DPROGRAM -o a/bin/answer "$FIXTURES/relocation/answer.c" -La/lib -lanswer -Wl,-rpath,"$PWD/a/lib"
    where_program a/bin/built "$PWD/a"
    cp a/bin/built built
    mv a somewhere-longer
    run -0 ptunpack relocate somewhere-longer
    [[ $output == *"cannot be rewritten safely: 1 file: bin/built"* ]]
    [[ $(somewhere-longer/bin/answer) == 42 ]]
    cmp built somewhere-longer/bin/built
}

@test "bytecode does not keep the old prefix when the new one is as long" {
    need python3
    ptunpack -q "$BUNDLE" a
    echo "print('$PWD/a')" >a/lib/placed.py
    python3 -m compileall -q a/lib
    move a b
    [[ $(PYTHONPATH=b/lib python3 -c 'import placed') == "$PWD/b" ]]
}

@test "no symlink is followed out of the tree" {
    ptunpack -q "$BUNDLE" a
    mv a/bin outside
    ln -s "$PWD/outside" a/bin
    before=$(fingerprint outside)
    mv a b
    run -0 ptunpack relocate b
    [[ $output == *"missing, so not relocated"*"bin/"* ]]
    [[ $(fingerprint outside) == "$before" ]]
}

@test "maps last over later moves, and can be changed by either name" {
    ptunpack -q "$BUNDLE" a --map /opt/mpi=/sw/one
    move a b
    [[ $(readlink b/bin/mpirun) == /sw/one/bin/mpirun ]]
    ptunpack relocate b --map /opt/mpi=/sw/two
    [[ $(readlink b/bin/mpirun) == /sw/two/bin/mpirun ]]
    ptunpack relocate b --map /sw/two=/sw/three
    grep -q MPI_HOME=/sw/three b/etc/conda/activate.d/mpi.sh
    ptunpack verify b
}

@test "--dest-prefix relocates for a mount point" {
    ptunpack -q "$BUNDLE" a --dest-prefix /mnt/first
    echo "/mnt/first/lib $PWD/a/lib" >a/later.pth
    ptunpack relocate a --dest-prefix /mnt/env
    [[ $(<a/later.pth) == '/mnt/env/lib /mnt/env/lib' ]]
    [[ $(a/bin/where) == /mnt/env/share/hello.txt ]]
}

@test "modes and times stay, whatever the umask of the move" {
    (umask 027 && ptunpack -q "$BUNDLE" a)
    before=$(cd a && stat -c '%n %a' .ptpack/state.json && stat -c '%n %a %Y' bin/* share/sealed/*)
    [[ $before == *"bin/hello 750"* ]]
    (umask 077 && move a b)
    [[ $(cd b && stat -c '%n %a' .ptpack/state.json && stat -c '%n %a %Y' bin/* share/sealed/*) == "$before" ]]
}

@test "an ordinary user on an old node moves a tree with a read-only folder" {
    need_node
    mkdir node
    ptunpack -q "$BUNDLE" node/a
    run -1 on_node 2.17 -- touch a/share/sealed/new
    [[ $output == *"Permission denied"* ]]
    on_node 2.17 -- sh -c 'ptunpack relocate a && ptunpack verify a'
    [[ $(<node/a/share/sealed/prefix.txt) == /work/a ]]
    [[ $(stat -c %A node/a/share/sealed) == dr-x* ]]
}

@test "a refusal changes nothing" {
    ptunpack -q "$BUNDLE" a
    before=$(fingerprint a)
    run -4 ptunpack relocate a --dest-prefix "$(long_path 256)"
    run -2 ptunpack relocate a --map /nowhere=/sw
    run -2 ptunpack relocate a --map '/opt/mpi=/a"b'
    mv a a:b
    run -4 ptunpack relocate a:b
    [[ $(fingerprint a:b) == "$before" ]]
}

@test "a folder that is not ours, or has a broken state, is status 3" {
    mkdir other
    run -3 ptunpack relocate other
    ptunpack -q "$BUNDLE" a
    echo '{"prefix": 1}' >a/.ptpack/state.json
    run -3 ptunpack relocate a
    [[ $output == *state.json* ]]
}

@test "moves at the same time take turns" {
    ptunpack -q "$BUNDLE" a
    for number in 1 2 3 4 5 6; do
        exec ptunpack -q relocate a --dest-prefix "/mnt/$number" &
        movers+=($!)
    done
    for mover in "${movers[@]}"; do
        wait "$mover"
    done
    ptunpack verify a
}

@test "logs and files that are open for writing are named and left alone" {
    ptunpack -q "$BUNDLE" a
    mkdir a/logs
    for name in slurm-7.out train.log.1 job.o123 logs/rank0 results.csv being-read.txt; do
        echo "$PWD/a/bin/python" >"a/$name"
    done
    exec 7>>a/results.csv 8<a/being-read.txt
    mv a b
    run -0 ptunpack -q relocate b
    echo later >&7
    for name in slurm-7.out train.log.1 job.o123 logs/rank0 results.csv; do
        [[ $output == *"open for writing: $name"* && $(head -n1 "b/$name") == "$PWD/a/bin/python" ]]
    done
    [[ $(tail -n1 b/results.csv) == later && $(<b/being-read.txt) == "$PWD/b/bin/python" ]]
}

@test "what was added and is unreadable, read-only or mounted is named and stops nothing" {
    need bwrap
    ptunpack -q "$BUNDLE" a
    mkdir a/{lost+found,unsearchable,frozen,data} dataset
    echo "$PWD/a/lib" | tee a/{secret,unsearchable/x,frozen/paths} >dataset/paths
    chmod 000 a/{lost+found,secret}
    chmod 444 a/unsearchable
    chmod 555 a/frozen
    mv a b
    run -0 bwrap --unshare-user --uid 1000 --cap-drop ALL --dev-bind / / --bind dataset "$PWD/b/data" \
        ptunpack -q relocate b
    for name in lost+found secret unsearchable frozen/paths data; do
        [[ $output == *": $name"* ]]
    done
    [[ $(b/bin/hello) == "$PWD/b" && $(<dataset/paths) == "$PWD/a/lib" ]]
    run -0 as_user ptunpack verify b
    [[ $output == *"added: lost+found"* ]]
    chmod 000 b/bin
    run -4 as_user ptunpack relocate b -d /opt/env
    chmod -R u+rwX b
}

@test "a writer is also found on a file system that gives no leases" {
    need strace
    ptunpack -q "$BUNDLE" a
    echo "$PWD/a/lib" | tee a/written >a/read
    exec 7>>a/written 8<a/read
    run -0 traced -e inject=fstatfs:error=ENOSYS "$STATIC_UNPACKER" relocate a -d /opt/env
    [[ $output == *"open for writing: written"* && $(<a/written) == "$PWD/a/lib" && $(<a/read) == /opt/env/lib ]]
}
