# What ptpack could not read, or what ELF headers do not show, is never a pass.
# shellcheck disable=SC2016,SC2030,SC2031 # each test exports its own LD_LIBRARY_PATH
load ../helpers/common
load ../helpers/loader
stub_unpacker

setup() {
    need_node
    need cc ld readelf jq
    loader_setup "$BATS_FILE_TMPDIR/objects"
    mkdir -p "$BATS_TEST_TMPDIR/node/env"
    cd "$BATS_TEST_TMPDIR/node/env" || return
    python
}

# finds STATUS EXPECTED OPTION...: "SEVERITY RULE" of each finding, one a line.
finds() {
    run "-$1" --separate-stderr ptpack check --json "${@:3}" .
    diff <(echo "$2") <(jq -r '[.findings[] | "\(.severity) \(.rule)"] | join("\n")' <<<"$output")
}

# record NAME FILE JQ-FILTER: a conda package that owns FILE.
record() {
    [[ -e $2 ]] || install -D /dev/null "$2"
    conda_record . "$1" 1.0 "$2"
    jq "$3" "conda-meta/$1-1.0-0.json" >../record.json
    mv ../record.json "conda-meta/$1-1.0-0.json"
}

# cpu LEVEL [GLIBC]: prints the path of such a profile.
cpu() {
    echo "{\"glibc\": \"${2:-2.17}\", \"cpu_level\": $1}" >"../v$1.json"
    echo "../v$1.json"
}

# loads_on GLIBC [SHELL COMMAND]: packs with $FLAGS, and has Python open the extension on a node.
loads_on() {
    # shellcheck disable=SC2086
    ptpack pack -qf . -o ../env.tar.zst ${FLAGS-}
    (cd ../.. && on_node "$1" -- sh -ec \
        "ptunpack -qf env.tar.zst there; ${2:-:}; there/bin/python ${OPEN:-there/$EXTENSION}")
}

@test "a library that --exclude leaves out is not taken for one that the laptop lacks too" {
    mkdir -p lib/deep
    cc -shared -xc /dev/null -o lib/deep/libneeded.so.1.0 -Wl,-soname,libneeded.so.1
    ln -s libneeded.so.1.0 lib/deep/libneeded.so.1
    cc -shared -xc /dev/null -xnone -o lib/libuser.so -Wl,--no-as-needed,-rpath,'$ORIGIN/deep' lib/deep/libneeded.so.1
    finds 0 '' --strict
    for glob in lib/deep '*libneeded.*' '*.so.1.0'; do
        run -1 ptpack check --strict . --exclude "$glob"
        [[ $output == *"lib/deep/libneeded.so.1 is left out, and lib/libuser.so needs it"* ]]
    done
    rm -r lib/deep
    finds 0 'note missing-library' --strict
}

@test "an --exclude that takes what Python needs to start is named" {
    install -D /dev/null lib/python3.12/os.py
    install -D /dev/null lib/python3.12/encodings/__init__.py
    finds 0 '' --strict --exclude '*.pyc'
    ln -s python3.12 bin/python3
    for pair in bin:bin/python bin/python3.12:bin/python bin/python:bin/python bin/python3:bin/python3 \
        os.py:lib/python3.12/os.py lib/python3.12/encodings:lib/python3.12/encodings/__init__.py; do
        run -1 ptpack check --strict . --exclude "*${pair%:*}"
        [[ $output == *"${pair#*:} is left out, and Python cannot start without it"* ]]
    done

    mv lib/python3.12/encodings ..
    ln -s "$PWD/../encodings" lib/python3.12
    finds 0 'warning outside-link'
}

@test "a conda env for macOS or Windows is refused, with or without a target" {
    rm bin/python*
    record zlib lib/libz.dylib '.subdir = "osx-arm64"'
    finds 1 'error operating-system'
    run -1 ptpack . --target centos7 -o ../env.tar.zst
    [[ $output == *macOS*create*linux-* && ! -e ../env.tar.zst ]]
    record zlib lib/libz.dylib '.subdir = "win-64"'
    run -1 ptpack check .
    [[ $output == *Windows* ]]
}

