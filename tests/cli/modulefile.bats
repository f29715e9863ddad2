#!/usr/bin/env bats
load ../helpers/common
load ../helpers/activation
stub_unpacker

setup_file() {
    pack_hooked_env
}

# load_and_unload INIT TREE: with the module system that the script INIT sets up.
load_and_unload() {
    # shellcheck disable=SC2016
    HOME=$PWD LANG=C.UTF-8 PATH=/usr/bin:/bin bash -c '. "$1"; module use "$2/.ptpack/modulefiles"
        show() { echo "$PATH ${CONDA_PREFIX-} ${DATA_DIR-} ${OWN-}"; }
        show >before
        module load demo && env -0 >during
        module unload demo && show >after' - "$@"
    check_environment during "$2" sh ''
    [[ ! -e two ]]
    diff before after
}

@test "Lmod loads and unloads all that activation sets" {
    need /usr/share/lmod/lmod/libexec/lmod
    ptunpack -q "$BUNDLE" 'a b,[c] {d'
    load_and_unload /usr/share/lmod/lmod/init/bash "$PWD/a b,[c] {d"
}

@test "Environment Modules loads and unloads all that activation sets" {
    need micromamba
    ptunpack -q "$BUNDLE" 'a b,环境'
    load_and_unload "$(real_env modules environment-modules)/init/bash" "$PWD/a b,环境"
}

@test "a copy of the modulefile finds the env, and adds to search paths" {
    need /usr/share/lmod/lmod/libexec/lmod
    small_env source
    ptpack -q source -o env.tar.zst --env 'PYTHONPATH={prefix}/code'
    run -0 ptunpack env.tar.zst 环境
    [[ $output == *"module use '$PWD/环境/.ptpack/modulefiles'"*'module load source'* ]]
    mkdir -p modules/mine
    cp 环境/.ptpack/modulefiles/source.lua modules/mine/1.0.lua
    # shellcheck disable=SC2016
    HOME=$PWD PYTHONPATH=/site run -0 bash -c '. /usr/share/lmod/lmod/init/bash
        module use modules; module load mine; echo "$(hello) $PYTHONPATH"'
    [[ ${lines[-1]} == "$PWD/环境 $PWD/环境/code:/site" ]]
}
