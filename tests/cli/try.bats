#!/usr/bin/env bats
# ptpack try: the sandbox, its signals and its failures.
# shellcheck disable=SC2016 # The sandbox's shell expands these.
load ../helpers/common

# The test runs in ./work, beside ./home, ./tmp and a bundle of ./work/env.
setup() {
    enter_test
    need bwrap
    HERE=$(pwd -P)
    mkdir home tmp work
    cd "$HERE/work" || return
    small_env env
    BUNDLE=$HERE/env.tar.zst
    PTPACK_UNPACKER=$HERE/work/env/share/hello.txt ptpack -q env -o "$BUNDLE" 2>/dev/null
}

try() {
    HOME=$HERE/home TMPDIR=$HERE/tmp ptpack try "$@"
}

nothing_is_left() {
    [[ -z $(ls -A "$HERE/tmp") ]]
}

sysroot() {
    real_env sysroot sysroot_linux-64=2.17
}

@test "the command runs activated, with its input, arguments and status, and leaves only its own files" {
    run -7 try -q "$BUNDLE" -- sh -c 'hello; cat >"$1"; exit 7' sh 'a $b' <<<typed
    [[ $output == /try/env && $(<'a $b') == typed && $(ls -A) == $'a $b\nenv' ]]
    nothing_is_left
    ptpack -q env -o ../env.run
    run -0 try -q ../env.run -- hello
    [[ $output == /try/env ]]
}

@test "nothing of the laptop is there but its system and the current folder" {
    echo secret >../home/file
    LAPTOP=1 run -0 try -q "$BUNDLE" -- sh -ec '
        [ -z "${LAPTOP-}" ]; [ -z "$(ls -A ~)" ]; [ "$PWD" != "$1" ]; [ ! -e "$1" ]
        [ ! -e /opt ]; [ -z "$(ls -A /usr/local)" ]; [ ! -e env/bin ]
        [ "$(readlink /proc/self/ns/net)" != "$2" ]
        touch ~/new /tmp/new; ! mkdir /data 2>/dev/null' sh "$PWD" "$(readlink /proc/self/ns/net)"
    [[ $(ls -A ../home) == file ]]
}

@test "--bind shows an input by each of its names, read-only, but no root of the bundle in it" {
    mkdir -p ../home/data/added
    echo input | tee ../home/data/file ../home/data/added/file model
    ln -s "$HERE/home/data" link
    ptpack -qf env --add ../home/data/added --add model -o "$BUNDLE"
    before=$(fingerprint "$HERE")
    run -0 try -q "$BUNDLE" --bind link -- sh -ec '
        cat link/file ~/data/file ../home/data/file "$1/file" | uniq -c
        for gone in link/added/file ~/data/added/file "$1/added/file" model; do
            if cat "$gone" 2>/dev/null; then exit 1; fi
        done
        ! touch link/new 2>/dev/null' sh "$HERE/home/data"
    [[ $output == *"4 input" && $(fingerprint "$HERE") == "$before" ]]
    run -1 try "$BUNDLE" -- cat model
    [[ $output == *"cannot be opened at its old place: $HERE/work/model" ]]
    run -125 try "$BUNDLE" --bind env -- true
    [[ $output == *"travels in the bundle"* ]]
    run -125 try "$BUNDLE" --bind absent -- true
    [[ $output == *absent*"No such file"* ]]
}

@test "without a root it says what is untested, and how to fetch the target's sysroot" {
    ptpack -qf env --target el8 -o "$BUNDLE"
    run -0 try "$BUNDLE" -- true
    [[ $output == *untested*" create "*"-c conda-forge sysroot_linux-64=2.28"* ]]
    run -125 try "$BUNDLE" --target centos7 -- true
    [[ $output == *"takes a folder"*sysroot_linux-64=2.17* ]]
    run -125 try "$BUNDLE" --target ubuntu24.04 -- true
    [[ $output == *sysroot_linux-64=2.39* ]]
}

@test "a root is run on and judged, and gets no mount points" {
    need_node
    need cc
    cp -a "$("$HELPERS/node" 2.17 --root)" ../root
    before=$(fingerprint ../root)
    run -0 try "$BUNDLE" --target ../root --bind /usr/include/stdio.h -- \
        sh -c '/lib64/libc.so.6 && test -s /usr/include/stdio.h'
    [[ $output == *"version 2.17"* && $output != *untested* && $(fingerprint ../root) == "$before" ]]

    cc -xc -o env/bin/new - <<<'int main(void) { return 0; }'
    ptpack -qf env -o "$BUNDLE"
    run -125 try "$BUNDLE" --target ../root -- touch started
    [[ $output == *"cannot run on root (glibc 2.17)"* && ! -e started ]]
    nothing_is_left
}

@test "signals reach the command, and nothing is left after them" {
    mkfifo ready
    for signal in INT TERM; do
        TMPDIR=$HERE/tmp env --default-signal ptpack try -q "$BUNDLE" -- \
            sh -c 'trap "exit 9" "$0"; echo >ready; while :; do sleep 0.1; done' "$signal" 3>&- &
        read -r <ready
        kill -s "$signal" $!
        wait $! || echo "$?" >>statuses
    done
    TMPDIR=$HERE/tmp exec ptpack try -q "$BUNDLE" -- sh -c 'echo >ready; exec sleep 100' 3>&- &
    read -r <ready
    kill $!
    wait $! || echo "$?" >>statuses
    [[ $(<statuses) == $'9\n9\n143' ]]
    nothing_is_left
}

