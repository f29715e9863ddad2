#!/usr/bin/env bats
# .run files, pipes and the exports.
load ../helpers/common

has_certificates='import ssl; assert ssl.create_default_context().get_ca_certs()'

@test "a .run file acts as ptunpack on itself" {
    small_env env
    ptpack -q env -o env.run
    [[ ! -e ptunpack ]]
    ./env.run -q new
    [[ $(new/bin/hello) == "$PWD/new" ]]
    ./env.run check
    ./env.run verify new
    [[ $(watched ./env.run run --dir cache -- hello) == "$PWD/cache/"* ]]
    ptpack check env.run
    ptpack info env.run --json | jq -e '.name == "env"'
    ptunpack -q env.run other

    cp env.run altered.run
    printf '????' | dd of=altered.run bs=1 seek=1000000 conv=notrunc status=none
    run -3 ptpack check altered.run
    run -3 ptunpack altered.run altered

    truncate -s -100 env.run
    run -3 ./env.run cut
    [[ $output == *truncated* && ! -e cut ]]
}

@test "a pipe carries the bundle's own bytes, and needs no disk space for a copy" {
    set -o pipefail
    small_env env
    ptpack -q env
    mkdir tmp
    TMPDIR=$PWD/tmp ptpack env -o - | tee piped | TMPDIR=/nowhere ptunpack - new
    cmp piped env.tar.zst
    [[ $(new/bin/hello) == "$PWD/new" && -z $(ls -A tmp) ]]
    ptunpack verify new
    ptunpack -q <(cat env.tar.zst) substituted
}

@test "a broken pipe is named, and leaves nothing" {
    small_env env
    mkdir tmp
    TMPDIR=$PWD/tmp run -4 bash -o pipefail -c 'ptpack env -o - | head -c 10 >/dev/null'
    [[ $output == *"Broken pipe"* && -z $(ls -A tmp) ]]
}

@test "a bundle is never written to a terminal, nor read from one" {
    need script
    small_env env
    run -2 script -qec 'ptpack env -o -' /dev/null </dev/null
    [[ $output == *"is a terminal"* ]]
    run -2 script -qec 'ptunpack - new' /dev/null </dev/null
}

@test "each tar and zip export relocates itself, and is the same from any -j" {
    need bsdtar
    small_env env
    ln env/share/hello.txt env/share/same.txt
    ln -s hello env/bin/alias
    for format in tar tar.gz tar.bz2 tar.xz zip; do
        ptpack -q env -o "env.$format" --compress-level 1 -j1
        ptpack -q env -o - --format "$format" --compress-level 1 -j3 | cmp - "env.$format"
        mkdir "$format"
        bsdtar -xf "env.$format" -C "$format"
        "$format/bin/conda-unpack"
        [[ $("$format/bin/alias") == "$PWD/$format" && $(<"$format/share/same.txt") == greetings ]]
        ptunpack verify "$format"
        run -3 ptunpack "env.$format" new
    done
    gzip -t env.tar.gz
    [[ $(head -c2 env.zip) == PK ]]
}

@test "a zip export marks its names as UTF-8" {
    need python3
    small_env env
    touch env/share/数据.txt
    ptpack -q env -o env.zip
    python3 -c 'import zipfile; zipfile.ZipFile("env.zip").getinfo("share/\u6570\u636e.txt")'
}

@test "--arcroot puts an export's files in a folder" {
    small_env env
    ln env/share/hello.txt env/share/same.txt
    ptpack -q env -o env.tar --arcroot top/level
    tar -xf env.tar
    top/level/bin/conda-unpack
    [[ $(top/level/bin/hello) == "$PWD/top/level" ]]
}

@test "--dest-prefix relocates the packed bytes, and ptunpack can still put them anywhere" {
    need zstd
    small_env env
    ptpack -q env -d /opt/a/much/longer/path/than/the/source/ever/was/
    mkdir plain
    tar -xf env.tar.zst -C plain
    [[ $(plain/bin/hello) == /opt/a/much/longer/path/than/the/source/ever/was ]]
    ptunpack verify plain
    run -0 ptunpack env.tar.zst new
    [[ $output == *"packed for /opt/a"* && $(new/bin/hello) == "$PWD/new" ]]
    ptunpack verify new
}

@test "squashfs warns without --dest-prefix, and names a missing or failing mksquashfs" {
    need mksquashfs
    small_env env
    mkdir out tools
    run -0 ptpack -q env -o env.squashfs
    [[ $output == *warning*--dest-prefix* ]]
    run -4 env PATH="$PTPACK_BUILD" ptpack env -d /opt/env -o out/env.squashfs
    [[ $output == *mksquashfs* ]]
    printf '#!/bin/sh\necho "out of ink" >&2\nexit 1\n' >tools/mksquashfs
    chmod +x tools/mksquashfs
    PATH=$PWD/tools:$PATH run -4 ptpack env -d /opt/env -o out/env.squashfs
    [[ $output == *"mksquashfs failed: out of ink"* && -z $(ls -A out) ]]
}

@test "on glibc 2.17, a .run file and a pipe each give a Python with its certificates" {
    set -o pipefail
    need_node
    mkdir node
    ptpack -q "$(python_env)" "${WITHOUT_BULK[@]}" -o node/env.run
    on_node 2.17 -- sh -c "./env.run a && a/bin/python -c '$has_certificates'"
    ptpack -q "$(python_env)" "${WITHOUT_BULK[@]}" -o - | on_node 2.17 -- ptunpack - b
    on_node 2.17 -- b/bin/python -c "$has_certificates"
}

@test "on glibc 2.17, a tar.gz and a SquashFS tree each give a Python with its certificates" {
    need_node
    need mksquashfs unsquashfs
    mkdir node
    ptpack -q "$(python_env)" "${WITHOUT_BULK[@]}" --exclude '*.pyc' -o node/env.tar.gz --compress-level 1
    on_node 2.17 -- sh -c "mkdir a && tar -xzf env.tar.gz -C a && a/bin/conda-unpack &&
        a/bin/python -c '$has_certificates'"
    ptpack -q "$(python_env)" "${WITHOUT_BULK[@]}" --exclude '*.pyc' -o env.squashfs -d /opt/image --compress-level 1
    unsquashfs -q -n -d image env.squashfs
    on_node 2.17 --ro-bind image /opt/image -- /opt/image/bin/python -c "$has_certificates"
}
