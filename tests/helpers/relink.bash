# Small libraries and programs that find one another by paths of the laptop.

enter_with_tools() {
    cd "$1" || return
    need cc readelf patchelf jq
    need_node
}

# library FILE SOURCE [CC OPTION]...: a shared library whose SONAME is its name.
library() {
    mkdir -p "${1%/*}"
    cc -shared -fPIC -Wl,-soname,"${1##*/}" -o "$1" "$FIXTURES/relink/$2" "${@:3}"
}

# program FILE SOURCE [CC OPTION]...
program() {
    mkdir -p "${1%/*}"
    cc -o "$1" "$FIXTURES/relink/$2" -Wl,--allow-shlib-undefined "${@:3}"
}

# make_mpi FOLDER MAKER [CC OPTION]...: libmpi.so.12, and libpal.so.4 that it needs.
make_mpi() {
    library "$1/libpal.so.4" transport.c -DMAKER="\"$2\""
    library "$1/libmpi.so.12" mpi.c "$1/libpal.so.4" "${@:3}"
}

# runpath FOLDERS and rpath FOLDERS print the compiler's option.
runpath() {
    echo "-Wl,--enable-new-dtags,-rpath,$1"
}

rpath() {
    echo "-Wl,--disable-new-dtags,-rpath,$1"
}

# extension VENV NAME [CC OPTION]...: builds NAME.c into the venv.
extension() {
    local folders
    mapfile -t folders < <("$1/bin/python" -c '
import sysconfig
print(sysconfig.get_path("include"), sysconfig.get_path("platlib"), sep="\n")')
    library "${folders[1]}/$2.so" "$2.c" -I"${folders[0]}" "${@:3}"
}

# search_path FILE: prints RPATH=... or RUNPATH=...
search_path() {
    readelf --dynamic --wide "$1" | sed -nE 's/.*\((RPATH|RUNPATH)\).*\[(.*)\]$/\1=\2/p'
}

# pack_to_node ENV [OPTION]...: makes node/env.tar.zst, and sees that ENV is as it was.
pack_to_node() {
    local before
    before=$(fingerprint "$1")
    mkdir -p node
    ptpack pack --force --output node/env.tar.zst "$@" || return
    [[ $(fingerprint "$1") == "$before" ]]
}

without_patchelf() {
    HOME=$PWD/user PATH=$PTPACK_BUILD "$@"
}

# move_on_node GLIBC FROM TO: the second move, after which the tree must still verify.
move_on_node() {
    on_node "$1" -- mv "$2" "$3"
    on_node "$1" -- ptunpack relocate -q "$3"
    on_node "$1" -- ptunpack verify -q "$3"
}
