# What `check` says of small envs: severities, causes and ways out.
# shellcheck disable=SC2016,SC2030,SC2031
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

# check STATUS OPTION...: leaves the report in $output.
check() {
    run "-$1" --separate-stderr ptpack check --json "${@:2}" .
}

# says FILTER EXPECTED: of the report's findings, one a line.
says() {
    diff <(echo "$2") <(jq -r "[.findings[] | $1] | join(\"\n\")" <<<"$output")
}

finds() {
    says '"\(.severity) \(.rule)"' "$1"
}

# on_this_host STATUS [BWRAP OPTION]...: packs the env, and checks the bundle on a 2.17 node.
on_this_host() {
    ptpack pack -qf . -o ../env.tar.zst
    cd ../..
    run "-$1" --separate-stderr on_node 2.17 "${@:2}" -- ptunpack check --json env.tar.zst
    cd node/env || return
}

@test "a missing version names its package, symbols, chain and ways out, newest first" {
    library lib/libb.so uses=getrandom uses=memfd_create uses=mlock2 "$GLIBC_2_28/libc.so.6"
    library lib/liba.so lib/libb.so
    extension lib/liba.so rpath="$LIB_FROM_SITE"
    conda_record . bee 1.0 lib/libb.so
    check 1 --target centos7
    says '"\(.package) \(.library) \(.version) \(.symbols | join(","))"' \
        $'bee libc.so.6 GLIBC_2.27 memfd_create,mlock2\nbee libc.so.6 GLIBC_2.25 getrandom'
    says 'select(.version == "GLIBC_2.25") | .chain[], .ways_out[]' \
        "$EXTENSION"$'\nlib/liba.so\nolder-build\ncarry-glibc\nallow'
    check 0
    [[ $(jq -r .floor.glibc <<<"$output") == 2.27 ]]
}

@test "a library that nothing links to is still judged" {
    library lib/liba.so uses=getrandom "$GLIBC_2_28/libc.so.6"
    check 1 --target centos7
    says .detail 'No other file links to it, though code may load it by name.'
}

@test "no waiver is offered for what Python starts with, and no carrying for what the laptop lacks" {
    library ../link/libm.so.6 defines=future@GLIBC_2.99
    python uses=future ../link/libm.so.6
    check 1 --target el9
    says '.ways_out[]' older-build
}

@test "an env is judged by its own libstdc++, and by the target's where it has none on its path" {
    library lib/libstdc++.so.6 defines=recent@GLIBCXX_3.4.26
    extension uses=recent lib/libstdc++.so.6 rpath="$LIB_FROM_SITE"
    check 0 --target centos7
    finds ''
    extension uses=recent lib/libstdc++.so.6
    check 1 --target el8
    says '.version, .detail' \
        $'GLIBCXX_3.4.26\nThe env has lib/libstdc++.so.6, but its search reaches the system\'s first.'
    check 0 --target el9
    check 1 --target-glibcxx 3.4.25
    finds 'error missing-version'
    on_this_host 1
    finds 'error system-library'
}

@test "the import order decides where one module takes the host's old libstdc++" {
    library lib/libstdc++.so.6 defines=early@GLIBCXX_3.4 defines=recent@GLIBCXX_3.4.26
    extension uses=recent lib/libstdc++.so.6 rpath="$LIB_FROM_SITE"
    EXTENSION=$SITE/wheel.so extension uses=early lib/libstdc++.so.6
    check 0 --target centos7
    says '"\(.severity) \(.rule) \(.file) \(.version)"' \
        "warning import-order $SITE/wheel.so GLIBCXX_3.4.26"
    check 1 --target centos7 --strict
    check 0 --target el9
    finds ''
}

