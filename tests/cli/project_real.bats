# Projects made by the real uv and pixi, and pixi's activation.
# shellcheck disable=SC2016 # the env's shell expands these
load ../helpers/common
load ../helpers/envs

setup() {
    enter_test
    need micromamba git cc
    HERE=$(pwd -P)
    MANAGERS=$(managers_env)/bin
    mkdir tools
    ln -s "$MANAGERS"/{pixi,uv} tools
    export PATH=$HERE/tools:$PATH PIXI_CACHE_DIR=$HERE/cache/pixi PIXI_HOME=$HERE/cache/home
    export UV_CACHE_DIR=$HERE/cache/uv UV_OFFLINE=1 GIT_CONFIG_GLOBAL=/dev/null
    unset PIXI_EXE
    PIXI="home/my sim"
}

pixi_project() {
    cc -shared -nostdlib -x c /dev/null -o dice.so
    "$SYSTEM_PYTHON" "$FIXTURES/targets/channel.py" channel <<<'linux-64|dice|1.0|h_0||dice.so'
    pixi init -q -c "file://$HERE/channel" "$PIXI"
    cat >>"$PIXI/pixi.toml" <<'END'
dice = "*"
[activation]
scripts = ["scripts/set up.sh"]
[activation.env]
DATA = "$PIXI_PROJECT_ROOT/data"
PATH = "$PIXI_PROJECT_ROOT/scripts:$PATH"
TOOLS = "${PIXI_PROJECT_ROOT}/.pixi/envs/default/lib"
LINES_OF = "it's\nexport two"
END
    put "$PIXI/scripts/set up.sh" 'export FROM_SCRIPT="$CONDA_PREFIX/$STORED"'
    put "$PIXI/scripts/job" $'#!/bin/sh\ncat "$DATA/input"; echo "$DATA $FROM_SCRIPT $LINES_OF"'
    chmod +x "$PIXI/scripts/job"
    put "$PIXI/data/input" 42
    pixi install -q -m "$PIXI"
    ENV=$PIXI/.pixi/envs/default
    put "$ENV/etc/conda/env_vars.d/a.json" '{"STORED": "stored"}'
    put "$ENV/etc/conda/activate.d/a.sh" 'export STORED=hooked'
}

@test "a uv workspace with a built extension runs its script on glibc 2.17" {
    need_node
    python=$(python_env)
    uv init -q --package --vcs git --python "$python/bin/python" home/sim
    uv init -q --lib --directory home/sim libs/core
    uv add -q --directory home/sim --python "$python/bin/python" core
    put home/sim/src/sim/__init__.py 'import core.fast
def main(): print(__file__, core.fast.__file__)'
    echo '*.so' >>home/sim/.gitignore
    cc -shared -fPIC -I "$python/include/python3.12" -o home/sim/libs/core/src/core/fast.so -x c - <<'END'
#include <Python.h>
static PyModuleDef module = { PyModuleDef_HEAD_INIT, "fast" };
PyMODINIT_FUNC PyInit_fast(void) { return PyModuleDef_Init(&module); }
END
    # Little of the base Python is needed, and packing it is most of this test's time.
    env -C home/sim ptpack --target centos7 --compress-level 1 --exclude '.ptpack/roots/python/*/*' \
        --include '*/bin/python3*' --include '*/encodings' --include '*/lib-dynload/math.*' --include '*/python3.12/*.py' --exclude '*.pyc'
    mkdir node
    mv home/sim/sim.tar.zst node
    run -0 on_node 2.17 -- sh -c 'ptunpack -q sim.tar.zst && . sim/bin/activate && sim'
    [[ $output == "/work/sim/project/src/sim/__init__.py /work/sim/project/libs/core/src/core/fast.so" ]]
    [[ -z $(find node/sim/project -name .git -o -name .venv) ]]
}

@test "a pixi project runs its script on glibc 2.17, after a move, and under try" {
    need_node
    pixi_project
    git init -q "$PIXI"
    echo '*.sh' >>"$PIXI/.gitignore"
    env -C "$PIXI" ptpack --strict --target centos7 --as sim
    mkdir node
    cp "$PIXI/sim.tar.zst" node
    run -0 --separate-stderr on_node 2.17 -- sh -euc 'ptunpack -q sim.tar.zst && mv sim "new place"
        ptunpack -q relocate "new place"; before=$(env | sort)
        . "new place/bin/activate"; job; deactivate; [ "$(env | sort)" = "$before" ]'
    [[ $output == $'42\n/work/new place/project/data /work/new place/hooked it\'s\nexport two' ]]
    run -0 on_node 2.17 -- ptunpack run --no-hooks 'new place' -- job
    [[ $output == *"/project/data  it's"* ]]
    [[ $(watched on_node 2.17 -- ptunpack run 'new place' -- sh -c 'echo "$TOOLS"') == "/work/new place/lib" ]]
    run -0 ptpack try -q node/sim.tar.zst -- sh -c 'cat "$PTPACK_PROJECT/data/input" && job'
    [[ $output == $'42\n42\n'* ]]
    run -0 ptpack diff --files "$PIXI/sim.tar.zst" "$ENV" --project "$PIXI"
    [[ $output == *"No difference in packages, files or floor." ]]
}

@test "pixi's activation travels without the project too, or its loss is named" {
    stub_unpacker
    pixi_project
    run -0 env CONDA_SHLVL=1 CONDA_PREFIX="$HERE/$ENV" DATA=private ptpack
    [[ $output == *"puts $HERE/$PIXI/data in DATA, and it does not travel"* ]]
    ptunpack -q default.tar.zst first
    run -1 grep -E 'private|/tools' first/bin/activate.pixi
    run -0 env ASAN_OPTIONS=detect_leaks=0 ptpack trace -q "$ENV" -- job
    [[ $output == "42"*"$HERE/$ENV/hooked"* ]]

    [[ $(HOME=$HERE PATH=$PTPACK_BUILD:/usr/bin findings "$ENV" pixi-activation) == "warning null" ]]
    echo 'not toml' >>"$PIXI/pixi.toml"
    run -1 ptpack check --strict "$ENV"
    [[ $output == *"pixi shell-hook failed"* ]]

    mv home away
    ptpack -q first
    ptunpack -q first.tar.zst second
    need dash zsh fish
    for shell in dash zsh; do
        [[ $("$shell" -euc '. second/bin/activate; echo "$FROM_SCRIPT"') == "$HERE/second/hooked" ]]
    done
    [[ $(fish --no-config -c 'source second/bin/activate.fish; echo $FROM_SCRIPT') == "$HERE/second/hooked" ]]
    [[ $(sh second/.ptpack/shell/module.sh "$HERE/second") == *$'FROM_SCRIPT\036'"$HERE/second/hooked"* ]]
    # A script that is for bash alone costs dash neither the job nor the variables.
    echo 'list=(a b)' >"second/.ptpack/roots/set_up.sh"
    [[ $(dash -ec '. second/bin/activate; echo "$TOOLS"') == "$HERE/second/lib" ]]
}