@test "a venv from macOS or Windows is refused for that, though its base is gone" {
    mkdir -p ../mac/bin ../windows/Scripts
    echo 'home = /opt/homebrew/opt/python@3.12/bin' >../mac/pyvenv.cfg
    ln -s /opt/homebrew/opt/python@3.12/bin/python3.12 ../mac/bin/python
    run -1 ptpack check ../mac --target el9
    [[ $output == *macOS* ]]
    printf 'home = C:\\Python312\r\n' >../windows/pyvenv.cfg
    echo MZ >../windows/Scripts/python.exe
    run -1 ptpack check ../windows --target el9
    [[ $output == *Windows* ]]
}

@test "one package for another system is refused in an env for Linux" {
    record python bin/python3.12 .
    record stranger lib/libstranger.dylib '.subdir = "osx-64"'
    finds 1 'error operating-system' --target centos7
    finds 0 'note operating-system' --target centos7 --allow stranger
}

@test "the first line names an architecture that is not this machine's" {
    run -0 ptpack check . --target centos7
    [[ ${lines[0]} != *x86_64* ]]
    rm bin/python*
    library lib/liba.so
    make_aarch64 lib/liba.so
    run -0 ptpack check . --target centos7
    [[ ${lines[0]} == *aarch64* ]]
}

@test "a library that cannot be read or mapped is a failure, and no verdict" {
    need strace
    library lib/libx.so
    library ../private/libp.so
    extension ../private/libp.so rpath="${PWD%/*}/private"
    for file in "$PWD/lib/libx.so" "${PWD%/*}/private/libp.so"; do
        run -4 traced -P "$file" -e trace=pread64 -e inject=pread64:error=EIO ptpack check .
        [[ $output == *"${file##*/}: "*"Input/output error"* ]]
        run -4 traced -P "$file" -e trace=mmap -e inject=mmap:error=ENOMEM ptpack check .
        [[ $output == *"${file##*/}: Cannot allocate memory"* ]]
    done
}

@test "a library is judged whatever its folder is called" {
    for folder in "$SITE/backports/zoneinfo" share/terminfo "$SITE/pkg/stubs" opt/testdata opt/sysroot; do
        library "$folder/libnew.so" uses=getrandom "$GLIBC_2_28/libc.so.6"
        chmod 644 "$folder/libnew.so"
        finds 1 'error missing-version' --target centos7
        rm "$folder/libnew.so"
    done
}

@test "a package's declared CPU level counts, and the laptop's marker does not" {
    record python bin/python3.12 .
    record _x86_64-microarch-level share/marker '.depends = ["__archspec 1.* x86_64_v4"]'
    finds 0 '' --target "$(cpu 2)"
    for spec in '>=3' '3.*' '>=3,<5 *'; do
        record blas share/blas ".depends = [\"_x86_64-microarch-level $spec\"]"
        finds 1 'error cpu-level' --target "$(cpu 2)"
    done
    finds 0 '' --target "$(cpu 3)"
    finds 0 'warning cpu-level' --target centos7
    [[ $(jq -r .floor.cpu <<<"$output") == x86-64-v3 ]]
    ptpack -q . -o ../env.tar.zst
    run -1 ptpack check ../env.tar.zst --target "$(cpu 2)"
}

@test "a declared glibc or CUDA above the target's is a note" {
    record fast share/fast '.depends = ["__glibc >=2.28,<3.0.a0", "__cuda >=12.4"]'
    finds 0 'note declared-version' --target centos7
    finds 0 'note declared-version' --target el8 --target-driver 535.104.05
    finds 0 '' --target el8 --target-driver 550.54.14
}

@test "what was built on the laptop gets a warning for a CPU that is known to be older" {
    record python bin/python3.12 .
    extension
    finds 0 'warning built-for-laptop' --target "$(cpu 1)"
    finds 0 '' --target "$(cpu 4)"
    finds 0 '' --target centos7
}

