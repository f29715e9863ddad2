#!/usr/bin/env bats
# What travels with an env for another architecture. Its files here only say that they are for Arm;
# tests/release/arm.bats runs real ones.
load ../helpers/common
load ../helpers/loader

# An installation of our own, with no Arm parts so far. ptunpack is a stub with its words in it.
setup_file() {
    file_needs cc ld jq micromamba bwrap busybox || return 0
    cd "$BATS_FILE_TMPDIR" || return
    stub_unpacker
    { cat "$PTPACK_UNPACKER" && ptunpack --help; } >x86-unpacker
    cp x86-unpacker arm-unpacker
    make_aarch64 arm-unpacker
    loader_setup "$PWD/objects"
    mkdir env
    cd env || return
    python
    make_aarch64 bin/python3.12
}

setup() {
    enter_test
    X86=$BATS_FILE_TMPDIR/x86-unpacker ARM=$BATS_FILE_TMPDIR/arm-unpacker
    LIBEXEC=installed/libexec/ptpack/aarch64
    mkdir -p installed/bin "$LIBEXEC" out
    ln "$PTPACK_BUILD/ptpack" installed/bin/ 2>/dev/null || cp "$PTPACK_BUILD/ptpack" installed/bin/
    cp "$X86" installed/bin/ptunpack
    cp -r "$BATS_FILE_TMPDIR/env" .
    PATH=$PWD/installed/bin:$PATH
    unset PTPACK_UNPACKER
}

@test "an Arm env gets the Arm unpacker: inside, beside and at the start of a .run" {
    cp "$ARM" "$LIBEXEC/ptunpack"
    cp "$X86" out/ptunpack
    run -0 ptpack env -o out/env.tar
    [[ $output == *"out/ptunpack is now for aarch64"* && -x out/ptunpack ]]
    cmp out/ptunpack "$ARM"
    tar -xOf out/env.tar .ptpack/ptunpack | cmp - "$ARM"
    PTPACK_UNPACKER=$X86 run -0 ptpack env -o env.run
    [[ $output == *"PTPACK_UNPACKER is not for aarch64"* ]]
    cmp -n "$(stat -c %s "$ARM")" env.run "$ARM"
}

@test "an env with no ELF file gets the target's unpacker" {
    cp "$ARM" "$LIBEXEC/ptunpack"
    rm -r env/bin
    ptpack -q env -o out/env.tar.zst --target-arch aarch64
    cmp out/ptunpack "$ARM"
}

@test "with no Arm unpacker, a .run is refused and no other is left in or beside a bundle" {
    cp "$X86" "$LIBEXEC/ptunpack"
    run -4 ptpack env -o out/env.run
    [[ $output == *"ptunpack for aarch64"*PTPACK_UNPACKER* && -z $(ls -A out) ]]

    # An earlier pack, from before the env had its Arm files, left one here and one in the tree.
    ptpack -q env --exclude 'bin/*' -o out/first.tar.zst
    "$STATIC_UNPACKER" -q out/first.tar.zst tree
    rm out/first.tar.zst
    cp env/bin/python3.12 tree/bin/
    [[ -e tree/.ptpack/ptunpack && -e out/ptunpack ]]
    run -0 ptpack tree -o out/env.tar.zst
    [[ $output == *"no ptunpack travels"*"removed out/ptunpack"* && $(ls -A out) == env.tar.zst ]]
    run -0 ptpack info --files out/env.tar.zst
    [[ $output == *bin/python3.12* && $output != *.ptpack/ptunpack* ]]

    cp "$ARM" out/ptunpack
    run -0 ptpack env -o out/env.tar
    cmp out/ptunpack "$ARM"
    tar -xf out/env.tar -C out
    run -4 out/bin/conda-unpack
    [[ $output == *"packed without a ptunpack"* ]]
}

@test "neither the installed unpacker nor a stranger's file gives way to an Arm env" {
    cp /bin/sh out/ptunpack
    run -0 ptpack -f env -o out/env.tar.zst
    [[ $output == *"do not take it"* ]]
    cmp out/ptunpack /bin/sh
    ptpack -q env -o installed/bin/first.tar.zst
    cp "$ARM" "$LIBEXEC/ptunpack"
    run -0 ptpack -f env -o installed/bin/second.tar.zst
    [[ $output == *"take "*"$LIBEXEC/ptunpack to the cluster"* ]]
    cmp installed/bin/ptunpack "$X86"
}

