# For the tests of what travels. Most start from a small conda env at ./home/env.

export SITE=lib/python3.12/site-packages
SYSTEM_PYTHON=/usr/bin/python3
export PIP_NO_INDEX=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    HERE=$(pwd -P)
    cd "$HERE" || return
    export PYTHONUSERBASE=$HERE/home/.local
    small_env home/env
}

# put FILE [TEXT]: writes a line, making the folders on the way.
put() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "${2-}" >"$1"
}

# dist SITE NAME [HEADER]...: an installed dist-info of version 1.0.
dist() {
    local info=$1/$2-1.0.dist-info name=$2
    shift 2
    mkdir -p "$info"
    printf '%s\n' "Name: $name" "Version: 1.0" "$@" >"$info/METADATA"
    echo "$name-1.0.dist-info/METADATA,," >"$info/RECORD"
}

# pack ENV [OPTION]...: packs to ./bundle.tar.zst, and fails if anything in ./home changes.
pack() {
    local before
    before=$(fingerprint home)
    ptpack --force --compress-level 1 -o bundle.tar.zst "$@" || return
    [[ $(fingerprint home) == "$before" ]]
}

# Puts ./home out of reach, and unpacks to ./new.
arrive() {
    mv home away
    ptunpack --quiet bundle.tar.zst new
}

# Lists the files and links below a folder, on one line.
files_in() {
    (cd "$1" && find . ! -type d -printf '%P\n' | LC_ALL=C sort | paste -sd ' ')
}

# findings ENV RULE [OPTION]...: "SEVERITY FILE" for each finding of that rule.
findings() {
    local report
    verdict ptpack check --json "$1" "${@:3}" || return
    jq -r --arg rule "$2" '.findings[] | select(.rule == $rule) | "\(.severity) \(.file)"' <<<"$report"
}

# owner_of FILE: the package that the tree at ./new lists for it.
owner_of() {
    jq -r --arg path "$1" 'select(.path == $path).package' new/.ptpack/files.jsonl
}

# importing MODULE: imports it through the .pth files of ./new, and prints where from.
importing() {
    "$SYSTEM_PYTHON" -I -B -c 'import site, sys
site.addsitedir(sys.argv[1])
print(__import__(sys.argv[2]).__file__)' "$HERE/new/$SITE" "$1"
}

make_wheel() {
    "$SYSTEM_PYTHON" "$FIXTURES/envs/make_wheel.py" "$@"
}

# whole_on_node: unpacks on glibc 2.17, and has the env's Python look itself over.
whole_on_node() {
    mkdir -p node
    cp bundle.tar.zst "$FIXTURES/envs/self_check.py" node/
    on_node 2.17 -- sh -c 'ptunpack -q bundle.tar.zst env && env/bin/python self_check.py /work/env'
}

# without_system_python COMMAND...: runs it where the system's Python and its data are gone.
without_system_python() {
    local path hidden=(--ro-bind /dev/null "$(realpath "$SYSTEM_PYTHON")")
    for path in /usr/lib/python3* /usr/include/python3* /usr/include/*/python3* /etc/python3* \
        /usr/share/zoneinfo /etc/ssl/certs; do
        [[ ! -d $path || -L $path ]] || hidden+=(--tmpfs "$path")
    done
    env -u SSL_CERT_FILE -u SSL_CERT_DIR bwrap --dev-bind / / "${hidden[@]}" "$@"
}

# as_user COMMAND...: runs it without root's power to read everything.
as_user() {
    if ((EUID == 0)); then
        bwrap --dev-bind / / --unshare-user --uid 1000 --cap-drop ALL "$@"
    else
        "$@"
    fi
}
