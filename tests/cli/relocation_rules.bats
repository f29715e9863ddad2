#!/usr/bin/env bats
# What packing and unpacking do to each kind of file that holds the prefix.
load ../helpers/common
load ../helpers/relocation
stub_unpacker

setup() {
    need cc jq
    cd "$BATS_TEST_TMPDIR" || return
    varied_env source
}

round_trip() {
    ptpack -q source -o env.tar.zst
    mv source gone
    ptunpack -q env.tar.zst "$@"
}

@test "text and padded binaries follow to a longer, a shorter and a Chinese prefix" {
    ptpack -q source -o env.tar.zst
    for dest in "$(long_path 255)" "$PWD/e" "$PWD/我的 环境"; do
        ptunpack -q env.tar.zst "$dest"
        [[ $("$dest/bin/hello") == "$dest" ]]
        [[ $("$dest/bin/where") == "$dest/share/hello.txt" ]]
        [[ $(stat -c '%a %Y' "$dest"/bin/{hello,where}) == $(stat -c '%a %Y' source/bin/{hello,where}) ]]
    done
}

@test "a read-only padded binary is relocated and stays read-only" {
    chmod 555 source/bin/where
    round_trip env
    [[ $(env/bin/where) == "$PWD/env/share/hello.txt" ]]
    [[ $(stat -c %A env/bin/where) == -r-x* ]]
}

@test "a prefix that is too long is refused, naming the binary, with nothing written" {
    ptpack -q source -o env.tar.zst
    mkdir out
    run -4 ptunpack env.tar.zst "$(cd out && long_path 256)"
    [[ $output == *"too long: bin/where has room for 255 bytes, not 256"* ]]
    [[ -z $(ls -A out) ]]
}

@test "a prefix that scripts would misread is refused, and a space or comma warns" {
    ptpack -q source -o env.tar.zst
    mkdir out
    for byte in \' \" \` \\ \$ : $'\n'; do
        run -4 ptunpack env.tar.zst "out/a${byte}b"
        [[ $output == *"cannot be written into scripts"* ]]
    done
    [[ -z $(ls -A out) ]]
    for name in 'a b' a,b; do
        run -0 ptunpack env.tar.zst "$name"
        [[ $output == *"compiling against it will not work"* ]]
    done
}

@test "--dest-prefix must be absolute, or start with a variable that scripts expand" {
    cp source/bin/hello source/bin/python
    round_trip env --dest-prefix "\$PWD/env/"
    [[ $(env/bin/where) == "\$PWD/env/share/hello.txt" ]]
    [[ $(env/bin/tool) == "$PWD/env" ]]
    ptunpack verify env
    run -2 ptunpack env.tar.zst other --dest-prefix mnt
}

@test "a file that is as installed and had no placeholder is never rewritten" {
    echo "$PWD/source" >source/share/chance.txt
    conda_record source chance 1.0 share/chance.txt
    round_trip env
    cmp gone/share/chance.txt env/share/chance.txt
}

@test "a file edited by hand arrives as edited, on whole paths only and in any encoding" {
    printf 'caf\xe9 %s/lib %s2\r\n' "$PWD/source" "$PWD/source" >source/share/hello.txt
    round_trip env
    printf 'caf\xe9 %s/lib %s2\r\n' "$PWD/env" "$PWD/source" | cmp - env/share/hello.txt
}

@test "other binaries are reported and never touched, but for debug sections" {
    where_program source/bin/built "$PWD/source"
    where_program source/bin/unpadded "$PWD/source"
    conda_record source unpadded 1.0 bin/unpadded:placeholder
    cp "$FIXTURES/relocation/where.c" source/share/
    cc -g -DPREFIX='"/elsewhere"' -o source/bin/debug "$PWD/source/share/where.c"
    grep -q "$PWD/source" source/bin/debug
    run -0 ptpack source -o env.tar.zst
    [[ $output == *"stays in 2 binary files"*": bin/built, bin/unpadded"* ]]
    ptunpack -q env.tar.zst e
    for name in built unpadded debug; do
        cmp "source/bin/$name" "e/bin/$name"
    done
}

@test "a Python script keeps its coding line, docstring and future imports behind a trampoline" {
    need python3
    ln -s "$(python3 -c 'import os, sys; print(os.path.realpath(sys.executable))')" source/bin/python
    sed "s|@PREFIX@|$PWD/source|; s|@E_ACUTE@|\xe9|" "$FIXTURES/relocation/tool.py.in" >source/bin/tool
    ptpack -q source -o env.tar.zst
    for dest in "$PWD/a b" "$(long_path 200)"; do
        ptunpack -q env.tar.zst "$dest"
        [[ $(head -n 1 "$dest/bin/tool") == '#!/bin/sh' ]]
        for shell in env bash "$dest/bin/python"; do
            run -0 env PYTHONDONTWRITEBYTECODE=1 "$shell" "$dest/bin/tool" 'x y'
            [[ $output == "The docstring. 233 True $dest/bin/python ['x y']" ]]
        done
    done
}

@test "scripts of other interpreters are named when their shebang cannot work" {
    printf '#!%s/bin/perl\n' "$PWD/source" >source/bin/report.pl
    ptpack -q source -o env.tar.zst
    run -0 ptunpack env.tar.zst "$(long_path 130)"
    [[ $output == *"shebang of 1 script"*": bin/report.pl"* ]]
}

