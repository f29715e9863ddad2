#!/usr/bin/env bats
load ../helpers/common
stub_unpacker

# Adds a pip package to a small env.
add_pip_package() {
    local site=$1/lib/python3.12/site-packages
    mkdir -p "$site/My_Tool-1.0+cpu.dist-info"
    echo 'x = 1' >"$site/my_tool.py"
    printf '%s\n' 'Metadata-Version: 2.1' 'Name: My_Tool' 'Version: 1.0+cpu' 'License: Our own terms' \
        >"$site/My_Tool-1.0+cpu.dist-info/METADATA"
    echo 'my_tool.py,,' >"$site/My_Tool-1.0+cpu.dist-info/RECORD"
    echo pip >"$site/My_Tool-1.0+cpu.dist-info/INSTALLER"
}

# Adds the package `recent`, which needs GLIBC_2.25.
add_recent_package() {
    cc -shared -fPIC -o "$1/lib/librecent.so" "$FIXTURES/info/recent.c"
    conda_record "$1" recent 3.0 lib/librecent.so
}

@test "info shows the roots, target, waivers, variables, floor and packages" {
    small_env demo
    add_recent_package demo
    mkdir models
    head -c 5000 /dev/zero >models/weights
    ptpack -q demo -o env.tar.zst --add models --target-glibc 2.17 --allow recent --env $'A=b\ec'
    run -0 ptpack info env.tar.zst
    [[ $output == *"$PWD/models (added, 5.0 kB) at opt/models"* ]]
    [[ $output =~ Target\ +glibc\ 2.17 ]]
    [[ $output =~ Waived\ +lib/librecent.so:.*GLIBC_2.25 ]]
    [[ $output == *'A=b\x1bc'* ]]
    [[ $output =~ Floor.*glibc.*2\.25 ]]
    [[ $output =~ recent\ +3.0\ +conda ]]
    ptpack info env.tar.zst --json | jq -e --argjson size "$(stat -c %s env.tar.zst)" '
        .name == "demo" and .kind == "conda" and .bundle_bytes == $size and .floor.glibc == "2.25"
        and .target.glibc == "2.17" and [.packages[].name] == ["hello", "recent"]
        and .roots[1].size == 5000 and .waivers[0].file == "lib/librecent.so"
        and .signature == null and .base == null and .longest_prefix > 0'
}

@test "info names a delta's base and the key that signed it" {
    need openssl
    openssl genpkey -algorithm ed25519 -out key.pem
    openssl pkey -in key.pem -pubout -out key.pub
    local key_id base_id
    key_id=$(openssl pkey -in key.pem -pubout -outform DER | tail -c 32 | sha256sum | cut -c-64)
    small_env demo
    ptpack -q demo -o old.tar.zst
    ptpack -q demo -o new.tar.zst --base old.tar.zst --sign key.pem
    base_id=$(ptpack info old.tar.zst --json | jq -r .files_sha256)
    run -0 ptpack info new.tar.zst
    [[ $output == *"demo, ID $base_id"* ]]
    [[ $output == *"key $key_id (not checked"* ]]
    run -0 ptpack info new.tar.zst --trust key.pub
    [[ $output == *"key $key_id (trusted)"* ]]
    run -3 ptpack info old.tar.zst --trust key.pub
    printf X | dd of=new.tar.zst bs=1 seek=0 conv=notrunc status=none
    run -3 ptpack info new.tar.zst --trust key.pub
}

@test "info --files lists every entry, one a line" {
    small_env demo
    ln -s hello.txt demo/share/link
    touch demo/share/$'two\nlines'
    ptpack -q demo -o env.tar.zst
    run -0 ptpack info env.tar.zst --files
    [[ $output == *' 10 share/hello.txt'* ]]
    [[ $output == *'share/link -> hello.txt'* ]]
    [[ $output == *'share/two\x0alines'* ]]
    ptpack info env.tar.zst --files --json | jq -e --argjson count "${#lines[@]}" \
        --arg sum "$(sha256sum <demo/share/hello.txt | cut -c-64)" '
        (.files | length) == $count
        and (.files[] | select(.path == "share/hello.txt") | .sha256 == $sum and .package == "hello")'
}

