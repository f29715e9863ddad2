#!/usr/bin/env bats
# Outside libraries: --vendor, --provided and --map.
# shellcheck disable=SC2016 # $ORIGIN is the loader's

load ../helpers/common
load ../helpers/relink
stub_unpacker

setup() {
    enter_with_tools "$BATS_TEST_TMPDIR"
    small_env env
    MPI=$(realpath -m mpich/lib)
}

# A venv whose extension reaches both libraries of a private MPI through its RPATH.
solver_venv() {
    "$(python_env)/bin/python" -m venv --without-pip venv
    make_mpi "$MPI" laptop
    extension venv solver "$MPI/libmpi.so.12" "$(rpath "$MPI")"
}

solver_program() {
    make_mpi "$MPI" laptop "$(runpath '$ORIGIN')"
    program env/bin/solve program.c "$MPI/libmpi.so.12" "$(runpath "$MPI")"
}

maker_of() {
    on_node 2.17 -- "$1/bin/python" -c 'import solver; print(solver.maker())'
}

@test "an extension with a private two-library MPI is refused, and runs when that is vendored" {
    solver_venv
    run -1 ptpack check venv --target centos7
    [[ $output == *libmpi.so.12* && $output == *--vendor* && $output == *--provided* ]]
    [[ $output != *--carry-glibc* ]]
    run -0 pack_to_node venv "${WITHOUT_BULK[@]}" --target centos7 --vendor
    [[ $output =~ [0-9]\ kB\ +$MPI/libmpi.so.12 && $output =~ [0-9]\ kB\ +$MPI/libpal.so.4 ]]
    on_node 2.17 -- ptunpack -q env.tar.zst there
    [[ $(maker_of there) == laptop ]]
    move_on_node 2.17 there elsewhere
    [[ $(maker_of elsewhere) == laptop ]]
}

@test "the same extension runs on the cluster's MPI, mapped to a much longer path" {
    solver_venv
    pack_to_node venv "${WITHOUT_BULK[@]}" --target centos7 --provided 'libmpi.so.*'
    local module
    module=modules/$(printf '%0200d/' 1 2 3)mpich
    make_mpi "node/$module/lib" cluster
    on_node 2.17 -- ptunpack -q env.tar.zst there --map "${MPI%/lib}=/work/$module"
    [[ $(maker_of there) == cluster ]]
    move_on_node 2.17 there elsewhere
    [[ $(maker_of elsewhere) == cluster ]]
}

@test "the cluster's own copy is judged by its versions, whether it is mapped or in the same folder" {
    for version in 1 2; do
        echo "MPI_$version { global: *; };" >"v$version.map"
    done
    make_mpi "$MPI" laptop "$(runpath '$ORIGIN')" -Wl,--version-script=v2.map
    program env/bin/solve program.c "$MPI/libmpi.so.12" "$(runpath "$MPI")"
    make_mpi old cluster -Wl,--version-script=v1.map
    pack_to_node env --allow 'bin/*'
    ptunpack node/env.tar.zst shared
    pack_to_node env --provided 'libmpi.so.*'
    run -1 ptunpack node/env.tar.zst there --map "$MPI=$PWD/old"
    [[ $output == *MPI_2*"$PWD/old/libmpi.so.12"* ]]
    ptunpack relocate shared --map "$MPI=$PWD/old"
    run -1 ptunpack check shared
}

@test "--vendor takes the copy that the laptop loads: LD_LIBRARY_PATH comes before a RUNPATH" {
    solver_program
    make_mpi "$PWD/module" module "$(runpath '$ORIGIN')"
    LD_LIBRARY_PATH=$PWD/module pack_to_node env --vendor
    ptunpack -q node/env.tar.zst there
    [[ $(there/bin/solve) == "$(LD_LIBRARY_PATH=$PWD/module env/bin/solve)" ]]
    [[ $(there/bin/solve) == *module* ]]
}

