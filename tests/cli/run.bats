#!/usr/bin/env bats
# shellcheck disable=SC2016 # the scripts in single quotes are for other shells
load ../helpers/common
load ../helpers/activation

setup_file() {
    pack_hooked_env
}

# Starts 32 ranks, each of which exits with its number, and prints the statuses.
RANKS='for rank in $(seq 32); do
    (ptunpack run "$1" --dir "$2" -- sh -c "hello >seen.$rank; exit $rank"; echo $? >status.$rank) &
done
wait
for rank in $(seq 32); do cat status.$rank; done'

# Each unpack makes one staging folder.
count_unpacks() {
    grep -c 'mkdir("[^"]*ptpack-stage[^/"]*",' "$1"
}

@test "run activates, and the command gets its arguments, input and output untouched" {
    ptunpack run "$BUNDLE" --dir cache -- env -0 >during
    check_environment during "$(ptunpack run "$BUNDLE" --dir cache -- hello)"
    local words=("$AWKWARD" "$TWO_LINES" '' '*' -- --dir '$(touch made)')
    HOOKS_TALK=1 ptunpack run "$BUNDLE" --dir cache -- printf '%s\0' "${words[@]}" >seen 2>printed
    cmp seen <(printf '%s\0' "${words[@]}")
    [[ $(<printed) == 'a hook talks' ]]
    [[ $(ptunpack run "$BUNDLE" --dir cache -- cat <<<input) == input ]]
}

@test "the command takes run's place, with its process ID and no more descriptors" {
    run -0 sh -c 'echo $$; exec ptunpack run "$BUNDLE" --dir cache -- sh -c "echo \$\$"'
    [[ ${lines[0]} == "${lines[1]}" ]]
    [[ $(ptunpack run "$BUNDLE" --dir fresh -- ls /proc/self/fd) == "$(ls /proc/self/fd)" ]]
    run -143 ptunpack run "$BUNDLE" --dir other -- sh -c 'kill $$; sleep 9'
}

@test "exported functions and oddly named variables reach the command, and BASH_ENV is not read" {
    echo 'touch read' >startup
    run -0 env 'a.b=c' 'BASH_FUNC_module%%=() { echo loaded; }' BASH_ENV=./startup \
        ptunpack run "$BUNDLE" --dir cache -- env -u BASH_ENV bash -c 'module; printenv a.b'
    [[ $output == $'loaded\nc' ]]
    [[ ! -e read ]]
}

