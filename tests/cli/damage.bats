#!/usr/bin/env bats
# Bundles that are damaged, or whole and hostile.
load ../helpers/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    need python3 zstd
    tiny_unpacker
    small_env env
    ptpack -q env 2>/dev/null
}

# refused CAUSE CODE: forges a bundle, which must be refused in 250 MB and touch nothing.
refused() {
    "$HELPERS/forge.py" env.tar.zst forged.tar.zst "$2"
    mkdir -p out outside
    local source
    for source in forged.tar.zst -; do
        run -3 ptunpack "$source" out/new <forged.tar.zst
        [[ $output == *$1* && -z $(find out outside -mindepth 1) ]]
    done
    run -3 prlimit --as=250000000 "$STATIC_UNPACKER" -j2 forged.tar.zst out/new
}

@test "any flipped byte gives status 3" {
    "$HELPERS/damage.py" flip env.tar.zst
}

@test "any cut gives status 3, and the word truncated" {
    "$HELPERS/damage.py" cut env.tar.zst
}

@test "any added byte gives status 3" {
    "$HELPERS/damage.py" append env.tar.zst
}

@test "check verifies the checksums unless --quick, and damage outranks a refusal" {
    cp "$(command -v bash)" env/bin/
    ptpack -qf env
    run -1 ptpack check env.tar.zst --target-glibc 2.12
    printf '????' | dd of=env.tar.zst bs=1 seek=9000 conv=notrunc status=none
    run -3 ptpack check env.tar.zst --target-glibc 2.12
    run -3 ptunpack check env.tar.zst
    run -1 ptpack check env.tar.zst --target-glibc 2.12 --quick
}

@test "another kind of file is not ours" {
    tar -c env | zstd -q -o plain.tar.zst
    for file in plain.tar.zst env/bin/hello env; do
        run -3 ptunpack "$file" new
        [[ $output == *"not a ptpack bundle"* ]]
    done
    run -4 ptunpack absent.tar.zst new
}

@test "a recompressed bundle is called that, from a file and from a pipe" {
    need gzip xz
    zstd -qd env.tar.zst -o again.tar
    zstd -q again.tar -o again.sized
    zstd -q <env.tar.zst >again.twice
    for tool in zstd gzip xz; do
        zstd -dc env.tar.zst | "$tool" >"again.$tool"
    done
    for file in again.*; do
        for source in "$file" -; do
            run -3 ptunpack "$source" new <"$file"
            [[ $output == *recompressed* && $output != *truncated* && ! -e new ]]
        done
    done
}

@test "a bundle that the forger leaves alone is accepted" {
    "$HELPERS/forge.py" env.tar.zst forged.tar.zst 'bundle.add("share/more")'
    ptunpack forged.tar.zst new
    [[ $(<new/share/more) == x ]]
}

@test "names that leave the tree are refused" {
    refused 'absolute or leaves' "bundle.add('$PWD/outside/file')"
    refused 'absolute or leaves' 'bundle.add("../../../outside/file")'
    refused 'absolute or leaves' 'bundle.add("share/../../../../outside/file")'
    refused '"name"' 'bundle.header["name"] = "../outside"'
}

@test "paths through symlinks, and hard links to outside, are refused" {
    refused 'behind a symlink' "bundle.add('way', 'symlink', link='$PWD/outside'); bundle.add('way/file')"
    refused 'hard link' "bundle.add('stolen', 'hardlink', link='$PWD/env/bin/hello')"
    refused 'reserved' "bundle.add('.ptpack/state.json', 'symlink', link='$PWD/outside/file')"
}

@test "members and the list must match one to one" {
    refused duplicate 'bundle.add("share/hello.txt")'
    refused unlisted 'bundle.add("unlisted", listed=False)'
    refused share/hello.txt 'bundle.members.pop()'
    refused 'not as its file list says' 'bundle.entry("share/hello.txt")["size"] += 1'
    refused 'not as its file list says' 'bundle.members[-1] = member("share/hello.txt", type=tarfile.CHRTYPE)'
}

@test "records outside their file, or of an unknown kind, are refused" {
    refused bin/hello 'bundle.entry("bin/hello")["size"] = 12'
    refused bin/hello 'bundle.entry("bin/hello")["records"][0]["kind"] = "future"'
}

@test "frames and manifests past the limits are refused" {
    refused limit 'bundle.add("zeros", data=bytes(65 << 20))'
    refused limit 'bundle.add("zeros", data=bytes(300 << 20)); bundle.lie_about_frames = True'
    refused limit 'bundle.manifest_padding = 61 << 20'
}

@test "a newer format is refused by name" {
    refused 'format 2' 'bundle.version = bundle.header["format"] = 2'
}
