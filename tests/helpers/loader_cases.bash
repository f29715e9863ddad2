# The cases of the differential test. Each builds an env in the current folder, whose start is
# bin/prog if it has one and else the extension, and says on which nodes that must fail to load.
# ../link holds libraries that are there only when linking.
# shellcheck disable=SC2016

ALL='2.17 2.28 2.34'

# Arm got libmvec with glibc 2.38, and its linker packs relocations from binutils 2.43 on.
# shellcheck disable=SC2034
NOT_ON_ARM=(case_libmvec case_packed_relocations case_packed_relocations_without_marker)

# Searching

case_plain_extension() {
    extension uses=puts "$GLIBC_2_17/libc.so.6"
}

case_rpath_finds_library() {
    library lib/liba.so
    extension lib/liba.so rpath="$LIB_FROM_SITE"
}

case_runpath_with_braces() {
    library lib/liba.so
    extension lib/liba.so runpath='${ORIGIN}/../..'
}

case_library_off_the_path() {
    library lib/liba.so
    extension lib/liba.so
    fails_on "$ALL"
}

case_library_nowhere() {
    library ../link/liba.so
    extension ../link/liba.so
    fails_on "$ALL"
}

case_rpath_is_inherited() {
    library lib/libb.so
    library lib/liba.so lib/libb.so
    extension lib/liba.so rpath="$LIB_FROM_SITE"
}

case_runpath_is_not_inherited() {
    library lib/libb.so
    library lib/liba.so lib/libb.so
    extension lib/liba.so runpath="$LIB_FROM_SITE"
    fails_on "$ALL"
}

case_runpath_shuts_out_inherited_rpath() {
    library lib/libb.so
    library lib/liba.so lib/libb.so runpath='$ORIGIN/none'
    extension lib/liba.so rpath="$LIB_FROM_SITE"
    fails_on "$ALL"
}

case_rpath_beside_a_runpath_is_void() {
    library lib/libb.so
    library "$SITE/liba.so" lib/libb.so
    extension "$SITE/liba.so" -soname "$LIB_FROM_SITE" runpath='$ORIGIN'
    soname_to_rpath "$EXTENSION"
    fails_on "$ALL"
}

case_rpath_alone_would_have_served() {
    library lib/liba.so
    extension lib/liba.so -soname "$LIB_FROM_SITE"
    soname_to_rpath "$EXTENSION"
}

case_pythons_rpath_serves_extensions() {
    python rpath="$LIB_FROM_BIN"
    library lib/liba.so
    extension lib/liba.so
}

case_pythons_runpath_does_not() {
    python runpath="$LIB_FROM_BIN"
    library lib/liba.so
    extension lib/liba.so
    fails_on "$ALL"
}

case_sibling_found_breadth_first() {
    library lib/libc2.so
    library lib/libb.so lib/libc2.so
    extension lib/libb.so lib/libc2.so runpath="$LIB_FROM_SITE"
}

case_pythons_copy_beats_rpath() {
    library lib/liba.so defines=one@A_1
    library lib/new/liba.so defines=one@A_1 defines=two@A_2
    python lib/liba.so runpath="$LIB_FROM_BIN"
    extension uses=two lib/new/liba.so rpath="$LIB_FROM_SITE/new"
    fails_on "$ALL"
}

two_copies() {
    library lib/old/liba.so defines=one@A_1
    library lib/new/liba.so defines=one@A_1 defines=two@A_2
    extension uses=two lib/new/liba.so rpath="$LIB_FROM_SITE/$1:$LIB_FROM_SITE/$2"
}

case_first_copy_is_too_old() {
    two_copies old new
    fails_on "$ALL"
}

case_first_copy_is_new_enough() {
    two_copies new old
}

case_tls_subfolder_comes_first() {
    two_copies new old
    mv lib/old lib/new/tls
    fails_on "$ALL"
}

case_origin_is_the_symlinks_folder() {
    library lib/real/libb.so
    library lib/real/liba.so lib/real/libb.so runpath='$ORIGIN'
    ln -s real/liba.so lib/
    extension lib/liba.so runpath="$LIB_FROM_SITE"
    fails_on "$ALL"
}

case_origin_of_symlinked_extension() {
    library "$SITE/libb.so"
    extension "$SITE/libb.so" runpath='$ORIGIN'
    mv "$EXTENSION" lib/
    ln -s ../../ext.so "$SITE/"
}

