#!/usr/bin/env bats
# Packing and unpacking a small env, and the ways in which each is refused.
load ../helpers/common

@test "an env is packed as NAME.tar.zst with ptunpack beside it, and unpacked as ./NAME" {
    small_env laptop/demo
    mkdir out
    cd out
    run -0 ptpack ../laptop/demo
    [[ $output == *"demo.tar.zst"*"and ptunpack"*"./ptunpack ./demo.tar.zst"* ]]
    rm -r ../laptop
    run -0 ./ptunpack demo.tar.zst
    [[ $output == *". $PWD/demo/bin/activate"*"module use $PWD/demo/.ptpack/modulefiles"* ]]
    [[ $(demo/bin/hello) == "$PWD/demo" ]]
    [[ $(ls -A) == $'demo\ndemo.tar.zst\nptunpack' ]]
}

@test "GNU tar and bsdtar list and extract the bundle" {
    need zstd bsdtar
    small_env env
    ptpack -q env
    for program in tar bsdtar; do
        mkdir "by-$program"
        "$program" -tf env.tar.zst >listing
        [[ $(head -n1 listing) == .ptpack/header.json ]]
        [[ $(tail -n1 listing) == .ptpack/manifest.json ]]
        "$program" -xf env.tar.zst -C "by-$program"
        cmp env/bin/hello "by-$program/bin/hello"
    done
}

@test "any number of threads gives the same bytes, and files that span frames arrive whole" {
    small_env env
    seq 3000000 >env/share/long
    head -c 9000000 /dev/urandom >env/share/noise
    ptpack -q env -j1 -o 1.tar.zst
    ptpack -q env -j7 -o 7.tar.zst
    cmp 1.tar.zst 7.tar.zst
    for threads in 1 7; do
        ptunpack -q -j "$threads" 1.tar.zst "file$threads"
        ptunpack -q -j "$threads" - "pipe$threads" <1.tar.zst
        diff -r env/share "file$threads/share"
        diff -r env/share "pipe$threads/share"
    done
}

@test "odd names, links, modes and times survive, and special files are left out with a note" {
    small_env env
    long=$(printf 'd%.0s' {1..200})/$(printf 'f%.0s' {1..200})
    mkdir -p env/share/{empty,locked,"${long%/*}"}
    for name in $'two\nlines' $'caf\xe9' $'cafe\xcc\x81' $'caf\xc3\xa9' "$long" locked/file '-a "b"\c'; do
        echo "$name" >"env/share/$name"
    done
    ln env/share/hello.txt env/share/same.txt
    ln -s loop env/share/loop
    ln -s $'caf\xe9' env/share/latin
    touch -d '2001-02-03 04:05:06' env/share/hello.txt
    chmod 444 env/share/locked/file
    chmod 555 env/share/locked
    expected=$(fingerprint env/share)
    mkfifo env/share/fifo

    LC_ALL=C.UTF-8 run -0 ptpack env
    [[ $output == *share/fifo* ]]
    LC_ALL=C.UTF-8 as_user ptunpack env.tar.zst new
    [[ $(fingerprint new/share) == "$expected" ]]
    [[ new/share/hello.txt -ef new/share/same.txt ]]
    [[ $(date -r new/share/hello.txt '+%F %T') == '2001-02-03 04:05:06' ]]
    as_user ptunpack -f env.tar.zst new
    chmod -R u+w env new
}

@test "the umask applies, and setuid bits are dropped" {
    small_env env
    chmod 4777 env/bin/hello
    ptpack -q env
    (umask 027 && ptunpack -q env.tar.zst new)
    [[ $(stat -c %a new new/bin/hello new/share/hello.txt) == $'750\n750\n640' ]]
}

@test "a project folder's setgid bit and default ACL are inherited" {
    need setfacl
    small_env env
    ptpack -q env
    mkdir -p project own/existing
    chmod g+s project own/existing
    setfacl -d -m g:4242:rwx project own/existing
    for dest in project/new own/existing; do
        ptunpack -q env.tar.zst "$dest"
        [[ -g $dest && -g $dest/share ]]
        getfacl -n "$dest/share" | grep -q '^default:group:4242:rwx'
        getfacl -n "$dest/bin/hello" | grep -q '^group:4242:rwx'
    done
}

