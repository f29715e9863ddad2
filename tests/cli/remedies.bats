#!/usr/bin/env bats
# What a report says to type is run, by the real managers, on a channel and wheels made here.
# shellcheck disable=SC2030,SC2031 # setup gives each test its own ENV

load ../helpers/common
stub_unpacker

# torch_version FOLDER CUDA: the file by which PyTorch is known.
torch_version() {
    mkdir -p "$1/python3.12/site-packages/torch"
    printf "__version__ = '2.0'\ncuda = %s\nhip = None\n" "$2" >"$1/python3.12/site-packages/torch/version.py"
}

setup_file() {
    file_needs micromamba cc python3 || return 0
    cd "$BATS_FILE_TMPDIR" || return
    cc -shared -nostdlib -x c /dev/null -o old.so
    echo 'void *dlopen(); void *f(void) { return dlopen(0, 1); }' | cc -shared -fPIC -x c - -o new.so
    torch_version torch/cpu None
    torch_version torch/11.8 "'11.8'"
    torch_version torch/12.9 "'12.9'"
    python3 "$FIXTURES/targets/channel.py" channel <<'END'
linux-64|dice|1.0|h_0|__glibc >=2.17|old.so
linux-64|dice|2.0|h_0|__glibc >=2.28|new.so
linux-64|game|1.0|h_0|dice|
linux-64|other|1.0|h_0||
linux-64|_x86_64-microarch-level|2|h_0|__archspec 1.* x86_64_v2|
linux-64|_x86_64-microarch-level|3|h_0|__archspec 1.* x86_64_v3|
linux-64|fast|1.0|h_200|_x86_64-microarch-level >=2|old.so
linux-64|fast|1.0|h_300|_x86_64-microarch-level >=3|old.so
linux-64|cuda-version|11.8|h_0||
linux-64|cuda-version|12.9|h_0||
linux-64|pytorch|2.0|cpu_9||torch/cpu
linux-64|pytorch|2.0|cuda118_0|__cuda,cuda-version 11.*|torch/11.8
linux-64|pytorch|2.0|cuda129_1|__cuda,cuda-version 12.*|torch/12.9
linux-64|pytorch-cpu|2.0|h_0|pytorch * cpu*|
linux-aarch64|dice|1.0|arm_0||
linux-aarch64|game|1.0|arm_0|dice|
END
    mkdir wheels
    python3 "$FIXTURES/targets/wheel.py" wheels 1.0 manylinux2014_x86_64 old.so
    python3 "$FIXTURES/targets/wheel.py" wheels 2.0 manylinux_2_28_x86_64 new.so
    MANAGERS=$(managers_env)/bin PYTHON=$(python_env)/bin/python
    export MANAGERS PYTHON CHANNEL=file://$PWD/channel WHEELS=$PWD/wheels
}

setup() {
    enter_test
    mkdir tools
    ln -s "$MANAGERS"/{conda,pixi,uv} tools
    export PATH=$PWD/tools:$PATH HOME=$PWD TMPDIR=$PWD MAMBA_ROOT_PREFIX=$PWD/mamba
    export CONDA_PKGS_DIRS=$PWD/pkgs PIXI_CACHE_DIR=$PWD/pixi UV_CACHE_DIR=$PWD/uv
    export CONDA_NUMBER_CHANNEL_NOTICES=0
    export PIP_NO_INDEX=1 PIP_FIND_LINKS=$WHEELS UV_OFFLINE=1 UV_FIND_LINKS=$WHEELS
    ENV="$PWD/Jo's env"
}

# create MANAGER SPEC...
create() {
    "$1" create -q -y -p "$ENV" --override-channels -c "$CHANNEL" "${@:2}"
}

# follow LABEL CHECK-ARGUMENT...: the check fails, and the remedy of that label is left in $typed and run.
follow() {
    run -1 ptpack check "${@:2}"
    typed=$(sed -n "s/^  $1: *//p" <<<"$output")
    echo "$output"
    [[ $typed ]]
    (cd / && sh -c "$typed" </dev/null)
}

