#!/usr/bin/env bats
# --carry-glibc, on nodes with older ones.
# shellcheck disable=SC2016 # the node's shell and loader expand these

load ../helpers/common
load ../helpers/relink

# The tests share one venv of the system's Python, unpacked on a node at /work/venv.
setup_file() {
    file_needs cc readelf patchelf jq micromamba bwrap busybox /usr/bin/python3 || return 0
    cd "$BATS_FILE_TMPDIR" || return
    /usr/bin/python3 -m venv --without-pip venv
    cp -r "$(python_env)"/lib/python3.12/site-packages/pip venv/lib/python3*/site-packages/
    # With a RUNPATH, it inherits no search path from the program.
    extension venv threads "$(runpath '$ORIGIN')" -Wl,--no-as-needed -l:libpthread.so.0 -l:librt.so.1
    pack_to_node venv --target-glibc 2.17 --carry-glibc 2>summary
    on_node 2.17 -- ptunpack -q env.tar.zst venv
}

# python_on GLIBC [BWRAP OPTION]... -- CODE
python_on() {
    on_node "${@:1:$#-1}" /work/venv/bin/python -c "${!#}"
}

with_shared_venv() {
    cd "$BATS_FILE_TMPDIR" || return
}

program_env() {
    small_env env
    program env/bin/open open.c
}

@test "a venv of the system's Python is refused for glibc 2.17, with --carry-glibc as a way out" {
    with_shared_venv
    run -1 ptpack check venv --target-glibc 2.17
    [[ $output == *GLIBC_2.3* && $output == *--carry-glibc* && $output == *"conda's Python"* ]]
    [[ $output != *--vendor* && $output != *--provided* ]]
}

@test "the summary lists the carried libraries with their sizes" {
    with_shared_venv
    grep -E '[0-9] [kM]B +/.*/libssl\.so' summary
    grep -E '[0-9] MB +glibc from /' summary
}

@test "it runs there with no activation, also after a second move" {
    on_node 2.17 --ro-bind "$BATS_FILE_TMPDIR/node" /from -- ptunpack -q /from/env.tar.zst first
    move_on_node 2.17 first "second and longer"
    move_on_node 2.17 "second and longer" third
    cp "$FIXTURES/relink/carried.py" node/
    run -0 on_node 2.17 -- /work/third/bin/python carried.py "$(getconf GNU_LIBC_VERSION)"
    [[ $output == "all well" ]]
    on_node 2.17 -- ptunpack verify -q third
}

@test "LD_LIBRARY_PATH brings in no piece of the host's glibc" {
    with_shared_venv
    cp "$FIXTURES/relink/carried.py" node/
    run -0 on_node 2.12 --setenv LD_LIBRARY_PATH /lib64 -- \
        /work/venv/bin/python carried.py "$(getconf GNU_LIBC_VERSION)"
    [[ $output == "all well" ]]
}

@test "tkinter finds Tcl's scripts" {
    /usr/bin/python3 -c 'import tkinter' || need python3-tk
    with_shared_venv
    run -0 python_on 2.17 -- 'import tkinter; print(tkinter.Tcl().eval("clock format 0 -gmt 1 -format %Y"))'
    [[ $output == 1970 ]]
}

@test "a venv made there with --copies runs" {
    with_shared_venv
    run -0 on_node 2.17 -- sh -c 'venv/bin/python -m venv --copies --without-pip copied &&
        copied/bin/python -c "import sqlite3, ssl, sys; print(sys.prefix)"'
    [[ $output == /work/copied && ! -L node/copied/bin/python ]]
}

@test "an export with a carried glibc says that it needs a prefix, and starts with a relative one" {
    program_env
    run -0 ptpack -q env --carry-glibc -o env.tar
    [[ $output == *"carried glibc"*conda-unpack*--dest-prefix* ]]
    run -0 ptpack -q -f env --carry-glibc -o env.tar -d ./environment
    [[ $output != *conda-unpack* ]]
    mkdir -p node/environment
    tar -xf env.tar -C node/environment
    on_node 2.17 -- environment/bin/open libc.so.6 gnu_get_libc_version
}

@test "the host's own programs keep their glibc" {
    with_shared_venv
    run -0 python_on 2.17 -- 'import subprocess; subprocess.run("/lib64/libc.so.6")'
    [[ $output == *"version 2.17"* ]]
}

@test "a UTF-8 locale that is not carried gives way to C.UTF-8, and none at all is coerced to it" {
    with_shared_venv
    local code='import locale; locale.setlocale(locale.LC_ALL, ""); print(locale.nl_langinfo(locale.CODESET))'
    [[ $(python_on 2.17 --setenv LANG mi_NZ.UTF-8 -- "$code") == UTF-8 ]]
    [[ $(python_on 2.17 -- "$code") == UTF-8 ]]
    [[ $(python_on 2.17 --setenv LC_ALL C -- "$code") == ANSI_X3.4-1968 ]]
}

@test "users, hosts and a GPU driver come from the host's /usr/lib64" {
    local here=$BATS_TEST_TMPDIR
    library "$here/usr/lib64/libnss_sss.so.2" directory.c
    library "$here/usr/lib64/libcuda.so.1" transport.c -DMAKER='"driver"' \
        -Wl,--no-as-needed -l:libpthread.so.0 -l:libdl.so.2 -lm
    cp "$("$HELPERS/node" 2.17 --root)"/lib64/lib{pthread.so.0,dl.so.2,m.so.6} "$here/usr/lib64/"
    mkdir "$here/etc"
    printf 'passwd: files sss\nhosts: files\n' >"$here/etc/nsswitch.conf"
    echo '192.0.2.7 login1' >"$here/etc/hosts"
    with_shared_venv
    run -0 python_on 2.17 --ro-bind "$here/usr" /usr --ro-bind "$here/etc" /etc -- '
import ctypes, pwd, socket
maker = ctypes.CDLL("libcuda.so.1").transport_maker
maker.restype = ctypes.c_char_p
print(pwd.getpwuid(54321).pw_name, socket.gethostbyname("login1"), maker().decode())
print(*sorted({line.split()[-1] for line in open("/proc/self/maps") if " /usr/" in line}))'
    [[ ${lines[0]} == "remote 192.0.2.7 driver" ]]
    [[ ${lines[1]} == "/usr/lib64/libcuda.so.1 /usr/lib64/libnss_sss.so.2" ]]
}

