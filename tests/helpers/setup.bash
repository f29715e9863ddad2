# Installing and building, for the scripts that set a machine up. They run in the source's top folder.

BUILD_PACKAGES=(build-essential autoconf automake pkg-config libarchive-dev libacl1-dev libzstd-dev
    libelf-dev zlib1g-dev libssl-dev libjansson-dev libyaml-dev patchelf squashfs-tools)

# shellcheck disable=SC2034 # for the scripts that read this file
TEST_PACKAGES=(libcmocka-dev bats jq zstd bubblewrap busybox-static strace acl openssl man-db
    bsdutils util-linux libarchive-tools python3 python3-venv python3-dev python3-tk zsh fish tcsh dash lmod
    tzdata ca-certificates iproute2)

SANITIZER_PACKAGES=(clang libclang-rt-dev lld nettle-dev liblzma-dev liblz4-dev libbz2-dev)

# install_packages PACKAGE...: installs the Debian packages that are missing.
install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu: make sure that you have the likes of $*" >&2
        return
    fi
    local package known missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    known=$(dpkg-query -W -f '<${Package} ${db:Status-Status}>' "$@" 2>/dev/null) || true
    for package; do
        [[ $known == *"<$package installed>"* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    echo "Installing ${missing[*]}" >&2
    "${apt[@]}" update
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null
}

write_configure() {
    [[ -x configure ]] || autoreconf --install 2>&1 | sed /installing/d
}

# configure_in FOLDER [CONFIGURE ARGUMENT]...: for a folder below the top.
configure_in() {
    local folder=$1
    shift
    install_packages "${BUILD_PACKAGES[@]}"
    write_configure
    mkdir -p "$folder"
    (cd "$folder" && ../configure --quiet "$@")
}

# make_in FOLDER [MAKE ARGUMENT]...: huge pages make the compilers about a tenth faster.
make_in() {
    GLIBC_TUNABLES=glibc.malloc.hugetlb=1 make --silent -j"$(nproc)" -C "$@" >/dev/null
}

# build FOLDER [CONFIGURE ARGUMENT]... builds both programs.
build() {
    configure_in "$@" || return
    echo "Building in $1/" >&2
    make_in "$1"
}

# One build serves the suite and the fuzzer. Optimizing sanitized code triples the time to compile
# it, which pays only for the loops over every byte. The suite starts the programs thousands of
# times, and at a fixed address, with static libraries, they start in half the time.
build_sanitized() {
    local busiest=(src/{util,relocate,elf}/*.c src/pack/conda_rows.c)
    local libraries='-larchive -lnettle -lacl -llzma -llz4 -lbz2 -lelf -lcrypto -ljansson -lyaml -lzstd -lz'
    install_packages "${SANITIZER_PACKAGES[@]}"
    configure_in build-sanitized --enable-werror --with-sanitizers=fuzzer-no-link,address,undefined \
        CC=clang CFLAGS='-O0 -g1 -fno-pie' LDFLAGS='-no-pie -fuse-ld=lld -Wl,--gc-sections' \
        DEPS_LIBS="-Wl,-Bstatic $libraries -Wl,-Bdynamic" &&
        make_in build-sanitized CFLAGS='-O1 -g1 -fno-pie' "${busiest[@]/%.c/.o}" &&
        make_in build-sanitized
}

# The tests start jq thousands of times, and Debian's 1.6 takes ten times as long to start as later ones.
prefer_quick_jq() {
    local prefix=${PTPACK_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ptpack-tests}/jq
    [[ $(jq --version) == jq-1.6* ]] && command -v micromamba >/dev/null || return 0
    if [[ ! -e $prefix/only/jq ]]; then
        rm -rf "$prefix"
        micromamba create --quiet --yes --override-channels --channel conda-forge \
            --prefix "$prefix" 'jq>=1.7' >&2 || return
        mkdir "$prefix/only"
        ln -s ../bin/jq "$prefix/only/jq"
    fi
    PATH=$prefix/only:$PATH
}

# no_sanitizer_logs FOLDER COMMAND...: fails if the command does, or if meanwhile a sanitizer
# reported on any program of that build.
no_sanitizer_logs() {
    local logs=$1/sanitizer-logs log status=0
    shift
    rm -rf "$logs"
    # Some tests run the programs as another user.
    mkdir -m 1777 "$logs"
    "$@" || status=$?
    for log in "$logs"/*; do
        [[ -e $log ]] || continue
        echo "ERROR: a sanitizer wrote $log"
        head -n 40 "$log"
        status=1
    done
    return "$status"
}

# rerun_in_memory SCRIPT ARGUMENT...: runs the script again with a tmpfs of its own as TMPDIR, and
# exits. Most tests would otherwise wait for the disk's flush. It just returns if TMPDIR is set,
# if memory is short (two PyTorch envs with their bundles take 5 GB), or if we may not mount.
# /dev/shm would not do: ptpack takes no path below /dev for a folder that --map could move.
rerun_in_memory() {
    local folder gigabytes status=0
    gigabytes=$(awk '/^MemAvailable/ { print int($2 / 2^20) }' /proc/meminfo)
    if [[ ${TMPDIR-} ]] || ((gigabytes < 14)) || ! unshare --mount mount -t tmpfs tmpfs /tmp 2>/dev/null; then
        return 0
    fi
    folder=$(mktemp -d /tmp/pt.XXX)
    # shellcheck disable=SC2016
    TMPDIR=$folder unshare --mount sh -c 'mount -t tmpfs -o size=10g tmpfs "$TMPDIR" && exec "$@"' sh "$@" ||
        status=$?
    rmdir "$folder"
    exit "$status"
}