@test "LD_LIBRARY_PATH on the host beats a RUNPATH, loses to an RPATH, and may lack a version" {
    library lib/liba.so defines=one@A_1 defines=two@A_2
    library ../module/liba.so defines=one@A_1
    local module=(--setenv LD_LIBRARY_PATH /work/module)
    extension uses=one lib/liba.so runpath="$LIB_FROM_SITE"
    on_this_host 0 "${module[@]}"
    finds 'warning library-path'
    extension uses=two lib/liba.so runpath="$LIB_FROM_SITE"
    on_this_host 1 "${module[@]}"
    says '"\(.severity) \(.rule) \(.version)"' 'error library-path A_2'
    extension uses=two lib/liba.so rpath="$LIB_FROM_SITE"
    on_this_host 0 "${module[@]}"
    finds ''
}

@test "PYTHONPATH on the host is a warning" {
    on_this_host 0 --setenv PYTHONPATH /opt/modules
    finds 'warning python-variables'
}

@test "a private library is an error, unless it is provided or the host has it" {
    library ../mpi/libmpi.so.12 defines=MPI_Init
    local private
    private=$(realpath ../mpi)
    extension uses=MPI_Init ../mpi/libmpi.so.12 rpath="$private"
    check 1 --target centos7
    says '.rule, .library, .ways_out[]' $'private-library\nlibmpi.so.12\nvendor\nprovided\nallow'
    check 0 --target centos7 --provided 'libmpi*'
    finds 'note provided-library'
    ptunpack probe >../laptop.json
    check 1 --target ../laptop.json
    ptpack pack -q --allow "$EXTENSION" . -o ../env.tar.zst
    run -0 ptunpack check --json ../env.tar.zst
    finds ''
}

@test "a private library that needs a newer glibc can be vendored only with glibc" {
    library ../mpi/libmpi.so.12 uses=getrandom "$GLIBC_2_28/libc.so.6"
    extension ../mpi/libmpi.so.12
    LD_LIBRARY_PATH=../mpi check 1 --target centos7
    says '.ways_out[]' $'carry-glibc\nvendor\nprovided\nallow'
}

@test "a private copy ahead of the env's is a warning, as the target takes the env's" {
    library ../blas/libblas.so.3
    library lib/libblas.so.3
    extension lib/libblas.so.3 rpath="$(realpath ../blas):$LIB_FROM_SITE"
    check 0 --target centos7
    finds 'warning search-order'
}

@test "a system library is an error only for Python's start, or for a file built here" {
    library ../link/libzstd.so.1
    library ../link/libz.so.1
    extension ../link/libz.so.1
    check 0 --target centos7
    finds 'warning system-library'
    extension ../link/libzstd.so.1
    check 1 --target centos7
    finds 'error system-library'
    check 0
    conda_record . packaged 1.0 "$EXTENSION"
    check 0 --target centos7
    finds 'warning system-library'
    python ../link/libz.so.1
    check 1 --target centos7
    says 'select(.severity == "error") | .file' bin/python3.12
}

@test "a C++ ABI mismatch is put in words, though the library is off the search path" {
    library "$SITE/torch/lib/libc10.so" \
        defines=_ZN3c104warnERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE defines=_ZN3c104initEv
    extension uses=_ZN3c104initEv "$SITE/torch/lib/libc10.so"
    check 0 --target centos7
    finds 'note off-path-library'
    extension uses=_ZN3c104warnERKSs "$SITE/torch/lib/libc10.so"
    check 1 --target centos7
    says 'select(.severity == "error") | .symbols[], (.detail | test("C\\+\\+ ABI.*libc10.so"))' \
        $'_ZN3c104warnERKSs\ntrue'
}

@test "an undefined symbol is no error where it may yet be defined" {
    library ../link/libunread.so
    extension uses=one ../link/libunread.so
    check 0 --target centos7
    finds $'warning undefined-symbol\nnote missing-library'
    library lib/libglobal.so defines=one uses=from_its_host
    extension uses=one
    check 0 --target centos7
    says '"\(.severity) \(.file)"' "warning $EXTENSION"$'\nnote lib/libglobal.so'
}