@test "a library on activation's LD_LIBRARY_PATH is found in the env, and vendored from outside it" {
    library opt/lib/libown.so
    library ../../sdk/libsdk.so defines=sdk
    extension opt/lib/libown.so ../../sdk/libsdk.so uses=sdk
    mkdir -p etc/conda/activate.d
    echo '{"env_vars": {"LD_LIBRARY_PATH": "'"$PWD"'/opt/lib"}}' >conda-meta/state
    echo "export LD_LIBRARY_PATH=$BATS_TEST_TMPDIR/sdk:\${LD_LIBRARY_PATH:-}" >etc/conda/activate.d/sdk.sh
    run -1 ptpack check . --target centos7 --json
    [[ $(jq -r '.findings[] | select(.library) | "\(.rule) \(.library)"' <<<"$output") == \
        'private-library libsdk.so' ]]
    FLAGS='--target centos7 --vendor' loads_on 2.17 '. there/bin/activate'
}

@test "--vendor=NAME takes a library that nothing links to, and dlopen finds it" {
    library ../../sdk/libhelper.so defines=helper
    library ../../sdk/libbyname.so ../../sdk/libhelper.so uses=helper
    python runpath=/nowhere
    LD_LIBRARY_PATH=$BATS_TEST_TMPDIR/sdk OPEN=libbyname.so FLAGS=--vendor=libbyname.so loads_on 2.17

    python rpath="$LIB_FROM_BIN"
    record python bin/python3.12 .
    OPEN=libbyname.so FLAGS=--vendor=../../sdk/libbyname.so loads_on 2.17
    cmp bin/python3.12 ../there/bin/python3.12
    finds 1 'error not-vendored' --vendor=libtypo.so --strict
}

@test "a library in glibc-hwcaps alone is found only by newer loaders on such a CPU" {
    library lib/glibc-hwcaps/x86-64-v2/libfast.so
    extension lib/glibc-hwcaps/x86-64-v2/libfast.so rpath="$LIB_FROM_SITE"
    finds 1 'error variant-library' --target centos7
    run -1 loads_on 2.17
    finds 0 '' --target el9
    loads_on 2.34
    mv lib/glibc-hwcaps/x86-64-v{2,3}
    finds 0 'warning variant-library' --target el9
    library lib/libfast.so
    finds 0 '' --target centos7
}

@test "a glibc-hwcaps variant that lacks a version fails only where it is taken" {
    library lib/libfast.so defines=f@FAST_2
    library lib/glibc-hwcaps/x86-64-v2/libfast.so defines=f@FAST_1
    extension lib/libfast.so uses=f rpath="$LIB_FROM_SITE"
    finds 0 '' --target centos7
    finds 1 'error missing-version' --target el9
}

@test "\$PLATFORM may be haswell from glibc 2.26 on" {
    library lib/x86_64/libp.so
    extension lib/x86_64/libp.so rpath="$LIB_FROM_SITE/\$PLATFORM"
    finds 0 '' --target centos7
    finds 0 'warning variant-library' --target el8
    cp -r lib/x86_64 lib/haswell
    finds 0 '' --target el8
    rm -r lib/x86_64
    finds 1 'error variant-library' --target centos7
}

@test "\$LIB is lib64, or the multiarch folder on Debian and Ubuntu" {
    library lib/lib/x86_64-linux-gnu/libp.so
    extension lib/lib/x86_64-linux-gnu/libp.so rpath="$LIB_FROM_SITE/\$LIB"
    finds 1 'error variant-library' --target el9
    finds 0 '' --target ubuntu22.04
    finds 0 'warning variant-library' --target-glibc 2.28
    cp -r lib/lib/x86_64-linux-gnu lib/lib64
    finds 0 '' --target-glibc 2.28
    rm -r lib/lib
    finds 0 '' --target el9 --target-glibcxx 3.4.30
    finds 1 'error variant-library' --target debian12
    mkdir lib/lib
    ln -s ../lib64 lib/lib/x86_64-linux-gnu
    finds 0 '' --target debian12
}

@test "the laptop's own copy of a library does not hide the one under \$LIB" {
    library lib/lib64/libzstd.so.1
    extension lib/lib64/libzstd.so.1 rpath="$LIB_FROM_SITE/\$LIB:$LIB_FROM_SITE/\${LIB}"
    finds 0 '' --target el9
    finds 1 'error variant-library' --target debian12
    [[ -e /lib/x86_64-linux-gnu/libzstd.so.1 ]] || skip 'this is no Debian with libzstd'
    finds 0 'warning variant-library' --target /
}

