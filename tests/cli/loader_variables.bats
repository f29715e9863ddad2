#!/usr/bin/env bats
# LD_LIBRARY_PATH and LD_PRELOAD as activation and the calling shell make them.
# shellcheck disable=SC2016 # the scripts in single quotes are for other shells
load ../helpers/common
load ../helpers/loader

setup() {
    need_node
    need cc ld readelf jq
    loader_setup "$BATS_FILE_TMPDIR/objects"
    tiny_unpacker
    mkdir -p "$BATS_TEST_TMPDIR"/{env/etc/conda/activate.d,node}
    cd "$BATS_TEST_TMPDIR/env" || return
    python
}

hook() {
    echo "$1" >etc/conda/activate.d/mine.sh
}

# problems EXPECTED COMMAND...: "SEVERITY RULE" of the errors and warnings that it gives with --json.
problems() {
    local wanted=0
    [[ $1 != *'error '* ]] || wanted=1
    run "-$wanted" --separate-stderr "${@:2}" --json
    diff <(echo "$1") <(jq -r '[.findings[] | select(.severity != "note")
        | "\(.severity) \(.rule)"] | join("\n")' <<<"$output")
}

# there COMMAND...: on a node, in a shell that has the folder `site` in LD_LIBRARY_PATH.
there() {
    (cd .. && on_node 2.17 --setenv LD_LIBRARY_PATH /work/site -- "$@")
}

ship() {
    ptpack pack -q --force . -o ../node/env.tar.zst "$@"
    (cd .. && on_node 2.17 -- ptunpack -q --force env.tar.zst tree)
}

imports() {
    there sh -c '. tree/bin/activate && python "$1"' sh "/work/tree/$EXTENSION"
}

@test "the shell's folders come first if activation appends, and last if it prepends" {
    library x/liba.so defines=two@A_2
    library ../node/site/liba.so defines=one@A_1
    extension uses=two x/liba.so
    hook 'export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$CONDA_PREFIX/x'
    ship
    problems 'error library-path' there ptunpack check tree
    run ! imports
    hook 'export LD_LIBRARY_PATH=$CONDA_PREFIX/x:$LD_LIBRARY_PATH'
    ship
    problems '' there ptunpack check tree
    imports
}

@test "the shell's folders provide nothing if activation replaces them" {
    library ../node/site/libmpi.so
    extension ../node/site/libmpi.so
    hook 'export LD_LIBRARY_PATH=$CONDA_PREFIX/lib'
    ship --provided libmpi.so
    problems 'warning provided-library' there ptunpack check tree
    run ! imports
    run -0 there ptunpack check env.tar.zst
    [[ $output == *"Load the module"* && $output != *"On the laptop"* ]]
    hook "export LD_LIBRARY_PATH=$BATS_TEST_TMPDIR/node/site:\$LD_LIBRARY_PATH"
    problems '' ptpack check . --provided libmpi.so
    ship --provided libmpi.so
    problems '' there ptunpack check tree
    imports
}

@test "an assignment that may not happen, and a script that cannot be followed, are named" {
    local set='export LD_LIBRARY_PATH=/x' line
    for line in 'LD_LIBRARY_PATH=/x' "has_gpu || return; $set" \
        'if has_gpu; then D=/a; else D=/b; fi; export LD_LIBRARY_PATH=$D' \
        "if has_gpu; then case :\$LD_LIBRARY_PATH: in *:/x:*) ;; *) $set ;; esac; fi" \
        "if [ -n \"\$LD_LIBRARY_PATH\" ]; then $set; fi" "[ -d /usr/share ] && $set" \
        "$set; has_gpu || unset LD_LIBRARY_PATH" 'eval "$(site-setup)"' '. "$SITE_SETUP"' \
        'module load mpi' 'export LD_LIBRARY_PATH=$MPI_LIB:$LD_LIBRARY_PATH' 'f() { f; }; f' \
        'echo "unclosed' $'cat <<END\nunclosed'; do
        hook "$line"
        problems 'warning activation-not-understood' ptpack check .
    done
    for line in 'LD_LIBRARY_PATH=/x; export LD_LIBRARY_PATH' 'set -a; LD_LIBRARY_PATH=/x' \
        "[[ :\$LD_LIBRARY_PATH: == *:/x:* ]] || $set" "[ -d \"\$CONDA_PREFIX/lib\" ] && $set" \
        "has_gpu || exit; $set" 'f() { local LD_LIBRARY_PATH=$(where); }; f'; do
        hook "$line"
        problems '' ptpack check .
    done
    hook 'eval "$(site-setup)"'
    conda_record . theirs 1.0 etc/conda/activate.d/mine.sh
    problems '' ptpack check .
}