@test "a module for another Python is not held to this one's symbols" {
    EXTENSION=$SITE/ext.cpython-39-x86_64-linux-gnu.so extension uses=PyGone
    check 0 --target centos7
    EXTENSION=$SITE/ext.cpython-312-x86_64-linux-gnu.so extension uses=PyGone
    check 1 --target centos7
}

@test "sysroots, stubs, debug files, objects and foreign libraries are neither judged nor providers" {
    need objcopy
    library ../link/libnew.so uses=getrandom "$GLIBC_2_28/libc.so.6"
    install -D ../link/libnew.so lib/stubs/libnew.so
    install -D ../link/libnew.so x86_64-conda-linux-gnu/sysroot/lib64/libnew.so
    install -D ../link/libnew.so share/libarm.so
    make_aarch64 share/libarm.so
    objcopy --only-keep-debug ../link/libnew.so lib/libnew.dbg
    cp "$START_FILE" lib/start.o
    extension lib/stubs/libnew.so rpath="$LIB_FROM_SITE/stubs"
    check 0 --target centos7
    finds 'note missing-library'
}

@test "a sysroot newer than the target is a warning with the pin to use" {
    install -D "$GLIBC_2_34/libc.so.6" x86_64-conda-linux-gnu/sysroot/lib64/libc.so.6
    check 0 --target-glibc 2.27
    says '.rule, (.remedy | test("sysroot_linux-64=2.17"))' $'sysroot\ntrue'
    check 0 --target el9
    finds ''
}