@test "a --map that matches nothing is refused before anything is written" {
    solver_program
    pack_to_node env --provided 'libmpi.so.*'
    run -2 on_node 2.34 -- ptunpack env.tar.zst there --map /opt/no-such-mpi=/work/module
    [[ $output == */opt/no-such-mpi* ]]
    [[ ! -e node/there ]]
}

@test "the env's own MPI is left out when provided, and a module or a map takes its place" {
    make_mpi env/lib conda "$(rpath '$ORIGIN')"
    mv env/lib/libmpi.so.12 env/lib/libmpi.so.12.3
    ln -s libmpi.so.12.3 env/lib/libmpi.so.12
    ln -s libmpi.so.12.3 env/lib/libmpi.so
    program env/bin/solve program.c env/lib/libmpi.so.12 "$(rpath '$ORIGIN/../lib')"
    conda_record env mpich 4.2 lib/libmpi.so.12.3 lib/libpal.so.4 bin/solve
    run -0 pack_to_node env --provided libmpi.so.12 --provided 'libpal*'
    [[ $output == *"Leaving out lib/libmpi.so.12.3"* ]]
    [[ $output == *"--map $PWD/env/lib="* ]]
    make_mpi node/module cluster "$(runpath '$ORIGIN')"

    on_node 2.34 -- ptunpack -q env.tar.zst there
    [[ -z $(ls node/there/lib) ]]
    [[ $(on_node 2.34 --setenv LD_LIBRARY_PATH /work/module -- there/bin/solve) == cluster ]]

    on_node 2.34 -- ptunpack relocate -q there --map "$PWD/env/lib=/work/module"
    move_on_node 2.34 there elsewhere
    [[ $(on_node 2.34 -- elsewhere/bin/solve) == cluster ]]
}

@test "a vendored library brings what it finds through its own ORIGIN or an absolute name" {
    library blas/private/libpal.so.4 transport.c -DMAKER='"nested"'
    library blas/lib/libmpi.so mpi.c blas/private/libpal.so.4 "$(runpath '$ORIGIN/../private')" \
        -Wl,-soname,"$PWD/blas/lib/libmpi.so"
    program env/bin/solve program.c blas/lib/libmpi.so
    pack_to_node env --vendor
    on_node 2.34 -- ptunpack -q env.tar.zst there
    [[ $(on_node 2.34 -- there/bin/solve) == nested ]]
}

@test "one library of a folder is vendored while another is provided" {
    solver_program
    pack_to_node env --vendor --provided 'libpal.so.*'
    make_mpi node/module cluster
    on_node 2.34 -- ptunpack -q env.tar.zst there --map "$MPI=/work/module"
    [[ $(find node/there -name 'lib*.so.*' -printf %f) == libmpi.so.12 ]]
    [[ $(on_node 2.34 -- there/bin/solve) == cluster ]]
}

@test "a vendored library is judged like the rest" {
    solver_program
    library "$MPI/libpal.so.4" open.c
    run -1 ptpack check env --vendor --target centos7 --json --allow bin/solve
    jq -e 'any(.findings[]; .severity == "error" and (.file | endswith("/libpal.so.4"))
                            and .version == "GLIBC_2.34")' <<<"$output"
}

@test "glibc and a GPU driver never travel; a system library does when it is named" {
    library cuda/libcuda.so.1 transport.c -DMAKER='"driver"'
    library env/lib/libgpu.so mpi.c cuda/libcuda.so.1 "$(runpath "$PWD/cuda")" \
        -Wl,--no-as-needed -l:libz.so.1 -lm
    run -0 pack_to_node env --vendor --allow lib/libgpu.so
    [[ $output != *"travel with"* ]]
    run -0 pack_to_node env --vendor='lib*' --vendor=libnone.so --allow lib/libgpu.so
    [[ $output == *"--vendor=libnone.so names no outside library"* ]]
    on_node 2.34 -- ptunpack -q env.tar.zst there
    [[ $(find node/there/.ptpack/roots -type f -printf %f) == libz.so.1 ]]
}

