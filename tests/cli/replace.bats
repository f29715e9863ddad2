#!/usr/bin/env bats
# ptunpack -f removes only what ptunpack wrote.
load ../helpers/common

setup() {
    enter_test
    tiny_unpacker
    small_env env
    ln -s hello env/bin/alias
    ptpack -q env 2>/dev/null
    ptunpack -q env.tar.zst D
}

# held FOLDER: its files, links and empty folders, on one line.
held() {
    find "$1" -mindepth 1 \( ! -type d -o -empty \) -printf '%P\n' | LC_ALL=C sort | xargs
}

live_in_tree() {
    mkdir -p D/{results,.git/refs,lib/__pycache__}
    echo precious | tee D/results/table.csv D/lib/__pycache__/a.cpython-312.pyc >D/.ptpack/notes
    ln -sfn ../results D/bin/alias
    # Neither the size nor the time gives this edit away.
    echo GREETINGS >D/share/hello.txt
    touch -d "@$(stat -c %Y env/share/hello.txt)" D/share/hello.txt
}

LIVED='.git/refs .ptpack/notes bin/alias results/table.csv share/hello.txt'

@test "added and edited files are kept and named, and a second -f keeps its own" {
    fresh=$(fingerprint D)
    live_in_tree
    run -0 ptunpack -qf env.tar.zst D
    [[ $output == *"kept in $PWD/D.kept"*"kept: results"*"kept: share/hello.txt"* ]]
    [[ $(held D.kept) == "$LIVED" && $(fingerprint D) == "$fresh" ]]
    touch D/more
    ptunpack -qf - D <env.tar.zst
    [[ $(held D.kept) == "$LIVED" && $(held D.kept.2) == more ]]
}

@test "a tree that was only moved, touched and used leaves nothing" {
    ptunpack -q --touch env.tar.zst A
    mkdir -p A/lib/pkg/__pycache__
    touch A/lib/pkg/__pycache__/a.cpython-312.pyc
    mv A B
    ptunpack -q relocate B
    run -0 ptunpack -qf env.tar.zst B
    [[ -z $output && ! -e B.kept ]]
}

@test "a folder that is filled in place holds what is kept, which later runs leave alone" {
    live_in_tree
    echo "$PWD/D/lib" >D/results/table.csv
    env -C D ptunpack -qf ../env.tar.zst .
    touch D/more
    env -C D ptunpack -qf ../env.tar.zst .
    ptunpack -q relocate D -d /opt/env
    [[ $(held D/ptunpack.kept) == "$LIVED" && $(held D/ptunpack.kept.2) == more ]]
    [[ $(<D/ptunpack.kept/results/table.csv) == "$PWD/D/lib" ]]
}

@test "with a damaged file list, all that differs from the new env is kept" {
    live_in_tree
    : >D/.ptpack/files.jsonl
    ptunpack -qf env.tar.zst D
    [[ $(held D.kept) == "$LIVED" ]]
}

@test "unreadable and read-only folders are kept as they are" {
    need bwrap
    mkdir D/{closed,frozen}
    touch D/{closed,frozen}/mine
    chmod 000 D/closed D/share/hello.txt
    chmod 555 D/frozen D/bin
    as_user ptunpack -qf env.tar.zst D
    [[ $(stat -c %a D.kept/{closed,frozen} | xargs) == '0 555' ]]
    chmod -R u+rwX D.kept
    [[ $(held D.kept) == 'closed/mine frozen/mine share/hello.txt' ]]
}

@test "no removal crosses a mount, even one that holds the very same files" {
    need bwrap strace
    cp -a D/bin twin
    cp -a D/share/hello.txt file
    before=$(fingerprint twin)
    for statx in statx:when=65535:error=ENOSYS statx:error=ENOSYS; do
        run -0 bwrap --dev-bind / / --bind twin "$PWD/D/bin" --bind file "$PWD/D/share/hello.txt" \
            strace -f -o /dev/null -e "inject=$statx" "$STATIC_UNPACKER" -qf env.tar.zst D
        [[ $output == *"kept: bin"*"kept: share/hello.txt"* && $(fingerprint twin) == "$before" ]]
    done

    mkdir D/data
    run -0 bwrap --dev-bind / / --bind twin "$PWD/D/data" --chdir "$PWD/D" ptunpack -qf ../env.tar.zst .
    [[ $output == *"kept where it is"*D/data && $(fingerprint twin) == "$before" ]]

    stage=.D.ptpack-stage.$(uname -n | cut -d. -f1).0.abcdef
    mkdir -p "$stage"/{data,rest}
    run -0 bwrap --dev-bind / / --bind twin "$PWD/$stage/data" ptunpack -qf env.tar.zst D
    [[ $output == *"mount point"* && $(fingerprint twin) == "$before" && $(ls "$stage") == data ]]
}

@test "a delta's DEST may not reach its base by any name" {
    ptpack -q env --base env.tar.zst -o delta.tar.zst 2>/dev/null
    before=$(fingerprint D)
    ln -s D link
    ln -s D/share inner
    for dest in link link/new inner/not/yet; do
        run -2 ptunpack -f delta.tar.zst "$dest" --base D
    done
    run -2 ptunpack delta.tar.zst D/new --base link
    [[ $(fingerprint D) == "$before" ]]
}
