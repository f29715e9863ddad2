#!/usr/bin/env bats
# The checks that guard the other tests can themselves fail. CI runs this; it needs clang.
load helpers/common
load helpers/setup

# faulty COMPILER SANITIZERS: builds ./faulty, whose build folder is the current one.
faulty() {
    "$1" -pthread "-fsanitize=$2" -fno-sanitize-recover=all "-DSANITIZER_LOGS=\"$PWD/sanitizer-logs\"" \
        "$FIXTURES/guards/faulty.c" "$HELPERS/sanitizer_options.c" -o faulty
}

ignoring_status() {
    "$@" | cat
}

# caught REPORT COMMAND...
caught() {
    run -86 "${@:2}"
    run -1 no_sanitizer_logs . ignoring_status "${@:2}"
    [[ $output == *"ERROR: a sanitizer wrote"*"$1"* ]]
}

@test "a leak, an overrun or undefined behaviour fails a run, whatever became of the status" {
    need clang bwrap strace
    faulty clang address,undefined
    run -0 no_sanitizer_logs . ignoring_status ./faulty none
    caught 'memory leaks' ./faulty leak
    caught 'memory leaks' as_user env -i ./faulty leak
    caught heap-buffer-overflow traced ./faulty overrun
    caught 'signed integer overflow' traced ./faulty overflow
    caught ABRT ./faulty abort
}

@test "so does an overrun within an arena's block" {
    need clang
    clang -D_GNU_SOURCE -fsanitize=address "-DSANITIZER_LOGS=\"$PWD/sanitizer-logs\"" "-I$SOURCE/include" \
        "$FIXTURES/guards/arena.c" "$SOURCE/src/util/memory.c" "$HELPERS/sanitizer_options.c" -o arena
    run -0 no_sanitizer_logs . ./arena 15
    caught use-after-poison ./arena 16
}

@test "so does a race" {
    faulty gcc thread
    run -0 no_sanitizer_logs . ignoring_status ./faulty none
    caught 'data race' ./faulty race
}

@test "a failure within a helper fails its test, and both lines are named" {
    printf '%s\n' "load '$HELPERS/common'" 'helper() {' '[[ a == b ]]' true '}' \
        '@test failing {' helper true '}' >failing.bats
    run -1 bats failing.bats
    [[ $output == *'not ok 1 failing'*'failing.bats, line 3,'*'failing.bats, line 7)'* ]]
}

@test "no output is no proof, for jq -e and for fingerprints" {
    need jq
    jq -e .ok <<<'{"ok": true}'
    run -1 jq -e .ok <<<'{"ok": false}'
    run ! jq -e .ok </dev/null
    [[ $(fingerprint absent) != "$(fingerprint absent)" ]]
}

@test "a crash of one of our programs fails a test, whatever became of the status" {
    mkdir fake
    printf '%s\n' '#!/bin/sh' '[ $# = 0 ] || kill -SEGV $$' 'exit 1' | tee fake/ptpack >fake/ptunpack
    chmod +x fake/*
    {
        printf 'load %q\n' "$HELPERS/common"
        printf '@test "%s" {\n %s | cat\n}\n' refusal ptpack packer 'ptpack crash' unpacker 'ptunpack crash'
    } >inner.bats
    PTPACK_BUILD=$PWD/fake run -1 bats --tap inner.bats
    [[ $output == *$'\nok 1 refusal\nnot ok 2 packer'*'SIGSEGV ended'*'not ok 3 unpacker'* ]]
}

@test "tests/layering names each kind of departure" {
    mkdir -p src/{util,env,cli} include/ptpack/{util,env} tests/{cli,unit}
    cp "$SOURCE/tests/layering" tests/
    sed -i -e "/^rows=(/,/^)/c rows=(util env cli)" -e '/^laptop_only=/c laptop_only=(env)' tests/layering
    touch tests/Makemodule.am tests/cli/new.bats tests/unit/new_test.c include/ptpack/util/unused.h
    echo 'struct twice { int a; };' | tee src/env/private.h >include/ptpack/env/env.h
    printf '%s\n' '#include "ptpack/env/env.h"' 'void pt_b(void); void pt_a(void) { pt_b(); }' >src/util/a.c
    echo '/* a draft */ int pt_survey_all, turnover; char *text = "stray";' >src/util/names.h
    echo 'void pt_a(void); void pt_b(void) { pt_a(); }' >src/env/b.c
    printf '%s\n' '#include "src/env/private.h"' 'int main(void) { return 0; }' >src/cli/main.c
    for file in src/*/*.c; do
        cc -I. -Iinclude -c "$file" -o "${file%.c}.o"
    done
    cc src/*/*.o -o ptunpack

    run -1 tests/layering .
    [[ $output == *'src/util/a.c may not include ptpack/env/env.h'* ]]
    [[ $output == *'src/cli/main.c may not include src/env/private.h'* ]]
    [[ $output == *'unused.h is used by no other folder'* && $output != *'env.h is used by no'* ]]
    [[ $output == *'struct twice is defined in both'* ]]
    [[ $(grep plainer <<<"$output") == 'src/util/names.h: pt_survey_all needs a plainer name' ]]
    [[ $output == *'lacks tests/cli/new.bats'*'lacks tests/unit/new_test'* ]]
    [[ $output == *'in a circle'*src/util/a.c* ]]
    [[ $output == *'ptunpack links src/env/b.o'* ]]
}
