#!/usr/bin/env bats
# The ways in which the source reaches a user. Slow, so CI runs it and `make check` does not.
load helpers/common

# main_job PREFIX: packs with the programs installed there, and unpacks on a node.
main_job() {
    mkdir node
    env -u PTPACK_UNPACKER "$1/bin/ptpack" "$(python_env)" --target centos7 -o node/env.tar.zst
    on_node 2.17 -- sh -c './ptunpack env.tar.zst env && env/bin/python -c "import ssl"'
    ls "$1"/share/man/man{1/ptpack.1,1/ptunpack.1,5/ptpack.5} \
        "$1"/share/{bash-completion/completions/ptunpack,zsh/site-functions/_ptpack}
}

@test "make distcheck passes, and from its tarball the main job runs" {
    need_node
    mkdir build
    (cd build && "$SOURCE/configure" -q)
    make -C build -s -j"$(nproc)" distcheck DISTCHECK_CONFIGURE_FLAGS='-q CFLAGS=-O0' \
        TESTS='tests/unit/util_test tests/cli/usage.bats tests/cli/format1.bats'
    tar -xf build/ptpack-*.tar.gz
    # As deep as distcheck builds, so that ccache, if it is the compiler, has every object.
    top=$(echo "$PWD"/ptpack-*/)
    mkdir -p "$top/_build/sub"
    (cd "$top/_build/sub" && ../../configure -q --prefix "$BATS_TEST_TMPDIR/installed" CFLAGS=-O0 &&
        make -s -j"$(nproc)" install)
    rm -r "$top"
    main_job installed
}

@test "from a clone by URL, the README's command and make install work, with no warning" {
    need_node
    git clone -q "file://$SOURCE" clone
    run -0 clone/doc/quickstart
    # What comes before the first command that it shows is the build's.
    [[ ${output%%$'\n$ '*} != *[Ww]arning* ]]
    [[ $output == *"Python runs in"*/unpacked ]]
    make -s -C clone/build install prefix="$PWD/installed"
    rm -rf clone
    main_job installed
}
