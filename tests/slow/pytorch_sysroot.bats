#!/usr/bin/env bats
load ../helpers/common

@test "PyTorch, with the 2.28 sysroot's glibc, loads libdnnl on glibc 2.17" {
    need_node
    need patchelf
    mkdir node
    ptpack "$(torch_env)" -o node/env.tar.zst --target centos7 --compress-level 1 \
        --carry-glibc="$(real_env sysroot-2.28 sysroot_linux-64=2.28)"
    on_node 2.17 -- ptunpack -q env.tar.zst there
    run -0 on_node 2.17 -- there/bin/python -c '
import ctypes, os, sys, torch
ctypes.CDLL(sys.prefix + "/lib/libdnnl.so.3")
print(os.confstr("CS_GNU_LIBC_VERSION"), (torch.ones(64, 64) @ torch.ones(64, 64)).sum().item())'
    [[ $output == "glibc 2.28 262144.0" ]]
}
