#!/usr/bin/env bats
load ../helpers/common

# An env whose package `dice` needs glibc 2.25.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    need cc jq
    unset MAMBA_EXE
    small_env 'my env'
    cc -shared -fPIC "$FIXTURES/targets/random.c" -o 'my env/lib/libdice.so'
    conda_record 'my env' dice 2.0 lib/libdice.so
}

@test "each listed preset can be named" {
    run -0 ptpack targets
    [[ $output =~ centos7\ +CentOS,\ RHEL\ 7\ +2\.17\ +3\.4\.19 ]]
    names=$(ptpack targets --json | jq -er '.[].name')
    for name in $names; do
        [[ $(ptpack check 'my env' --json --target "$name" | jq -r .target.name) == "$name" ]]
    done
}

@test "a mistyped target gets a suggestion" {
    run -2 ptpack check 'my env' --target centso7
    [[ $output == *"did you mean centos7?"* ]]
    run -2 ptpack check 'my env' --target 2.17
    [[ $output == *"did you mean --target-glibc 2.17?"* ]]
    run -2 ptpack check 'my env' --target-glibc 217
    [[ $output == *"--target-glibc: '217' is not a glibc version"* ]]
    run -2 ptpack check 'my env' --target absent.json
    [[ $output == *absent.json*"No such file"* ]]
}

@test "a refusal names the env first and ends with what to type" {
    run -1 ptpack check 'my env' --target-glibc GLIBC_2.17
    [[ ${lines[0]} == "ptpack: my env cannot run on glibc 2.17: 1 of 1 ELF file needs more" ]]
    [[ $output == *"needs GLIBC_2.25 from libc.so.6: getrandom"* ]]
    [[ $output == *"Assuming the libstdc++ of centos7"* ]]
    [[ $output == *"CONDA_OVERRIDE_GLIBC=2.17 conda install -p '$(realpath 'my env')' 'dice<2.0'"* ]]
    [[ ${lines[-1]} == *"add --allow dice" ]]
}

@test "JSON has the verdict, the floor and each finding's remedy" {
    run -1 ptpack check 'my env' --target centos7 --json
    jq -e '.ok == false and .floor.glibc == "2.25" and .floor_set_by.glibc == ["dice"]' <<<"$output"
    jq -e '.findings[0] | [.severity, .file, .package, .library, .version, .symbols] ==
        ["error", "lib/libdice.so", "dice", "libc.so.6", "GLIBC_2.25", ["getrandom"]]' <<<"$output"
    jq -e '.findings[0].remedy | contains("CONDA_OVERRIDE_GLIBC=2.17")' <<<"$output"
}

@test "with no target the floor names who sets it" {
    run -0 ptpack check 'my env'
    [[ $output == *"2.25 or newer, for dice"* ]]
}

@test "a waiver travels in the bundle and covers only what was waived" {
    run -0 ptpack 'my env' -o env.tar.zst --target centos7 --allow dice --allow cards
    [[ $output == *"--allow cards matches no error"* ]]
    run -0 ptpack check env.tar.zst
    [[ ${lines[0]} == *"can run on centos7"*"1 error waived" ]]
    [[ $output == *Waived*lib/libdice.so* ]]
    ptpack check env.tar.zst --json | jq -e '.ok and .findings[0].waived'
    run -1 ptpack check env.tar.zst --target centos7 --target-arch ppc64le
}

@test "a short profile reads alike from Windows and from a pipe, and 2.30 is never 2.3" {
    printf '\xef\xbb\xbf{\r\n  "glibc": 2.17,\r\n  "owner": "HPC"\r\n}\r\n' >site.json
    run -1 ptpack check 'my env' --target site.json
    [[ $output == *'unknown key "owner"'*"cannot run on site.json (glibc 2.17)"* ]]
    ptpack check 'my env' --target <(echo '{"glibc": "2.30"}')
    echo '{"glibc": 2.30}' >site.json
    run -2 ptpack check 'my env' --target site.json
    [[ $output == *'profile site.json: "glibc": '*"in quotes"* ]]
    run -2 ptpack check 'my env' --target /dev/zero
    [[ $output == */dev/zero*limit* ]]
}

