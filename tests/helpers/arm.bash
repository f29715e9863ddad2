# A real Arm env, packed by the x86-64 release in $PTPACK_RELEASE and run on an emulated node.

export NODE_ARCH=aarch64

# For setup. The node gets no ptunpack but what the pack left.
enter_with_release() {
    enter_test
    need_node
    need unshare qemu-aarch64-static
    PATH=$(opened_tarball x86_64)/bin:$PATH
    mkdir node
}

arm_python_env() {
    CONDA_SUBDIR=linux-aarch64 real_env aarch64-python python=3.12
}

# on_arm_node [BWRAP OPTION]... -- COMMAND...: on glibc 2.17, in ./node, which it sees as /work.
on_arm_node() {
    "$HELPERS/node" 2.17 --bind "$PWD/node" /work --chdir /work "$@"
}

# Python code that prints the machine, glibc and prefix, once some extensions have worked.
# shellcheck disable=SC2034
WHERE='import os, sqlite3, ssl, sys
assert ssl.get_default_verify_paths().cafile.startswith(sys.prefix)
assert sqlite3.connect(":memory:").execute("select 6 * 7").fetchone() == (42,)
print(os.uname().machine, os.confstr("CS_GNU_LIBC_VERSION"), sys.prefix)'