@test "an Arm env can carry only an Arm glibc, and only with the Arm build of our library" {
    run -4 ptpack check env --carry-glibc
    [[ $output == *--carry-glibc=ROOT*sysroot_linux-aarch64* ]]
    run -2 ptpack check env --carry-glibc="${GLIBC_2_28%/*}"
    [[ $output == *"is for x86_64, and the env is for aarch64"* ]]

    mkdir -p root/lib
    cp "$GLIBC_2_28/libc.so.6" root/lib/
    cp "$GLIBC_2_28/ld-linux-x86-64.so.2" root/lib/ld-linux-aarch64.so.1
    make_aarch64 root/lib/libc.so.6
    run -4 ptpack check env --carry-glibc=root
    [[ $output == *"is no loader for aarch64"* ]]
    make_aarch64 root/lib/ld-linux-aarch64.so.1
    run -4 ptpack check env --carry-glibc=root
    [[ $output == *"has no libptpack-glibc.so for aarch64"* ]]
    cp "$GLIBC_2_28/libdl.so.2" "$LIBEXEC/libptpack-glibc.so"
    run -4 ptpack check env --carry-glibc=root
    [[ $output == *"libptpack-glibc.so is something else"* ]]
}

@test "an Arm env's unversioned symbols are dated by Arm's glibc, or else named as undated" {
    cd env
    rm -r bin
    # x86 has had these since glibc 2.2.5.
    extension uses=puts uses=_mcount
    make_aarch64 "$EXTENSION"
    run -0 ptpack check .
    [[ $output == *"needs glibc 2.18 or newer"* ]]

    extension uses=getrandom
    make_aarch64 "$EXTENSION"
    run -1 ptpack check . --target centos7
    [[ $output == *GLIBC_2.25*getrandom* ]]

    library ../link/libstdc++.so.6
    extension uses=_ZSt9terminatev ../link/libstdc++.so.6
    make_aarch64 "$EXTENSION"
    run -0 ptpack check . --target centos7
    [[ $output == *"cannot tell their age"* ]]
}

@test "an edited Arm file still suits pages of 64 kB, or else is refused" {
    need patchelf readelf
    library outside/liba.so -z max-page-size=65536
    library env/lib/libb.so outside/liba.so rpath="$PWD/outside" -z max-page-size=65536
    make_aarch64 outside/liba.so
    make_aarch64 env/lib/libb.so
    # wrap WORD...: a patchelf that is run with those words.
    wrap() {
        printf '#!/bin/sh\nexec %s %s\n' "$real" "$*" >installed/bin/patchelf
        chmod +x installed/bin/patchelf
    }
    real=$(command -v patchelf)
    # shellcheck disable=SC2016
    wrap --page-size 4096 '"$@"'
    ptpack -q env --provided liba.so -o out/env.tar
    tar -xf out/env.tar -C out lib/libb.so
    [[ $(stat -c %s out/lib/libb.so) -gt $(stat -c %s env/lib/libb.so) ]]
    [[ $(readelf -lW out/lib/libb.so | awk '$1 == "LOAD" { print $NF }' | sort -u) == 0x10000 ]]
    # shellcheck disable=SC2016
    wrap '"$@"' --page-size 4096
    run -4 ptpack -f env --provided liba.so -o out/env.tar
    [[ $output == *"aligned for smaller pages"* ]]
}

@test "try says that it cannot run another architecture's env, and does not ask for a new one" {
    ptpack -q env -o env.tar.zst
    run -125 ptpack try env.tar.zst -- true
    [[ $output == *"env.tar.zst is for aarch64, which this x86_64 machine cannot run"* ]]
    [[ $output != *linux-64* ]]
}

@test "trace says why another architecture's Python does not start" {
    ln -sf python3.12 env/bin/python
    run -126 ptpack trace env -- python
    [[ $output == *"env is for aarch64, and this machine is x86_64"* && ! -e env.trace.json ]]
}
