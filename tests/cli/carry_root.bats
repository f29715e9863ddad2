#!/usr/bin/env bats
# --carry-glibc=ROOT: a glibc from a system's folder or from conda's sysroot.
load ../helpers/common
load ../helpers/loader

stub_unpacker

setup_file() {
    file_needs cc ld patchelf jq micromamba bwrap busybox || return 0
    loader_setup "$BATS_FILE_TMPDIR/objects"
}

# An env whose bin/open and bin/codeset start on any glibc.
setup() {
    enter_test
    local name
    mkdir -p env/conda-meta node
    : >env/conda-meta/history
    for name in open codeset; do
        [[ -e $OBJECTS/$name.o ]] || cc -c -fPIC -o "$OBJECTS/$name.o" "$FIXTURES/relink/$name.c"
        link_elf "env/bin/$name" -pie -dynamic-linker /lib64/ld-linux-x86-64.so.2 "$START_FILE" \
            "$OBJECTS/$name.o" "$GLIBC_2_17"/{libdl.so.2,libc.so.6}
    done
}

# system_root GLIBC-FOLDER: ./root, as images have it: with links that are absolute within it.
system_root() {
    mkdir -p root/{etc,usr/lib64}
    touch root/etc/os-release
    ln -s /usr/lib64 root/lib64
    cp "$1"/{ld-linux-x86-64.so.2,libc.so.6,libdl.so.2,libpthread.so.0} root/usr/lib64/
}