@test "the PyTorch env multiplies matrices and loads libdnnl on glibc 2.12, after a second move" {
    mkdir node
    ptpack pack "$(torch_env)" -o node/env.tar.zst --target-glibc 2.12 --carry-glibc --compress-level 1
    on_node 2.12 -- ptunpack -q env.tar.zst first
    rm node/env.tar.zst
    move_on_node 2.12 first second
    run -0 on_node 2.12 -- second/bin/python -c '
import ctypes, sys, torch
ctypes.CDLL(sys.prefix + "/lib/libdnnl.so.3")
print(sys.prefix, (torch.ones(64, 64) @ torch.ones(64, 64)).sum().item())'
    [[ $output == "/work/second 262144.0" ]]
}

@test "a laptop glibc older than the env needs is refused" {
    program_env
    echo 'GLIBC_2.99 { global: *; };' >versions
    library future/libm.so.6 transport.c -DMAKER='""' -Wl,--version-script,versions
    library env/lib/libnew.so mpi.c future/libm.so.6
    run -1 ptpack pack env -o env.tar.zst --carry-glibc
    [[ $output == *libnew.so*GLIBC_2.99* && $output == *carried* ]]
    [[ $output != *"add --carry-glibc"* ]]
    [[ ! -e env.tar.zst ]]
    run -1 ptpack check env --target-glibc 2.17 --allow bin/open
    [[ $output != *--carry-glibc* ]]
}

@test "a kernel too old for the carried glibc is refused, and then it is not offered" {
    program_env
    watched on_node 2.12 -- ptunpack probe | jq '.kernel = "2.6.32"' >old.json
    run -1 ptpack pack env -o env.tar.zst --target old.json --carry-glibc
    [[ $output == *kernel* && $output == *2.6.32* ]]
    run -1 ptpack check env --target centos6 --carry-glibc
    [[ ! -e env.tar.zst ]]
    run -1 ptpack check env --target old.json
    [[ $output != *--carry-glibc* ]]
}

@test "an env with no program of this machine cannot carry its glibc" {
    small_env env
    run -4 ptpack pack env -o env.tar.zst --carry-glibc
    [[ $output == *"has no program that runs on this machine's glibc"* ]]
}

@test "an env that carries glibc can be packed again, and its new programs join in" {
    program_env
    ptpack pack env -o first.tar.zst --carry-glibc
    ptunpack first.tar.zst unpacked
    mkdir node
    without_patchelf ptpack pack unpacked -o node/env.tar.zst --target-glibc 2.17
    on_node 2.17 -- ptunpack -q env.tar.zst there
    local glibc
    glibc=$(getconf GNU_LIBC_VERSION)
    [[ "glibc $(on_node 2.17 -- there/bin/open libc.so.6 gnu_get_libc_version)" == "$glibc" ]]

    cp env/bin/open unpacked/bin/later
    pack_to_node unpacked --target-glibc 2.17 --carry-glibc
    on_node 2.17 -- ptunpack -q env.tar.zst again
    [[ "glibc $(on_node 2.17 -- again/bin/later libc.so.6 gnu_get_libc_version)" == "$glibc" ]]
    [[ $(ls node/again/.ptpack/roots) == glibc ]]
}

@test "the laptop's locales travel, also those in its archive" {
    need localedef
    small_env env
    program env/bin/codeset codeset.c
    mkdir -p laptop/usr/lib/locale node
    cp -r /usr/lib/locale/C.utf8 laptop/usr/lib/locale/
    cp -r /usr/lib/locale/C.utf8 mi_NZ.utf8
    localedef --add-to-archive --prefix laptop mi_NZ.utf8
    bwrap --dev-bind / / --ro-bind laptop/usr/lib/locale /usr/lib/locale \
        ptpack pack env -o node/env.tar.zst --carry-glibc
    on_node 2.17 -- ptunpack -q env.tar.zst there
    [[ $(on_node 2.17 -- there/bin/codeset mi_NZ.UTF-8) == "mi_NZ.UTF-8 UTF-8" ]]
    run -1 on_node 2.17 -- there/bin/codeset de_DE.UTF-8
    # As libstdc++ asks for the user's own.
    run -0 on_node 2.17 --setenv LANG de_DE.UTF-8 -- there/bin/codeset de_DE.UTF-8
    [[ $output == "C.UTF-8 UTF-8" ]]
}

@test "a library in a folder below /usr/lib is carried with its sibling" {
    small_env env
    make_mpi sdk laptop "$(runpath '$ORIGIN')"
    program env/bin/solve program.c sdk/libmpi.so.12 "$(runpath /usr/lib/gcc)"
    mkdir node
    bwrap --dev-bind / / --ro-bind sdk /usr/lib/gcc \
        ptpack pack env -o node/env.tar.zst --target centos7 --carry-glibc --strict
    on_node 2.17 -- ptunpack -q env.tar.zst there
    [[ $(on_node 2.17 -- there/bin/solve) == laptop ]]
}
