#!/usr/bin/env bats
# A real conda env, against what micromamba itself installs.
load ../helpers/common
load ../helpers/relocation

setup_file() {
    file_needs micromamba || return 0
    ENV_PATH=$(python_env)
    export ENV_PATH BUNDLE=$BATS_FILE_TMPDIR/python.tar.zst
    ptpack -q "$ENV_PATH" -o "$BUNDLE" --compress-level 1
}

@test "the unpacked env equals a fresh install, also after two more moves and use" {
    need jq
    unset PYTHONDONTWRITEBYTECODE
    mapfile -t specs < <(jq -r '"\(.name)=\(.version)=\(.build)"' "$ENV_PATH"/conda-meta/*.json)
    without_bytecode create_env "$PWD/c" "${specs[@]}"
    mv c fresh
    ptunpack -q "$BUNDLE" c
    run diff -rq --no-dereference -x conda-meta -x __pycache__ fresh c
    run -1 grep -v '^Only in c[:/]' <<<"$output"
    mv c direct

    far="$(long_path 150) 环境"
    ptunpack -q "$BUNDLE" a
    mv a "$far"
    ptunpack -q relocate "$far"
    [[ $("$far/bin/pip" --version) == *"from $far/lib/"* ]]
    [[ $("$far/bin/python" -c 'import ssl; print(ssl.get_default_verify_paths().openssl_cafile)') == "$far/"* ]]
    mv "$far" c
    ptunpack -q relocate c
    diff -r --no-dereference -x __pycache__ direct c
    [[ $(c/bin/python -c 'import sysconfig; print(sysconfig.get_config_var("LIBDIR"))') == "$PWD/c/lib" ]]
    ptunpack verify c
}