case_origin_of_program_is_its_real_folder() {
    library libexec/liba.so
    program libexec/prog libexec/liba.so runpath='$ORIGIN'
    ln -s ../libexec/prog bin/
}

case_dots_follow_a_symlinked_folder() {
    library lib/deep/liba.so
    mkdir lib/deep/er
    ln -s ../../deep/er "$SITE/shortcut"
    extension lib/deep/liba.so rpath='$ORIGIN/shortcut/..'
}

case_dots_fail_after_a_missing_folder() {
    library "$SITE/liba.so"
    extension "$SITE/liba.so" rpath='$ORIGIN/none/..'
    fails_on "$ALL"
}

case_lib_token_of_debian() {
    library lib/x86_64-linux-gnu/liba.so
    program bin/prog lib/x86_64-linux-gnu/liba.so rpath='$ORIGIN/../$LIB'
    fails_on "$ALL"
}

case_lib_token() {
    library lib64/liba.so
    program bin/prog lib64/liba.so rpath='$ORIGIN/../$LIB'
}

case_needed_path_with_origin() {
    library lib/liba.so -soname "$LIB_FROM_SITE/liba.so"
    extension lib/liba.so
}

# obstructed COMMAND...: runs it on a copy of the library that comes before the good one.
obstructed() {
    library lib/first/liba.so
    library lib/liba.so
    extension lib/liba.so rpath="$LIB_FROM_SITE/first:$LIB_FROM_SITE"
    "$@"
}

case_other_machine_is_skipped() {
    obstructed make_foreign lib/first/liba.so
}

case_other_class_is_skipped() {
    as --32 -o ../empty.o /dev/null
    obstructed ld -m elf_i386 -shared -o lib/first/liba.so ../empty.o
}

case_dangling_symlink_is_skipped() {
    obstructed ln -sf none lib/first/liba.so
}

case_text_file_ends_the_search() {
    obstructed cp "$FIXTURES/loader/use.c" lib/first/liba.so
    fails_on "$ALL"
}

case_empty_file_ends_the_search() {
    obstructed truncate -s 0 lib/first/liba.so
    fails_on "$ALL"
}

case_truncated_library() {
    obstructed truncate -s 1000 lib/first/liba.so
    fails_on "$ALL"
}

case_only_copy_is_for_another_machine() {
    case_rpath_finds_library
    make_foreign lib/liba.so
    fails_on "$ALL"
}

# Versions and symbols

case_glibc_2_25() {
    extension uses=getrandom "$GLIBC_2_28/libc.so.6"
    fails_on 2.17
}

case_libm_2_27() {
    extension uses=expf "$GLIBC_2_28/libm.so.6"
    fails_on 2.17
}

case_glibc_2_34_deep_in_a_program() {
    library lib/libb.so uses=pthread_create "$GLIBC_2_34/libc.so.6"
    library lib/liba.so lib/libb.so
    program bin/prog lib/liba.so rpath="$LIB_FROM_BIN"
    fails_on 2.17 2.28
}

case_no_section_headers() {
    case_glibc_2_25
    drop_section_headers "$EXTENSION"
}

case_classic_hash_table() {
    library lib/liba.so defines=one --hash-style=sysv
    extension uses=one lib/liba.so rpath="$LIB_FROM_SITE" --hash-style=sysv
}

case_library_that_exports_nothing() {
    link_elf lib/liba.so -shared -soname liba.so --hash-style=gnu uses=getrandom
    extension lib/liba.so rpath="$LIB_FROM_SITE"
    fails_on 2.17
}

case_libmvec() {
    extension "$GLIBC_2_28/libmvec.so.1"
    fails_on 2.17
}

case_weak_symbol_excuses_no_version() {
    extension weak=getrandom "$GLIBC_2_28/libc.so.6"
    fails_on 2.17
}

case_weak_version_with_strong_symbol() {
    extension uses=stat "$GLIBC_2_34/libc.so.6"
    weaken_version "$EXTENSION" GLIBC_2.33
    fails_on 2.17 2.28
}

case_weak_version_with_weak_symbol() {
    extension weak=stat "$GLIBC_2_34/libc.so.6"
    weaken_version "$EXTENSION" GLIBC_2.33
    fails_on 2.17
}

