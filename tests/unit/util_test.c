#include "../helpers/unit.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/json.h"
#include "ptpack/util/measure.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"
#include "ptpack/util/table.h"
#include "ptpack/util/tools.h"
#include "ptpack/util/walk.h"

static void versions_compare_as_numbers(void **state)
{
    (void)state;
    assert_true(pt_version_compare("2.9", "2.17") < 0);
    assert_true(pt_version_compare("2.30", "2.3") > 0);
    assert_true(pt_version_compare("2.17", "2.17.0") == 0);
    assert_true(pt_version_compare("3.10.0-1160.el7", "3.2.0") > 0);
}

static void words_are_quoted_for_the_shell(void **state)
{
    assert_string_equal(pt_shell_quote(*state, "/envs/a-1.0"), "/envs/a-1.0");
    assert_string_equal(pt_shell_quote(*state, ""), "''");
    assert_string_equal(pt_shell_quote(*state, "it's $x"), "'it'\\''s $x'");
}

static void the_terminal_gets_no_control_characters(void **state)
{
    assert_string_equal(pt_printable(*state, "环境\n\033[2J"), "环境\\x0a\\x1b[2J");
    assert_string_equal(pt_printable(*state, "caf\xe9"), "caf\\xe9");
    assert_string_equal(pt_printable(*state, "\xc2\x9b"), "\\xc2\\x9b");
}

static void sizes_are_rounded_for_people(void **state)
{
    assert_string_equal(pt_human_size(*state, 999), "999 B");
    assert_string_equal(pt_human_size(*state, 999999), "1.0 MB");
    assert_string_equal(pt_human_size(*state, 459356428), "459 MB");
}

static void paths_fold_and_relate(void **state)
{
    assert_string_equal(pt_path_fold(*state, "/../a//b/./../c/"), "/a/c");
    assert_string_equal(pt_path_fold(*state, "a/../../b"), "../b");
    assert_string_equal(pt_path_relative(*state, "lib/x", "lib/y/z"), "../y/z");
    assert_string_equal(pt_path_relative(*state, "", "lib"), "lib");
    assert_string_equal(pt_path_relative(*state, "/a", "/a"), ".");
    assert_string_equal(pt_path_below("/envs/a/bin", "/envs/a"), "bin");
    assert_null(pt_path_below("/envs/ab", "/envs/a"));
}

static void only_plain_paths_are_plain(void **state)
{
    (void)state;
    static const char *const bad[] = { "", "/a", "a/", "a//b", ".", "..", "a/../b", "a/." };
    for (size_t i = 0; i < PT_COUNT(bad); i++)
        assert_false(pt_path_is_plain(bad[i]));
    assert_true(pt_path_is_plain(".a/.../..b"));
}

static void any_bytes_survive_json(void **state)
{
    static const char *const pieces[] = { "a", "/",        "\n",           "\xff",         "\xee",
                                          "é", "\xee\xbc", "\xee\xbf\xbf", "\xee\xbc\xaf", "\"" };
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        const char *text = "";
        for (size_t left = unit_random(&seed, 6); left; left--)
            text = pt_format(*state, "%s%s", text, pieces[unit_random(&seed, PT_COUNT(pieces))]);
        pt_auto(json) json_t *written = json_pack("{so}", "name", pt_json_text(text));
        pt_auto(buffer) struct pt_buffer line = { 0 };
        pt_json_append_line(&line, written);
        struct pt_error err;
        pt_auto(json) json_t *parsed = pt_json_parse(line.bytes, line.size, PT_DAMAGED, &err);
        assert_string_equal(pt_json_get_text(*state, parsed, "name"), text);
    }
}

static void a_table_finds_what_was_put(void **state)
{
    struct pt_table table = { 0 };
    for (int i = 0; i < 1000; i++)
        pt_table_put(*state, &table, pt_format(*state, "k%d", i), pt_format(*state, "v%d", i));
    pt_table_put(*state, &table, "k7", NULL);
    assert_string_equal(pt_table_get(&table, "k999"), "v999");
    assert_null(pt_table_get(&table, "k7"));
    assert_null(pt_table_get(&table, "k1000"));
}

static bool add_unless_500(void *context, size_t index, struct pt_error *err)
{
    *(atomic_size_t *)context += index;
    return index != 500 || pt_fail(err, PT_DAMAGED, "five hundred");
}

static void a_parallel_loop_covers_all_or_reports_its_failure(void **state)
{
    (void)state;
    struct pt_error err;
    for (size_t threads = 1; threads <= 4; threads++) {
        pt_set_threads(threads);
        atomic_size_t sum = 0;
        assert_true(pt_parallel(500, add_unless_500, &sum, &err));
        assert_int_equal(sum, 499 * 250);
        assert_false(pt_parallel(1000, add_unless_500, &sum, &err));
        assert_string_equal(err.message, "five hundred");
    }
}

static void a_loop_that_was_started_is_finished_once_or_dropped(void **state)
{
    (void)state;
    struct pt_error err;
    for (size_t threads = 1; threads <= 4; threads++) {
        pt_set_threads(threads);
        atomic_size_t sum = 0, other = 0;
        pt_auto(loop) struct pt_loop *good = pt_loop_start(500, add_unless_500, &sum);
        pt_auto(loop) struct pt_loop *bad = pt_loop_start(1000, add_unless_500, &other);
        pt_auto(loop) struct pt_loop *empty = pt_loop_start(0, add_unless_500, NULL);
        pt_auto(loop) struct pt_loop *unfinished = pt_loop_start(500, add_unless_500, &other);
        pt_loop_drop(&unfinished);
        assert_null(unfinished);
        assert_true(pt_loop_finish(empty, &err));
        for (int call = 0; call < 2; call++) {
            assert_true(pt_loop_finish(good, &err));
            assert_int_equal(sum, 499 * 250);
            *err.message = '\0';
            assert_false(pt_loop_finish(bad, &err));
            assert_string_equal(err.message, "five hundred");
        }
    }
}

