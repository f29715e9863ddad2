#!/usr/bin/env bats
# Whatever the system does, the old state stays or the whole new one comes.
# shellcheck disable=SC2030,SC2031 # the helpers set $status within their own test
load ../helpers/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    need strace
    tiny_unpacker
    small_env env
    ln env/share/hello.txt env/share/same.txt
    ln -s hello env/bin/alias
    ptpack -q env 2>/dev/null
    ptunpack -q env.tar.zst whole -d /opt/env
    whole=$(fingerprint whole)
    mkdir out
}

# sweep CHECK CALLS FAULTS COMMAND...: meets each of the calls, each time that it is made, with
# the next of the faults, and then runs CHECK with $status and $output set.
sweep() {
    local check=$1 calls=$2 call count hits=0 faults filter=()
    read -ra faults <<<"$3"
    # The filter spares the stops at all other calls, but with it strace can send no signal.
    [[ $3 == *signal* ]] || filter=(--seccomp-bpf)
    shift 3
    for call in $calls; do
        for ((count = 1; ; count++)); do
            output=$(traced "${filter[@]}" -e "trace=$call" \
                -e "inject=$call:${faults[hits % ${#faults[@]}]}:when=$count" "$@" 2>&1) && status=0 || status=$?
            echo "$call number $count gave $status: $output"
            "$check"
            grep -qE 'INJECTED|killed by' "$BATS_TEST_TMPDIR/trace" || break
            hits=$((hits + 1))
        done
    done
    ((hits >= 5))
}

DISK_FAULTS='error=ENOSPC error=EDQUOT error=EIO'

said_why() {
    [[ $status == 4 && $output =~ No\ space|quota|Input/output ]]
}

tree_is_whole_or_absent() {
    if ((status == 0)); then
        [[ $(fingerprint out/new) == "$whole" ]]
        rm -r out/new
    else
        said_why
    fi
    [[ -z $(ls -A out) ]]
}

@test "a disk error at any write, close or rename of an unpack publishes nothing" {
    sweep tree_is_whole_or_absent 'write pwrite64 close mkdirat symlinkat utimensat syncfs rename renameat' \
        "$DISK_FAULTS" "$STATIC_UNPACKER" -qj1 env.tar.zst out/new -d /opt/env
}

bundle_is_old_or_new() {
    if ((status == 0)); then
        cmp env.tar.zst out/env.tar.zst
    else
        # 127: the dynamic loader met the fault before the program began.
        ((status == 127)) || said_why
        [[ $(<out/env.tar.zst) == old ]]
    fi
    [[ $(ls -A out) != *stage* ]]
    echo old >out/env.tar.zst
}

@test "a disk error at any write, close or rename of a pack keeps the old bundle" {
    echo old >out/env.tar.zst
    sweep bundle_is_old_or_new 'write pwrite64 close fsync rename' "$DISK_FAULTS" \
        ptpack -qfj1 env -o out/env.tar.zst
}

rerun_unpack() {
    [[ $(fingerprint out/new) == "$whole" || -e out/new/old ]]
    "$STATIC_UNPACKER" -qf env.tar.zst out/new -d /opt/env
    [[ $(find out -mindepth 2 ! -path 'out/new/*') == out/new.kept/old ||
        $(find out -mindepth 2 ! -path 'out/new/*') == out/new.kept.2/old ]]
    rm -r out/new.kept*
    [[ $(ls -A out) == new ]]
    touch out/new/old
}

@test "a killed unpack leaves the old tree or the new, and the next run keeps only what was added" {
    ptunpack -q env.tar.zst out/new -d /opt/env
    touch out/new/old
    sweep rerun_unpack 'mkdir flock pwrite64 write symlinkat syncfs symlink rename renameat2 unlinkat rmdir' signal=KILL \
        "$STATIC_UNPACKER" -qfj1 env.tar.zst out/new -d /opt/env
}

