#!/usr/bin/env bats
# Format 3 must open for ever. Never edit this file's expectations, nor fixtures/format3.
load ../helpers/common

setup() {
    enter_test
    need python3 zstd
    "$HELPERS/forge.py" "$FIXTURES/format3/base" base.tar.zst
    ptunpack -q base.tar.zst old
}

forge() {
    "$HELPERS/forge_delta.py" "$FIXTURES/format3/delta" delta.tar.zst "$@"
}

# refused MESSAGE CODE
refused() {
    forge 'table, patches = ".ptpack/patches.jsonl", ".ptpack/patches"' "$2"
    run -3 ptunpack delta.tar.zst new --base old
    [[ $output == *"$1"* && ! -e new ]]
}

@test "a format 3 delta unpacks on a relocated base, from a file and from a pipe" {
    forge
    ptunpack delta.tar.zst a --base old -d /opt/env
    ptunpack - b --base old -d /opt/env <delta.tar.zst
    diff -r a/share b/share
    [[ $(cd a/share && echo *) == 'new.txt same.txt settings.txt table-1.1.txt' ]]
    [[ $(head -n 3 a/share/settings.txt) == $'# second\nhome = /opt/env/share\n1 squared is 1' ]]
    [[ $(tail -n 2 a/share/table-1.1.txt) == $'8 squared is 64\n9 squared is 81' ]]
    ptunpack verify a
    run -0 ptpack info --files delta.tar.zst
    [[ $output == *share/table-1.1.txt* && $output != *gone.txt* ]]
}

@test "patches that are wrong under right checksums are refused, and so is a later format" {
    refused 'settings.txt: its patch gives a wrong checksum' \
        'members[patches] = members[patches].replace(b"second", b"Second")'
    refused 'patches is not as its table says' 'members[patches] += b"x"'
    refused 'cannot be a patch against ../table-1.0.txt' \
        'members[table] = members[table].replace(b"share/table-1.0", b"../table-1.0")'
    refused 'files.jsonl is damaged' 'members[".ptpack/files.jsonl.patch"] = frame(b"{}\n")'
    refused 'format 4' 'header["format"] = 4'
}
