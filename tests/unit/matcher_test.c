#include "../helpers/relocation.h"
#include "ptpack/relocate/leftover.h"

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

static void json_keeps_its_escapes(void **state)
{
    static const char *const cases[][2] = {
        { "\"/\\u7814/\\ud842\\udfb7/bin\"", "\"/n\\u00e9w/bin\"" },
        { "\"/\\u7814/\\uD842\\uDFB7\"", "\"/n\\u00e9w\"" },
        { "\"/研/\\ud842\\udfb7\\n\"", "\"/n\\u00e9w\\n\"" },
        { "\"\\/\\u7814\\/𠮷\\/x\"", "\"\\/n\\u00e9w\\/x\"" },
        { "\"\\u002f研\\u002F𠮷\"", "\"\\/n\\u00e9w\"" },
        { "\"a\\u003d/研/𠮷\\u0022\"", "\"a\\u003d/néw\\u0022\"" },
        { "\"/\\u7814/\\ud842\\udfb7\\u4e8c/x\"", NULL },
        { "\"/\\u6570/\\u7814/\\ud842\\udfb7\"", NULL },
        { "\"\\/mnt\\/研\\/𠮷\"", NULL },
        { "\"/\\u7814/\\ud842", NULL },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++)
        assert_string_equal(moved_text(*state, cases[i][0], "/研/𠮷", "/néw"),
                            cases[i][1] ? cases[i][1] : cases[i][0]);
}

static void text_moves_in_any_encoding(void **state)
{
    static const char *const cases[][2] = {
        { "\xc2\xb7\xbe\xb6=", "/x" },
        { "\xb0\xb2\xd7\xb0\xd4\xda", "/x\r\n" },
        { "\x83\x70\x83\x58", "/x\n" },
        { "\xa9 caf\xe9 ", "/x \xff" },
        { "\x1b[1;32m", "\x1b[0m\a\n" },
        { "\f\n", "\b\r\x1a" },
        { "#!/bin/sh\nPS1='\x01' ", "" },
        { "\n\n", "\n" },
        { "host:22:", "/x" },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        const char *text = pt_format(*state, "%s/my/env%s", cases[i][0], cases[i][1]);
        assert_string_equal(moved_text(*state, text, "/my/env", "/new"),
                            pt_format(*state, "%s/new%s", cases[i][0], cases[i][1]));
    }
}

static void data_with_lengths_is_not_text(void **state)
{
    /* The path has 32 bytes, so that its length is a space. */
    static const char *const cases[][2] = {
        { "\n ", "" },
        { "\x08\x2a\x1a\x22\n ", "" },
        { "\x81\xa4path\xd9 ", "" },
        { "\x92\xd9 ", "\xc3" },
        { "\xa1\x64pathx ", "" },
        { "\x80\x02U ", "q\x01." },
        { "a:1:{i:0;s:32:\"", "\";}" },
        { "d4:path32:", "e" },
        { "!<thin>\n", "/\n" },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        const char *data =
            pt_format(*state, "%s/my/env/share/models/weights.bin%s", cases[i][0], cases[i][1]);
        assert_string_equal(moved_text(*state, data, "/my/env", "/new"), data);
    }
}

/* In `data`, a bar stands for a NUL. */
static bool is_named(struct pt_arena *arena, const char *prefix, const char *data)
{
    char *bytes = pt_strdup(arena, data);
    for (size_t i = 0; data[i]; i++)
        if (data[i] == '|')
            bytes[i] = '\0';
    struct pt_matcher matcher = { 0 };
    pt_matcher_add(arena, &matcher, prefix, "");
    pt_auto(fd) int fd = memory_file((struct bytes){ bytes, strlen(data) });
    struct pt_file_search search;
    const pt_records none = { 0 };
    enum pt_leftover leftover;
    struct pt_error err;
    assert_true(pt_search_file(arena, &matcher, "file", fd, strlen(data), &search, &err));
    assert_true(pt_find_leftover(&search, "file", &none, &leftover, &err));
    return leftover == PT_LEFTOVER_FOUND;
}

static void in_data_only_a_string_shows_that_a_folder_is_another(void **state)
{
    assert_true(is_named(*state, "/venv", "|\x8c\x05/venv\x94."));
    assert_true(is_named(*state, "/venv", "|||2/venv/x|"));
    assert_true(is_named(*state, "/venv", "X\x05|||/venvq|."));
    assert_true(is_named(*state, "/my/env", "|/my/env\xa8/usr|"));
    assert_false(is_named(*state, "/venv", "|lib/python3/venv|"));
    assert_false(is_named(*state, "/env", "|/usr/bin/env python|/environ|"));
    assert_false(is_named(*state, "/my/env", "|/my/env2/lib|"));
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
        arena_test(json_keeps_its_escapes),
        arena_test(text_moves_in_any_encoding),
        arena_test(data_with_lengths_is_not_text),
        arena_test(in_data_only_a_string_shows_that_a_folder_is_another),
        arena_test(installed_text_is_rewritten_wherever_a_placeholder_stood),
        arena_test(a_top_level_prefix_is_not_taken_from_usr_bin_env),
        arena_test(the_innermost_root_that_ends_a_name_wins),
        arena_test(paths_are_judged_alike_across_the_edges_of_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
