#!/usr/bin/env bats
# The main job for an Arm cluster. tests/slow has the rest.
load ../helpers/common
load ../helpers/release
load ../helpers/arm

setup() {
    enter_with_release
}

@test "an Arm Python env, packed on x86 with no flag, unpacks, moves, verifies and runs there" {
    ptpack "$(arm_python_env)" -o node/env.tar.zst
    on_arm_node -- ./ptunpack env.tar.zst first
    mv node/first node/second
    on_arm_node -- second/.ptpack/ptunpack relocate second
    on_arm_node -- ./ptunpack verify second
    [[ $(on_arm_node -- second/bin/python -c "$WHERE") == "aarch64 glibc 2.17 /work/second" ]]
}
