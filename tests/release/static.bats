#!/usr/bin/env bats
# The static ptpack on a machine whose glibc is not its own, and that has no locales.
# shellcheck disable=SC2016,SC2088 # ptpack expands these
load ../helpers/common
load ../helpers/release

setup() {
    enter_test
    need_node
    mkdir node
}

# with_ptpack [BWRAP OPTION]... -- COMMAND...: on a node that sees ./node at the same path.
with_ptpack() {
    "$HELPERS/node" 2.17 --bind "$PWD/node" "$PWD/node" --chdir "$PWD/node" \
        --ro-bind "$(opened_tarball x86_64)" /opt/ptpack --setenv PATH /opt/ptpack/bin:/bin "$@"
}

@test "on glibc 2.17 it packs a real env, which then runs there" {
    with_ptpack --ro-bind "$(python_env)" "$(python_env)" -- \
        ptpack "$(python_env)" --target centos7 -o env.tar.zst
    with_ptpack -- sh -c './ptunpack env.tar.zst env && env/bin/python -c "import sqlite3, ssl"'
}

@test "there it writes each format, and a zip's names are marked as UTF-8" {
    need bsdtar python3
    small_env node/env
    echo bonjour >node/env/share/café
    stub_unpacker
    cp "$PTPACK_UNPACKER" node/stub
    local format
    for format in tar.zst tar tar.gz tar.bz2 tar.xz zip; do
        with_ptpack --setenv PTPACK_UNPACKER stub -- ptpack env -o "env.$format"
        [[ $(LC_ALL=C.UTF-8 bsdtar -xOf "node/env.$format" share/café) == bonjour ]]
    done
    python3 -c 'import zipfile; zipfile.ZipFile("node/env.zip").getinfo("share/caf\u00e9")'
    with_ptpack -- sh -c 'ptpack env -o env.run && ./env.run there && there/bin/hello'
}

@test "it signs, whatever OpenSSL's configuration asks for" {
    need openssl
    small_env node/env
    openssl genpkey -algorithm ed25519 -out node/key.pem
    openssl pkey -in node/key.pem -pubout -out node/key.pub
    printf '%s\n' 'openssl_conf = init' 'config_diagnostics = 1' '[init]' 'providers = providers' \
        '[providers]' 'fips = fips' '[fips]' 'activate = 1' >node/openssl.cnf
    with_ptpack --setenv OPENSSL_CONF openssl.cnf -- \
        sh -c 'ptpack env --sign key.pem && ptpack check env.tar.zst --trust key.pub'
}

@test "it finds a home in /etc/passwd or through getent, and loads no NSS module" {
    small_env node/home/.conda/envs/mine
    small_env node/remote/envs/theirs
    mkdir etc node/tools
    echo "user:x:1000:1000::$PWD/node/home:/bin/sh" >etc/passwd
    echo 'passwd: compat nis files' >etc/nsswitch.conf
    printf '#!/bin/sh\n[ "$3" = remote ] && echo "remote:x:7:7::%s:/bin/sh"\n' "$PWD/node/remote" \
        >node/tools/getent
    chmod +x node/tools/getent
    local options=(--ro-bind "$PWD/etc" /etc --unsetenv HOME --setenv PATH /opt/ptpack/bin:tools)
    with_ptpack "${options[@]}" -- ptpack check -n mine
    with_ptpack "${options[@]}" --setenv CONDA_ENVS_PATH '~nobody/envs:~remote/envs' -- \
        ptpack check -n theirs
}