@test "the parts that cuDNN opens by name travel with it" {
    library cudnn/libcudnn.so.8 transport.c -DMAKER='"front"'
    library cudnn/libcudnn_ops_infer.so.8 transport.c -DMAKER='"part"'
    library cudnn/libother.so.8 transport.c -DMAKER='"other"'
    library env/lib/libnet.so mpi.c cudnn/libcudnn.so.8 "$(runpath "$PWD/cudnn")"
    run -0 pack_to_node env --vendor
    [[ $output == *cudnn/libcudnn_ops_infer.so.8* && $output != *libother* ]]
}

@test "two different outside libraries with one SONAME are refused, and two equal ones are not" {
    solver_program
    cp -r mpich copy
    program env/bin/other program.c copy/lib/libmpi.so.12 "$(runpath "$PWD/copy/lib")"
    pack_to_node env --vendor
    on_node 2.34 -- ptunpack -q env.tar.zst there
    [[ $(on_node 2.34 -- there/bin/other) == laptop ]]
    [[ $(on_node 2.34 -- there/bin/solve) == laptop ]]

    echo different >>copy/lib/libmpi.so.12
    run -4 ptpack pack env --vendor -o env.tar.zst
    [[ $output == *"both libmpi.so.12: $PWD/copy/lib/libmpi.so.12 for bin/other, and $MPI/"* ]]
    [[ ! -e env.tar.zst ]]
}

@test "an unpacked env with vendored and mapped libraries can be packed again" {
    solver_program
    ptpack pack env --vendor --provided 'libpal.so.*' -o first.tar.zst
    make_mpi module second
    ptunpack first.tar.zst unpacked --map "$MPI=$PWD/module"
    pack_to_node unpacked --provided 'libpal.so.*'
    make_mpi node/module third
    on_node 2.34 -- ptunpack -q env.tar.zst there --map "$PWD/module=/work/module"
    [[ $(on_node 2.34 -- there/bin/solve) == third ]]
}

# offered OPTION...: prints the flags that the refusal offers, having seen each line of them pass.
offered() {
    local flags
    ptpack check env "$@" | sed -n 's/^  [A-Z][^:]*: *add //p' | while read -r flags; do
        eval "ptpack check env \"\$@\" $flags" >&2 || echo "FAILS:"
        echo "$flags"
    done | xargs
}

@test "a refusal offers the ways out that work, and no others" {
    make_mpi "$MPI" laptop "$(runpath '$ORIGIN')"
    library env/lib/libuser.so tail.c "$MPI/libmpi.so.12" "$(runpath "$MPI")"
    [[ $(offered --target centos7) == "--vendor --provided libmpi.so.12 --allow lib/libuser.so" ]]

    # Vendoring alone would only lead to another refusal.
    library "$MPI/libpal.so.4" open.c
    program env/bin/open open.c
    run -0 offered --target centos7 --allow bin/open
    [[ $output == *"--vendor --carry-glibc"* ]]
    [[ $output != *FAILS* ]]

    rm env/lib/libuser.so
    [[ $(offered --target centos7) == "--carry-glibc --allow bin/open" ]]
}

@test "a vendored library brings the sibling that only a job's LD_LIBRARY_PATH would find" {
    make_mpi "$MPI" laptop
    program env/bin/solve program.c "$MPI/libmpi.so.12" "$(runpath "$MPI")"
    run -127 env/bin/solve
    pack_to_node env --vendor
    on_node 2.34 -- ptunpack -q env.tar.zst there
    [[ $(on_node 2.34 -- there/bin/solve) == laptop ]]
}

@test "a vendored library brings what any of its users' RPATHs finds for it" {
    library other/libpal.so.4 transport.c -DMAKER='"other"'
    library "$MPI/libmpi.so.12" mpi.c other/libpal.so.4
    program env/bin/a program.c "$MPI/libmpi.so.12" "$(runpath "$MPI")"
    program env/bin/b program.c "$MPI/libmpi.so.12" "$(rpath "$MPI:$PWD/other")"
    pack_to_node env --vendor
    on_node 2.34 -- ptunpack -q env.tar.zst there
    [[ $(on_node 2.34 -- there/bin/b) == other ]]
}