rerun_in_place() {
    [[ ! -e bin || $(ls -A -I '.*stage*' -I ptunpack.kept) == "$(ls -A ../whole)" ]]
    [[ ! -e bin || ! -e ptunpack.kept || -z $(ls -A ptunpack.kept) ]]
    "$STATIC_UNPACKER" -qf ../env.tar.zst . -d /opt/env
    diff -r . ../whole
}

@test "a killed unpack into the current folder never leaves bin/ without the rest" {
    cd out
    ptunpack -q ../env.tar.zst . -d /opt/env
    sweep rerun_in_place rename signal=KILL "$STATIC_UNPACKER" -qfj1 ../env.tar.zst . -d /opt/env
}

added_file_outlives_rerun() {
    [[ $(find "$top" -name mine) ]]
    "$STATIC_UNPACKER" -qf "$BATS_TEST_TMPDIR/env.tar.zst" "$dest" -d /opt/env
    [[ $(find "$top" -path '*.kept*' -type f -printf '%f') == mine ]]
    find "$top" -maxdepth 1 -name '*.kept*' -exec rm -r {} +
    diff -r "$dest" "$BATS_TEST_TMPDIR/whole"
    touch "$dest/share/mine"
}

@test "-f that is killed while it takes several renames loses no added file" {
    top=$PWD/out dest=$PWD/out/new
    ptunpack -q env.tar.zst "$dest" -d /opt/env
    touch "$dest/share/mine"
    for count in 1 2 3 4; do
        run -137 traced -e inject=renameat2:error=EINVAL -e "inject=rename:signal=KILL:when=$count" \
            "$STATIC_UNPACKER" -qfj1 env.tar.zst "$dest" -d /opt/env
        added_file_outlives_rerun
    done
    cd "$dest"
    top=$dest
    sweep added_file_outlives_rerun rename signal=KILL "$STATIC_UNPACKER" -qfj1 ../../env.tar.zst . -d /opt/env
}

@test "a folder that cannot be listed is a failure, not an empty folder" {
    run -4 traced -P "$PWD/env/conda-meta" -e inject=getdents64:error=EIO:when=3 ptpack -j1 env -o out/b.tar.zst
    said_why
    cd out
    run -4 traced -P "$PWD" -e inject=getdents64:error=EIO ptunpack ../env.tar.zst .
    said_why
}

@test "a FIFO in the place of a metadata file hangs nothing" {
    rm whole/.ptpack/state.json
    run -3 ptunpack relocate whole
    [[ $output == *"state.json is missing"* ]]
    mkfifo whole/.ptpack/state.json env/conda-meta/fifo.json
    run -3 timeout 20 ptunpack verify whole
    run -4 timeout 20 ptpack check env
}

@test "a tree whose move was killed is not packed" {
    run -137 traced -e inject=renameat:signal=KILL ptunpack relocate whole
    run -4 ptpack whole -o out/again.tar.zst
    [[ $output == *"ptunpack relocate"* ]]
}

rerun_pack() {
    [[ $(head -c3 out/env.tar.zst | tr -d '\0') == old ]] || cmp env.tar.zst out/env.tar.zst
    ptpack -qf env -o out/env.tar.zst
    [[ $(ls -A out) == $'env.tar.zst\nptunpack' ]]
    echo old >out/env.tar.zst
}

@test "a killed pack leaves the old bundle or the new, and the next run clears the rest" {
    echo old >out/env.tar.zst
    sweep rerun_pack 'mkdir flock write fsync rename unlinkat' signal=KILL \
        ptpack -qfj1 env -o out/env.tar.zst
}

@test "SIGINT, SIGTERM and a batch system's warnings clean up at once" {
    ulimit -c 0
    for signal in INT TERM USR1 USR2 XCPU; do
        run traced -e "inject=mkdirat:signal=$signal:when=2" env --default-signal ptunpack env.tar.zst out/new
        [[ $(kill -l "$status") == "$signal" && -z $(ls -A out) ]]
        run traced -e "inject=sync_file_range:signal=$signal" env --default-signal ptpack env -o out/new.tar.zst
        [[ $(kill -l "$status") == "$signal" && -z $(ls -A out) ]]
    done
}

