#!/usr/bin/env bats
# What users add to an env's activation: lines in a venv's script, hooks and stored variables.
# shellcheck disable=SC2016 # the scripts in single quotes are for other shells
load ../helpers/common
load ../helpers/envs

HOOK=home/env/etc/conda/activate.d/mine.sh

# Venvs with each maker's own bin/activate. Their base Python is a stub, which keeps packing cheap.
setup_file() {
    file_needs micromamba python3 dash zsh fish || return 0
    local makers made=$BATS_FILE_TMPDIR
    makers=$(real_env venv-makers python=3.14 uv virtualenv)/bin
    "$SYSTEM_PYTHON" -m venv --without-pip "$made/venv"
    "$makers/python" -m venv --without-pip "$made/new-venv"
    "$makers/virtualenv" -q --no-seed --app-data "$made/data" "$made/virtualenv"
    "$makers/uv" venv -q --no-project --no-cache -p "$makers/python" "$made/uv"
    "$makers/uv" venv -q --no-project --no-cache -p "$makers/python" --relocatable "$made/uv-relocatable"
}

# venv_from MAKER: at ./home/venv.
venv_from() {
    [[ -z ${FILE_LACKS-} ]] || need "$FILE_LACKS"
    rm -rf home/venv new
    put home/base/lib/python3.12/os.py
    put home/base/bin/python3.12
    put home/venv/pyvenv.cfg "home = $HERE/home/base/bin"
    mkdir -p home/venv/{bin,"$SITE"}
    ln -s "$HERE/home/base/bin/python3.12" home/venv/bin/python
    cp "$BATS_FILE_TMPDIR/$1"/bin/activate* home/venv/bin/
    sed -i "s|$BATS_FILE_TMPDIR/$1|$HERE/home/venv|" home/venv/bin/activate*
}

@test "a venv's script that nobody edited is not kept, and draws no warning" {
    for maker in venv new-venv virtualenv uv uv-relocatable; do
        venv_from "$maker"
        run -0 pack -q home/venv
        ptunpack -q bundle.tar.zst new
        [[ -z $output && -e new/bin/activate && ! -e new/bin/activate.venv ]]
    done
}

@test "lines added to a venv's script act: at its end, in its middle and in deactivate" {
    tiny_unpacker
    for maker in venv new-venv virtualenv uv uv-relocatable; do
        venv_from "$maker"
        sed -i -e 's|^export PATH$|&\nexport MODE=on PATH="$VIRTUAL_ENV/tools:$PATH"|' \
            -e 's|^    unset VIRTUAL_ENV$|&\n    export MODE=off|' home/venv/bin/activate
        echo "export DATA=\"\$VIRTUAL_ENV/share\" OWN=\"$HERE/home/venv/x\"" >>home/venv/bin/activate
        pack -q home/venv
        ptunpack -q bundle.tar.zst "$maker tree"
        export TREE="$HERE/$maker tree"
        for shell in dash bash 'zsh -f'; do
            # shellcheck disable=SC2086 # a shell may come with options
            run -0 $shell -euc 'before=$PATH
                . "$TREE/bin/activate"; . "$TREE/bin/activate"
                echo "$MODE|$DATA|$OWN|${PATH%:"$before"}"
                PATH=/later:$PATH; deactivate
                echo "$MODE|${DATA-}|${VIRTUAL_ENV-}|${PATH%:"$before"}"'
            [[ $output == "on|$TREE/share|$TREE/x|$TREE/tools:$TREE/bin"$'\n'"off|||/later" ]]
        done
    done
    [[ $(ptunpack run "$TREE" -- printenv DATA) == "$TREE/share" ]]
    [[ $(sh "$TREE/.ptpack/shell/module.sh" "$TREE" | tr '\036' '|') == *"set|DATA|$TREE/share|"* ]]
    run -0 fish -N -c 'source $TREE/bin/activate.fish; echo $DATA; deactivate; echo "[$DATA$MODE]"'
    [[ $output == "$TREE/share"$'\n[]' ]]

    echo 'export LATER=1' >>"$TREE/bin/activate"
    pack -q "$TREE"
    ptunpack -q bundle.tar.zst new
    [[ $(ptunpack run new -- sh -c 'echo $DATA $LATER') == "$HERE/new/share 1" ]]
}

@test "a variable added to a venv's script for fish alone is named" {
    venv_from venv
    echo 'set -gx FISHY 1' >>home/venv/bin/activate.fish
    run -0 pack -q home/venv
    [[ $output == *activate.fish*FISHY* ]]
}

@test "a stored variable is set in upper case too" {
    put home/env/conda-meta/state '{"env_vars": {"my_flag": "1"}}'
    pack home/env
    arrive
    [[ $(ptunpack run new -- sh -c 'echo $my_flag$MY_FLAG') == 11 ]]
}

