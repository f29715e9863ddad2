#!/usr/bin/env bats
# Envs as each manager makes them: after unpacking, the old prefix is only where packing said.
load ../helpers/common

setup() {
    enter_test
    need micromamba python3 jq
    MANAGERS=$(managers_env)/bin
    BASE=$(python_env)
    mkdir 研究
    HOME_FOLDER=$PWD/研究
}

# live_in ENV: leaves its path in it, as its users' programs do.
live_in() {
    "$1/bin/python" -B - <<'END'
import json, os, pathlib, pickle, sys
os.chdir(sys.prefix)
pathlib.Path("kernel.json").write_text(json.dumps({"argv": [sys.executable]}))
pathlib.Path("url.txt").write_text(pathlib.Path(sys.prefix).as_uri())
pathlib.Path("wide.txt").write_text(sys.prefix, encoding="utf-16")
pathlib.Path("saved.pickle").write_bytes(pickle.dumps([sys.prefix]))
END
}

# moves_whole ENV [OTHER OLD PREFIX]...
moves_whole() {
    live_in "$1"
    ptpack -q "$1" -o env.tar.zst --compress-level 1 2>warnings
    ptunpack -q env.tar.zst new
    sed -n 's/^ptpack: warning: the old path stays .*: //p' warnings | sed 's/, /\n/g' | sort >named
    "$HELPERS/find_prefix.py" new "$@" | sort >found
    diff named found
    printf '%s\n' saved.pickle url.txt wide.txt | diff - found
    [[ $(jq -r '.argv[0]' new/kernel.json) == "$PWD/new/bin/python" ]]
    [[ $(new/bin/pip --version) == *" from $PWD/new/lib/"* ]]
}

explicit_list() {
    echo @EXPLICIT
    jq -r .url "$BASE"/conda-meta/*.json
}

@test "an env of conda's keeps its old prefix only in the files that were named" {
    explicit_list >list.txt
    CONDA_PKGS_DIRS=$PTPACK_TEST_CACHE/conda-packages CONDA_REGISTER_ENVS=false \
        "$MANAGERS/conda" create --quiet --yes --prefix "$HOME_FOLDER/env" --file list.txt \
        --override-channels --channel conda-forge
    moves_whole "$HOME_FOLDER/env"
}

@test "so does one of micromamba's, even if its packages had no paths.json" {
    create_env "$HOME_FOLDER/env" python=3.12 pip
    for record in "$HOME_FOLDER"/env/conda-meta/{python-3,openssl}*.json; do
        jq 'del(.paths_data.paths[] | .sha256, .size_in_bytes)' "$record" >record.json
        mv record.json "$record"
    done
    moves_whole "$HOME_FOLDER/env"
}

@test "so does one of pixi's" {
    printf '%s\n' '[workspace]' 'channels = ["conda-forge"]' 'platforms = ["linux-64"]' \
        '[dependencies]' 'python = "3.12.*"' 'pip = "*"' >"$HOME_FOLDER/pixi.toml"
    PIXI_CACHE_DIR=$PTPACK_TEST_CACHE/pixi PIXI_HOME=$PWD/pixi \
        "$MANAGERS/pixi" install --quiet --manifest-path "$HOME_FOLDER/pixi.toml"
    moves_whole "$HOME_FOLDER/.pixi/envs/default"
}

@test "so do a venv of uv's, and a venv whose base came along with an unpacked one" {
    "$MANAGERS/uv" venv --quiet --no-project --no-cache --python "$BASE/bin/python" "$HOME_FOLDER/uv"
    "$MANAGERS/uv" pip install --quiet --no-cache --no-index --python "$HOME_FOLDER/uv" \
        "$BASE"/lib/python3.12/ensurepip/_bundled/pip-*.whl
    moves_whole "$HOME_FOLDER/uv" "$BASE"

    mv new "$HOME_FOLDER/unpacked"
    ptunpack -q relocate "$HOME_FOLDER/unpacked"
    rm env.tar.zst
    "$HOME_FOLDER/unpacked/bin/python" -m venv "$HOME_FOLDER/venv"
    moves_whole "$HOME_FOLDER/venv" "$HOME_FOLDER/unpacked/.ptpack/roots/python" "$BASE"
    [[ $(new/bin/python -c 'import ssl; print(ssl.get_default_verify_paths().openssl_cafile)') == "$PWD/new/"* ]]
}