@test "glibc, its locales and iconv modules come from a sysroot env, and run on an older one" {
    sysroot=$(real_env sysroot-2.28 sysroot_linux-64=2.28)
    # The shell leaves a tilde after the equals sign as it is.
    HOME=${sysroot%/*} ptpack -q env -o node/env.tar.zst --target centos7 \
        '--carry-glibc=~/sysroot-2.28' --compress-level 1
    on_node 2.17 -- ptunpack -q env.tar.zst there
    [[ $(on_node 2.17 -- there/bin/open libc.so.6 gnu_get_libc_version) == 2.28 ]]
    # This one is in the archive's template.
    [[ $(on_node 2.17 -- there/bin/codeset en_US.UTF-8) == "en_US.UTF-8 UTF-8" ]]
    cmp node/there/.ptpack/roots/glibc/gconv/GBK.so "$sysroot"/*/sysroot/usr/lib64/gconv/GBK.so
}

@test "a system's folder gives its own libraries, by its own links, and the laptop gives none" {
    system_root "$GLIBC_2_28"
    mkdir -p root/usr/lib/locale/C.utf8 root/usr/share
    echo "the root's" >root/usr/share/ctype
    ln -s /usr/share/ctype root/usr/lib/locale/C.utf8/LC_CTYPE
    # The laptop has a libz.so.1 and a libzstd.so.1 too.
    library root/usr/lib64/libdeep.so.1
    library root/usr/share/libz.so.1 root/usr/lib64/libdeep.so.1
    ln -s /usr/share/libz.so.1 root/usr/lib64/
    library link/libzstd.so.1
    library private/libmine.so root/usr/share/libz.so.1
    library env/lib/libuser.so private/libmine.so "$GLIBC_2_17/libc.so.6" rpath="$PWD/private"
    library env/lib/libother.so link/libzstd.so.1
    run -0 ptpack env -o node/env.tar.zst --carry-glibc=root --vendor=libmine.so \
        --exclude lib/libother.so
    [[ $output == *"no iconv modules"* && $output == *"$PWD/root/usr/lib64/libz.so.1"* ]]
    on_node 2.17 -- ptunpack -q env.tar.zst there
    [[ $(ls node/there/.ptpack/roots/system) == $'libdeep.so.1\nlibz.so.1' ]]
    [[ $(<node/there/.ptpack/roots/glibc/locale/C.utf8/LC_CTYPE) == "the root's" ]]
    [[ $(on_node 2.17 -- there/bin/open there/lib/libuser.so gnu_get_libc_version) == 2.28 ]]

    run -1 ptpack check env --carry-glibc=root --provided libmine.so --target centos7 --strict
    [[ $output == *"libother.so needs libzstd.so.1"* ]]
    run -2 ptpack check node/there --carry-glibc="${GLIBC_2_34%/*}"
    [[ $output == *"already carries a glibc"* ]]
}

@test "the carried library loads on glibc 2.17, which also suits a kernel that ours does not" {
    system_root "$GLIBC_2_17"
    library env/lib/libnew.so uses=getauxval "$GLIBC_2_17/libc.so.6"
    echo '{"arch": "x86_64", "glibc": "2.12", "kernel": "2.6.32"}' >old.json
    run -1 ptpack check env --target old.json
    [[ $output == *sysroot_linux-64=2.17*--carry-glibc=* ]]
    # It needs a libnsl, which this root lacks as conda's does.
    cp "$GLIBC_2_17/libnss_compat.so.2" root/usr/lib64/
    ptpack -q env -o node/env.tar.zst --carry-glibc=root --target old.json --strict
    on_node 2.12 -- ptunpack -q env.tar.zst there
    [[ $(on_node 2.12 -- there/bin/open there/lib/libnew.so gnu_get_libc_version) == 2.17 ]]
    [[ $(on_node 2.12 -- there/bin/codeset C) == "C ANSI_X3.4-1968" ]]
}

@test "EL 8's loader looks past the library that a symbol has left, also when it is carried" {
    system_root "$GLIBC_2_28"
    program env/bin/clock uses=vfork "$GLIBC_2_17/libpthread.so.0"
    ptpack -q env -o node/env.tar.zst --carry-glibc=root --target centos7
    on_node 2.17 -- sh -c 'ptunpack -q env.tar.zst there && there/bin/clock'
}

@test "a glibc too old for the env is refused, with the sysroot that would do" {
    system_root "$GLIBC_2_17"
    library env/lib/libnew.so uses=getrandom "$GLIBC_2_28/libc.so.6"
    run -1 ptpack env -o env.tar.zst --carry-glibc=root
    [[ $output == *"GLIBC_2.25 from the carried libc.so.6"*"is only 2.17"* ]]
    [[ $output == *sysroot_linux-64=2.28*--carry-glibc=* && ! -e env.tar.zst ]]
}

@test "the cluster's library cannot stand in for one that a slim ROOT lacks" {
    system_root "$GLIBC_2_28"
    library env/lib/libuser.so uses=timer_create "$GLIBC_2_17/librt.so.1"
    run -1 ptpack check env --carry-glibc=root --target centos7
    [[ $output == *"libuser.so needs librt.so.1, which the carried glibc lacks"* ]]
    ptpack -q env -o node/env.tar.zst --carry-glibc=root --allow lib/libuser.so
    on_node 2.17 -- ptunpack -q env.tar.zst there
    run -1 on_node 2.17 -- there/bin/open there/lib/libuser.so gnu_get_libc_version
    [[ $output == *librt.so.1*GLIBC_PRIVATE* ]]
}

@test "a glibc for a newer CPU than the target's is refused" {
    system_root "$GLIBC_2_34"
    echo '{"arch": "x86_64", "glibc": "2.17", "cpu_level": 1}' >old.json
    run -1 ptpack check env --carry-glibc=root --target old.json
    [[ $output == *x86-64-v2*sysroot_linux-64=2.28* ]]
}

@test "a ROOT with no glibc is refused" {
    run -2 ptpack check env --carry-glibc=nowhere
    [[ $output == *"--carry-glibc: nowhere: No such file"* ]]
    run -2 ptpack check env --carry-glibc=node
    [[ $output == *"node holds no Linux system"* ]]
    mkdir node/lib
    touch node/lib/ld-musl-x86_64.so.1
    run -2 ptpack check env --carry-glibc=node
    [[ $output == *"has musl libc"* ]]
    run -2 ptpack check env --carry-glibc node
    [[ $output == *"follows an equals sign"* ]]
}
