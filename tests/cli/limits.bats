#!/usr/bin/env bats
# The limits of a login node, and inputs that would take much memory.
load ../helpers/common

setup() {
    enter_test
    need prlimit
    tiny_unpacker
    small_env env
}

# The sanitizers reserve terabytes of address space. Beside the static ptunpack lies a plain ptpack.
need_plain_build() {
    [[ -x ${STATIC_UNPACKER%/*}/ptpack ]]
    PATH=${STATIC_UNPACKER%/*}:$PATH
}

# starved COMMAND...: raises ulimit -v until the command works. It must fail cleanly before that,
# and at least once when its stage has been made.
starved() {
    local megabytes
    mkdir out
    for ((megabytes = 14; megabytes < 200; megabytes += 3)); do
        prlimit --as=$((megabytes << 20)) "$1" --version &>/dev/null || continue
        touch -d 2020-01-01 out
        run prlimit --as=$((megabytes << 20)) "$@"
        ((status != 0)) || break
        [[ $status == 4 && $output == *memory* && -z $(ls -A out) ]]
        [[ $(date -r out +%Y) == 2020 ]] || local had_stage=yes
    done
    [[ $status == 0 && $had_stage == yes ]]
}

@test "packing that runs out of memory leaves no stage" {
    need_plain_build
    truncate --size=30M env/lib/zeros
    starved ptpack -q -j 2 env -o out/env.tar.zst
}

@test "unpacking that runs out of memory leaves no stage" {
    need_plain_build
    truncate --size=30M env/lib/zeros
    ptpack -q env
    starved ptunpack -q -j 2 env.tar.zst out/env
}

@test "many threads are no obstacle under low limits on memory and open files" {
    need_plain_build
    local limited=(prlimit --as=$((300 << 20)) --nofile=24)
    truncate --size=100M env/lib/zeros
    for i in {1..200}; do echo "$PWD/env" >"env/share/$i"; done
    "${limited[@]}" ptpack -q -j 64 env
    "${limited[@]}" ptunpack -q -j 64 env.tar.zst a
    mv a b
    "${limited[@]}" ptunpack relocate -j 64 b
    "${limited[@]}" ptunpack verify -j 64 b
}

@test "under a low limit on memory threads reserve no heaps, also in a rank that starts on one CPU" {
    need_plain_build
    need strace taskset
    ptpack -q env
    cpu=$(sed -nE 's/^Cpus_allowed_list:\t([0-9]+).*/\1/p' /proc/self/status)
    strace -fqq -o trace -e trace=mmap taskset -c "$cpu" prlimit --as=$((500 << 20)) \
        ptunpack -q env.tar.zst there
    grep -q MAP_STACK trace
    run -1 grep MAP_NORESERVE trace
}

@test "with no limit on memory ptunpack's threads still share a few heaps" {
    need_plain_build
    need strace
    truncate --size=9M env/share/{1..4}
    ptpack -q env
    strace -fqq -o trace -e trace=mmap ptunpack -q -j 32 env.tar.zst there
    # Three beside the main thread's. To align one, glibc first reserves twice its size.
    (($(grep -c "$((128 << 20)).*MAP_NORESERVE" trace) <= 3))
}

@test "JSON within its limit in bytes is refused before it takes gigabytes" {
    need python3 zstd
    ptpack -q env
    local part
    for part in manifest 'entry("bin")'; do
        "$HELPERS/forge.py" env.tar.zst forged.tar.zst "bundle.${part}['more'] = [{}] * 4000000"
        run -3 prlimit --as=250000000 "$STATIC_UNPACKER" -j2 forged.tar.zst new
        [[ $output == *"over the limit of 1 GiB"* ]]
    done
    python3 -c 'print("{\"glibc\": \"2.17\", \"more\": [" + "{}," * 4000000 + "{}]}")' >profile.json
    run -2 ptpack check env --target profile.json
    [[ $output == *profile.json*"over the limit of 1 GiB"* ]]
}
