#!/usr/bin/env bats
# The other ways of shipping to an Arm cluster.
load ../helpers/common
load ../helpers/release
load ../helpers/arm

setup() {
    enter_with_release
}

@test "an Arm Python env runs there from a .run file" {
    ptpack "$(arm_python_env)" -o node/env.run
    on_arm_node -- ./env.run there
    [[ $(on_arm_node -- there/bin/python -c "$WHERE") == "aarch64 glibc 2.17 /work/there" ]]
}

@test "it runs on the 2.28 sysroot's glibc, with its locales and iconv modules, after a move" {
    need patchelf
    ptpack "$(arm_python_env)" -o node/env.tar.zst --target centos7 --target-arch aarch64 \
        --carry-glibc="$(real_env sysroot-aarch64-2.28 sysroot_linux-aarch64=2.28)"
    on_arm_node -- ./ptunpack env.tar.zst first
    mv node/first node/second
    on_arm_node -- ./ptunpack relocate second
    on_arm_node -- ./ptunpack verify second
    run -0 on_arm_node --setenv LANG en_US.UTF-8 -- second/bin/python -c "$WHERE
import ctypes, locale
iconv_open = ctypes.CDLL(None).iconv_open
iconv_open.restype = ctypes.c_ssize_t
print(locale.setlocale(locale.LC_ALL, ''), iconv_open(b'GBK', b'UTF-8') != -1)"
    [[ $output == $'aarch64 glibc 2.28 /work/second\nen_US.UTF-8 True' ]]
}
