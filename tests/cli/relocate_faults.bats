#!/usr/bin/env bats
# ptunpack relocate, killed or failing at each system call that it makes.
load ../helpers/common
load ../helpers/relocation

setup_file() {
    file_needs strace || return 0
    pack_varied_env
}

# Leaves the tree `a`, which was unpacked there and added to, and what it should become at `b`.
setup() {
    enter_test
    ptunpack -q "$BUNDLE" a
    echo "$PWD/a/lib" >a/later.pth
    copy_to_b
    strace -o calls "$PTPACK_UNPACKER" -q -j 1 relocate b
    expected=$(fingerprint b)
}

teardown() {
    unseal "$BATS_TEST_TMPDIR" && nothing_crashed
}

copy_to_b() {
    [[ ! -d b ]] || chmod u+w b/share/sealed
    rm -rf b
    cp -al a b
}

# each_call PATTERN: "NAME NUMBER" for the matching calls of a whole run, from the lock on.
each_call() {
    awk -F '(' -v pattern="^($1)" '
        { count[$1]++ } /\/lock"/ { locked = 1 } locked && NF > 1 && $0 ~ pattern { print $1, count[$1] }' calls
}

# relocate_with CALL NUMBER FAULT
relocate_with() {
    strace -o /dev/null -e inject="$1:$3:when=$2" "$PTPACK_UNPACKER" -q -j 1 relocate b
}

@test "killed at any call that changes the tree, it finishes when run again" {
    # KILL_AT=. kills it at every other call too, which takes a minute.
    mapfile -t points < <(each_call "${KILL_AT-open.*O_CREAT|write|fchmodat|symlink|rename|unlink}")
    ((${#points[@]} > 30))
    for point in "${points[@]}"; do
        copy_to_b
        status=0
        relocate_with "${point% *}" "${point#* }" signal=KILL 2>/dev/null || status=$?
        [[ $status == 137 ]]
        "$PTPACK_UNPACKER" -q relocate b
        [[ $(fingerprint b) == "$expected" ]]
    done
}

@test "a move that was cut short fails verify, and may go on to yet another place" {
    copy_to_b
    run -137 relocate_with /^rename 4 signal=KILL
    run -3 ptunpack verify b
    [[ $output == *"not finished"*"ptunpack relocate"* ]]
    mv b c
    run -0 ptunpack relocate c
    [[ $output != *edited* ]]
    [[ $(<c/later.pth) == "$PWD/c/lib" ]]
    ptunpack verify c
}

@test "drafts of a killed move go even if the tree is put back" {
    before=$(fingerprint a)
    copy_to_b
    run -137 relocate_with fsync 3 signal=KILL
    [[ -n $(find b -name '.ptpack-draft.*') ]]
    ptunpack relocate b --dest-prefix "$PWD/a"
    [[ $(fingerprint b) == "$before" ]]
}

@test "a full disk, a full quota or an I/O error is named and loses nothing" {
    faults=(ENOSPC EDQUOT EIO)
    texts=('No space left' 'quota exceeded' 'Input/output error')
    mapfile -t points < <(each_call 'write|fsync|rename')
    ((${#points[@]} > 20))
    for point in "${points[@]}"; do
        copy_to_b
        fault=$((${point#* } % 3))
        run -4 relocate_with "${point% *}" "${point#* }" "error=${faults[fault]}"
        [[ $output == *"${texts[fault]}"* ]]
        [[ -z $(find b -name '.ptpack-draft.*' -o -name lock) ]]
        "$PTPACK_UNPACKER" -q relocate b
        [[ $(fingerprint b) == "$expected" ]]
    done
}

@test "a quota that shows only at close leaves the tree as it was" {
    copy_to_b
    number=$(awk '/^close/ { count++ } /^fsync/ { print count + 1; exit }' calls)
    run -4 relocate_with close "$number" error=EDQUOT
    [[ $output == *"closing: Disk quota exceeded"* ]]
    [[ $(fingerprint b) == "$(fingerprint a)" ]]
}

@test "SIGTERM while drafts are written leaves the tree as it was" {
    copy_to_b
    run -143 relocate_with fsync 2 signal=TERM
    [[ $(fingerprint b) == "$(fingerprint a)" ]]
}

@test "a file system without locks, owners or flushing will do" {
    copy_to_b
    strace -o /dev/null -e inject=flock:error=ENOLCK -e inject=fchown:error=EPERM \
        -e inject=fsync:error=EINVAL "$PTPACK_UNPACKER" -q -j 1 relocate b
    [[ $(fingerprint b) == "$expected" ]]
}
