# What only the host can know: its libraries' own needs, its preloads, and a tree that has changed.
# Each verdict is set beside what the node's real loader does.
# shellcheck disable=SC2016
load ../helpers/common
load ../helpers/loader

setup() {
    need_node
    need cc ld readelf jq patchelf
    loader_setup "$BATS_FILE_TMPDIR/objects"
    tiny_unpacker
    mkdir -p "$BATS_TEST_TMPDIR"/{env,node}
    cd "$BATS_TEST_TMPDIR/env" || return
    python rpath="$LIB_FROM_BIN"
}

# there [BWRAP OPTION... --] COMMAND...: ../node is the current folder, /work.
there() {
    [[ $1 == --* ]] || set -- -- "$@"
    (cd .. && on_node "${GLIBC:-2.17}" "$@")
}

# ship [OPTION]...: makes env.tar.zst on the node, and unpacks it as `tree`.
ship() {
    ptpack pack -q --force . -o ../node/env.tar.zst "$@"
    there ptunpack -q --force env.tar.zst tree
}

# judged STATUS FINDINGS WHAT [BWRAP OPTION]...: the errors and warnings of `ptunpack check WHAT`.
judged() {
    run "-$1" --separate-stderr there "${@:4}" -- ptunpack check --json "$3"
    diff <(echo "$2") <(jq -r '[.findings[] | select(.severity != "note")
        | "\(.severity) \(.rule) \(.library // .file // "-")"] | join("\n")' <<<"$output")
}

imports() {
    there "$@" -- tree/bin/python "/work/tree/$EXTENSION"
}

# passes [BWRAP OPTION]...: the bundle and the tree draw no warning, and the extension loads.
passes() {
    judged 0 '' env.tar.zst "$@"
    judged 0 '' tree "$@"
    imports "$@"
}

# fails FINDINGS [BWRAP OPTION]...: both are refused, and the extension does not load.
fails() {
    run ! imports "${@:2}"
    judged 1 "$1" env.tar.zst "${@:2}"
    judged 1 "$1" tree "${@:2}"
}

env_with_zlib() {
    library lib/libz.so.1 defines=early@ZLIB_1 defines=recent@ZLIB_2
    extension uses=recent lib/libz.so.1
}

# An extension for the laptop's MPI, in $MPI, and an env with a libz.
env_with_mpi() {
    library lib/libz.so.1 defines=early@ZLIB_1
    library ../mpi/libmpi.so.12 defines=MPI_Init
    MPI=$(realpath ../mpi)
    extension uses=MPI_Init ../mpi/libmpi.so.12 "$1=$MPI"
    ship --provided 'libmpi*'
}

@test "a preload that brings an older libz ahead of the env's is named, and a harmless one is not" {
    env_with_zlib
    ship
    local preload=(--setenv LD_PRELOAD /work/site/libtrack.so)
    library ../node/site/libtrack.so "$GLIBC_2_17/libc.so.6"
    passes "${preload[@]}"
    passes --setenv LD_PRELOAD '/work/gone.so libalso-gone.so'

    # With no search path of its own, it gets the env's copy through Python's RPATH.
    library ../node/site/libz.so.1 defines=early@ZLIB_1
    library ../node/site/libtrack.so uses=early ../node/site/libz.so.1
    passes "${preload[@]}" --setenv LD_LIBRARY_PATH /work/site

    library ../node/site/libtrack.so uses=early ../node/site/libz.so.1 runpath='$ORIGIN'
    fails 'error preload libz.so.1' "${preload[@]}"
    fails 'error preload libz.so.1' --setenv LD_PRELOAD /work/site/libz.so.1
    run -0 there "${preload[@]}" -- ptunpack -q env.tar.zst second
    [[ $output == *ZLIB_2*/work/site/libz.so.1*'unset LD_PRELOAD'* ]]

    library ../node/site/libz.so.1 defines=early@ZLIB_1 defines=recent@ZLIB_2
    passes "${preload[@]}"
}

