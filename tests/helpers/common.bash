# What all command-line tests share. Each test starts in an empty folder of its own.
bats_require_minimum_version 1.5.0

HELPERS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
SOURCE=${HELPERS%/tests/helpers}
export FIXTURES=$SOURCE/fixtures
PTPACK_BUILD=${PTPACK_BUILD:-$SOURCE/build}
# The static unpacker, for nodes and for bundles. A sanitized build borrows a plain build's.
export STATIC_UNPACKER=${STATIC_UNPACKER:-${PTPACK_UNPACKER:-$PTPACK_BUILD/ptunpack}}
export PTPACK_UNPACKER=$STATIC_UNPACKER
# shellcheck source=tests/helpers/real_envs.bash
. "$HELPERS/real_envs.bash"
PATH=$PTPACK_BUILD:$PATH
unset CONDA_PREFIX VIRTUAL_ENV LD_LIBRARY_PATH PYTHONPATH PYTHONHOME

# Before each command, bats notes the call stack, since bash 4 has lost it by the time of a failure.
# That is half of the shell's time. This replaces parts of bats, hence its version.
# Where a failure's line is not named, `bats --trace` brings the notes back.
if [[ ${BATS_VERSION-} == 1.8.* ]] && ((BASH_VERSINFO[0] >= 5 && BATS_TRACE_LEVEL == 0)); then
    bats_debug_trap() {
        trap - DEBUG
    }
    bats_error_trap() {
        bats_check_status_from_trap
        [[ $BATS_DEBUG_LAST_STACK_TRACE_IS_VALID ]] || bats_capture_stack_trace
        BATS_DEBUG_LAST_STACK_TRACE_IS_VALID=1
    }
fi

enter_test() {
    cd "$BATS_TEST_TMPDIR" || return
    [[ -z ${FILE_LACKS-} ]] || need "$FILE_LACKS"
}

setup() {
    enter_test
}

# A file with a teardown of its own ends it with the same call.
teardown() {
    nothing_crashed
}

# watched PROGRAM...: notes a death by SIGILL, SIGABRT, SIGBUS, SIGFPE or SIGSEGV, which then fails
# the test even if a pipe or $(...) loses the status. One in setup_file fails the file's tests.
watched() {
    local status=0
    "$@" || status=$?
    case $status in
    132 | 134 | 135 | 136 | 139)
        echo "SIG$(kill -l "$status") ended: $*" >>"${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}.crashes"
        ;;
    esac
    return "$status"
}

nothing_crashed() {
    local notes
    for notes in "$BATS_FILE_TMPDIR.crashes" "$BATS_TEST_TMPDIR.crashes"; do
        [[ ! -e $notes ]] || { cat "$notes" && return 1; }
    done
}

# What env, sh -c or on_node starts passes these by: check its status, or use `watched`.
# In the background, write `exec ptunpack ... &`, so that $! is the program and not a shell.
ptpack() {
    watched command ptpack "$@"
}

ptunpack() {
    watched command ptunpack "$@"
}

# file_needs TOOL... || return 0: for setup_file, in which bats cannot skip. Each test does instead.
file_needs() {
    for FILE_LACKS; do
        export FILE_LACKS
        type -P "$FILE_LACKS" >/dev/null || return 1
    done
    FILE_LACKS=
}

# need TOOL...: skips the test if one is missing; in CI that is a failure.
need() {
    local tool
    for tool; do
        type -P "$tool" >/dev/null && continue
        [[ -z ${CI-} ]] || { echo "CI lacks $tool" && return 1; }
        skip "$tool is not installed"
    done
}

# With -e, jq 1.6 succeeds on no input, so `ptpack ... | jq -e` would pass after a crash.
jq() {
    local result
    if [[ ${1-} =~ ^-[a-z]*e[a-z]*$ ]]; then
        result=$(command jq "$@") && [[ $result ]] && echo "$result"
    else
        command jq "$@"
    fi
}

# verdict COMMAND...: sets $report to what that `check --json` prints.
# A failure is printed too, as $(...) would lose its status and it would pass for no findings.
verdict() {
    local status=0
    report=$("$@") || status=$?
    if ((status > 1)) || ! jq -e .findings <<<"$report" >/dev/null; then
        echo "check gave no verdict, and status $status"
        return 1
    fi
}

need_node() {
    need micromamba bwrap busybox
}

