#!/usr/bin/env bats
# Every command that works on several threads, for ThreadSanitizer above all.
load ../helpers/common
stub_unpacker

@test "a real env gives the same bundle from any -j, and goes through every parallel command" {
    need micromamba
    set -o pipefail
    source=("$(python_env)" "${WITHOUT_BULK[@]}")
    ptpack -q -j2 "${source[@]}" -o 2.tar.zst --compress-level 1
    ptpack -q -j5 "${source[@]}" -o - --compress-level 1 | tee 5.tar.zst | ptunpack -q -j5 - piped --touch
    cmp 2.tar.zst 5.tar.zst
    ptpack check -q -j5 2.tar.zst
    mv piped moved
    ptunpack relocate -q -j5 moved
    ptpack -q -j5 "${source[@]}" -o delta.tar.zst --base 2.tar.zst --exclude 'share/man'
    ptunpack -q -j5 delta.tar.zst new --base moved
    ptunpack verify -j5 new
}