# replaced WORD...: the extension is linked to two@A_2 of a library, but meets one of these words.
replaced() {
    library ../link/liba.so defines=two@A_2
    library lib/liba.so "$@"
    extension uses=two "${before[@]}" ../link/liba.so "${after[@]}" rpath="$LIB_FROM_SITE"
}

case_version_in_another_library_does_not_help() {
    library lib/libb.so defines=other@A_2
    local after=(lib/libb.so)
    replaced defines=two@A_1
    fails_on "$ALL"
}

case_version_without_the_symbol() {
    replaced version=A_2
    fails_on "$ALL"
}

case_symbol_in_an_earlier_library() {
    library lib/libb.so
    local before=(lib/libb.so)
    replaced version=A_2
    library lib/libb.so defines=two@A_2
}

case_symbol_in_a_later_library() {
    library lib/libb.so
    local after=(lib/libb.so)
    replaced version=A_2
    library lib/libb.so defines=two@A_2
    fails_on 2.17
}

case_unversioned_definition() {
    replaced version=A_2 defines=two
}

case_provider_defines_no_versions() {
    replaced defines=two uses=puts "$GLIBC_2_17/libc.so.6"
}

case_provider_has_no_version_tables() {
    replaced defines=two
    fails_on 2.28 2.34
}

case_versions_of_an_unlinked_library() {
    replaced defines=two@A_2
    patchelf --remove-needed liba.so "$EXTENSION"
    fails_on "$ALL"
}

case_old_symbol_pinned_to_libc() {
    extension "uses=pthread_create@$FIRST_GLIBC" "$GLIBC_2_34/libc.so.6"
    fails_on 2.17 2.28
}

case_pinned_symbol_with_libpthread_after_libc() {
    extension "uses=pthread_create@$FIRST_GLIBC" "$GLIBC_2_34"/{libc.so.6,libpthread.so.0}
    fails_on 2.17
}

case_pinned_symbol_under_a_threaded_python() {
    python "$GLIBC_2_17/libpthread.so.0"
    extension "uses=pthread_create@$FIRST_GLIBC" "$GLIBC_2_34/libc.so.6"
}

case_old_libpthread_on_new_glibc() {
    extension uses=pthread_create "$GLIBC_2_17/libpthread.so.0"
}

case_unversioned_getrandom() {
    extension uses=getrandom
    fails_on 2.17
}

case_unversioned_stat() {
    extension uses=stat
    fails_on 2.17 2.28
}

case_weak_unversioned_stat() {
    extension weak=stat
}

case_threads_without_libpthread() {
    extension uses=pthread_create
    fails_on 2.17 2.28
}

case_libpthread_comes_with_librt() {
    extension uses=pthread_create "$GLIBC_2_17/librt.so.1"
}

case_undefined_symbol() {
    extension uses=one
    fails_on "$ALL"
}

case_undefined_symbol_in_an_extensions_library() {
    library lib/liba.so uses=one
    extension lib/liba.so rpath="$LIB_FROM_SITE"
    fails_on "$ALL"
}

case_python_defines_the_symbol() {
    python defines=one --export-dynamic
    extension uses=one
}

case_library_binds_to_its_user() {
    library lib/liba.so uses=one
    extension defines=one lib/liba.so rpath="$LIB_FROM_SITE"
}

case_programs_symbol_has_gone() {
    library lib/liba.so defines=one
    program bin/prog uses=one lib/liba.so rpath="$LIB_FROM_BIN"
    library lib/liba.so
    fails_on "$ALL"
}

# Other gates

case_packed_relocations() {
    extension code=pointers uses=puts "$GLIBC_2_17/libc.so.6" -z pack-relative-relocs
    fails_on "$ALL"
}

case_packed_relocations_without_marker() {
    extension code=pointers -z pack-relative-relocs
    fails_on "$ALL"
}

case_misaligned_segment() {
    extension uses=puts "$GLIBC_2_17/libc.so.6"
    misalign "$EXTENSION"
    fails_on "$ALL"
}

case_foreign_os_abi() {
    extension
    poke "$EXTENSION" "$OS_ABI" '\x09'
    fails_on "$ALL"
}

