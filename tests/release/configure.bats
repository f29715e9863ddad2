#!/usr/bin/env bats
# What configure says on a system whose libraries will not do.
load ../helpers/common

@test "without the static libraries it stops, and builds a dynamic ptunpack if told to" {
    run -1 "$SOURCE/configure" -q STATIC_LIBS=-labsent
    [[ $output == *"static libraries are missing"*-labsent*--disable-static-unpacker*PTPACK_UNPACKER* ]]
    [[ ! -e Makefile ]]

    run -0 "$SOURCE/configure" -q STATIC_LIBS=-labsent --disable-static-unpacker \
        --disable-dependency-tracking
    [[ $output == *WARNING*PTPACK_UNPACKER* ]]
    run -0 make --dry-run --assume-old=libptpack.a V=1 ptunpack
    [[ $output == *"-o ptunpack"*-larchive* && $output != *-static* && $output != *-labsent* ]]
}

@test "it names a library that is too old" {
    printf 'Name: libcrypto\nDescription: old\nVersion: 1.1.1f\n' >libcrypto.pc
    PKG_CONFIG_PATH=$PWD run -1 "$SOURCE/configure" -q
    [[ $output == *libcrypto*1.1.1f* ]]
    run -1 "$SOURCE/configure" -q ac_cv_func_tgkill=no
    [[ $output == *"glibc 2.30"* ]]
}
