#include "../helpers/relocation.h"
#include "ptpack/relocate/shebang.h"

#define EXEC "\f#/ 2>/dev/null || exec "

static const char *prefix_of_size(struct pt_arena *arena, size_t size)
{
    return pt_format(arena, "/p/%0*d", (int)size - 3, 0);
}

static void a_line_of_127_bytes_stays_and_one_of_128_does_not(void **state)
{
    const char *script = "#!/e/a/bin/python\nx\n";
    const char *fits = prefix_of_size(*state, 114), *too_long = prefix_of_size(*state, 115);
    assert_string_equal(moved_text(*state, script, "/e/a", fits),
                        pt_format(*state, "#!%s/bin/python\nx\n", fits));
    assert_string_equal(
        moved_text(*state, script, "/e/a", too_long),
        pt_format(*state, "#!/bin/sh\n" EXEC "\"%s/bin/python\" \"$0\" \"$@\"\nx\n", too_long));
}

static void a_trampoline_keeps_the_argument_and_the_coding_line(void **state)
{
    const char *script = "#! /e/a/bin/python3 -W ignore\n# coding: latin-1\nx = '/e/a'\n";
    assert_string_equal(moved_text(*state, script, "/e/a", "/a b"),
                        "#!/bin/sh\n# coding: latin-1\n" EXEC
                        "\"/a b/bin/python3\" '-W ignore' \"$0\" \"$@\"\nx = '/a b'\n");
}

static void trampolines_become_plain_lines_where_those_fit(void **state)
{
    static const char *const scripts[] = {
        "#!/bin/sh\n'''exec' \"/a b/bin/python\" \"$0\" \"$@\" #'''\n# coding: utf-8\nx\n",
        "#!/bin/sh\n'''exec' '/a b/bin/python' \"$0\" \"$@\"\n' '''\n# coding: utf-8\nx\n",
        "#!/bin/sh\n# coding: utf-8\n" EXEC "\"/a b/bin/python\" \"$0\" \"$@\"\nx\n",
    };
    for (size_t i = 0; i < PT_COUNT(scripts); i++)
        assert_string_equal(moved_text(*state, scripts[i], "/a b", "/new"),
                            "#!/new/bin/python\n# coding: utf-8\nx\n");
}

static void an_unquoted_trampoline_gets_quotes_only_if_it_needs_them(void **state)
{
    const char *script = "#!/bin/sh\n'''exec' /e/a/bin/python \"$0\" \"$@\"\n' '''\n";
    assert_string_equal(moved_text(*state, script, "/e/a", "/new"),
                        "#!/bin/sh\n'''exec' /new/bin/python \"$0\" \"$@\"\n' '''\n");
    assert_string_equal(moved_text(*state, script, "/e/a", "/a b"),
                        "#!/bin/sh\n'''exec' \"/a b/bin/python\" \"$0\" \"$@\"\n' '''\n");
}

static void other_interpreters_get_no_trampoline(void **state)
{
    const char *script = "#!/e/a/bin/perl -w";
    struct pt_entry entry = plan_entry(*state, "/e/a", text_bytes(script), false);
    assert_string_equal(moved_text(*state, script, "/e/a", "/a b"), "#!/a b/bin/perl -w");
    assert_true(pt_shebang_works(entry.records.items, "/new"));
    assert_false(pt_shebang_works(entry.records.items, "/a b"));
}

static void a_prefix_in_the_argument_is_plain_text(void **state)
{
    assert_string_equal(moved_text(*state, "#!/usr/bin/env /e/a/bin/python\n", "/e/a", "/new"),
                        "#!/usr/bin/env /new/bin/python\n");
}

static void env_is_bound_again_only_where_the_real_line_did_not_fit(void **state)
{
    struct pt_matcher near = { 0 }, far = { 0 };
    pt_matcher_add(*state, &near, "/e/a", "");
    const char *far_path = prefix_of_size(*state, 120);
    pt_matcher_add(*state, &far, far_path, "");
    const char *head = "#!/usr/bin/env python3.12 -E\nx\n";
    struct pt_record record;
    assert_null(pt_shebang_plan_unbound(*state, pt_matcher_above(&near, "/e/a"), head, &record));
    assert_string_equal(
        pt_shebang_plan_unbound(*state, pt_matcher_above(&far, far_path), head, &record),
        "python3.12");
    pt_auto(buffer) struct pt_buffer text = { 0 };
    pt_shebang_render(&record, "/new", &text);
    assert_string_equal(text.bytes, "#!/new/bin/python3.12 -E\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(a_line_of_127_bytes_stays_and_one_of_128_does_not),
        arena_test(a_trampoline_keeps_the_argument_and_the_coding_line),
        arena_test(trampolines_become_plain_lines_where_those_fit),
        arena_test(an_unquoted_trampoline_gets_quotes_only_if_it_needs_them),
        arena_test(other_interpreters_get_no_trampoline),
        arena_test(a_prefix_in_the_argument_is_plain_text),
        arena_test(env_is_bound_again_only_where_the_real_line_did_not_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