@test "scripts for a program that the host lacks give one warning" {
    printf '#!/usr/bin/env -S bash -e\n' | tee bin/mpicc >bin/mpicxx
    printf '#!/bin/sh\n' >bin/plain
    printf '#!/usr/bin/env python\n' >bin/tool
    printf '#!%s/bin/python\n' "$PWD" >bin/pip
    chmod +x bin/*
    on_this_host 0
    says '"\(.severity) \(.file) \(.message)"' \
        'warning bin/mpicc is a script for bash, which the target lacks'
}

@test "a helper script of a package that is there for its library hides no other script" {
    printf '#!/usr/bin/env perl\n' | tee bin/a_helper >bin/tool
    chmod +x bin/a_helper
    library lib/libssl.so
    extension lib/libssl.so rpath="$LIB_FROM_SITE"
    conda_record . ssl 1.0 lib/libssl.so bin/a_helper
    on_this_host 0
    finds 'note shebang'
    chmod +x bin/tool
    on_this_host 0
    says '"\(.severity) \(.file)"' $'warning bin/tool\nnote bin/a_helper'
    conda_record . tool 1.0 bin/tool
    on_this_host 0
    finds $'warning shebang\nnote shebang'
}

@test "a package's script for its builder's interpreter is a note, if it cannot run here either" {
    printf '#!%s/perl\n' "$BATS_TEST_TMPDIR" >bin/tool
    chmod +x bin/tool
    conda_record . tool 1.0 bin/tool
    check 0 --target centos7
    finds 'note shebang'
    touch "$BATS_TEST_TMPDIR/perl"
    check 0 --target centos7
    finds 'warning shebang'
}

@test "a display library is a note until more than the standard library needs it" {
    local tkinter=lib/python3.12/lib-dynload/_tkinter.so
    library ../link/libX11.so.6
    library lib/libtk.so ../link/libX11.so.6 rpath="$(realpath ../link)"
    EXTENSION=$tkinter extension lib/libtk.so rpath="$LIB_FROM_SITE"
    program bin/wish lib/libtk.so rpath="$LIB_FROM_BIN"
    conda_record . tk 8.6 lib/libtk.so bin/wish
    conda_record . stdlib 3.12 "$tkinter"
    check 0 --target centos7 --strict
    finds 'note system-library'
    extension lib/libtk.so rpath="$LIB_FROM_SITE"
    conda_record . gui 1.0 "$EXTENSION"
    check 1 --target centos7 --strict
}

@test "any other library of a standard module is a warning" {
    library ../link/libz.so.1
    EXTENSION=lib/python3.12/lib-dynload/zlib.so extension ../link/libz.so.1
    conda_record . stdlib 3.12 lib/python3.12/lib-dynload/zlib.so
    check 0 --target centos7
    finds 'warning system-library'
}

@test "a GUI package's plug-in for the display is not optional" {
    library ../link/libX11.so.6
    library lib/qt/libqxcb.so ../link/libX11.so.6
    conda_record . qt 1.0 lib/qt/libqxcb.so
    LD_LIBRARY_PATH=../link check 1 --target centos7 --strict
    says .library libX11.so.6
}

@test "a packaged plug-in for GPUs is a note, but not a module or a file of your own" {
    library ../cuda/libcudart.so.12
    export LD_LIBRARY_PATH=../cuda
    library lib/ucx/libuct_cuda.so ../cuda/libcudart.so.12
    check 1 --target centos7
    conda_record . ucx 1.0 lib/ucx/libuct_cuda.so
    check 0 --target centos7 --strict
    finds 'note system-library'
    library "$SITE/boost/libboost.so" ../cuda/libcudart.so.12
    conda_record . boost 1.0 "$SITE/boost/libboost.so"
    check 1 --target centos7
}

@test "unpacking gives only the warnings that packing did not" {
    library ../link/libz.so.1
    extension ../link/libz.so.1
    run -0 ptpack pack -q --target centos7 . -o ../env.tar.zst
    [[ $output == *libz.so.1* ]]
    cd ../..
    run -0 on_node 2.17 -- ptunpack -q env.tar.zst quiet
    [[ -z $output ]]
    run -0 on_node 2.17 --setenv PYTHONPATH /opt -- ptunpack -q env.tar.zst warned
    [[ $output == *PYTHONPATH* && $output != *libz.so.1* ]]
    run -0 on_node 2.17 -- ptunpack check env.tar.zst
    [[ $output == *libz.so.1* ]]
}

@test "an aarch64 env is judged by its versions and pages, and once for its architecture" {
    extension uses=getrandom
    library lib/liba.so uses=expf "$GLIBC_2_28/libm.so.6" -z max-page-size=65536
    rm -r bin
    make_aarch64 lib/liba.so
    make_aarch64 "$EXTENSION"
    check 1 --target centos7
    finds $'error missing-version\nerror unversioned-symbol\nwarning page-size'
    says '.ways_out[] | select(. == "carry-glibc")' ''
    check 1 --target el9 --target-arch x86_64
    finds 'error architecture'
}

@test "a file cut anywhere is a finding" {
    extension uses=puts "$GLIBC_2_17/libc.so.6"
    truncate -s -1 "$EXTENSION"
    check 0 --target centos7
    finds 'warning broken-elf'
    for size in 5000 300 64 20 4; do
        truncate -s $size "$EXTENSION"
        check 1 --target centos7
        finds 'error broken-elf'
    done
}

@test "notes, stack flags and TLS are read from the file" {
    extension code=tls -z execstack -z x86-64-v3
    check 1 --target-glibc 2.41
    finds $'error executable-stack\nwarning cpu-level\nwarning static-tls'
    [[ $(jq -r .floor.cpu <<<"$output") == x86-64-v3 ]]
}

@test "presets place every symbol of today's libc where the real releases have it" {
    local -A presets=([2.17]=centos7 [2.28]=el8)
    readelf -W --dyn-syms "$GLIBC_2_34/libc.so.6" |
        sed -n '1i .data
                s/.* FUNC .* \([a-z][a-z0-9_]*\)@@GLIBC_2.*/.quad \1/p' | as --noexecstack -o ../every.o
    extension ../every.o
    for glibc in 2.17 2.28; do
        (cd ../.. && on_node $glibc -- ptunpack probe) >../profile.json
        check 1 --target ../profile.json
        probed=$(jq -r '[.findings[] | select(.rule == "unversioned-symbol") | .symbols[]] | sort[]' <<<"$output")
        [[ $probed == *pthread_create* ]]
        check 1 --target "${presets[$glibc]}"
        jq -r '[.findings[] | select(.rule == "unversioned-symbol") | .symbols[]] | sort[]' <<<"$output" |
            diff <(echo "$probed") -
    done
}