@test "a folder that is no env is refused" {
    mkdir plain
    run -4 ptpack plain
    [[ $output == *plain* ]]
    run -4 ptpack absent
    [[ $output == *"absent: No such file"* ]]
    [[ $(ls -A) == plain ]]
}

@test "an unreadable file is named, and nothing is written" {
    need bwrap
    small_env env
    chmod 000 env/share/hello.txt
    run -4 as_user ptpack env
    [[ $output == *share/hello.txt*"Permission denied"* ]]
    [[ $(ls -A) == env ]]
}

@test "a file that changes while it is packed is named, and the stream is no bundle" {
    small_env env
    head -c 40000000 /dev/urandom >env/share/a-long-wait
    { ptpack env -j1 -o - 2>errors || echo $? >status; } |
        { dd bs=1 count=1 status=none && echo changed >env/share/hello.txt && cat; } >stream
    [[ $(<status) == 4 && $(<errors) == *share/hello.txt*changed* ]]
    run -3 ptunpack stream new
}

@test "a shared file may gain a link while it is packed, but not other bytes under its old time" {
    small_env env
    head -c 40000000 /dev/zero >env/share/a-long-wait
    head -c 200000 /dev/urandom >env/share/a-full-pipe
    ln env/share/hello.txt cached
    # meanwhile COMMAND...: runs it once the hashes are written, and before hello.txt is read again.
    meanwhile() {
        ptpack env -j1 -o - | { dd bs=1 count=1 status=none && "$@" && cat; } >stream
        return "${PIPESTATUS[0]}"
    }
    run -0 meanwhile ln cached another-env
    touch -r cached old-time
    run -4 meanwhile sh -c 'echo GREETINGS >cached && touch -r old-time cached'
    [[ $output == *share/hello.txt*changed* ]]
}

@test "an edit to the middle of a shared file is noticed, even if it is undone before its end is read" {
    stub_unpacker
    small_env env
    # Each frame's noise fills the pipe, so the packing waits where the reading stops. With no other
    # bulk in the stream, its first 600K end in the frame that holds the edit.
    for frame in 0 1 2 3; do
        dd if=/dev/urandom of=env/share/large bs=256K count=1 seek=$((32 * frame)) status=none
    done
    truncate --size=33M env/share/large
    ln env/share/large cached
    touch -r cached old-time
    edit() {
        printf %b "$1" | dd of=cached bs=1M seek=20 conv=notrunc status=none
        touch -r old-time cached
    }
    pack_while_edited() {
        ptpack env -j1 -o - | { head -c 1 && edit x && head -c 600K && edit '\0' && cat; } >stream
        return "${PIPESTATUS[0]}"
    }
    run -4 pack_while_edited
    [[ $output == *share/large*changed* ]]
}

@test "a shared file that gains a link is hashed again once, not by each thread" {
    stub_unpacker
    small_env env
    # The noise fills the pipe, and the zeros keep the threads from reading ahead to the next file.
    head -c 256K /dev/urandom >env/share/ahead
    truncate --size=64M env/share/{ahead,large}
    ln env/share/large cached
    bash -o pipefail -c 'ptpack -q env -j3 -o - | { head -c 1 && ln cached new && cat; } >stream &&
        cat /proc/$$/io' >io
    # Both files are read twice, and one of them once more.
    (($(sed -n 's/^rchar: //p' io) < 6 * 64 << 20))
}

@test "an existing output is kept unless -f is given" {
    small_env env
    echo precious >env.tar.zst
    run -4 ptpack env
    [[ $output == *"already exists"*-f* && $(<env.tar.zst) == precious ]]
    echo older >ptunpack
    ptpack -q -f env
    ptpack check env.tar.zst
    cmp ptunpack "$PTPACK_UNPACKER"
}

@test "a file named ptunpack is replaced without -f only if it is one of ours" {
    small_env env
    echo 'my wrapper' >ptunpack
    run -0 ptpack env -o 1.tar.zst
    [[ $output == *"ptunpack is not our unpacker"* && $(<ptunpack) == 'my wrapper' ]]
    ptpack -q env -o env.run
    cp env.run ptunpack
    ptpack -q env -o 2.tar.zst
    cmp env.run ptunpack
    { cat "$PTPACK_UNPACKER" && echo another version; } >ptunpack
    ptpack -q env -o 3.tar.zst
    cmp ptunpack "$PTPACK_UNPACKER"
}

