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

@test "an update's patches are the same from any -j, and make a generation" {
    small_env env
    for name in 1 2 3 4 5 6; do
        seq "$name" 20000 >"env/share/changed-$name"
        seq "$name" >"env/share/same-$name"
    done
    ptpack -q env
    ptunpack update -q -j5 env.tar.zst there
    sed -i 100d env/share/changed-*
    ptpack update -q -j1 env.tar.zst -o 1.tar.zst
    ptpack update -q -j5 env.tar.zst -o 5.tar.zst
    cmp 1.tar.zst 5.tar.zst
    ptunpack update -q -j5 5.tar.zst there
    diff -r env/share there/share
}