@test "a shebang that conda unbound at a long prefix is bound to the env again" {
    far=$(long_path 130)
    small_env "$far"
    touch "$far/bin/python3"
    echo '#!/usr/bin/env python3' | tee "$far/bin/cut" >"$far/bin/meant"
    conda_record "$far" tools 1.0 bin/cut:placeholder bin/meant
    ptpack -q "$far" -o env.tar.zst
    ptunpack -q env.tar.zst env
    [[ $(<env/bin/cut) == "#!$PWD/env/bin/python3" ]]
    [[ $(<env/bin/meant) == '#!/usr/bin/env python3' ]]
}

@test "hard links stay shared, but for files with records" {
    ln source/share/hello.txt source/share/twin.txt
    ln source/bin/hello source/bin/twin
    round_trip env
    [[ env/share/hello.txt -ef env/share/twin.txt ]]
    [[ ! env/bin/hello -ef env/bin/twin ]]
    [[ $(env/bin/twin) == "$PWD/env" ]]
}

@test "bytecode travels unless it is stale or its source gets rewritten" {
    need python3
    echo "PREFIX = '$PWD/source'" >source/lib/placed.py
    echo 'X = 1' | tee source/lib/plain.py >source/lib/stale.py
    env -u SOURCE_DATE_EPOCH python3 -m compileall -q "$PWD/source/lib"
    touch -d yesterday source/lib/stale.py
    run -0 ptpack source -o env.tar.zst
    [[ $output != *"old path"* ]]
    ptunpack -q env.tar.zst env
    [[ $(ls env/lib/__pycache__) == plain.*.pyc ]]
    cmp source/lib/__pycache__/plain.*.pyc env/lib/__pycache__/plain.*.pyc
}

@test "--map reaches links and hooks, on whole folders only" {
    round_trip env --map /opt/mpi=/sw/openmpi/4.1
    [[ $(readlink env/bin/mpirun) == /sw/openmpi/4.1/bin/mpirun ]]
    # shellcheck disable=SC2016
    run -0 sh -c '. env/bin/activate && echo "$MPI_HOME,$MPI_LIB,$OTHER"'
    [[ $output == '/sw/openmpi/4.1,/sw/openmpi/4.1/my lib,/opt/mpi2' ]]
}

@test "a relative link that leaves the env stays as it is until it is mapped" {
    mkdir data
    ln -s ../../data source/share/data
    ln -s data source/share/alias
    round_trip env
    [[ $(readlink env/share/data) == ../../data ]]
    ptunpack relocate env --map "$PWD/data=/project/data"
    [[ $(readlink env/share/data) == /project/data ]]
    [[ $(readlink env/share/alias) == data ]]
    ptunpack verify env
}

@test "--map reaches the variables that activation sets" {
    echo '{"env_vars": {"BLAS": "/opt/blas/lib:/opt/blas/lib64"}}' >source/conda-meta/state
    round_trip env --map /opt/blas=/sw/blas
    # shellcheck disable=SC2016
    [[ $(sh -c '. env/bin/activate && echo "$BLAS"') == /sw/blas/lib:/sw/blas/lib64 ]]
}

@test "a map that matches nothing is refused with what could be mapped" {
    ptpack -q source -o env.tar.zst
    run -2 ptunpack env.tar.zst env --map /opt/mp=/sw
    [[ $output == *"matches nothing"*"/opt/mpi/bin/mpirun"* ]]
    [[ ! -e env ]]
}

@test "an unpacked env is packed again with all its room, its maps and its later files" {
    round_trip "$PWD/a b" --map /opt/mpi=/sw/mpi
    echo "$PWD/a b/share" >"a b/share/later.txt"
    mv "a b" moved
    run -0 ptpack moved -o again.tar.zst
    [[ $output != *"old path"* ]]
    far=$(long_path 255)
    ptunpack -q again.tar.zst "$far"
    [[ $("$far/bin/where") == "$far/share/hello.txt" ]]
    [[ $(<"$far/share/later.txt") == "$far/share" ]]
    ptunpack -q again.tar.zst near --map /sw/mpi=/apps
    [[ $(head -n 1 near/bin/tool) == "#!$PWD/near/bin/python" ]]
    [[ $(readlink near/bin/mpirun) == /apps/bin/mpirun ]]
    ptunpack verify near
}

@test "a binary that is relinked keeps its padded strings, also when packed again" {
    need patchelf
    mkdir outside
    cc -shared -fPIC -o outside/libanswer.so "$FIXTURES/relocation/answer.c"
    where_program source/bin/where "$PWD/source" -DPADDED -Wl,--no-as-needed,-rpath,"$PWD/outside" \
        -Loutside -lanswer
    conda_record source where 1.0 bin/where:placeholder
    ptpack -q source -o env.tar.zst --provided libanswer.so
    cp -r outside module
    ptunpack -q env.tar.zst env --map "$PWD/outside=$PWD/module"
    rm -r outside
    [[ $(env/bin/where) == "$PWD/env/share/hello.txt" ]]
    ptpack -q env -o again.tar.zst
    mv module newer-module
    ptunpack -q again.tar.zst "$(long_path 255)" --map "$PWD/module=$PWD/newer-module"
    [[ $("$(long_path 255)/bin/where") == "$(long_path 255)/share/hello.txt" ]]
}