@test "info --sbom gives conda and pip packages as CycloneDX" {
    small_env demo
    add_pip_package demo
    ptpack -q demo -o env.tar.zst
    ptpack info env.tar.zst --sbom | jq -e '
        .bomFormat == "CycloneDX" and .specVersion == "1.5" and .metadata.component.name == "demo"
        and ([.components[] | [.version, .purl, .licenses[0].license]] | sort) == [
            ["1.0", "pkg:conda/hello@1.0?build=0&channel=conda-forge&subdir=linux-64", {id: "MIT"}],
            ["1.0+cpu", "pkg:pypi/my-tool@1.0%2Bcpu", {name: "Our own terms"}]]'
}

@test "info and diff refuse what is no bundle" {
    echo text >notes.txt
    small_env demo
    run -3 ptpack info notes.txt
    [[ $output == *notes.txt* ]]
    run -3 ptpack diff demo notes.txt
    run -4 ptpack diff absent demo
    [[ $output == *absent* ]]
}

@test "an env does not differ from its own bundle, and diff leaves nothing behind" {
    small_env demo
    add_recent_package demo
    ln demo/share/hello.txt demo/share/again.txt
    ptpack -q demo -o env.tar.zst --env A=b --dest-prefix /opt/demo
    mkdir tmp
    TMPDIR=$PWD/tmp run -0 ptpack diff -q env.tar.zst demo
    [[ $output == 'No difference'* ]]
    [[ -z $(ls -A tmp) ]]
    ptpack diff demo env.tar.zst --json | jq -e '.same and .old.bytes == .new.bytes'
}

@test "diff shows packages, files, bytes, variables and the floor, also against a delta" {
    small_env demo
    add_pip_package demo
    ptpack -q demo -o old.tar.zst --env A=1
    rm -r demo/lib/python3.12 demo/conda-meta/hello-*
    echo 'more greetings' >demo/share/hello.txt
    conda_record demo hello 2.0 bin/hello:placeholder share/hello.txt
    add_recent_package demo
    echo mine >demo/share/by-hand
    ptpack -q demo -o new.tar.zst --base old.tar.zst --env A=2

    run -0 ptpack diff old.tar.zst new.tar.zst
    [[ ${lines[0]} == 'Packages: 1 added, 1 removed, 1 changed' ]]
    [[ $output == *'~ hello 1.0 -> 2.0 (conda)'* ]]
    [[ $output == *'+ recent 3.0 (conda)'* ]]
    [[ $output == *'+ share/by-hand'* && $output != *librecent.so* ]]
    [[ $output == *'glibc none -> 2.25, set by recent'* ]]
    [[ $output == *'A 1 -> 2'* ]]
    for new in new.tar.zst demo; do
        ptpack diff old.tar.zst "$new" --json | jq -e '
            (.same | not) and [.packages.added[].name] == ["recent"]
            and [.packages.removed[].version] == ["1.0+cpu"]
            and [.packages.changed[] | .old.version, .new.version] == ["1.0", "2.0"]
            and .files.changed == ["share/hello.txt"] and .bytes.changed == 15
            and (.files.added | index("lib/librecent.so"))
            and .new.bytes - .old.bytes == .bytes.added - .bytes.removed + 5
            and .floor.glibc.old == null and .floor.glibc.new == "2.25"'
    done
}

@test "ptunpack info says the same of a bundle, and of a tree also where it is relocated for" {
    small_env demo
    ptpack -q demo -o env.tar.zst
    ptunpack -q env.tar.zst env
    ptpack info env.tar.zst >wanted
    ptunpack info env.tar.zst | diff wanted -
    ptunpack info env >seen
    diff <(grep -v ^Size wanted) <(grep -vE '^(Size|Relocated for)' seen)
    grep -qx "Relocated for   $PWD/env" seen
    diff <(ptpack info env.tar.zst --json --files | jq -S '.relocated_for = env.PWD + "/env"') \
        <(ptunpack info env --json --files | jq -S .)
    run -3 ptunpack info demo
    [[ $output == *'demo: not unpacked from'* ]]
}