@test "a library that both meanings of \$LIB load cannot rely on one of them" {
    library lib/lib64/libq.so
    library lib/libmid.so lib/lib64/libq.so runpath='$ORIGIN/$LIB'
    library lib/lib64/libp.so lib/libmid.so runpath='$ORIGIN/..'
    library lib/lib/x86_64-linux-gnu/libp.so lib/libmid.so runpath='$ORIGIN/../..'
    extension lib/lib64/libp.so runpath="$LIB_FROM_SITE/\$LIB"
    finds 0 '' --target el9
    finds 1 'error variant-library' --target debian12
}

@test "a later entry of the search path serves the hosts whose \$LIB lacks the library" {
    library lib/lib64/libq.so
    library lib/lib64/libp.so lib/lib64/libq.so runpath='$ORIGIN/../$LIB'
    library lib/libp.so
    extension lib/libp.so runpath="$LIB_FROM_SITE/\$LIB:$LIB_FROM_SITE"
    finds 0 '' --target debian12
}

@test "each copy under \$LIB has its libraries found by its own meaning of it" {
    debian=lib/lib/x86_64-linux-gnu
    library lib/lib64/libq.so
    library lib/lib64/libp.so lib/lib64/libq.so
    extension lib/lib64/libp.so rpath="$LIB_FROM_SITE/\$LIB"
    finds 1 $'error variant-library\nerror variant-library' --target debian12
    mkdir -p "$debian"
    ln -s ../../lib64/libp.so "$debian/"
    finds 1 'error variant-library' --target debian12
    cp --remove-destination lib/lib64/libp.so "$debian/"
    finds 1 'error variant-library' --target debian12
    finds 0 '' --target el9
    library "$debian/libr.so"
    library "$debian/libp.so" "$debian/libr.so"
    finds 0 '' --target debian12
    finds 0 '' --target el9
}

@test "a library under \$LIB is missed though another asker, or another load, finds one" {
    library lib/lib64/libq.so
    library lib/lib64/libp.so lib/lib64/libq.so runpath='$ORIGIN/../$LIB'
    library lib/libp.so
    library lib/libmid.so lib/lib64/libq.so runpath='$ORIGIN/$LIB'
    extension lib/libp.so lib/libmid.so runpath="$LIB_FROM_SITE/\$LIB:$LIB_FROM_SITE"
    finds 1 'error variant-library' --target debian12

    rm lib/libp.so lib/lib64/libp.so
    library lib/libmid.so lib/lib64/libq.so
    library lib/other/libq.so
    extension lib/libmid.so rpath="$LIB_FROM_SITE:$LIB_FROM_SITE/\$LIB"
    program bin/prog lib/libmid.so rpath='$ORIGIN/../lib:$ORIGIN/../lib/other'
    finds 1 'error variant-library' --target debian12
    finds 0 '' --target el9
}

@test "neither a glibc-hwcaps variant nor the target's older copy serves in place of \$LIB" {
    library lib/lib64/libp.so
    library lib/glibc-hwcaps/x86-64-v4/libp.so
    extension lib/lib64/libp.so rpath="$LIB_FROM_SITE/\$LIB:$LIB_FROM_SITE"
    finds 1 'error variant-library' --target ubuntu20.04
    finds 0 '' --target el8

    rm -r lib/lib64 lib/glibc-hwcaps
    library lib/lib/x86_64-linux-gnu/libstdc++.so.6 defines=f@GLIBCXX_3.4.25
    extension lib/lib/x86_64-linux-gnu/libstdc++.so.6 uses=f rpath="$LIB_FROM_SITE/\$LIB"
    finds 1 'error variant-library' --target centos7
    finds 0 'warning variant-library' --target el9
}

@test "the host's LD_LIBRARY_PATH may serve in place of \$LIB" {
    [[ -e /lib/x86_64-linux-gnu/libc.so.6 ]] || skip 'this is no Debian'
    library lib/lib64/libp.so
    extension lib/lib64/libp.so rpath="$LIB_FROM_SITE/\$LIB"
    library ../modules/libp.so
    ptpack pack -qf . -o ../env.tar.zst
    run -1 ptunpack check ../env.tar.zst
    LD_LIBRARY_PATH=$PWD/../modules run -0 ptunpack check ../env.tar.zst
    [[ $output == *"own copy"* ]]
}

