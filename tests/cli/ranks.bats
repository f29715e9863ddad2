#!/usr/bin/env bats
# Ranks that are bound to cores. The first is held in the middle of its unpack, where it reads its
# base's file list from a FIFO, so nothing depends on how long a step takes.
load ../helpers/common
load ../helpers/processes
stub_unpacker

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    small_env demo
    ptpack -q demo -o old.tar.zst
    echo more >demo/share/more.txt
    ptpack -q demo -o delta.tar.zst --base old.tar.zst
    ptunpack -q old.tar.zst base
    mv base/.ptpack/files.jsonl list
    mkfifo base/.ptpack/files.jsonl
}

setup() {
    enter_test
    need taskset
    local range cpus=()
    for range in $(cpus_of self | tr , ' '); do
        mapfile -t -O "${#cpus[@]}" cpus < <(seq "${range%-*}" "${range#*-}")
    done
    ((${#cpus[@]} > 1)) || need a-second-cpu
    ONE=${cpus[0]} TWO=${cpus[1]}
    BOTH=$(taskset -c "$ONE,$TWO" sed -n 's/^Cpus_allowed_list:\t//p' /proc/self/status)
    FIFO=$BATS_FILE_TMPDIR/base/.ptpack/files.jsonl
    exec 8<>"$FIFO"
    RANKS=()
}

teardown() {
    kill -KILL "${RANKS[@]}" 2>/dev/null || true
    nothing_crashed
}

# cpus_of PID: the bindings of its threads, each once.
cpus_of() {
    sed -n 's/^Cpus_allowed_list:\t//p' "/proc/$1"/task/*/status | sort -u
}

is_bound() {
    [[ $(cpus_of "$1") == "$2" ]]
}

# rank NAME CPU [CACHE]: its command writes its binding to ./NAME.
rank() {
    taskset -c "$2" "${UNDER[@]}" ptunpack run "$BATS_FILE_TMPDIR/delta.tar.zst" --dir "${3-cache}" \
        --base "$BATS_FILE_TMPDIR/base" -- sed -n 's/^Cpus_allowed_list:\t//p' /proc/self/status \
        >"$1" 3>&- 8>&- &
    RANKS+=("$!")
}

first_rank() {
    rank "$@"
    eventually has_open "$!" "${3-cache}/*.lock"
    eventually has_open "$!" files.jsonl
}

let_it_finish() {
    cat "$BATS_FILE_TMPDIR/list" >&8
    exec 8>&-
}

@test "the unpack has a waiter's CPU from its arrival to its death, and commands get their own" {
    first_rank first "$ONE"
    is_bound "${RANKS[0]}" "$ONE"
    rank killed "$TWO"
    eventually is_bound "${RANKS[0]}" "$BOTH"
    kill -KILL "${RANKS[1]}"
    eventually is_bound "${RANKS[0]}" "$ONE"
    rank late "$TWO"
    eventually is_bound "${RANKS[0]}" "$BOTH"
    is_bound "${RANKS[2]}" "$TWO"
    let_it_finish
    wait "${RANKS[0]}"
    wait "${RANKS[2]}"
    [[ $(<first) == "$ONE" && $(<late) == "$TWO" ]]
}

@test "the rank that takes over from a killed one gets the CPUs of those that still wait" {
    first_rank killed "$ONE"
    rank second "$TWO"
    eventually is_bound "${RANKS[0]}" "$BOTH"
    rank third "$ONE"
    eventually has_open "${RANKS[2]}" .lock
    kill -KILL "${RANKS[0]}"
    either_has_both() {
        is_bound "${RANKS[1]}" "$BOTH" || is_bound "${RANKS[2]}" "$BOTH"
    }
    eventually either_has_both
    eventually eval "has_open ${RANKS[1]} files.jsonl || has_open ${RANKS[2]} files.jsonl"
    let_it_finish
    wait "${RANKS[1]}"
    wait "${RANKS[2]}"
    [[ $(<second) == "$TWO" && $(<third) == "$ONE" ]]
}

@test "a rank that waits on another host lends nothing" {
    need bwrap
    first_rank first "$ONE"
    # A network namespace of its own is all of another host that matters here.
    UNDER=(bwrap --unshare-net --die-with-parent --dev-bind / /)
    rank remote "$TWO"
    UNDER=()
    eventually eval "has_open \"\$(pgrep -P ${RANKS[1]})\" .lock"
    rank local "$ONE"
    eventually has_open "${RANKS[0]}" 'socket:*socket:'
    is_bound "${RANKS[0]}" "$ONE"
    let_it_finish
    wait "${RANKS[0]}"
    wait "${RANKS[1]}"
    wait "${RANKS[2]}"
    [[ $(<remote) == "$TWO" ]]
}

@test "where the binding may not change, the first rank unpacks alone" {
    need strace
    UNDER=(env ASAN_OPTIONS=detect_leaks=0 strace -fqq -o trace -e trace=sched_setaffinity
        -e inject=sched_setaffinity:error=EINVAL)
    rank first "$ONE" 2>printed
    UNDER=()
    eventually eval "has_open \"\$(pgrep -P ${RANKS[0]})\" files.jsonl"
    rank second "$TWO"
    eventually grep -q INJECTED trace
    let_it_finish
    wait "${RANKS[0]}"
    wait "${RANKS[1]}"
    [[ $(<first) == "$ONE" && $(<second) == "$TWO" && ! -s printed ]]
}