@test "started without PATH, run looks in the usual folders and not in the current one" {
    run -0 env -i "$(type -P ptunpack)" run "$BUNDLE" --dir cache -- printenv PATH
    [[ $output == "$PWD"/cache/*/bin:/usr/local/bin:/usr/bin:/bin ]]
}

@test "a command that is missing gives 127, one that cannot run 126, and run's own failures 125" {
    touch plain
    run -127 ptunpack run "$BUNDLE" --dir cache -- no-such-program
    run -127 ptunpack run "$BUNDLE" --dir cache -- -l
    run -126 ptunpack run "$BUNDLE" --dir cache -- ./plain
    run -125 ptunpack run "$BUNDLE" --dir cache
    run -125 ptunpack run absent.tar.zst --dir cache -- true
    [[ $output == *absent.tar.zst* ]]
    run -125 ptunpack run - --dir cache -- true <"$BUNDLE"
    run -125 ptunpack run cache -- true
    [[ $output == *'not an env that ptunpack unpacked'* ]]
}

@test "--no-hooks sets the variables alone, and a hook that exits is not taken for the command" {
    ptunpack -q "$BUNDLE" env
    echo 'exit 0' >env/etc/conda/activate.d/exit.sh
    run -125 ptunpack run env -- true
    [[ $output == *--no-hooks* ]]
    run -0 ptunpack run env --no-hooks -- sh -c 'echo "$FROM_STATE ${DATA_DIR-none}"'
    [[ $output == "$PWD/env/share none" ]]
}

@test "the default cache is private under TMPDIR, reused, and keyed by the bundle's bytes" {
    mkdir tmp
    export TMPDIR=$PWD/tmp
    local tree
    tree=$(ptunpack run "$BUNDLE" -- hello)
    [[ $tree == "$TMPDIR/ptpack-$(id -u)/"* ]]
    [[ $(stat -c %a "${tree%/*}") == 700 ]]
    touch "$tree/mark"
    cp "$BUNDLE" env.tar.zst
    ptunpack run env.tar.zst -- test -e "$tree/mark"
    [[ $(ptunpack run env.tar.zst -- hello) == "$tree" ]]
    small_env source
    ptpack -qf source -o env.tar.zst
    other=$(ptunpack run env.tar.zst -- hello)
    [[ -d $other && $other != "$tree" ]]
}

@test "starting from a tree that is there reads neither the manifest nor the file list" {
    need strace
    local tree
    tree=$(ptunpack run "$BUNDLE" --dir cache -- hello)
    for operand in "$BUNDLE" "$tree"; do
        strace -o trace -e trace=openat "$PTPACK_UNPACKER" run "$operand" --dir cache -- true
        grep -q launch.sh trace
        run -1 grep -E 'files.jsonl|manifest.json' trace
    done
}

@test "32 ranks on an old node make one unpack, and each gets its command's status" {
    need_node
    need strace
    mkdir node
    cp "$BUNDLE" node/
    export -f on_node
    HELPERS=$HELPERS run -0 strace -f --seccomp-bpf -o trace -e trace=mkdir \
        bash -c 'on_node 2.17 -- sh -c "$0" - demo.tar.zst /work/cache' "$RANKS"
    [[ $output == "$(seq 32)" ]]
    [[ $(count_unpacks trace) == 1 ]]
    [[ $(sort -u node/seen.*) == "/work/cache/$(ls -A node/cache)" ]]
}

@test "32 ranks make one unpack where flock is refused" {
    need strace
    PATH=${PTPACK_UNPACKER%/*}:$PATH run -0 strace -f --seccomp-bpf -o trace -e trace=mkdir,flock \
        -e inject=flock:error=ENOSYS sh -c "$RANKS" - "$BUNDLE" cache
    [[ $output == "$(seq 32)" ]]
    [[ $(count_unpacks trace) == 1 ]]
    [[ $(sort -u seen.*) == "$PWD/cache/$(ls -A cache)" ]]
}

@test "a first rank that is killed blocks nobody and leaves nothing, with or without flock" {
    need strace
    for flock in retval=0:when=999 error=ENOLCK; do
        local tracing=(strace -f -o trace -e "inject=flock:$flock")
        rm -rf cache
        run -137 "${tracing[@]}" -e inject=syncfs:signal=KILL \
            "$PTPACK_UNPACKER" run "$BUNDLE" --dir cache -- true
        [[ $(ls -A cache) == *ptpack-stage* ]]
        run -0 timeout 60 "${tracing[@]}" "$PTPACK_UNPACKER" run "$BUNDLE" --dir cache -- hello
        [[ $output == "$PWD/cache/$(ls -A cache)" ]]
    done
}

@test "on a busybox node the env's program wins over the applet of that name" {
    need_node
    small_env source
    cp source/bin/hello source/bin/bzip2
    mkdir node
    ptpack -q source -o node/env.tar.zst
    run -0 on_node 2.17 -- ptunpack run env.tar.zst -- bzip2
    [[ $output == /tmp/ptpack-1000/* ]]
    run -127 on_node 2.17 -- ptunpack run env.tar.zst -- no-such-program
    run -126 on_node 2.17 -- ptunpack run env.tar.zst -- /etc/passwd
}

@test "a .run file runs commands in its own env" {
    small_env source
    ptpack -q source -o env.run
    [[ $(watched ./env.run run --dir cache -- hello) == "$PWD/cache/"* ]]
}

@test "a cache folder that others can write, or that another user owns, is refused" {
    mkdir cache
    for mode in 770 707 1777; do
        chmod "$mode" cache
        run -125 ptunpack run "$BUNDLE" --dir cache -- true
        [[ $output == *'other users can write in it'* ]]
        [[ -z $(ls -A cache) ]]
    done
    local foreign=/usr
    mkdir foreign
    if chown 12345 foreign; then
        foreign=foreign
    fi
    run -125 ptunpack run "$BUNDLE" --dir "$foreign" -- true
    [[ $output == *'another user owns it'* ]]
}

@test "the cached tree is not open to the group, while the command keeps the umask" {
    umask 002
    run -0 ptunpack run "$BUNDLE" --dir cache -- sh -c umask
    [[ $output == 0002 ]]
    [[ -z $(find cache -perm /022 ! -type l) ]]
}

@test "a TMPDIR that is full or noexec is named, and nothing is left in it" {
    need unshare
    small_env source
    head -c 8M /dev/urandom >source/share/data
    ptpack -q source -o env.tar.zst
    mkdir tmp
    for trouble in 'size=1m space' 'noexec noexec'; do
        TMPDIR=$PWD/tmp run -0 unshare -rm sh -c 'mount -t tmpfs -o "$0" tmpfs tmp
            ptunpack run env.tar.zst -- true; echo "$? [$(ls -A tmp)]"' "${trouble% *}"
        [[ $output == *"$PWD/tmp"* && $output == *"${trouble#* }"* ]]
        [[ ${lines[-1]} == '125 []' ]]
    done
}

@test "a cached tree that was purged is unpacked again" {
    local tree
    tree=$(ptunpack run "$BUNDLE" --dir cache -- hello)
    for purged in share/hello.txt bin .ptpack/files.jsonl .ptpack; do
        rm -r "${tree:?}/$purged"
        run -0 ptunpack run "$BUNDLE" --dir cache -- hello
        [[ $output == *'unpacking again'* && -e $tree/conda-meta ]]
        tree=$(ptunpack run "$BUNDLE" --dir cache -- hello)
        ptunpack verify "$tree"
    done
}

@test "a folder that was moved, or opened by tar, must be relocated first" {
    need zstd
    ptunpack -q "$BUNDLE" env
    [[ $(ptunpack run env -- hello) == "$PWD/env" ]]
    cp -a env copy
    mkdir opened
    tar -C opened -xf "$BUNDLE"
    for tree in copy opened; do
        run -125 ptunpack run "$tree" -- hello
        [[ $output == *"ptunpack relocate $PWD/$tree"* ]]
        ptunpack relocate "$tree"
        [[ $(ptunpack run "$tree" -- hello) == "$PWD/$tree" ]]
    done
}

@test "--trust holds for a bundle, for its cached tree and for a folder" {
    need openssl
    for key in ours theirs; do
        openssl genpkey -algorithm ed25519 -out "$key.pem"
        openssl pkey -in "$key.pem" -pubout -out "$key.pub"
    done
    small_env source
    ptpack -q source -o env.tar.zst --sign ours.pem
    ptunpack -q env.tar.zst env
    for operand in env.tar.zst env; do
        ptunpack run "$operand" --dir cache --trust ours.pub -- hello
        run -125 ptunpack run "$operand" --dir cache --trust theirs.pub -- hello
    done
}