# on_node GLIBC [BWRAP OPTION]... -- COMMAND...
# The node sees ./node as /work, which is its current folder, and has ptunpack on its PATH.
on_node() {
    local glibc=$1
    shift
    mkdir -p node
    "$HELPERS/node" "$glibc" --bind "$PWD/node" /work --chdir /work \
        --ro-bind "$STATIC_UNPACKER" /tools/ptunpack --setenv PATH /tools:/usr/bin:/bin "$@"
}

# Half of a Python env, in files and in bytes, for the tests that need only a Python that starts.
# shellcheck disable=SC2034
WITHOUT_BULK=(--exclude '*/terminfo' --exclude '*/libpython3*')

# small_env PREFIX: a conda env with one package, `hello`, whose bin/hello prints its prefix.
small_env() {
    mkdir -p "$1"/{bin,conda-meta,lib,share}
    local prefix
    prefix=$(realpath "$1")
    printf '#!/bin/sh\necho "%s"\n' "$prefix" >"$1/bin/hello"
    chmod +x "$1/bin/hello"
    echo greetings >"$1/share/hello.txt"
    conda_record "$1" hello 1.0 bin/hello:placeholder share/hello.txt
}

# conda_record PREFIX NAME VERSION FILE[:placeholder]...: records files as micromamba does.
conda_record() {
    local prefix=$1 name=$2 version=$3 file installed packaged
    shift 3
    [[ -d $prefix/conda-meta ]] || mkdir -p "$prefix/conda-meta"
    for file; do
        installed=$(sha256sum <"$prefix/${file%:placeholder}")
        packaged=$installed
        [[ $file != *:placeholder ]] || packaged=$(sha256sum <<<"${installed::64}")
        printf '%s\t%s\t%s\n' "${file%:placeholder}" "${packaged::64}" "${installed::64}"
    done | jq -Rn --arg name "$name" --arg version "$version" '
        [inputs | split("\t")] as $rows
        | {$name, $version, build: "0", subdir: "linux-64", channel: "conda-forge", depends: [],
           license: "MIT", files: [$rows[][0]],
           paths_data: {paths_version: 1, paths: [$rows[]
               | {_path: .[0], path_type: "hardlink", sha256: .[1], sha256_in_prefix: .[2]}]}}' \
        >"$prefix/conda-meta/$name-$version-0.json"
}

# fingerprint FOLDER: one hash of every name, type, mode, link target and byte in it.
# What is no folder gets a fingerprint that equals no other.
fingerprint() {
    [[ -d $1 ]] || { echo "$1 is no folder ($BASHPID)" && return 1; }
    tar -C "$1" --sort=name --mtime=@0 --hard-dereference -cf - . | b2sum -l 256
}

# tiny_unpacker: makes bundles of a few kilobytes, for tests that repeat many times.
tiny_unpacker() {
    echo 'not the real one' >"$BATS_TEST_TMPDIR/tiny-unpacker"
    PTPACK_UNPACKER=$BATS_TEST_TMPDIR/tiny-unpacker
}

# stub_unpacker: for the top of a file whose tests never start the ptunpack inside a bundle.
# Hashing and compressing the real one is most of what packing a small env costs.
stub_unpacker() {
    local stub=$BATS_RUN_TMPDIR/stub-unpacker
    if [[ ! -e $stub ]]; then
        cc -static -nostdlib -s -o "$stub.$BASHPID" "$FIXTURES/unpacker/stub.c" || return
        mv "$stub.$BASHPID" "$stub"
    fi
    PTPACK_UNPACKER=$stub
}

# as_user COMMAND...: without root's power over file modes.
as_user() {
    bwrap --unshare-user --uid 1000 --gid 1000 --cap-drop ALL --dev-bind / / -- "$@"
}

# on_tmpfs OPTIONS COMMAND...: with a file system of those mount options at ./disk.
# Afterwards, disk.left lists what the command left on it.
on_tmpfs() {
    mkdir -p disk
    # shellcheck disable=SC2016
    unshare --map-root-user --mount sh -c 'mount -t tmpfs -o "$0" tmpfs disk || exit 99
        "$@"; status=$?; ls -A disk >disk.left; exit $status' "$@"
}

# traced STRACE-OPTION... COMMAND...: logs to ./trace. LeakSanitizer cannot work under a tracer.
traced() {
    ASAN_OPTIONS=detect_leaks=0 watched strace -f -qq -o "$BATS_TEST_TMPDIR/trace" "$@"
}