# packages PREFIX: NAME-VERSION-BUILD of each, on one line.
packages() {
    basename -a -s .json "$1"/conda-meta/*.json | LC_ALL=C sort | xargs
}

@test "micromamba's remedy works, from a bundle too, and keeps the other packages" {
    create micromamba game other
    ptpack -q "$ENV" -o bundle.tar.zst
    follow 'Install an older build' bundle.tar.zst --target centos7
    [[ $typed == *" micromamba install "* ]]
    ptpack check "$ENV" --target centos7
    [[ $(packages "$ENV") == "dice-1.0-h_0 game-1.0-h_0 other-1.0-h_0" ]]
}

@test "conda's remedy works with no channel configured" {
    ENV=$PWD/env # conda takes no space in a name
    create conda game dice=2.0
    follow 'Install an older build' "$ENV" --target centos7
    [[ $typed == *" conda install "* ]]
    ptpack check "$ENV" --target centos7
}

@test "pixi's remedy changes the right environment, and outlasts the next pixi add" {
    mkdir 'my project'
    cat >'my project/pixi.toml' <<END
[workspace]
channels = ["$CHANNEL"]
platforms = ["linux-64"]
[system-requirements]
libc = "2.28"
[feature.play.dependencies]
dice = ">=2"
[environments]
fun = { features = ["play"] }
END
    pixi install -m 'my project' -e fun
    ENV='my project/.pixi/envs/fun'
    follow 'Install an older build' "$ENV" --target centos7
    ptpack check "$ENV" --target centos7
    pixi add -m 'my project' other
    pixi update -m 'my project'
    pixi install -m 'my project' -e fun
    [[ $(packages "$ENV") == "dice-1.0-h_0 other-1.0-h_0" ]]
}

@test "the env for another architecture has what was asked for, and replaces nothing" {
    create micromamba game dice=1.0=h_0 other
    micromamba remove -q -y -p "$ENV" other
    mkdir "Jo's-env-linux-aarch64"
    echo '{"arch": "aarch64", "glibc": "2.28"}' >arm.json
    follow 'Make the env for linux-aarch64' "$ENV" --target arm.json
    [[ $(packages "Jo's-env-linux-aarch64-2") == "dice-1.0-arm_0 game-1.0-arm_0" ]]
}

@test "a package for too new a CPU is replaced by its build for the target's" {
    CONDA_OVERRIDE_ARCHSPEC=x86_64_v3 create micromamba 'fast=*=*_300'
    echo '{"glibc": "2.17", "cpu_level": 2}' >v2.json
    follow 'Install a build for that CPU' "$ENV" --target v2.json
    ptpack check "$ENV" --target v2.json
    [[ $(packages "$ENV") == *fast-1.0-h_200 ]]
}

# follow_gpu_remedies: from a PyTorch for the CPU, to one for a new driver, to one for an old one.
follow_gpu_remedies() {
    follow 'Install PyTorch for GPUs' "$ENV" --target el8 --target-driver 535.104.05 --strict
    [[ $(packages "$ENV") == *pytorch-2.0-cuda129_1* ]]
    follow 'Install builds for CUDA 11' "$ENV" --target el8 --target-driver 470.82.01
    [[ $(packages "$ENV") == *pytorch-2.0-cuda118_0* ]]
    ptpack check "$ENV" --target el8 --target-driver 470.82.01 --strict
}

@test "micromamba's GPU remedies work on a laptop without one" {
    create micromamba pytorch-cpu
    follow_gpu_remedies
}

@test "pixi's GPU remedies work on a laptop without one" {
    pixi init -c "$CHANNEL" project
    pixi add -m project pytorch-cpu
    ENV=project/.pixi/envs/default
    follow_gpu_remedies
}

@test "an env from a lock file with many packages that are too new is made anew" {
    create micromamba game other
    micromamba env export -p "$ENV" --explicit >lock.txt
    micromamba create -q -y -p "$PWD/locked" -f lock.txt
    for name in a b c d e; do
        cp "$BATS_FILE_TMPDIR/new.so" "locked/lib/lib$name.so"
        conda_record locked "$name" 1 "lib/lib$name.so"
        sed -i "s|conda-forge|$CHANNEL|" "locked/conda-meta/$name-1-0.json"
    done
    jq '.depends += ["a", "b", "c", "d", "e"]' "$ENV"/conda-meta/game-* >locked/conda-meta/game-1.0-h_0.json
    follow 'Make the env anew' locked --target centos7
    ptpack check locked-glibc2.17 --target centos7
    [[ $(packages locked-glibc2.17) == "dice-1.0-h_0 game-1.0-h_0 other-1.0-h_0" ]]
}

@test "uv's remedy works, and outlasts the next uv sync" {
    mkdir 'my project'
    cat >'my project/pyproject.toml' <<END
[project]
name = "game"
version = "1"
dependencies = ["cards"]
END
    uv sync --directory 'my project' --python "$PYTHON"
    follow 'Install an older wheel' 'my project/.venv' --target centos7
    [[ $typed == "uv "* ]]
    uv sync --directory 'my project'
    ptpack check 'my project/.venv' --target centos7
}

@test "a wheel from a path, or built here, is not asked of the index" {
    python3 "$FIXTURES/targets/wheel.py" . 3.0 linux_x86_64 "$BATS_FILE_TMPDIR/new.so"
    uv venv --python "$PYTHON" venv
    for wheel in "$WHEELS"/cards-2.0-*.whl cards==3.0; do
        uv pip install --python venv --find-links . "$wheel"
        run -1 ptpack check venv --target centos7
        [[ $output == *"Build it for the target"* && $output != *"pip "* ]]
    done
}

@test "what only the user's site has is installed from where it came" {
    local site=lib/python3.12/site-packages
    "$PYTHON" -m venv --without-pip "$ENV"
    mkdir "$ENV/$site/game-1.dist-info"
    printf 'Name: game\nVersion: 1\nRequires-Dist: cards\n' >"$ENV/$site/game-1.dist-info/METADATA"
    python3 "$FIXTURES/targets/wheel.py" . 0.5 linux_x86_64 "$BATS_FILE_TMPDIR/old.so"
    uv pip install --python "$PYTHON" --target ".local/$site" ./cards-0.5-*.whl
    follow 'Install it in the env' "$ENV" --target centos7 --strict
    [[ -d $ENV/$site/cards-0.5.dist-info ]]
    ptpack check "$ENV" --target centos7 --strict
}

@test "a bundle holds what was observed, without severity or remedy, and no password" {
    small_env env
    ln -s "$WHEELS" env/wheels
    echo '# cmd: mamba create -c https://jo:secret@example.org/lab hello' >env/conda-meta/history
    ptpack -q env -o bundle.tar.zst
    tar -xOf bundle.tar.zst --wildcards '*.ptpack/manifest.json' >manifest.json
    [[ $(jq -c '.needs | [.observations, (.observed[] | keys)]' manifest.json) == \
        '[null,["file","message","rule","subject"]]' ]]
    [[ $(jq -c '.manager | [.name, .channels]' manifest.json) == '["mamba",["https://example.org/lab"]]' ]]
    ptpack check --json bundle.tar.zst |
        jq -e '.findings[0] | .severity == "warning" and (.remedy | contains("--add"))'
}
