#!/usr/bin/env bats
# Installing from each file of a release.
load ../helpers/common
load ../helpers/release

setup() {
    enter_test
    need_node
    WHEEL=$(echo "$RELEASE"/ptpack-*_x86_64.whl)
}

# main_job PTPACK: a real env runs on a node, with the ptunpack that this ptpack leaves.
main_job() {
    mkdir node
    "$1" "$(python_env)" "${WITHOUT_BULK[@]}" --target centos7 -o node/env.tar.zst
    "$HELPERS/node" 2.17 --bind "$PWD/node" /work --chdir /work -- \
        sh -c './ptunpack env.tar.zst env && env/bin/python -c "import sqlite3, ssl"'
}

# finds_unpackers PTPACK: an env of either architecture gets that architecture's ptunpack.
finds_unpackers() {
    local arch programs
    for arch in x86_64 aarch64; do
        programs=$(opened_tarball "$arch")/bin
        small_env "$arch/env"
        cp "$programs/ptunpack" "$arch/env/bin/program"
        sed -i "s/linux-64/linux-${arch#x86_}/" "$arch"/env/conda-meta/*.json
        "$1" "$arch/env" -o "$arch/env.tar.zst" --compress-level 1
        cmp "$arch/ptunpack" "$programs/ptunpack"
    done
}

# holds_the_release PREFIX: each file of the tarball is there, unchanged.
holds_the_release() {
    local tree
    tree=$(opened_tarball x86_64)
    (cd "$tree" && find . -type f -exec md5sum {} +) | (cd "$1" && md5sum --check --quiet)
}

@test "a release is five files, each with its checksum" {
    cd "$RELEASE"
    run -0 sha256sum --check --strict ./*.sha256
    [[ ${#lines[@]} == 5 ]]
    [[ $output == *.conda:*aarch64.tar.gz:*x86_64.tar.gz:*aarch64.whl:*x86_64.whl:* ]]
}

@test "each tarball has static programs, the other unpacker, the manual and the notices" {
    need readelf
    local arch other machine tree program library
    while read -r arch other machine; do
        tree=$(opened_tarball "$arch")
        for program in "$tree"/bin/{ptpack,ptunpack}; do
            run -0 readelf --file-header --program-headers --section-headers "$program"
            [[ $output == *Machine:*"$machine"* && $output != *INTERP* && $output != *DYNAMIC* ]]
            [[ $output != *SYMTAB* ]]
        done
        cmp "$tree/libexec/ptpack/$other/ptunpack" "$(opened_tarball "$other")/bin/ptunpack"
        readelf --file-header "$(opened_tarball "$other")/libexec/ptpack/$arch/libptpack-glibc.so" |
            grep "Machine:.*$machine"
        ls "$tree"/share/man/man{1/ptpack.1,1/ptunpack.1,5/ptpack.5} \
            "$tree"/share/{bash-completion/completions/ptunpack,zsh/site-functions/_ptpack}
        for library in glibc libarchive openssl elfutils jansson libyaml libzstd zlib bzip2 xz-utils; do
            grep "^$library [0-9]" "$tree/share/doc/ptpack/NOTICES"
        done
        grep 'GNU LESSER GENERAL PUBLIC LICENSE' "$tree/share/doc/ptpack/NOTICES"
    done <<'END'
x86_64 aarch64 X86-64
aarch64 x86_64 AArch64
END
}

@test "the tarball works wherever it is opened, through a symlink" {
    mkdir 'some where' links
    tar -xf "$RELEASE"/ptpack-*-linux-x86_64.tar.gz -C 'some where'
    ln -rs 'some where'/ptpack-*/bin/ptpack links/
    main_job links/ptpack
    finds_unpackers links/ptpack
}

@test "pip installs the wheel, and removes all of it" {
    "$(python_env)/bin/python" -B -m venv --without-pip venv
    local pip=("$(python_env)/bin/python" -B -m pip --python venv/bin/python)
    "${pip[@]}" install --no-index --find-links "$RELEASE" ptpack
    holds_the_release venv
    main_job venv/bin/ptpack
    "${pip[@]}" uninstall --yes ptpack
    [[ -z $(find venv -type f -path '*pt*pack*') ]]
}

@test "uv tool installs the wheel" {
    UV_TOOL_DIR=$PWD/tools UV_TOOL_BIN_DIR=$PWD/bin "$(managers_env)/bin/uv" tool install \
        --offline --no-cache --python "$(python_env)/bin/python" "$WHEEL"
    holds_the_release tools/ptpack
    finds_unpackers bin/ptpack
}

@test "pipx installs the wheel" {
    local env
    env=$(real_env pipx python=3.12 pipx)
    # pipx keeps a pip for all its envs, which it would otherwise download.
    "$env/bin/python" -m venv --without-pip pipx/shared
    ln -s "$env/lib/python3.12/site-packages/pip" pipx/shared/lib/python3.12/site-packages/
    touch pipx/shared/bin/pip
    PIP_NO_INDEX=1 PIPX_HOME=$PWD/pipx PIPX_BIN_DIR=$PWD/bin PIPX_MAN_DIR=$PWD/man \
        "$env/bin/pipx" install "$WHEEL"
    holds_the_release pipx/venvs/ptpack
    finds_unpackers bin/ptpack
}

@test "the conda package brings its tools, which ptpack finds while its env is not active" {
    need bsdtar jq
    mkdir -p channel/{linux-64,noarch}
    cp "$RELEASE"/*.conda channel/linux-64/
    local package=(channel/linux-64/*.conda)
    bsdtar -xOf "${package[0]}" 'info-*' | bsdtar -xf - info/index.json info/licenses
    find info/licenses -name NOTICES | grep .
    jq --arg file "${package[0]##*/}" '{"packages.conda": {($file): .}}' info/index.json \
        >channel/linux-64/repodata.json
    echo '{}' >channel/noarch/repodata.json
    # A package of the same name from an earlier build must not be taken from the cache.
    CONDA_PKGS_DIRS=$PWD/packages create_env "$PWD/installed" --channel "$PWD/channel" ptpack

    holds_the_release installed
    ls installed/bin/{patchelf,mksquashfs,bwrap}
    main_job installed/bin/ptpack
    small_env env
    PATH=/nowhere installed/bin/ptpack env -o env.squashfs --dest-prefix /opt/env --compress-level 1
}