@test "a sourced script that cannot be read gives no verdict" {
    ln -s loop.sh ../loop.sh
    hook ". $BATS_TEST_TMPDIR/loop.sh"
    run -4 ptpack check .
    [[ $output == *loop.sh* ]]
}

@test "an outside path is found in a default, a glob and a command's words" {
    mkdir ../out
    for line in 'P=$P${P:+:}$HOME/out' 'P=$(realpath ~/out)' 'P="$(cd ~/out && pwd)"' \
        ': ${P:=$HOME/out}' 'for d in ~/out/*; do P=$d; done'; do
        hook "$line"
        HOME=$BATS_TEST_TMPDIR problems 'warning activation-outside-path' ptpack check .
    done
    hook 'export P=$CONDA_PREFIX/../out'
    problems 'warning activation-outside-path' ptpack check . --add ../out
}

@test "an own program that cannot start is a warning" {
    library ../link/liba.so
    program bin/solve ../link/liba.so
    problems 'warning missing-library' ptpack check . --target centos7
    library x/liba.so
    problems 'warning off-path-library' ptpack check . --target centos7
}

@test "what only the laptop shell's LD_LIBRARY_PATH finds in the env is a warning" {
    library lib/liba.so
    extension lib/liba.so
    export LD_LIBRARY_PATH=$PWD/lib
    problems 'warning off-path-library' ptpack check . --target centos7
    [[ $output == *"--env 'LD_LIBRARY_PATH={prefix}/lib'"* ]]
    ship --strict --target centos7 --env 'LD_LIBRARY_PATH={prefix}/lib'
    imports
}

@test "activation's own preload supplies symbols, and is judged on the host" {
    library lib/libshim.so defines=shim
    extension uses=shim
    hook 'export LD_PRELOAD=$CONDA_PREFIX/lib/libshim.so'
    problems '' ptpack check . --target centos7
    ship
    problems '' there ptunpack check tree
    imports
    extension
    library ../node/site/libtrack.so uses=getrandom "$GLIBC_2_28/libc.so.6"
    hook 'export LD_PRELOAD=/work/site/libtrack.so'
    ship
    problems 'error preload' there ptunpack check tree
    run ! imports
    hook 'if [ -f /work/site/libtrack.so ]; then export LD_PRELOAD=/work/site/libtrack.so; fi'
    ship
    problems 'error preload' there ptunpack check tree
}

@test "a hook that was edited after unpacking is named if it steers the loader" {
    hook 'export LD_LIBRARY_PATH=$CONDA_PREFIX/lib'
    ship
    echo 'export MODE=fast' >../node/tree/etc/conda/activate.d/new.sh
    problems '' there ptunpack check tree
    echo 'export LD_PRELOAD=libx.so' >>../node/tree/etc/conda/activate.d/mine.sh
    run -0 there ptunpack check tree
    [[ $output == *mine.sh*"not judged"* ]]
}

@test "a hook that would expand to gigabytes is given up, and named" {
    local loop='for i in 0 1 2 3 4 5 6 7 8 9; do'
    hook "big=$(printf %32000s '' | tr ' ' x); $loop $loop $loop $loop copy=\$big; done; done; done; done"
    problems 'warning activation-not-understood' ptpack check .
}