@test "an extension is judged in any folder, and also when it is empty or text" {
    EXTENSION=$SITE/stubs/ext.so extension uses=getrandom "$GLIBC_2_28/libc.so.6"
    library "$SITE/testdata/liba.so" uses=getrandom "$GLIBC_2_28/libc.so.6"
    : >"$SITE/empty.so"
    echo 'version 1 of a pointer' >"$SITE/text.cpython-312-x86_64-linux-gnu.so"
    check 1 --target centos7
    says .rule $'broken-elf\nmissing-version\nmissing-version\nbroken-elf'
}

@test "only a waiver for everything covers an env for another architecture" {
    check 1 --target centos7 --target-arch aarch64 --allow 'bin/*'
    check 0 --target centos7 --target-arch aarch64 --allow '*'
}

@test "on the host, an unversioned symbol that a system library lacks is an error" {
    library ../../host/libz.so.1
    extension uses=zlibVersion "$(cc -print-file-name=libz.so.1)"
    cp -R "$GLIBC_2_17/." ../../host
    on_this_host 1 --ro-bind host /lib64
    says '"\(.rule) \(.library) \(.symbols[0])"' 'unversioned-symbol libz.so.1 zlibVersion'
}

@test "a namesake with no version tables is an error for the loaders that it stops" {
    library lib/libv.so defines=f@V2
    extension uses=f lib/libv.so runpath="$LIB_FROM_SITE"
    library ../module/libv.so defines=f
    on_this_host 0 --setenv LD_LIBRARY_PATH /work/module
    cd ../..
    run -1 on_node 2.34 --setenv LD_LIBRARY_PATH /work/module -- ptunpack check env.tar.zst
    [[ $output == *"lacks V2"* ]]
}

# floor_is GLIBC ONE-BEFORE: the env needs that glibc, is accepted on it, and is refused before it.
floor_is() {
    check 0
    [[ $(jq -r .floor.glibc <<<"$output") == "$1" ]]
    check 0 --target-glibc "$1"
    check 1 --target-glibc "$2"
}

@test "a misaligned library sets the floor, also if only a program loads it" {
    library lib/liba.so
    program bin/tool lib/liba.so rpath="$LIB_FROM_BIN"
    misalign lib/liba.so
    floor_is 2.35 2.34
}

@test "an ELF ABI version sets the floor" {
    extension
    poke "$EXTENSION" "$OS_ABI" '\x03\x03'
    floor_is 2.28 2.27
}

@test "a version that marks a feature of the loader sets the floor" {
    library ../link/libc.so.6 defines=puts@GLIBC_ABI_DT_RELR
    extension weak=puts ../link/libc.so.6
    floor_is 2.36 2.35
}

@test "a symbol that moved into libc sets the floor" {
    extension uses=pthread_create
    floor_is 2.34 2.33
}

@test "a library with no version tables sets the floor once the oldest loaders are ruled out" {
    library lib/libv.so defines=f@V2
    extension uses=f lib/libv.so rpath="$LIB_FROM_SITE"
    library lib/libv.so defines=f
    check 0 --target centos7
    [[ $(jq -r .floor.glibc <<<"$output") != 2.41 ]]
    library lib/liba.so uses=getrandom "$GLIBC_2_28/libc.so.6"
    floor_is 2.41 2.40
}