case_abi_version_2() {
    extension
    poke "$EXTENSION" "$OS_ABI" '\x03\x02'
    [[ ${NODE_ARCH-} != aarch64 ]] || fails_on 2.17
}

case_abi_version_3() {
    extension
    poke "$EXTENSION" "$OS_ABI" '\x03\x03'
    fails_on 2.17
    [[ ${NODE_ARCH-} != aarch64 ]] || fails_on "$ALL"
}

case_extension_for_another_machine() {
    extension
    make_foreign "$EXTENSION"
    fails_on "$ALL"
}

case_command_for_another_machine() {
    program bin/prog
    make_foreign bin/prog
    fails_on "$ALL"
}

case_executable_stack() {
    extension -z execstack
}

case_nodlopen() {
    extension -z nodlopen
    fails_on "$ALL"
}

case_position_independent_program_as_extension() {
    program "$EXTENSION" defines=PyInit_ext --export-dynamic
    fails_on 2.28 2.34
}

case_library_for_a_future_kernel() {
    library lib/liba.so "$START_FILE" code=idle
    require_kernel lib/liba.so 99
    extension lib/liba.so rpath="$LIB_FROM_SITE"
    fails_on "$ALL"
}

case_program_for_a_future_kernel() {
    program bin/prog
    require_kernel bin/prog 99
}

case_missing_interpreter() {
    program bin/prog -dynamic-linker "/opt/none/${INTERPRETER##*/}"
    fails_on "$ALL"
}

case_musl_program() {
    program bin/prog -dynamic-linker /lib/ld-musl-x86_64.so.1
    fails_on "$ALL"
}

case_musl_extension() {
    library ../link/libc.musl-x86_64.so.1
    extension ../link/libc.musl-x86_64.so.1
    fails_on "$ALL"
}

# Random graphs

# pick WORD...: sets `picked`. The generator is our own, as $RANDOM differs between shells.
pick() {
    seed=$(((seed * 1103515245 + 12345) % 2147483648))
    shift $((seed / 65536 % $#))
    picked=$1
}

# add_search_path TOP: appends to `words` an RPATH, a RUNPATH or neither. TOP leads to the env.
add_search_path() {
    pick rpath rpath rpath runpath runpath ''
    local kind=$picked
    pick 'a b' 'b a' 'a b' 'b a' a b
    [[ -z $kind ]] || words+=("$kind=$1/${picked/ /:$1/}")
}

add_glibc_use() {
    pick '' '' '' '' '' '' '' '' '' '' '' '' '' '' old old old new newest loose threads
    case $picked in
    old) words+=(uses=puts "$GLIBC_2_17/libc.so.6") ;;
    new) words+=(uses=getrandom "$GLIBC_2_28/libc.so.6") ;;
    newest) words+=(uses=stat "$GLIBC_2_34/libc.so.6") ;;
    loose) words+=(uses=memfd_create) ;;
    threads) words+=(uses=pthread_create "$GLIBC_2_17/libpthread.so.0") ;;
    esac
}

# add_need NUMBER: on that library, for its old or its new function.
add_need() {
    pick old old new
    words+=("uses=${picked}_$1" "${built[$1]}")
}

# Libraries 1 to 3 need later ones. 4 and 5 need none, and may have an old copy in another folder.
random_library() {
    local number=$1 later folder words=("defines=old_$1@V_1")
    pick a b
    folder=$picked
    pick a b ''
    if ((number > 3)) && [[ $picked && $picked != "$folder" ]]; then
        library "$picked/lib$number.so" "${words[@]}"
    fi
    words+=("defines=new_$number@V_2")
    for ((later = number + 1; number <= 3 && later <= 5; later++)); do
        pick yes no no
        [[ $picked == no && $later -gt $((number + 1)) ]] || add_need "$later"
    done
    add_search_path '$ORIGIN/..'
    add_glibc_use
    built[number]=$folder/lib$number.so
    library "${built[number]}" "${words[@]}"
}

# random_case SEED
random_case() {
    local seed=$1 picked number built=() words=()
    for number in 5 4 3 2 1; do
        random_library $number
    done
    pick 4 5 '' ''
    [[ -z $picked ]] || add_need "$picked"
    add_search_path '$ORIGIN/..'
    python "${words[@]}"
    words=()
    add_need 1
    add_need 5
    add_search_path '$ORIGIN/../../..'
    extension "${words[@]}"
}
