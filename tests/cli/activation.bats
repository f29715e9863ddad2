#!/usr/bin/env bats
# shellcheck disable=SC2016 # the scripts in single quotes are for other shells
load ../helpers/common
load ../helpers/activation

POSIX_SHELLS=(dash bash 'bash --posix' 'zsh -f' 'busybox ash')

setup_file() {
    pack_hooked_env
    export TREE="$BATS_FILE_TMPDIR/a b,[c] {d !e 环境*"
    ptunpack -q "$BUNDLE" "$TREE"
}

# in_shell SHELL SCRIPT
in_shell() {
    echo "in $1"
    printf '%s\n' "$2" >script
    # shellcheck disable=SC2086 # a shell may come with options
    HOME=$PWD $1 script
}

@test "every POSIX shell activates under set -eu, and deactivates without a trace" {
    need dash zsh busybox
    for shell in "${POSIX_SHELLS[@]}"; do
        FROM_STATE=earlier PYTHONHOME=/elsewhere LANG=C.UTF-8 in_shell "$shell" '
            set -eu
            /usr/bin/env -0 >before
            . "$TREE/bin/activate"
            /usr/bin/env -0 >during
            echo $- >options
            deactivate
            /usr/bin/env -0 >after
            [ "$(command -v deactivate)" != deactivate ]'
        check_environment during "$TREE"
        run -1 grep -z ^PYTHONHOME= during
        same_environment before after
        [[ $(<options) == *e* && $(<options) == *u* ]]
    done
}

@test "a hook's set -e does not outlast it, and set -f hides no hook" {
    need dash
    for shell in dash bash; do
        in_shell "$shell" 'set -f; . "$TREE/bin/activate"; false; /usr/bin/env -0 >during'
        check_environment during "$TREE"
    done
}

@test "activating twice, or in a shell that inherited the env, is as activating once" {
    need dash zsh busybox
    for shell in "${POSIX_SHELLS[@]}"; do
        in_shell "$shell" '
            . "$TREE/bin/activate"
            . "$TREE/bin/activate"
            sh -c ". \"\$TREE/bin/activate\"; /usr/bin/env -0" >during'
        check_environment during "$TREE"
    done
}

@test "activating another env leaves the first" {
    ptunpack -q "$BUNDLE" other
    in_shell bash '. other/bin/activate; . "$TREE/bin/activate"; env -0 >during'
    check_environment during "$TREE"
    run -1 grep -z "$PWD/other" during
}

@test "source deactivate works in a child shell, and keeps what was put on PATH since" {
    in_shell bash '. "$TREE/bin/activate"
        PATH=/module/bin:$PATH bash -c "source deactivate; echo \$PATH \${CONDA_PREFIX-none}" >seen'
    [[ $(<seen) == "/module/bin:$PATH none" ]]
}

@test "the prompt shows the env's name until deactivation" {
    run -0 bash -c 'PS1="> "; . "$TREE/bin/activate"; echo "$PS1"; deactivate; echo "$PS1"'
    [[ $output == $'(demo) > \n> ' ]]
}

@test "a hook that the shell cannot parse is skipped with a warning, and one that fails is outlived" {
    need dash busybox
    ptunpack -q "$BUNDLE" env
    printf '%s\n' 'export HALF=run' 'list=(a b)' >env/etc/conda/activate.d/array.sh
    echo ': "${PATH^^}"' >env/etc/conda/activate.d/expansion.sh
    for shell in dash 'busybox ash'; do
        run -0 in_shell "$shell" 'set -eu; . ./env/bin/activate; echo "${HALF-skipped} $TWIN"'
        [[ $output == *'skipping '*array.sh* ]]
        [[ ${lines[-1]} == 'skipped sh' ]]
    done
    run -0 in_shell bash '. ./env/bin/activate; echo "$HALF"'
    [[ ${lines[-1]} == run ]]
}