@test "old nodes are probed without a loader cache" {
    need_node
    for glibc in 2.12 2.17 2.28; do
        on_node "$glibc" -- ptunpack probe >"$glibc.json"
        [[ $(jq -r .glibc "$glibc.json") == "$glibc" ]]
    done
    jq -e '.format == 1 and .arch == "x86_64" and .glibcxx == null and .page_size == 4096
        and .cpu_level >= 1 and (.absent_programs | index("/bin/bash"))' 2.17.json
    [[ $(jq -s -c 'map(.lenient_loader)' 2.17.json 2.28.json) == '[null,true]' ]]
    run -1 ptpack check 'my env' --target 2.17.json
    ptpack check 'my env' --target 2.28.json
}

@test "a flag or an edit outranks what was probed" {
    need_node
    on_node 2.17 -- ptunpack probe >old.json
    on_node 2.28 -- ptunpack probe >new.json
    ptpack check 'my env' --target old.json --target-glibc 2.28
    run -1 ptpack check 'my env' --target new.json --target-glibc 2.17
    jq '.glibc = "2.17"' new.json >edited.json
    run -1 ptpack check 'my env' --target edited.json
}

@test "the probe finds what ldconfig's cache lists, in each format" {
    need_node
    mkdir -p root/{etc,opt/site}
    cc -shared -fPIC "$FIXTURES/targets/random.c" -Wl,-soname,libsite.so.1 -o root/opt/site/libsite.so.1
    for format in old compat new; do
        rm -f root/etc/ld.so.cache
        bwrap --unshare-all --ro-bind / / --tmpfs /var/cache --bind root/etc /etc --bind root/opt /opt \
            /sbin/ldconfig -X -i --format "$format" /opt/site
        on_node 2.17 --ro-bind root/etc /etc --ro-bind root/opt /opt -- ptunpack probe >node.json
        [[ $(jq -r '.libraries[] | select(.soname == "libsite.so.1").path' node.json) == \
            /opt/site/libsite.so.1 ]]
        [[ $(jq -r .glibc node.json) == 2.17 ]]
    done
}

@test "a musl host is told from one with glibc" {
    need bwrap
    touch loader
    bwrap --unshare-all --ro-bind "$PTPACK_UNPACKER" /ptunpack \
        --ro-bind loader "/lib/ld-musl-$(uname -m).so.1" /ptunpack probe >alpine.json
    [[ $(jq -c '[.libc, .glibc]' alpine.json) == '["musl",null]' ]]
    run -1 ptpack check 'my env' --target alpine.json
    [[ $output == *musl* ]]
}

@test "colour appears on a terminal only, and not with NO_COLOR" {
    need script
    local command="ptpack check 'my env' --target centos7"
    run -1 env -u NO_COLOR TERM=xterm script -qec "$command" /dev/null
    [[ $output == *$'\033[1;31m'* ]]
    run -1 env NO_COLOR=1 TERM=xterm script -qec "$command" /dev/null
    [[ $output != *$'\033[1'* ]]
    run -1 env -u NO_COLOR TERM=xterm ptpack check 'my env' --target centos7
    [[ $output != *$'\033'* ]]
}

@test "the remedy for a wheel works when pasted" {
    need micromamba
    create_env "$PWD/wheel env" python=3.12 pip
    local python="$PWD/wheel env/bin/python"
    mkdir index
    cc -shared -x c /dev/null -o plain.so
    "$python" "$FIXTURES/targets/wheel.py" index 1.0 manylinux2014_x86_64 plain.so
    "$python" "$FIXTURES/targets/wheel.py" index 2.0 manylinux_2_28_x86_64 'my env/lib/libdice.so'
    export PIP_NO_INDEX=1 PIP_FIND_LINKS=$PWD/index TMPDIR=$PWD
    "$python" -m pip install cards
    run -1 ptpack check 'wheel env' --target centos7
    sh -c "$(sed -n 's/^  Install an older wheel: *//p' <<<"$output")"
    ptpack check 'wheel env' --target centos7
}
