# Builds small envs for the loader's rules, in the current folder, from fixtures/loader.
# shellcheck disable=SC2016,SC2034  # $ORIGIN is the loader's, and the variables are for tests

SITE=lib/python3.12/site-packages
EXTENSION=$SITE/ext.so
LIB_FROM_SITE='$ORIGIN/../..'
LIB_FROM_BIN='$ORIGIN/../lib'

# With NODE_ARCH=aarch64, all is built for the Arm nodes.
if [[ ${NODE_ARCH-} == aarch64 ]]; then
    LINKER=aarch64-linux-gnu-ld COMPILER=aarch64-linux-gnu-gcc OTHER_MACHINE='\x3e'
    INTERPRETER=/lib/ld-linux-aarch64.so.1 FIRST_GLIBC=GLIBC_2.17
else
    LINKER=ld COMPILER=cc OTHER_MACHINE='\xb7'
    INTERPRETER=/lib64/ld-linux-x86-64.so.2 FIRST_GLIBC=GLIBC_2.2.5
fi

# loader_setup FOLDER: where compiled objects are kept between envs.
loader_setup() {
    export OBJECTS=$1
    mkdir -p "$OBJECTS"
    GLIBC_2_17=$("$HELPERS/node" 2.17 --root)/lib64
    GLIBC_2_28=$("$HELPERS/node" 2.28 --root)/lib64
    GLIBC_2_34=$("$HELPERS/node" 2.34 --root)/lib64
    START_FILE=$("$COMPILER" -print-file-name=Scrt1.o)
    export GLIBC_2_17 GLIBC_2_28 GLIBC_2_34 START_FILE
}

# add_object SOURCE [NAME [FLAG]]: compiles it once, and appends it to `inputs`.
add_object() {
    local object=$OBJECTS/$1-${2-}${3-}.o flags=(${3:+"$3"})
    [[ ${2-} != *@* ]] || flags+=(-DPINNED)
    [[ -e $object ]] ||
        "$COMPILER" -c -fPIC -fno-builtin -DNAME="\"${2-}\"" "${flags[@]}" \
            -o "$object" "$FIXTURES/loader/$1.c"
    inputs+=("$object")
}

# link_elf FILE WORD...: a word is one of those below, or else goes to the linker.
#   defines=SYMBOL[@VERSION]   uses=SYMBOL[@VERSION]   weak=SYMBOL   code=FIXTURE
#   rpath=FOLDERS   runpath=FOLDERS   version=VERSION (with no symbols)
link_elf() {
    local file=$1 word value inputs=() script=
    shift
    for word; do
        value=${word#*=}
        case $word in
        defines=*@*)
            add_object define "${value%@*}"
            script+="${value#*@} { ${value%@*}; };"
            ;;
        defines=*) add_object define "$value" ;;
        version=*) script+="$value { };" ;;
        uses=*) add_object use "$value" ;;
        weak=*) add_object use "$value" -DWEAK ;;
        code=*) add_object "$value" ;;
        rpath=*) inputs+=(--disable-new-dtags -rpath "$value") ;;
        runpath=*) inputs+=(--enable-new-dtags -rpath "$value") ;;
        *) inputs+=("$word") ;;
        esac
    done
    if [[ $script ]]; then
        echo "$script" >"$OBJECTS/versions.$BASHPID"
        inputs+=(--version-script "$OBJECTS/versions.$BASHPID")
    fi
    [[ -d ${file%/*} ]] || mkdir -p "${file%/*}"
    "$LINKER" -o "$file" --no-as-needed --allow-shlib-undefined "${inputs[@]}" 2>"$OBJECTS/log" ||
        { cat "$OBJECTS/log" >&2 && return 1; }
}

library() {
    link_elf "$1" -shared -soname "${1##*/}" defines=anchor "${@:2}"
}

extension() {
    link_elf "$EXTENSION" -shared defines=PyInit_ext "$@"
}

# program FILE WORD...: one that starts on any of the nodes, unless the words say otherwise.
program() {
    link_elf "$1" -pie -dynamic-linker "$INTERPRETER" "$START_FILE" "code=${MAIN:-idle}" \
        "${@:2}" "$GLIBC_2_17/libc.so.6"
}

# python WORD...: makes the current folder a conda env, whose Python only opens files.
python() {
    mkdir -p conda-meta "$SITE"
    : >conda-meta/history
    MAIN=opener program bin/python3.12 "$@" "$GLIBC_2_17/libdl.so.2"
    ln -sf python3.12 bin/python
}

# poke FILE OFFSET BYTES: BYTES as printf's %b reads them.
poke() {
    printf %b "$3" | dd of="$1" bs=1 seek="$(($2))" conv=notrunc status=none
}

# The offset of the first program header, and of fields in it and in the ELF header.
SEGMENT=64 SEGMENT_ALIGN=48 OS_ABI=7 MACHINE=18

make_aarch64() {
    poke "$1" $MACHINE '\xb7'
}

# make_foreign FILE: for another machine than the nodes.
make_foreign() {
    poke "$1" $MACHINE "$OTHER_MACHINE"
}

drop_section_headers() {
    poke "$1" 40 '\0\0\0\0\0\0\0\0'
    poke "$1" 60 '\0\0\0\0'
}

# weaken_version FILE VERSION: sets VER_FLG_WEAK on the need for it.
weaken_version() {
    local table entry
    read -r table entry < <(readelf -VW "$1" | awk -v name="$2" '
        /^Version needs/ { getline; table = $4 }
        table && $2 == "Name:" && $3 == name { sub(":", "", $1); print table, $1 }')
    poke "$1" "$table + $entry + 4" '\x02'
}

# soname_to_rpath FILE: retags its DT_SONAME, as linkers no longer write both RPATH and RUNPATH.
soname_to_rpath() {
    local entry
    entry=$(readelf -dW "$1" | awk '/^Dynamic section/ { table = $5 }
        /^ *0x/ { if ($2 == "(SONAME)") print table, "+ 16 *", n + 0; n++ }')
    poke "$1" "$entry" '\x0f'
}

# misalign FILE: gives its last loadable segment an alignment that its address does not keep.
misalign() {
    local index
    index=$(readelf -lW "$1" | awk '$1 == "LOAD" { n++ } END { print n - 1 }')
    poke "$1" "$SEGMENT + 56 * $index + $SEGMENT_ALIGN" '\0\0\x20'
}

# require_kernel FILE MAJOR: for a file that was linked with $START_FILE, which has the note.
require_kernel() {
    local note
    note=$(readelf -SW "$1" | sed -n 's/.*\.note\.ABI-tag *NOTE *[0-9a-f]* \([0-9a-f]*\).*/0x\1/p')
    poke "$1" "$note + 20" "\\x$(printf %x "$2")"
}