@test "a load that depends on a variant is not excused by one that finds a plain copy" {
    for folder in haswell glibc-hwcaps/x86-64-v3; do
        library "lib/$folder/libp.so"
        library lib/libmid.so "lib/$folder/libp.so"
        extension lib/libmid.so rpath="$LIB_FROM_SITE:$LIB_FROM_SITE/\$PLATFORM"
        program bin/prog lib/libmid.so rpath="\$ORIGIN/../lib:\$ORIGIN/../lib/$folder"
        finds 1 'error variant-library' --target centos7
        rm -r "lib/$folder"
    done
}

@test "variants under both meanings of \$LIB serve both, and under one do not" {
    for lib in lib64 lib/x86_64-linux-gnu; do
        library "lib/$lib/x86_64/libp.so"
        library "lib/$lib/haswell/libp.so"
    done
    extension lib/lib64/x86_64/libp.so rpath="$LIB_FROM_SITE/\$LIB/\$PLATFORM"
    finds 0 '' --target el9
    finds 0 '' --target debian12
    mv lib/lib64/x86_64 ..
    finds 1 'error variant-library' --target centos7
    finds 0 '' --target debian12
    mv ../x86_64 lib/lib64/
    rm -r lib/lib
    finds 0 '' --target el9
    finds 1 'error variant-library' --target debian12
}

@test "a folder that \$LIB and a later entry both name keeps its two places in the search" {
    library lib/lib64/libp.so defines=f@P_2
    library lib/libp.so defines=f@P_1
    extension lib/lib64/libp.so uses=f rpath="$LIB_FROM_SITE/\$LIB:$LIB_FROM_SITE:$LIB_FROM_SITE/lib64"
    finds 1 'error missing-version' --target debian12
}

# A host's library that loads only with ../deep on LD_LIBRARY_PATH.
host_library() {
    library ../deep/libdeep.so
    library ../modules/libhost.so ../deep/libdeep.so
}

@test "the host's libraries are followed from the copy that its \$LIB leads to" {
    [[ -e /lib/x86_64-linux-gnu/libc.so.6 ]] || skip 'this is no Debian'
    host_library
    library lib/lib64/libp.so
    library lib/lib/x86_64-linux-gnu/libp.so ../modules/libhost.so
    extension lib/lib64/libp.so rpath="$LIB_FROM_SITE/\$LIB"
    export LD_LIBRARY_PATH=$PWD/../modules:$PWD/../deep
    ptpack pack -q --provided libhost.so . -o ../env.tar.zst
    ptunpack check ../env.tar.zst
    LD_LIBRARY_PATH=$PWD/../modules run -1 ptunpack check ../env.tar.zst
    [[ $output == *libdeep.so* ]]
    (cd ../.. && on_node 2.17 -- sh -c 'LD_LIBRARY_PATH=$PWD/modules ptunpack check env.tar.zst')

    ptpack pack -qf --provided libhost.so --carry-glibc . -o ../env.tar.zst
    LD_LIBRARY_PATH=$PWD/../modules run -1 ptunpack check ../env.tar.zst
    [[ $output == *libdeep.so* ]]

    # Another load reaches the lib64 copy on any host.
    library lib/libmid.so lib/lib64/libp.so
    extension lib/libmid.so rpath="$LIB_FROM_SITE:$LIB_FROM_SITE/\$LIB"
    program bin/prog lib/libmid.so rpath='$ORIGIN/../lib:$ORIGIN/../lib/lib64'
    ptpack pack -qf --provided libhost.so . -o ../env.tar.zst
    LD_LIBRARY_PATH=$PWD/../modules run -1 ptunpack check ../env.tar.zst
    [[ $output == *libdeep.so* ]]
}

# With ../deep at hand, the host passes.
pack_with_host_library() {
    LD_LIBRARY_PATH=$PWD/../modules:$PWD/../deep \
        ptpack pack -qf --provided libhost.so . -o ../env.tar.zst
    LD_LIBRARY_PATH=$PWD/../modules:$PWD/../deep ptunpack check ../env.tar.zst
}

