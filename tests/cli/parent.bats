#!/usr/bin/env bats
# What the process that starts us may hand down: descriptors and signals in odd states.
load ../helpers/common

setup() {
    enter_test
    small_env env
}

@test "with descriptors 0 to 2 closed, no message lands in a file and no bundle is lost" {
    printf '\0%s/x\0' "$PWD/env" >env/lib/draws-a-warning.bin
    ptpack env -o open.tar.zst
    ptpack env -o closed.tar.zst <&- >&- 2>&-
    cmp open.tar.zst closed.tar.zst
    ptunpack closed.tar.zst new <&- >&- 2>&-
    ptunpack verify new
    ptunpack run new -- sh -c 'echo fine && echo fine >&2' <&- >&- 2>&-
    run -4 sh -c 'ptpack env -o - >&-'
    run -4 sh -c 'ptunpack - other <&-'
}

@test "with SIGCHLD ignored, a mksquashfs that fails publishes nothing" {
    mkdir tools
    # shellcheck disable=SC2016
    printf '#!/bin/sh\ncat >/dev/null\necho half >"$2"\necho out of luck\nexit 1\n' >tools/mksquashfs
    chmod +x tools/mksquashfs
    PATH=$PWD/tools:$PATH run -4 env --ignore-signal=CHLD ptpack env -d /opt/env -o env.squashfs
    [[ $output == *"out of luck"* && ! -e env.squashfs ]]
}

@test "a SIGTERM that the parent blocked still ends an unpack, and run passes the mask on" {
    need strace
    ptpack -q env
    run -143 traced -e inject=mkdirat:signal=TERM env --block-signal=TERM ptunpack env.tar.zst new
    [[ ! -e new ]]
    run -0 env --block-signal=USR1 ptunpack run env.tar.zst --dir cache -- grep SigBlk /proc/self/status
    [[ $output == *200 ]]
}

# unblocked FD COMMAND...: runs it with that descriptor made non-blocking.
unblocked() {
    python3 -c 'import os, sys; os.set_blocking(int(sys.argv[1]), False); os.execvp(sys.argv[2], sys.argv[2:])' "$@"
}

slowly() {
    dd bs=1 count=1 status=none && sleep 0.2 && cat
}

@test "non-blocking pipes carry a bundle and a long listing whole" {
    need python3
    set -o pipefail
    touch env/share/a-name-that-makes-the-listing-longer-than-a-pipe-holds-{1..1500}
    unblocked 1 ptpack -q env -o - | slowly | tee b.tar.zst | unblocked 0 ptunpack -q - new
    ptunpack verify new
    unblocked 1 ptpack info --files b.tar.zst | slowly >listing
    ptpack info --files b.tar.zst | cmp - listing
}
