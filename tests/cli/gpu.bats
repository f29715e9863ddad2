#!/usr/bin/env bats
load ../helpers/common
load ../helpers/gpu
stub_unpacker

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    need cc objcopy python3 jq
    small_env env
}

# findings CHECK ARGUMENT...: "RULE:SEVERITY" for each GPU finding, on one line, or "none".
findings() {
    ptpack check --json "$@" |
        jq -r '[.findings[] | select(.rule | startswith("gpu")) | "\(.rule):\(.severity)"]
            | if . == [] then "none" else join(" ") end'
}

# gpu_node DRIVER MODEL: makes ./proc, which shows an NVIDIA driver and one GPU.
gpu_node() {
    mkdir -p proc/driver/nvidia/gpus/0000:3b:00.0
    echo "NVRM version: NVIDIA UNIX x86_64 Kernel Module  $1  Tue Jan 30" >proc/driver/nvidia/version
    printf 'Model: \t\t %s\nIRQ:   \t\t 42\n' "$2" >proc/driver/nvidia/gpus/0000:3b:00.0/information
}

@test "a cubin runs within its major version, and the link stub proves nothing" {
    fatbin cuda stub sm_80:13.0 | gpu_library env/lib/libk.so .nv_fatbin
    ptpack check env --target-gpu A100 --target-gpu 8.9
    run -1 ptpack check env --target-gpu t4
    [[ $output == *"lib/libk.so has no GPU code that runs on t4 (sm_75): it is built for sm_80"* ]]
    [[ $output == *TORCH_CUDA_ARCH_LIST=7.5* ]]
    [[ $(findings env --target-gpu h100) == gpu-no-image:error ]]
}

@test "code with no kernel neither refuses a GPU nor vouches for one" {
    fatbin cuda stub empty:sm_52:12.9,compute_52:8.8 | gpu_library env/lib/libhost.so .nv_fatbin
    ptpack check env --strict --target-gpu a100 --target-driver 535.104.05
    fatbin cuda empty:sm_80 sm_90 | gpu_library env/lib/libk.so .nv_fatbin
    run -1 ptpack check env --target-gpu a100
    [[ $output == *"lib/libk.so has no GPU code that runs on a100 (sm_80): it is built for sm_90"* ]]
}

@test "what is usual in packaged GPU libraries is left to --json" {
    fatbin cuda stub | gpu_library env/lib/libfft.so .nv_fatbin
    fatbin cuda sm_80 sm_90 | gpu_library env/lib/libblas.so .nv_fatbin
    conda_record env math 1.0 lib/libfft.so lib/libblas.so
    run -0 ptpack check env --target el8 --target-gpu a100
    [[ $output == *"can run"*"2 routine notes"* && $output != *libfft* && $output != *libblas* ]]
    [[ $(findings env --target-gpu a100) == "gpu-partial:note gpu-unknown:note" ]]
}

@test "an old driver is told once, and waived package by package" {
    for name in one two three; do
        fatbin cuda sm_70,compute_70:8.4 | gpu_library "env/lib/lib$name.so" .nv_fatbin
        conda_record env "$name" 1.0 "lib/lib$name.so"
    done
    run -1 ptpack check env --target-gpu a100 --target-driver 470.82.01
    [[ $(grep -c 470.82.01 <<<"${output#*$'\n'}") == 1 && $output == *"Likewise 2 more files: three, two."* ]]
    run -1 ptpack check env --target-driver 470.82.01 --allow one --allow two
    ptpack check env --target-driver 470.82.01 --allow one --allow 't*'
}

@test "PTX that must be compiled sets the driver floor" {
    floor() { ptpack check --json env "$@" | jq -r .floor.driver; }
    fatbin cuda sm_80,compute_80:8.7 | gpu_library env/lib/libk.so .nv_fatbin
    [[ $(floor) == 525.60.13 && $(floor --target-gpu a100) == 525.60.13 ]]
    [[ $(floor --target-gpu h100) == 570.26 ]]
    fatbin cuda compute_80:8.7 | gpu_library env/lib/libk.so .nv_fatbin
    [[ $(floor) == 570.26 ]]
}