@test "its own failures give 125 and say what to do" {
    run -125 try "$BUNDLE"
    run -125 try "$BUNDLE" --target env -- true
    [[ $output == *"no loader"* ]]
    cp "$BUNDLE" ../damaged.tar.zst
    printf damage | dd of=../damaged.tar.zst bs=1 seek=100 conv=notrunc status=none
    run -125 try ../damaged.tar.zst -- true
    [[ $output == *damaged.tar.zst* ]]
    run -125 env PATH=/nowhere TMPDIR="$HERE/tmp" "$PTPACK_BUILD/ptpack" try "$BUNDLE" -- true
    [[ $output == *"install bubblewrap"* ]]
    TMPDIR=$HERE/tmp run -125 unshare --map-root-user sh -c \
        'echo 0 | tee /proc/sys/user/max_*_namespaces; exec "$@"' \
        sh ptpack try "$BUNDLE" -- true
    [[ $output == *"user namespaces"*sysctl* ]]
    nothing_is_left
}

@test "a command that is not found gives 127, and is named if the laptop has it" {
    mkdir ../tools
    cp env/bin/hello ../tools/mytool
    PATH=$HERE/tools:$PATH run -127 try "$BUNDLE" -- mytool
    [[ $output == *"mytool: not found"*"  $HERE/tools/mytool"* ]]
}

@test "where ptrace is forbidden it still runs, and says what is lost" {
    need strace
    run -5 traced -e trace=none ptpack try "$BUNDLE" -- sh -c 'echo ran >>log; exit 5'
    [[ $output == *"cannot be named"* && $(<log) == ran ]]
}

@test "a job fails for what it takes from the laptop, and runs on glibc 2.17 once that is packed" {
    need_node
    need cc
    env=$(python_env) root=$(sysroot)
    mkdir -p ../lib ../tools ../home/.cache/models/tiny
    cc -shared -nostdlib -xc -Wl,-soname,libanswer.so.1 -o ../lib/libanswer.so.1 - \
        <<<'int answer(void) { return 42; }'
    printf '#!/bin/sh\necho hello\n' >../tools/greet
    chmod +x ../tools/greet
    echo 0.5 >../home/.cache/models/tiny/weights
    cp "$FIXTURES/try/job.py" .
    export LD_LIBRARY_PATH=$HERE/lib PATH=$HERE/tools:$PATH
    pack=(ptpack -qf "$env" -o "$BUNDLE" --compress-level 1 --exclude include --exclude share --exclude '*/libpython3*')

    "${pack[@]}"
    run -3 try "$BUNDLE" -- python job.py
    [[ $(grep '^  /' <<<"$output") == "  $HERE/lib/libanswer.so.1
  $HERE/home/.cache/models/tiny/weights
  $HERE/tools/greet" ]]

    "${pack[@]}" --target "$root" --vendor=libanswer.so.1 --add ../tools/greet=bin/greet \
        --add ../home/.cache/models --env 'MODELS={prefix}/opt/models'
    run -0 try "$BUNDLE" --target "$root" -- sh -c 'python job.py && getconf GNU_LIBC_VERSION'
    [[ $output == *$'library 42\nmodel 0.5\nprogram hello\nglibc 2.17' ]]
    run -1 try "$BUNDLE" --target "$root" -- python -c 'import ssl, absent'
    [[ $output == *ModuleNotFoundError* && $output != *"in vain"* ]]
    nothing_is_left
}

@test "--bind is read-only below the current folder too, and refused within a root" {
    mkdir data
    run -0 try -q "$BUNDLE" --bind data --bind . -- sh -c 'touch data/new; touch new'
    [[ ! -e data/new && -e new ]]
    run -125 try "$BUNDLE" --bind env/share -- true
    [[ $output == *"travels in the bundle"* ]]
}

@test "the job's home and /tmp stay writable when the laptop's are bound" {
    echo input >../home/file
    ln -s file ../home/link
    run -0 try -q "$BUNDLE" --bind ../home -- sh -ec 'touch ~/new; cat ~/link; ! touch ~/file 2>/dev/null'
    [[ $output == input && ! -e ../home/new ]]
    cp "$BUNDLE" ../home
    cd ../home
    run -0 bwrap --dev-bind / / --bind . /tmp --chdir /tmp --setenv TMPDIR /tmp \
        ptpack try -q env.tar.zst --bind /tmp -- sh -ec 'touch /tmp/new; cat /tmp/file'
    [[ $output == input && ! -e new ]]
}

@test "the caller's descriptors reach the command, but for those of folders" {
    try -q "$BUNDLE" -- sh -ec 'echo nine >&9; [ ! -e /proc/self/fd/7 ]' 9>log 7<..
    [[ $(<log) == nine ]]
}

@test "the laptop's network interfaces and pip settings are not shown" {
    run -0 try -q "$BUNDLE" -- sh -ec 'ls /sys/class/net; [ ! -s /etc/pip.conf ]'
    [[ $output == lo ]]
}

@test "a key that the command missed is not offered for packing" {
    mkdir ../home/.ssh
    touch ../home/.ssh/id_rsa
    run -1 try "$BUNDLE" -- sh -c 'cat ~/.ssh/id_rsa'
    [[ $output == *"belong in no bundle: $HERE/home/.ssh/id_rsa"* && $output != *--add* ]]
}
