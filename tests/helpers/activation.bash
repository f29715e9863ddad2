# An env with hooks and variables, for the tests of activation, modules and `run`.

# Values that each shell would like to interpret.
export AWKWARD=$'it\'s "$HOME" `id` \\ !x [y] {z} %s'
export TWO_LINES=$'one\ntouch two'

# hooked_env PREFIX
hooked_env() {
    small_env "$1"
    local prefix hooks=$1/etc/conda
    prefix=$(realpath "$1")
    mkdir -p "$hooks/env_vars.d"
    cp -r "$FIXTURES"/activation/* "$hooks/"
    chmod -R u+w "$hooks"
    # Locales sort these two otherwise than conda does.
    # shellcheck disable=SC2016
    echo 'export ORDER="${ORDER}Z"' >"$hooks/activate.d/Zeta.sh"
    # shellcheck disable=SC2016
    echo 'export ORDER="${ORDER}~"' >"$hooks/activate.d/~a.sh"
    echo '{"FROM_PACKAGE": "package", "FROM_STATE": "package"}' >"$hooks/env_vars.d/hello.json"
    jq -n --arg path "$prefix/share" '{env_vars: {FROM_STATE: $path, GONE: "***unset***"}}' \
        >"$1/conda-meta/state"
}

# Packs such an env as $BUNDLE, and removes the source.
pack_hooked_env() {
    export BUNDLE=$BATS_FILE_TMPDIR/demo.tar.zst
    hooked_env "$BATS_FILE_TMPDIR/demo"
    ptpack -q "$BATS_FILE_TMPDIR/demo" -o "$BUNDLE" --env 'OWN={prefix}/a:{prefix}/b' \
        --env "LITERAL=$AWKWARD" --env "MULTILINE=$TWO_LINES"
    rm -r "$BATS_FILE_TMPDIR/demo"
}

# check_environment FILE PREFIX [TWIN] [MULTILINE]: the output of `env -0` is that of the activated env.
check_environment() {
    local -A seen
    local pair
    while IFS= read -r -d '' pair; do
        seen[${pair%%=*}]=${pair#*=}
    done <"$1"
    [[ ${seen[PATH]} == "$2/bin:"* ]]
    [[ ${seen[PATH]#*:} != *"$2/bin"* ]]
    [[ ${seen[CONDA_PREFIX]} == "$2" ]]
    [[ ${seen[PYTHONNOUSERSITE]} == 1 ]]
    [[ ${seen[DATA_DIR]} == "$2/share" ]]
    [[ ${seen[CARELESS]} == '[]' ]]
    [[ ${seen[ORDER]} == 'Zd~' ]]
    [[ ${seen[TWIN]} == "${3-sh}" ]]
    [[ ${seen[FROM_PACKAGE]} == package ]]
    [[ ${seen[FROM_STATE]} == "$2/share" ]]
    [[ ${seen[OWN]} == "$2/a:$2/b" ]]
    [[ ${seen[LITERAL]} == "$AWKWARD" ]]
    [[ ${seen[MULTILINE]-} == "${4-$TWO_LINES}" ]]
    [[ ! -v seen[GONE] && ! -v seen[LD_LIBRARY_PATH] ]]
}

# same_environment FILE FILE
same_environment() {
    diff <(sort -z "$1" | tr '\0' '\n' | grep -v '^_=') <(sort -z "$2" | tr '\0' '\n' | grep -v '^_=')
}