@test "/etc/ld.so.preload counts too, and comes after LD_PRELOAD" {
    env_with_zlib
    ship
    library ../node/lib64/libz.so.1 defines=early@ZLIB_1
    library ../node/lib64/libtrack.so ../node/lib64/libz.so.1 rpath='$ORIGIN'
    mkdir ../etc
    printf '# accounting\n/work/$LIB/libtrack.so\n' >../etc/ld.so.preload
    local etc=(--ro-bind "$BATS_TEST_TMPDIR/etc" /etc)
    fails 'error preload libz.so.1' "${etc[@]}"
    [[ $output == *'because of /etc/ld.so.preload'* ]]
    judged 0 '' tree "${etc[@]}" --setenv LD_PRELOAD /work/tree/lib/libz.so.1
    imports "${etc[@]}" --setenv LD_PRELOAD /work/tree/lib/libz.so.1
}

@test "a preload that needs more than the env's copy has is an error" {
    env_with_zlib
    ship
    library ../node/site/libz.so.1 defines=newest@ZLIB_3
    library ../node/site/libtrack.so uses=newest ../node/site/libz.so.1
    fails 'error preload libz.so.1' \
        --setenv LD_PRELOAD libtrack.so --setenv LD_LIBRARY_PATH /work/site
    [[ $output == *"ZLIB_3 from libz.so.1, but gets the env's lib/libz.so.1"* ]]
}

@test "a preload must fit a carried glibc, and a program added to the tree must fit the host's" {
    extension
    ship --carry-glibc
    local preload=(--setenv LD_PRELOAD /work/site/libtrack.so)
    library ../node/site/libtrack.so "$GLIBC_2_17"/{libdl.so.2,libc.so.6}
    passes "${preload[@]}"
    library ../node/site/libtrack.so "$GLIBC_2_17/libpthread.so.0" runpath=/lib64
    run ! imports "${preload[@]}"
    run -1 there "${preload[@]}" -- ptunpack check env.tar.zst
    [[ $output == *'because of LD_PRELOAD'* ]]

    library "../node/tree/$SITE/later.so" uses=getrandom "$GLIBC_2_28/libc.so.6"
    judged 0 '' tree
    there tree/bin/python "/work/tree/$SITE/later.so"
    program ../node/tree/bin/tool "../node/tree/$SITE/later.so" rpath="\$ORIGIN/../$SITE"
    run ! there tree/bin/tool
    judged 1 'error missing-version libc.so.6' tree
}

@test "an absent provided library is a warning, with the --map that cures it" {
    env_with_mpi rpath
    run -0 there ptunpack -q env.tar.zst second
    [[ $output == *libmpi.so.12*"unpack with --map $MPI=FOLDER"* ]]
    run -0 there ptunpack check -q tree
    [[ $output == *"ptunpack relocate /work/tree --map $MPI=FOLDER"* ]]
    library ../node/mpi/libmpi.so.12 defines=MPI_Init
    there ptunpack relocate -q /work/tree --map "$MPI=/work/mpi"
    judged 0 '' tree
    imports
}

@test "the --map for a library that was left out of the env names its folder there" {
    library lib/libmpi.so.12 defines=MPI_Init
    extension uses=MPI_Init lib/libmpi.so.12 rpath="$LIB_FROM_SITE"
    run -0 ship --provided 'libmpi*'
    [[ $output == *"unpack with --map $(realpath lib)=FOLDER"* ]]
    library ../node/mpi/libmpi.so.12 defines=MPI_Init
    there ptunpack relocate -q tree --map "$(realpath lib)=/work/mpi"
    judged 0 '' tree
    imports
}

@test "a mapped library's needs are followed in turn, through the RPATH that it inherits" {
    env_with_mpi rpath
    library ../node/deep/libdeep.so.1
    library ../node/mpi/libpal.so.4 ../node/deep/libdeep.so.1
    library ../node/mpi/libmpi.so.12 defines=MPI_Init ../node/mpi/libpal.so.4
    there ptunpack relocate -q tree --map "$MPI=/work/mpi"
    run ! imports
    judged 1 'error host-library libdeep.so.1' tree
    run -1 there ptunpack check env.tar.zst --map "$MPI=/work/mpi"
    [[ $output == *'/work/mpi/libpal.so.4'*libdeep.so.1* ]]
    library ../node/mpi/libpal.so.4 ../node/deep/libdeep.so.1 runpath='$ORIGIN/../deep'
    judged 0 '' tree
    imports
}