@test "a split ROCm library has the architectures of its own kpack archives" {
    fatbin kpack ../.kpack/blas_lib_@GFXARCH@.kpack | gpu_library env/lib/libblas.so .rocm_kpack_ref
    [[ $(findings env --target-gpu mi300x) == gpu-unknown:warning ]]
    mkdir env/.kpack
    touch env/.kpack/{blas_lib_gfx942,fft_lib_gfx90a}.kpack
    [[ $(findings env --target-gpu mi300x) == none ]]
    [[ $(findings env --target-gpu mi250x) == gpu-no-image:error ]]
    fatbin kpack ../.kpack/blas_lib.kpm | gpu_library env/lib/libblas.so .rocm_kpack_ref
    [[ $(findings env --target-gpu mi250x) == none ]]
    touch env/.kpack/blas_lib_gfx110X.kpack
    [[ $(findings env --target-gpu gfx1100) == gpu-unknown:warning ]]
}

@test "a failed read of GPU code is no verdict" {
    need strace
    fatbin cuda sm_80 | gpu_library env/lib/libk.so .nv_fatbin
    local trace=(strace -f -qq -o trace -P "$PWD/env/lib/libk.so" -e trace=pread64) last
    ASAN_OPTIONS=detect_leaks=0 "${trace[@]}" ptpack check -j 1 env
    last=$(grep -c pread64 trace)
    ASAN_OPTIONS=detect_leaks=0 run -4 "${trace[@]}" -e "inject=pread64:error=EIO:when=$last" ptpack check -j 1 env
    [[ $output == *libk.so*"Input/output error"* ]]
}

@test "PTX runs on later GPUs if the driver can compile it" {
    fatbin cuda sm_80,compute_80:8.4 | gpu_library env/lib/libk.so .nv_fatbin
    [[ $(findings env --target-gpu a100 --target-driver 535.54.03) == none ]]
    [[ $(findings env --target-gpu h100 --target-driver 535.54.03) == gpu-ptx:error ]]
    [[ $(findings env --target-gpu h100 --target-driver 550.54.14) == gpu-ptx:note ]]
}

@test "the suffixes a and f confine even PTX" {
    fatbin cuda compute_90a:9.0,compute_100f:9.0 | gpu_library env/lib/libk.so .nv_fatbin
    ptpack check env --target-gpu sm_90 --target-gpu sm_103
    run -1 ptpack check env --target-gpu sm_120
}

@test "a static runtime sets the driver floor, and a bundle is judged as its env" {
    fatbin cuda sm_80:13.0 | gpu_library env/lib/libk.so .nv_fatbin
    ptpack -q env -o env.tar.zst
    [[ $(ptpack check env.tar.zst --json | jq -r .floor.driver) == 580.65.06 ]]
    [[ $(findings env.tar.zst --target-driver 570.26 --target-gpu v100) == \
        "gpu-driver:error gpu-no-image:error" ]]
    ptpack check env.tar.zst --target-driver 580
}

@test "HIP bundles are read plain and compressed" {
    need zstd
    for kind in hip zlib zstd; do
        fatbin "$kind" gfx906,gfx90a:xnack- gfx906,gfx942 | gpu_library env/lib/libk.so .hip_fatbin
        [[ $(findings env --target-gpu gfx906) == none ]]
        [[ $(findings env --target-gpu MI250X) == gpu-partial:note ]]
        [[ $(findings env --target-gpu gfx1100) == gpu-no-image:error ]]
    done
}

@test "a cut fat binary is unknown, whatever its first part says" {
    fatbin cuda sm_80 sm_80 | head -c 6000 | gpu_library env/lib/libk.so .nv_fatbin
    [[ $(findings env --target-gpu a100) == gpu-unknown:warning ]]
    [[ $(findings env --target-gpu v100) == gpu-unknown:warning ]]
    run -1 ptpack check env --target-gpu a100 --strict
}

@test "an extension for another CUDA or ROCm than torch's is refused with no target" {
    library env/lib/libc10.so
    for runtime in libcudart.so.11.0 libcudart.so.12 libamdhip64.so.5; do
        library "outside/$runtime"
    done
    torch_version env 2.4.0 "'12.1'" None
    library env/lib/apex.so env/lib/libc10.so outside/libcudart.so.11.0
    run -1 ptpack check env
    [[ $output == *"lib/apex.so is built with CUDA 11, but torch 2.4.0 is built for CUDA 12.1"* ]]
    fatbin cuda compute_80:8.4 | gpu_library env/lib/apex.so .nv_fatbin env/lib/libc10.so outside/libcudart.so.12
    [[ $(findings env) == gpu-mismatch:warning ]]
    torch_version env 2.4.0 None "'6.1.40091-a8dbc0c19'"
    library env/lib/apex.so env/lib/libc10.so outside/libamdhip64.so.5
    [[ $(findings env) == gpu-mismatch:error ]]
}