@test "fish and csh activate, with their own hooks and those of sh, and deactivate" {
    need fish tcsh
    for shell in fish tcsh; do
        SYNTAX=${shell#t} FROM_STATE=earlier PYTHONHOME=/elsewhere LANG=C.UTF-8 in_shell "$shell" '
            /usr/bin/env -0 >before
            source "$TREE/bin/activate.$SYNTAX"
            source "$TREE/bin/activate.$SYNTAX"
            /usr/bin/env -0 >during
            deactivate
            /usr/bin/env -0 >after'
        check_environment during "$TREE" "${shell#t}"
        same_environment before after
        rm before during after
    done
}

@test "after a plain tar -x, activate and conda-unpack leave a working env in bash and zsh" {
    need zsh zstd
    for shell in bash 'zsh -f'; do
        rm -rf env
        mkdir env
        tar -C env -xf "$BUNDLE"
        in_shell "$shell" 'set -eu; cd env; source bin/activate; cd ..; conda-unpack
            hello >seen; /usr/bin/env -0 >during'
        [[ $(<seen) == "$PWD/env" ]]
        check_environment during "$PWD/env"
    done
}

@test "conda-unpack runs from any folder, through a link, and under Python" {
    need zstd python3
    for command in 'env/bin/conda-unpack' 'env -C env/bin sh conda-unpack' ./link \
        'python3 env/bin/conda-unpack'; do
        rm -rf env
        mkdir env
        tar -C env -xf "$BUNDLE"
        ln -sf env/bin/conda-unpack link
        $command
        [[ $(env/bin/hello) == "$PWD/env" ]]
    done
}

@test "a shell that cannot find an unrelocated env says what to run" {
    need dash zstd
    mkdir env
    tar -C env -xf "$BUNDLE"
    run -1 dash -c '. ./env/bin/activate'
    [[ $output == *'run its bin/conda-unpack first'* ]]
}

@test "the source's path may hold what shells interpret" {
    local source=$'it\'s $x `y` "z" \\'
    mkdir -p "$source/conda-meta"
    touch "$source/conda-meta/history"
    ptpack -q "$source" -o odd.tar.zst
    ptunpack -q odd.tar.zst env
    run -0 sh -c '. ./env/bin/activate; echo "$CONDA_PREFIX"'
    [[ $output == "$PWD/env" ]]
}

@test "a variable in --dest-prefix is expanded on activation" {
    ptunpack -q "$BUNDLE" env --dest-prefix '$SITE/env'
    export SITE=$PWD
    [[ $(ptunpack run env -- hello) == "$PWD/env" ]]
    run -0 sh -c '. ./env/bin/activate; echo "$CONDA_PREFIX"'
    [[ $output == "$PWD/env" ]]
}

@test "--env overrules hooks, adds to PATH, follows --map, and survives packing again" {
    hooked_env source
    ptpack -q source -o first.tar.zst --env TWIN=mine --env 'PATH={prefix}/tools' --env A=1 \
        --env MPI=/opt/mpich/lib
    ptunpack -q first.tar.zst first
    ptpack -q first -o second.tar.zst --env A=2
    ptunpack -q second.tar.zst env --map /opt/mpich=/site/mpi
    run -0 sh -c '. ./env/bin/activate; echo "$TWIN $A $MPI $FROM_STATE $PATH"; deactivate; echo "$PATH"'
    [[ ${lines[0]} == "mine 2 /site/mpi/lib $PWD/env/share $PWD/env/tools:$PWD/env/bin:$PATH" ]]
    [[ ${lines[1]} == "$PATH" ]]
}

@test "a malformed --env is wrong usage" {
    small_env source
    for variable in NAME 1A=b 'A B=c' '=d' 'A;id=e'; do
        run -2 ptpack source -o env.tar.zst --env "$variable"
        [[ $output == *'expected KEY=VALUE'* ]]
        [[ ! -e env.tar.zst ]]
    done
}

@test "a venv sets VIRTUAL_ENV, and takes over from an ordinary venv" {
    need micromamba
    local base
    base=$(python_env)
    "$base/bin/python" -m venv --without-pip source
    ptpack -q source "${WITHOUT_BULK[@]}" -o venv.tar.zst --compress-level 1
    ptunpack -q venv.tar.zst env
    run -0 bash -c '. source/bin/activate; . env/bin/activate
        echo "$VIRTUAL_ENV ${CONDA_PREFIX-none} $PATH"; python -c "import sys; print(sys.prefix)"'
    [[ ${lines[0]} == "$PWD/env none $PWD/env/bin:$PATH" ]]
    [[ ${lines[1]} == "$PWD/env" ]]
}

@test "a packed base env's conda runs, and activates an unpacked env by its path" {
    need micromamba
    ptpack -q "$(without_bytecode real_env conda conda)" "${WITHOUT_BULK[@]}" -o base.tar.zst --compress-level 1
    ptunpack -q base.tar.zst base
    ptunpack -q "$BUNDLE" env
    run -0 in_shell bash '. base/bin/activate; conda info --base; deactivate
        . base/etc/profile.d/conda.sh; conda activate ./env 2>/dev/null
        echo "$(hello) $DATA_DIR $FROM_STATE"'
    [[ ${lines[1]} == "$PWD/base" ]]
    [[ ${lines[-1]} == "$PWD/env $PWD/env/share $PWD/env/share" ]]
}
