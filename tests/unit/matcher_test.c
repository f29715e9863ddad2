#include "../helpers/relocation.h"

static void whole_paths_are_rewritten(void **state)
{
    static const char *const cases[][2] = {
        { "", "" },           { "x=", "/bin" },          { "-I", "/include" },
        { "-isystem", "/x" }, { "-Wl,-rpath,", "/lib" }, { "file://", "/x" },
        { "sqlite:///", "" }, { "/usr/bin:", ":/bin" },  { "'", "'" },
        { "${A:-", "}" },     { "\"one\\n", "\\n\"" },   { "\xef\xbb\xbf", "\r\n" },
        { "It is in ", "." }, { "caf\xe9 ", " \xe9" },   { "[", "]" },
        { "@", "/args" },     { "<a>", "</a>" },         { " ", "。" },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        const char *text = pt_format(*state, "%s/venv%s", cases[i][0], cases[i][1]);
        assert_string_equal(moved_text(*state, text, "/venv", "/new"),
                            pt_format(*state, "%s/new%s", cases[i][0], cases[i][1]));
    }
}

static void pieces_of_other_paths_stay(void **state)
{
    static const char *const cases[] = {
        "/venv2",       "/venv-old",           "/venv_a",      "/venv.bak",
        "/venv环境",    "lib/python3.11/venv", "./venv",       "../venv",
        "~/venv",       "$HOME/venv",          "${HOME}/venv", "$(pwd)/venv",
        "http://venv/", "/srv//venv",          "%s/venv",      "*/venv/*",
        "/数据/venv",   "数据/venv",           "/opt/-I/venv", "my-dir/venv",
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++)
        assert_string_equal(moved_text(*state, cases[i], "/venv", "/new"), cases[i]);
}

static void chinese_prose_needs_no_space_before_a_path(void **state)
{
    assert_string_equal(moved_text(*state, "安装在/家/环境，不在/家/环境二", "/家/环境", "/new"),
                        "安装在/new，不在/家/环境二");
}

static const char *moved_vouched(struct pt_arena *arena, const char *text, const char *from)
{
    struct pt_entry entry = plan_entry(arena, from, text_bytes(text), true);
    return moved(arena, &entry, text_bytes(text), NULL, "/new").start;
}

static void installed_text_is_rewritten_wherever_a_placeholder_stood(void **state)
{
    assert_string_equal(moved_vouched(*state, "$DESTDIR/envs/a /envs/a_x", "/envs/a"),
                        "$DESTDIR/new /new_x");
}

static void a_top_level_prefix_is_not_taken_from_usr_bin_env(void **state)
{
    assert_string_equal(moved_vouched(*state, "#!/usr/bin/env sh\n/env/bin/x", "/env"),
                        "#!/usr/bin/env sh\n/new/bin/x");
}

static void the_innermost_root_that_ends_a_name_wins(void **state)
{
    struct pt_matcher matcher = { 0 };
    pt_matcher_add(*state, &matcher, "/project", "roots/project");
    pt_matcher_add(*state, &matcher, "/project/.venv", "");
    pt_matcher_add(*state, &matcher, "/usr", "roots/python");
    const char *inner = "/project/.venv/bin", *outer = "/project/.venv2/bin";
    assert_string_equal(pt_matcher_at(&matcher, inner, strchr(inner, 0))->text, "/project/.venv");
    assert_string_equal(pt_matcher_at(&matcher, outer, strchr(outer, 0))->text, "/project");
    assert_null(pt_matcher_above(&matcher, "/usr/bin"));
}

static void paths_are_judged_alike_across_the_edges_of_reads(void **state)
{
    /* The extra spaces shift the line, so that the edges fall all over it. */
    pt_auto(buffer) struct pt_buffer text = { 0 };
    pt_auto(buffer) struct pt_buffer expected = { 0 };
    for (size_t i = 0; i < 130000; i++) {
        pt_buffer_printf(&text, " /e/a x/e/a /e/ab -I/e/a/\n");
        pt_buffer_printf(&expected, " /other x/e/a /e/ab -I/other/\n");
        if (i % 1000 == 0) {
            pt_buffer_printf(&text, " ");
            pt_buffer_printf(&expected, " ");
        }
    }
    assert_int_equal(strcmp(moved_text(*state, text.bytes, "/e/a", "/other"), expected.bytes), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(whole_paths_are_rewritten),
        arena_test(pieces_of_other_paths_stay),
        arena_test(chinese_prose_needs_no_space_before_a_path),
        arena_test(installed_text_is_rewritten_wherever_a_placeholder_stood),
        arena_test(a_top_level_prefix_is_not_taken_from_usr_bin_env),
        arena_test(the_innermost_root_that_ends_a_name_wins),
        arena_test(paths_are_judged_alike_across_the_edges_of_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