@test "the host's libraries are followed from the copy that each load takes" {
    host_library
    library lib/one/libp.so
    library lib/other/libp.so ../modules/libhost.so
    library lib/libmid.so lib/one/libp.so
    extension lib/libmid.so rpath="$LIB_FROM_SITE:$LIB_FROM_SITE/one"
    program bin/prog lib/libmid.so rpath="$LIB_FROM_BIN:$LIB_FROM_BIN/other"
    pack_with_host_library
    export LD_LIBRARY_PATH=$PWD/../modules
    run -127 bin/prog
    run -1 ptunpack check ../env.tar.zst
    [[ $output == *libdeep.so* ]]

    # Only the program's load leads there, and it hands the folder down.
    program bin/prog lib/libmid.so rpath="$LIB_FROM_BIN:$LIB_FROM_BIN/other:$LIB_FROM_BIN/deep"
    library lib/deep/libdeep.so
    pack_with_host_library
    bin/prog
    ptunpack check ../env.tar.zst
}

@test "the copy that the first load takes is followed, even where no RPATH shows it" {
    host_library
    library targets/libp.so ../modules/libhost.so
    library lib/other/libp.so
    library lib/mid/libmid.so targets/libp.so
    ln -s ../targets/libp.so lib
    extension lib/mid/libmid.so rpath="$LIB_FROM_SITE/mid:$LIB_FROM_SITE:$LIB_FROM_SITE/other"
    program bin/prog lib/mid/libmid.so rpath="$LIB_FROM_BIN/mid:$LIB_FROM_BIN/other"
    pack_with_host_library
    export LD_LIBRARY_PATH=$PWD/../modules
    run -1 bin/python "$PWD/$EXTENSION"
    run -1 ptunpack check ../env.tar.zst
    [[ $output == *libdeep.so* ]]
}

@test "the host's libraries are followed from the glibc-hwcaps copy that it takes" {
    [[ -e /lib/x86_64-linux-gnu/libc.so.6 ]] || skip 'this is no Debian'
    host_library
    library lib/libp.so
    library lib/glibc-hwcaps/x86-64-v2/libp.so ../modules/libhost.so
    library lib/lib64/libp.so
    for path in "rpath=$LIB_FROM_SITE" "runpath=$LIB_FROM_SITE" "rpath=$LIB_FROM_SITE/\$LIB:$LIB_FROM_SITE"; do
        extension lib/libp.so "$path"
        pack_with_host_library
        LD_LIBRARY_PATH=$PWD/../modules run -1 bin/python "$PWD/$EXTENSION"
        LD_LIBRARY_PATH=$PWD/../modules run -1 ptunpack check ../env.tar.zst
        [[ $output == *libdeep.so* ]]
        (cd ../.. && on_node 2.17 -- sh -c 'LD_LIBRARY_PATH=$PWD/modules ptunpack check env.tar.zst')
    done
}

@test "a glibc-hwcaps copy that only a later load takes gets that load's libraries" {
    host_library
    library lib/libq.so
    library lib/other/libq.so ../modules/libhost.so
    library lib/libp.so
    library lib/one/glibc-hwcaps/x86-64-v2/libp.so
    library lib/glibc-hwcaps/x86-64-v2/libp.so lib/libq.so
    extension lib/libp.so rpath="$LIB_FROM_SITE/one:$LIB_FROM_SITE"
    program bin/prog lib/libp.so rpath="$LIB_FROM_BIN/other:$LIB_FROM_BIN"
    pack_with_host_library
    export LD_LIBRARY_PATH=$PWD/../modules
    run -127 bin/prog
    run -1 ptunpack check ../env.tar.zst
    [[ $output == *libdeep.so* ]]
}

