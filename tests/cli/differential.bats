# The verdict against real loaders: every case is judged, and then loaded on each node.
load ../helpers/common

RELEASES=(2.17 2.28 2.34)

setup() {
    need_node
    need cc ld readelf patchelf jq
    cd "$BATS_TEST_TMPDIR" || return
}

# really_load GLIBC: writes GLIBC.loaded, and the node's profile to GLIBC.json.
really_load() {
    on_node "$1" -- ptunpack probe >"$1.json"
    # shellcheck disable=SC2016
    on_node "$1" -- sh -c '
        for env in cases/*/env; do
            start="$env/bin/python /work/$env/lib/python3.12/site-packages/ext.so"
            [ ! -e $env/bin/prog ] || start=$env/bin/prog
            $start >$env.log 2>&1 && outcome=loads || outcome=fails
            env=${env#cases/}
            echo "${env%/env} $outcome"
        done 2>/dev/null' | sort >"$1.loaded"
}

# agrees GLIBC TARGET
agrees() {
    "$HELPERS/differential" judge "$2" >judged
    sort -o judged judged
    diff -U0 "$1.loaded" judged
}

# What the cases say of themselves, lest one fail for a reason other than the one it is named for.
intended() {
    awk -v glibc="$1" '{
        split(FILENAME, path, "/")
        print path[3], index($0, glibc) ? "fails" : "loads"
    }' node/cases/*/fails_on | sort
}

@test "each named case is judged as glibc 2.17, 2.28 and 2.34 load it, by profile and by preset" {
    local -A presets=([2.17]=centos7 [2.28]=el8 [2.34]=el9)
    "$HELPERS/differential" build named
    for glibc in "${RELEASES[@]}"; do
        really_load "$glibc"
        [[ $(wc -l <"$glibc.loaded") -ge 70 ]]
        intended "$glibc" | diff -U0 - "$glibc.loaded"
        agrees "$glibc" "$glibc.json"
    done
    # A preset's kernel is a guess, on which no error may rest.
    rm -r node/cases/library_for_a_future_kernel
    for glibc in "${RELEASES[@]}"; do
        sed -i /^library_for_a_future_kernel/d "$glibc.loaded"
        agrees "$glibc" "${presets[$glibc]}"
    done
}

@test "random graphs of libraries, search paths and versions are judged as they load" {
    "$HELPERS/differential" build 1 "${PTPACK_TEST_GRAPHS:-60}"
    for glibc in "${RELEASES[@]}"; do
        really_load "$glibc"
        [[ $(grep -c loads "$glibc.loaded") -ge 5 ]]
        [[ $(grep -c fails "$glibc.loaded") -ge 5 ]]
        agrees "$glibc" "$glibc.json"
    done
}