@test "a module's library must find the versions that it needs, in the host's or the env's copy" {
    env_with_mpi runpath
    local module=(--setenv LD_LIBRARY_PATH /work/mpi)
    library ../node/mpi/libmpi.so.12 defines=MPI_Init uses=getrandom "$GLIBC_2_28/libc.so.6"
    fails 'error host-library libc.so.6' "${module[@]}"
    GLIBC=2.28 passes "${module[@]}"
    library ../node/mpi/libz.so.1 defines=recent@ZLIB_2
    library ../node/mpi/libmpi.so.12 defines=MPI_Init uses=recent ../node/mpi/libz.so.1
    fails 'error host-library libz.so.1' "${module[@]}"
    echo 'INPUT(libmpi.so.40)' >../node/mpi/libmpi.so.12
    fails $'error host-library libmpi.so.12\nwarning provided-library libmpi.so.12' "${module[@]}"
}

@test "a tree keeps its bundle's verdict and waivers, whatever else is added" {
    library ../private/libsdk.so defines=sdk
    extension uses=sdk uses=getrandom ../private/libsdk.so rpath="$(realpath ../private)"
    ship --target centos7 --allow "$EXTENSION"
    local findings='[.findings[] | select(.rule != "changed-files")]' packed
    packed=$(watched there ptunpack check --json env.tar.zst | jq -e "$findings | select(any(.waived))")
    [[ $(watched there ptunpack check --json tree | jq .findings) == "$packed" ]]
    touch "../node/tree/$EXTENSION"
    [[ $(watched there ptunpack check --json tree | jq .findings) == "$packed" ]]
    library ../node/tree/lib/libfine.so
    [[ $(watched there ptunpack check --json tree | jq "$findings") == "$packed" ]]
}

@test "a file added to a tree is judged, and one that cannot be read is named" {
    extension
    ship
    library "../node/tree/$SITE/later.so" uses=getrandom "$GLIBC_2_28/libc.so.6"
    judged 1 'error missing-version libc.so.6' tree
    [[ $output == *'added after unpacking'* ]]
    GLIBC=2.28 judged 0 '' tree
    library ../libaway.so
    library "../node/tree/$SITE/later.so" ../libaway.so
    judged 1 'error missing-library libaway.so' tree
    chmod 0 "../node/tree/$SITE/later.so"
    run -4 there ptunpack check tree
    [[ $output == *later.so*'Permission denied'* ]]
    rm -f "../node/tree/$SITE/later.so"
    mkdir -m 0 "../node/tree/$SITE/closed"
    run -4 there ptunpack check tree
    [[ $output == *closed*'Permission denied'* ]]
    rmdir "../node/tree/$SITE/closed"
}

@test "a library that is replaced or removed is judged by the files that need it" {
    env_with_zlib
    mv lib/libz.so.1 lib/libz.so.1.3
    ln -s libz.so.1.3 lib/libz.so.1
    ship
    local tree=../node/tree
    # Neither the size nor the time shows this change.
    sed -i s/ZLIB_2/ZLIB_0/g $tree/lib/libz.so.1.3
    touch -r lib/libz.so.1.3 $tree/lib/libz.so.1.3
    run ! imports
    judged 1 'error missing-version libz.so.1' tree
    cp lib/libz.so.1.3 $tree/lib/
    passes
    rm $tree/lib/libz.so.1
    run ! imports
    judged 1 'error missing-library libz.so.1' tree
    rm "$tree/$EXTENSION"
    judged 0 '' tree
    rm $tree/bin/python3.12
    judged 1 'error changed-files bin/python3.12' tree
}

@test "a library that became a symlink out of the tree is judged where that leads" {
    env_with_zlib
    ship
    cp lib/libz.so.1 ../node/libz.so.1.3
    ln -sf /work/libz.so.1.3 ../node/tree/lib/libz.so.1
    judged 0 '' tree
    imports
    library ../link/libz.so.1 uses=getrandom "$GLIBC_2_28/libc.so.6"
    cp ../link/libz.so.1 ../node/libz.so.1.3
    run ! imports
    run -1 there ptunpack check tree
    [[ $output == *GLIBC_2.25* && $output != *"not found here"* ]]
}

@test "the host's variables for Python or R matter only to an env with that language" {
    local variables=(--setenv PYTHONPATH /opt/python --setenv R_LIBS /opt/R)
    ship
    judged 0 'warning python-variables -' env.tar.zst "${variables[@]}"
    judged 0 '' tree --setenv PYTHONPATH "/work/tree/$SITE"
    rm -r bin lib
    program lib/R/bin/exec/R
    ship
    judged 0 'warning r-variables -' env.tar.zst "${variables[@]}"
    [[ $output == *'unset R_LIBS'* ]]
}
