# The conda-forge envs of the tests.

export PTPACK_TEST_CACHE=${PTPACK_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ptpack-tests}
# One test's Python would otherwise renew bytecode in an env that another test is packing.
export PYTHONDONTWRITEBYTECODE=1

# real_env NAME SPEC...: prints the path of a conda-forge env that is kept between runs.
# Tests share it, so they must not change it.
real_env() {
    local prefix=$PTPACK_TEST_CACHE/envs/$1
    shift
    mkdir -p "${prefix%/*}"
    {
        flock 9
        if [[ $(cat "$prefix.specs" 2>/dev/null) != "$*" ]]; then
            rm -rf "$prefix"
            create_env "$prefix" "$@" || return
            echo "$*" >"$prefix.specs"
        fi
    } 9>"$prefix.lock"
    echo "$prefix"
}

# create_env PREFIX SPEC...: a fresh conda-forge env. Its files are hard links into the package
# cache: replace them, never edit them in place.
create_env() {
    micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@" >&2
}

python_env() {
    real_env python python=3.12 pip setuptools wheel
}

# without_bytecode COMMAND...: for an env whose Python seldom runs. Compiling its pure packages is
# half of the time to create it; the other packages bring their bytecode along.
without_bytecode() {
    MAMBA_COMPILE_PYC=false "$@"
}

scipy_env() {
    without_bytecode real_env scipy python=3.12 numpy scipy pandas
}

torch_env() {
    without_bytecode real_env torch python=3.12 pytorch-cpu torchvision onednn=3.13.4
}

# Its bin/ has conda, pixi and uv.
managers_env() {
    real_env managers conda pixi uv
}