static bool is_not_named_skipped(void *context, const char *path, mode_t mode)
{
    (void)context, (void)mode;
    return !pt_ends_with(path, "/skipped");
}

static void a_measure_follows_no_symlink_and_counts_what_it_is_told_to(void **state)
{
    struct pt_error err;
    const char *top = mkdtemp(pt_format(*state, "%s/measure-XXXXXX", pt_temp_folder()));
    assert_non_null(top);
    assert_true(pt_make_folders(pt_path_join(*state, top, "a/skipped"), 0755, &err));
    assert_true(pt_write_file(AT_FDCWD, pt_path_join(*state, top, "a/x"), "12345", 5, 0644, &err));
    assert_true(
        pt_write_file(AT_FDCWD, pt_path_join(*state, top, "a/skipped/y"), "1", 1, 0644, &err));
    assert_int_equal(symlink("..", pt_path_join(*state, top, "a/up")), 0);
    const struct pt_measure measure = pt_measure_tree(top, is_not_named_skipped, NULL);
    assert_int_equal(measure.entries, 4);
    assert_int_equal(measure.files, 1);
    assert_int_equal(measure.size, 5 + strlen(".."));
    assert_false(measure.is_partial);
    assert_true(pt_remove_tree(AT_FDCWD, top, &err));
}

static void the_hint_names_the_package_of_a_static_busybox(void **state)
{
    static const char *const cases[][2] = { { "apk", "apk add busybox-static" },
                                            { "dnf", "dnf install busybox" } };
    const char *path = pt_strdup(*state, getenv("PATH"));
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        struct pt_error err;
        char *folder = pt_format(*state, "%s/tools-XXXXXX", pt_temp_folder());
        assert_non_null(mkdtemp(folder));
        assert_true(
            pt_write_file(AT_FDCWD, pt_path_join(*state, folder, cases[i][0]), "", 0, 0755, &err));
        setenv("PATH", folder, 1);
        pt_hint_install(&err, &pt_static_busybox);
        setenv("PATH", path, 1);
        assert_true(pt_ends_with(err.hint, cases[i][1]));
        assert_true(pt_remove_tree(AT_FDCWD, folder, &err));
    }
}

struct walk_log {
    struct pt_arena *arena;
    bool skips_unreadable;
    pt_strings paths;
};

static bool examine_unless_hidden(void *context, const struct pt_walk_entry *entry, void **item,
                                  struct pt_error *err)
{
    const struct walk_log *log = context;
    (void)err;
    if (*entry->name != '.')
        *item = pt_path_join(log->arena, entry->folder, entry->name);
    return true;
}

static bool skip_or_name(void *context, void *folder, bool was_opened, struct pt_error *err)
{
    const struct walk_log *log = context;
    return (log->skips_unreadable && !was_opened) || pt_fail(err, PT_FAILED, "%s", (char *)folder);
}

static bool log_and_enter(void *context, void *item, const char **enter, struct pt_error *err)
{
    (void)err;
    struct walk_log *log = context;
    pt_push(log->arena, &log->paths, item);
    *enter = item;
    return true;
}

static void a_walk_is_ordered_and_leaves_unreadable_folders_to_its_caller(void **state)
{
    static const char *const folders[] = { "b/y", "b/x", "a/z", ".hidden/h" };
    struct pt_error err;
    char *top = mkdtemp(pt_path_join(*state, pt_temp_folder(), "walk.XXXXXX"));
    assert_non_null(top);
    for (size_t i = 0; i < PT_COUNT(folders); i++)
        assert_true(pt_make_folders(pt_path_join(*state, top, folders[i]), 0700, &err));
    pt_auto(fd) int dir = open(top, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    assert_int_equal(symlinkat("b", dir, "link"), 0);

    struct walk_log log = { *state, .skips_unreadable = true };
    const struct pt_walk_visitor visitor = { &log, examine_unless_hidden, skip_or_name,
                                             log_and_enter };
    char no_path[] = "";
    pt_set_threads(3);
    assert_true(pt_walk_folders(dir, ".", no_path, &visitor, &err));
    assert_string_equal(pt_join(*state, &log.paths, " "), "a b link a/z b/x b/y");
    log.skips_unreadable = false;
    assert_false(pt_walk_folders(dir, ".", no_path, &visitor, &err));
    assert_string_equal(err.message, "link");
    assert_true(pt_remove_tree(AT_FDCWD, top, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(versions_compare_as_numbers),
        arena_test(words_are_quoted_for_the_shell),
        arena_test(the_terminal_gets_no_control_characters),
        arena_test(sizes_are_rounded_for_people),
        arena_test(paths_fold_and_relate),
        arena_test(only_plain_paths_are_plain),
        arena_test(any_bytes_survive_json),
        arena_test(a_table_finds_what_was_put),
        arena_test(a_parallel_loop_covers_all_or_reports_its_failure),
        arena_test(a_walk_is_ordered_and_leaves_unreadable_folders_to_its_caller),
        arena_test(a_loop_that_was_started_is_finished_once_or_dropped),
        arena_test(a_measure_follows_no_symlink_and_counts_what_it_is_told_to),
        arena_test(the_hint_names_the_package_of_a_static_busybox),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