@test "an env made under umask 077 draws a warning, and --share opens it to the group" {
    (umask 077 && small_env env)
    ptpack -q env
    umask 027
    closed() { find "$1" ! -type l \( ! -perm -g+r -o -perm -u+x ! -perm -g+x \); }
    run -0 ptunpack -q env.tar.zst later
    [[ $output == *"group cannot read"*"relocate --share $PWD/later" && $(closed later) ]]
    ptunpack relocate --share later
    (umask 077 && ptunpack -q --share env.tar.zst above/new && mv later moved && ptunpack relocate moved)
    [[ -z $(closed above) && -z $(closed moved) && $(stat -c %a moved/share/hello.txt) == 640 ]]
    ptunpack verify moved

    run -0 ptunpack run env.tar.zst --dir cache -- true
    [[ -z $output ]]
    run -0 ptpack -q env -o private.tar
    [[ $output == *"group cannot read"*--share* ]]
    ptpack -q env --share -o shared.tar
    [[ $(tar -tvf shared.tar bin/hello) == -rwxr-x---* ]]
}

@test "the output may not lie inside the env" {
    small_env env
    before=$(fingerprint env)
    run -2 ptpack env -o env/share/self.tar.zst
    [[ $(fingerprint env) == "$before" ]]
}

@test "pack warns of an unpacker that is not static" {
    small_env env
    PTPACK_UNPACKER=$(command -v bash) run -0 ptpack -q env
    [[ $output == *"not a static program"* ]]
}

@test "DEST must be absent or empty, and -f replaces only what ptunpack made" {
    small_env env
    ptpack -q env
    mkdir -m 700 empty mine
    echo precious >mine/thesis
    run -4 ptunpack -f env.tar.zst mine
    [[ $output == *"mine is not empty"* && $(ls -A mine) == thesis ]]
    run -4 ptunpack env.tar.zst mine/thesis
    [[ $(<mine/thesis) == precious ]]

    tar -xf env.tar.zst -C mine
    run -4 ptunpack -f env.tar.zst mine
    [[ $(<mine/thesis) == precious ]]

    ptunpack -q env.tar.zst empty/
    [[ $(empty/bin/hello) == "$PWD/empty" && $(stat -c %a empty) == 700 ]]
    touch empty/extra
    run -4 ptunpack env.tar.zst empty
    ptunpack -q -f env.tar.zst empty
    [[ ! -e empty/extra && -e empty.kept/extra ]]
    cp env.tar.zst empty
    run -4 ptunpack -f empty/env.tar.zst empty
    [[ -e empty/env.tar.zst ]]
}

@test "DEST may be the current folder, a mount point, a symlink, or below folders yet to be made" {
    need bwrap
    small_env env
    chmod a-w env/lib
    ptpack -q env
    mkdir here mounted point real
    ln -s real alias
    (cd here && as_user ptunpack -q ../env.tar.zst . && as_user ptunpack -qf ../env.tar.zst . && bin/hello) >said
    [[ $(<said) == "$PWD/here" && $(stat -c %a here/lib) == 555 ]]
    bwrap --dev-bind / / --bind mounted "$PWD/point" ptunpack -q env.tar.zst point
    [[ $(mounted/bin/hello) == "$PWD/point" && $(ls -A mounted) == "$(ls -A here)" ]]
    ptunpack -q env.tar.zst alias
    [[ -L alias && $(real/bin/hello) == "$PWD/alias" ]]
    ptunpack -q env.tar.zst a/b/c
    [[ $(a/b/c/bin/hello) == "$PWD/a/b/c" ]]
}

@test "a terminal gets a progress bar with rate and time left, and a log gets none" {
    need script
    small_env env
    script -qec 'ptpack env && ptunpack env.tar.zst new' /dev/null >screen </dev/null
    grep -E 'Packing \[.*B/s .* left' screen
    grep -E 'Unpacking \[.*B/s .* left' screen
    run -0 ptpack -f env
    [[ $output != *$'\r'* ]]
    run -0 ptpack -qf env
    [[ -z $output ]]
}