@test "a module that you built must match torch, and a package's plug-in without its runtime is idle" {
    library outside/libcudart.so.13
    library env/lib/ucx/libcuda_plug.so outside/libcudart.so.13
    conda_record env ucx 1.0 lib/ucx/libcuda_plug.so
    [[ $(findings env --target-driver 535.54.03) == none ]]
    torch_version env 2.4.0 "'12.1'" None
    echo 'void PyInit_own(void) {}' >own.c
    library env/lib/own.so own.c outside/libcudart.so.13
    [[ $(findings env) == gpu-mismatch:error ]]
    conda_record env cupy 1.0 lib/own.so
    [[ $(findings env) == gpu-mismatch:warning ]]
}

@test "a driver library warns, but not a stub in its own folder" {
    library env/lib/stubs/libcuda.so
    [[ $(findings env) == none ]]
    ln -s stubs/libcuda.so env/lib/libcuda.so.1
    [[ $(findings env) == gpu-driver-shadowed:warning ]]
    [[ $(findings env --exclude lib/libcuda.so.1) == none ]]
}

@test "a CPU-only torch warns only for a GPU target" {
    torch_version env 2.4.0 None None
    [[ $(findings env --target centos7) == none ]]
    [[ $(findings env --target-gpu v100) == gpu-cpu-only:warning ]]
}

@test "info shows the stack at a glance" {
    torch_version env 2.4.0 "'12.4'" None
    local lib=env/lib/python3.12/site-packages/torch/lib
    echo 'void _ZN3c106detail14torchCheckFailEPKcS2_jRKSs(void) {}' >c10.c
    library "$lib/libc10.so" c10.c
    fatbin cuda sm_70,sm_80,sm_80a,compute_80:8.4 | gpu_library "$lib/libtorch_cuda.so" .nv_fatbin
    fatbin cuda sm_80:12.4 | gpu_library env/lib/libflash.so .nv_fatbin
    ptpack -q env -o env.tar.zst
    run -0 ptpack info env.tar.zst
    [[ $output == *"2.4.0, CUDA 12.4, pre-cxx11 ABI"* ]]
    [[ $output == *"525.60.13 or newer"* ]]
    [[ $output =~ GPUs\ covered\ +sm_80,\ compute_80 ]]
    [[ $output =~ in\ some\ files\ +sm_70 ]]
}

@test "an unknown GPU lists the known ones" {
    run -2 ptpack check env --target-gpu voodoo2
    [[ $output == *"unknown GPU 'voodoo2'"*a100*v100*mi250* ]]
}

@test "a GPU node is probed and judged, and a login node refuses nothing" {
    need_node
    fatbin cuda sm_80:13.0 | gpu_library env/lib/libk.so .nv_fatbin
    mkdir node
    ptpack -q env -o node/env.tar.zst
    on_node 2.17 -- ptunpack check env.tar.zst

    gpu_node 535.104.05 'Tesla V100-SXM2-32GB'
    on_node 2.17 --ro-bind proc /proc -- ptunpack probe >gpu.json
    [[ $(jq -c '[.driver, .gpus]' gpu.json) == '["535.104.05",["Tesla V100-SXM2-32GB"]]' ]]
    [[ $(findings env --target gpu.json) == "gpu-driver:error gpu-no-image:error" ]]
    run -1 on_node 2.17 --ro-bind proc /proc -- ptunpack env.tar.zst
    [[ ! -e node/env ]]
}

@test "a driver library on a node without a GPU gives a warning at most" {
    need_node
    fatbin cuda sm_80:13.0 | gpu_library env/lib/libk.so .nv_fatbin
    cp -r "$("$HELPERS/node" 2.17 --root)/lib64" lib64
    library lib64/libcuda.so.470.82.01
    ln -s libcuda.so.470.82.01 lib64/libcuda.so.1
    mkdir proc
    on_node 2.17 --ro-bind lib64 /lib64 --ro-bind proc /proc -- ptunpack probe >login.json
    [[ $(findings env --target login.json) == gpu-driver:warning ]]
}

@test "AMD GPUs are probed from the kernel's topology" {
    need_node
    local nodes=sys/class/kfd/kfd/topology/nodes
    mkdir -p "$nodes"/{0,1,2}
    echo 'gfx_target_version 0' >"$nodes/0/properties"
    printf 'simd_count 440\ngfx_target_version 90010\n' | tee "$nodes"/{1,2}/properties
    mkdir proc
    on_node 2.17 --ro-bind sys /sys --ro-bind proc /proc -- ptunpack probe >amd.json
    [[ $(jq -c .gpus amd.json) == '["gfx90a"]' ]]
}
