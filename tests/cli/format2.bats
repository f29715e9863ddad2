#!/usr/bin/env bats
# Format 2 must open for ever. Never edit this file's expectations, nor fixtures/format2.
load ../helpers/common

# is_relocated_for TREE PREFIX AS-JSON AS-JSON-WITH-SLASHES
is_relocated_for() {
    printf '["%s/bin/python", "%s\\/lib"]\n' "$3" "$4" | cmp - "$1/share/kernel.json"
    printf '%s/a\n"%s"\n%s %s/b /other\n' "$2" "$3" "$(printf '.%.0s' {1..130})" "$2" |
        cmp - "$1/share/list.txt"
    ptunpack verify "$1"
}

@test "a format 2 bundle unpacks, from a file and from a pipe, and its tree moves" {
    need python3 zstd
    "$HELPERS/forge.py" "$FIXTURES/format2" env.tar.zst
    ptunpack env.tar.zst a -d /opt/env
    is_relocated_for a /opt/env /opt/env '\/opt\/env'
    ptunpack - b -d /é/😀 <env.tar.zst
    is_relocated_for b /é/😀 '/\u00e9/\ud83d\ude00' '\/\u00e9\/\ud83d\ude00'
    ptunpack relocate b -d /second
    is_relocated_for b /second /second '\/second'
}

@test "a format after 2 is refused by name" {
    need python3 zstd
    "$HELPERS/forge.py" "$FIXTURES/format2" env.tar.zst 'bundle.header["format"] = 3'
    run -3 ptunpack env.tar.zst env
    [[ $output == *"format 3"*"newer ptpack"* && ! -e env ]]
}