@test "a library under \$LIB keeps its place in the order of the host's loads" {
    host_library
    library ../modules/libgood.so ../deep/libdeep.so runpath="$PWD/../deep"
    library lib/liba.so ../modules/libgood.so
    library lib/lib64/libp.so ../modules/libhost.so
    install -D lib/lib64/libp.so lib/lib/x86_64-linux-gnu/libp.so
    export LD_LIBRARY_PATH=$PWD/../modules
    extension lib/liba.so lib/lib64/libp.so rpath="$LIB_FROM_SITE:$LIB_FROM_SITE/\$LIB"
    ptpack pack -qf --provided libhost.so --provided libgood.so . -o ../env.tar.zst
    bin/python "$PWD/$EXTENSION"
    ptunpack check ../env.tar.zst

    extension lib/lib64/libp.so lib/liba.so rpath="$LIB_FROM_SITE:$LIB_FROM_SITE/\$LIB"
    ptpack pack -qf --provided libhost.so --provided libgood.so . -o ../env.tar.zst
    run -1 bin/python "$PWD/$EXTENSION"
    run -1 ptunpack check ../env.tar.zst
    [[ $output == *libdeep.so* ]]
}

@test "a library that only another meaning of \$LIB leads to is still judged" {
    library lib/glibc-hwcaps/x86-64-v2/libq.so
    library lib/libmid.so lib/glibc-hwcaps/x86-64-v2/libq.so rpath='$ORIGIN'
    library lib/lib64/libp.so
    library lib/lib/x86_64-linux-gnu/libp.so lib/libmid.so
    extension lib/lib64/libp.so rpath="$LIB_FROM_SITE/\$LIB:$LIB_FROM_SITE"
    finds 1 'error variant-library' --target centos7
}

@test "a library that only one meaning of \$LIB lacks is more than a note" {
    library lib/libk.so
    library lib/liba.so
    library lib/opt/lib64/liba.so lib/libk.so
    extension lib/liba.so runpath="$LIB_FROM_SITE/opt/\$LIB:$LIB_FROM_SITE"
    finds 0 $'warning variant-library\nnote off-path-library' --target centos7
    run -1 loads_on 2.17
    finds 0 'note off-path-library' --target debian12
    extension lib/liba.so lib/libk.so runpath="$LIB_FROM_SITE/opt/\$LIB"
    install -D lib/liba.so lib/opt/lib64/liba.so
    install -D lib/liba.so lib/opt/lib/x86_64-linux-gnu/liba.so
    finds 0 'note off-path-library' --target centos7
}

@test "glibc's loader does not excuse a program that needs musl's libc.so" {
    library ../link/libc.so
    program bin/prog ../link/libc.so
    finds 1 'error libc' --target centos7
}

@test "_dl_find_object alone is a warning on el9, whose later releases have it" {
    library ../link/libc.so.6 defines=_dl_find_object@GLIBC_2.35
    library lib/libunwind.so uses=_dl_find_object ../link/libc.so.6
    finds 0 'warning missing-version' --target el9
    finds 1 'error missing-version' --target amazon2023
    library ../link/libc.so.6 defines=epoll_pwait2@GLIBC_2.35
    library lib/libunwind.so uses=epoll_pwait2 ../link/libc.so.6
    finds 1 'error missing-version' --target el9
}

@test "a target may be a saved os-release, and a misspelt option gets a guess" {
    printf '%s\r\n' 'NAME="Rocky Linux"' 'ID="rocky"' 'VERSION_ID="8.9"' >../os-release
    run -0 ptpack check . --target ../os-release
    [[ ${lines[0]} == *"on el8"* ]]
    printf '%s\n' 'NAME="Fedora Linux"' ID=fedora VERSION_ID=40 >../os-release
    run -2 ptpack check . --target ../os-release
    [[ $output == *"no preset"* ]]
    run -2 ptpack check . --tagret centos7
    [[ $output == *"did you mean --target?"* ]]
    run -2 ptpack check . --glibc=2.17
    [[ $output == *--target-glibc* ]]
}

@test "a package's plug-in may count on a library that the env's program has loaded" {
    rm bin/python*
    program bin/perl "$GLIBC_2_17/libpthread.so.0"
    library lib/perl5/re.so uses=pthread_setspecific
    finds 0 'warning unversioned-symbol' --target centos7
    record perl lib/perl5/re.so .
    finds 0 'note unversioned-symbol' --target centos7
}

@test "Tk's libX11 is a note in an env that has Tk only for Tcl" {
    rm bin/python*
    library ../link/libX11.so.6
    library lib/libtk.so ../link/libX11.so.6
    record tk lib/libtk.so .
    run -0 ptpack check . --target el8 --strict
    [[ $output == *libX11* ]]
}