@test "a live stage is left alone, and SIGTERM ends an unpack that waits on its pipe" {
    head -c 50000000 /dev/urandom >env/share/noise
    ptpack -q env -o big.tar.zst
    mkfifo pipe
    exec ptunpack -j1 - out/new <pipe 3>&- &
    exec 7>pipe
    head -c 45000000 big.tar.zst >&7
    stage=$(ls -A out)
    ptunpack -q env.tar.zst out/new
    [[ $stage == .new.* && -d out/$stage ]]
    kill $!
    wait $! || [[ $? == 143 ]]
    [[ $(ls -A out) == new ]]
}

@test "an old kernel or NFS that refuses newer calls, locks and hard links changes nothing" {
    refusals=(-e 'inject=openat2,statx,copy_file_range,clone3,getrandom,memfd_create,syncfs,rseq,faccessat2:error=ENOSYS'
        -e 'inject=renameat2,sync_file_range:error=EINVAL' -e 'inject=flock:error=ENOLCK'
        -e 'inject=fallocate,getxattr:error=EOPNOTSUPP' -e 'inject=link,linkat:error=EPERM'
        -e 'inject=sync:retval=0')
    run -137 traced -e inject=mkdirat:signal=KILL "$STATIC_UNPACKER" env.tar.zst out/new
    for _ in first replacing; do
        traced "${refusals[@]}" "$STATIC_UNPACKER" -qf env.tar.zst out/new -d /opt/env
        [[ $(fingerprint out/new) == "$whole" && $(ls -A out) == new ]]
    done
    [[ ! out/new/share/hello.txt -ef out/new/share/same.txt ]]
}

@test "a file system that folds letter case is named" {
    echo upper >env/share/HELLO.TXT
    ptpack -qf env
    # This is how such a file system answers the second of the two names.
    run -4 traced -P share/hello.txt -e inject=openat:error=EEXIST "$STATIC_UNPACKER" env.tar.zst out/new
    [[ $output == *share/hello.txt*"folds letter case"* && -z $(ls -A out) ]]
}

@test "a disk that is full, noexec or out of inodes is named, and left empty" {
    need unshare
    head -c 2000000 /dev/urandom >env/share/noise
    ptpack -qf env
    while IFS='|' read -r options cause; do
        run -4 on_tmpfs "$options" ptunpack env.tar.zst disk/deep/new
        [[ $output == *"$cause"* && ! -s disk.left ]]
    done <<'END'
size=1m|no space
noexec|noexec
nr_inodes=12|out of inodes
END
    run -4 on_tmpfs size=1m ptpack env -o disk/env.tar.zst
    [[ $output == *"No space left"* && ! -s disk.left ]]
}

@test "a limit on file size is a clean failure" {
    head -c 2000000 /dev/urandom >env/share/noise
    ptpack -qf env
    run -4 prlimit --fsize=1000000 ptunpack env.tar.zst out/new
    [[ $output == *share/noise*"too large"* && -z $(ls -A out) ]]
}

@test "a small file costs at most 6 system calls, made by several threads" {
    traced "$STATIC_UNPACKER" -qj4 env.tar.zst out/few
    few=$(grep -vc resumed trace)
    mkdir env/share/many
    head -c 40000000 /dev/zero | split -a3 -b 20000 - env/share/many/
    ptpack -qf env
    traced "$STATIC_UNPACKER" -qj4 env.tar.zst out/many
    (($(grep -vc resumed trace) - few <= 6 * 2000))
    (($(grep 'openat.*share/many/' trace | cut -d' ' -f1 | sort -u | wc -l) > 1))
}