@test "a path that activation names outside the roots is warned of, until it travels" {
    mkdir home/proj
    put home/env/conda-meta/state "{\"env_vars\": {\"PYTHONPATH\": \"$HERE/home/proj\"}}"
    put "$HOOK" 'root=~/proj; export CFLAGS="-O2 -I${root}"'
    export HOME=$HERE/home
    [[ $(findings home/env activation-outside-path | uniq) == "warning conda-meta/state"$'\n'"warning ${HOOK#home/env/}" ]]
    [[ -z $(findings home/env activation-outside-path --add home/proj) ]]
    pack home/env --add home/proj
    arrive
    [[ $(ptunpack run new -- printenv PYTHONPATH) == "$HERE/new/opt/proj" ]]
    [[ $(ptunpack run new -- printenv CFLAGS) == "-O2 -I$HERE/new/opt/proj" ]]
}

@test "the system's paths, the cluster's, and those of a package's own hook are not warned of" {
    put "$HOOK" 'export A=/usr/bin:/tmp B=/scratch/of/the/cluster C=$CONDA_PREFIX/share 2>/dev/null'
    put home/env/etc/conda/activate.d/theirs.sh "export D=$HERE"
    conda_record home/env theirs 1.0 etc/conda/activate.d/theirs.sh
    [[ -z $(findings home/env activation-outside-path) ]]
    echo '# edited' >>home/env/etc/conda/activate.d/theirs.sh
    [[ $(findings home/env activation-outside-path) == *theirs.sh ]]
}

@test "an assignment to LD_LIBRARY_PATH that cannot be followed is named" {
    for line in 'export LD_LIBRARY_PATH=$(where)/lib' 'LD_LIBRARY_PATH=$CUDA_HOME/lib64' \
        'eval "export LD_LIBRARY_PATH=/x"' 'if has_gpu; then LD_LIBRARY_PATH=/x; fi'; do
        put "$HOOK" "$line"
        [[ $(findings home/env activation-not-understood) == warning*mine.sh ]]
    done
    put "$HOOK" 'old=${LD_LIBRARY_PATH-}; export LD_LIBRARY_PATH=$CONDA_PREFIX/lib${old:+:$old}'
    [[ -z $(findings home/env activation-not-understood) ]]
}

@test "what a venv's script or a hook sets with declare -x stays set, until deactivation" {
    venv_from venv
    printf '%s\n' 'declare -x ONE="a b"' 'typeset -x ACTIVE=2' >>home/venv/bin/activate
    put home/venv/etc/conda/activate.d/mine.sh 'declare THREE=3; export THREE'
    pack -q home/venv
    arrive
    run -0 bash -euc '. new/bin/activate; printenv ONE ACTIVE THREE; deactivate; echo "${ONE-}${ACTIVE-}."'
    [[ $output == $'a b\n2\n3\n.' && $(ptunpack run new -- printenv ONE) == 'a b' ]]
}

@test "a path from the home folder is respelled only where the shell reads it as one in a root" {
    put "$HOOK" 'export A="$HOME/env data" B='\''$HOME/env'\'' C="x ~/env" D=~/env/"a b" E="$HOME"/env/x'
    echo 'export F="-I$HOME/env -L$HOME/env${NONE:+:$NONE}" G=\$HOME/env H=$HOME/env$B' >>"$HOOK"
    HOME=$HERE/home pack -q home/env
    arrive
    run -0 env HOME=/h sh -c '. new/bin/activate; echo "$A|$B|$C|$D|$E|$F|$G|$H"'
    [[ ${output//$HERE/} == '/h/env data|$HOME/env|x ~/env|/new/a b|/new/x|-I/new -L/new|$HOME/env|/h/env$HOME/env' ]]
}

@test "packing again keeps the lines at the end of our script, and warns of changes to the rest" {
    pack -q home/env
    arrive
    sed -i 's/^_ptpack_script=$/_ptpack_script=""/; $a export MINE=1' new/bin/activate
    run -0 ptpack -q new -o again.tar.zst
    [[ $output == *"bin/activate is replaced"* ]]
    [[ $(ptunpack run again.tar.zst --dir cache -- printenv MINE) == 1 ]]
}

@test "a base Python's settings for WebAssembly draw no warning" {
    venv_from venv
    put home/base/lib/python3.12/_sysconfigdata_x.py "v = {'WASM_STDLIB': '.$HERE/home/base/lib'}"
    run -0 pack -q home/venv
    [[ -z $output ]]
}

@test "sharing holds whatever the unpacker's umask, and leaves added secrets private" {
    (umask 077 && small_env env)
    ptpack -q env
    ptpack -q env --share -o shared.tar
    ptpack -q env --share -o shared.tar.zst
    mkdir -m 770 group group/tar
    umask 077
    run -0 ptunpack -q env.tar.zst group/env
    [[ $output == *"group cannot read"*--share* ]]
    put group/env/.netrc
    run -0 ptunpack relocate -q --share group/env
    [[ $output == *"stay private"*.netrc && $(find group/env ! -perm -g+r) == */env/.netrc ]]
    ptunpack -q -f env.tar.zst group/env
    ptunpack -q shared.tar.zst group/bundle
    tar -xpf shared.tar -C group/tar
    group/tar/bin/conda-unpack -q
    [[ -z $(find group/{env,bundle,tar} ! -perm -g+r) ]]
}
