/* What is said of a bundle: module names, package URLs, licences and differences. */
#include "../helpers/unit.h"

#include "ptpack/format/module.h"
#include "ptpack/report/difference.h"
#include "ptpack/report/sbom.h"

static void module_names_are_plain_words(void **state)
{
    static const char *const cases[][2] = {
        { "torch-2.1", "torch-2.1" },
        { ".venv", "venv" },
        { "my env@2+x", "my_env_2_x" },
        { "环境", "env" },
        { "-rf", "rf" },
        { "a.lua", "a_lua" },
        { "default", "default-env" },
        { "$(id)", "id_" },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++)
        assert_string_equal(pt_module_name(*state, cases[i][0]), cases[i][1]);
}

static void conda_urls_name_the_channel_however_it_was_recorded(void **state)
{
    static const char *const channels[] = {
        "lab",
        "https://example.org/lab",
        "https://example.org/lab/linux-64/",
        "https://example.org/lab/label/dev/linux-64",
        "file:///srv/lab",
    };
    struct pt_package package = {
        .name = "x264", .version = "1!164", .build = "h1_2", .subdir = "linux-64"
    };
    for (size_t i = 0; i < PT_COUNT(channels); i++) {
        package.channel = channels[i];
        assert_string_equal(pt_package_url(*state, &package),
                            "pkg:conda/x264@1%21164?build=h1_2&channel=lab&subdir=linux-64");
    }
    package.channel = package.build = NULL;
    assert_string_equal(pt_package_url(*state, &package), "pkg:conda/x264@1%21164?subdir=linux-64");
}

static void pypi_urls_fold_case_and_underscores_but_keep_dots(void **state)
{
    const struct pt_package package = {
        .kind = PT_PACKAGE_PIP,
        .name = "Zope.My_Tool",
        .version = "2.1+cu121",
        .build = "py3-none-any",
    };
    assert_string_equal(pt_package_url(*state, &package), "pkg:pypi/zope.my-tool@2.1%2Bcu121");
}

static void only_known_spdx_spellings_become_ids_and_expressions(void **state)
{
    static const char *const cases[][2] = {
        { "MIT", "id" },
        { "GPL-3.0-only WITH GCC-exception-3.1", "expression" },
        { "MIT AND (Zlib OR Apache-2.0)", "expression" },
        { "BSD", "name" },
        { "MIT License", "name" },
        { "MIT MIT-0", "name" },
        { "MIT AND", "name" },
        { "(MIT", "name" },
        { "MIT) AND (Zlib", "name" },
        { "MIT WITH Zlib", "name" },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        pt_auto(json) json_t *licenses = pt_sbom_licenses(*state, cases[i][0]);
        const json_t *only = json_array_get(licenses, 0), *inner = json_object_get(only, "license");
        assert_string_equal(pt_json_get_text(*state, inner ? inner : only, cases[i][1]),
                            cases[i][0]);
    }
}

static void packages_match_by_name_and_kind_and_differ_by_build(void **state)
{
    struct pt_package conda = { .name = "a", .version = "1", .build = "x" };
    struct pt_package rebuilt = { .name = "a", .version = "1", .build = "y" };
    struct pt_package pip = { .kind = PT_PACKAGE_PIP, .name = "a", .version = "1" };
    struct pt_snapshot before = { 0 }, after = { 0 };
    pt_push(*state, &before.packages, &conda);
    pt_push(*state, &after.packages, &pip);
    pt_push(*state, &after.packages, &rebuilt);
    const struct pt_difference difference = pt_compare(*state, &before, &after);
    assert_int_equal(difference.packages.count, 2);
    assert_int_equal(pt_change_of(&difference.packages.items[0]), PT_CHANGED);
    assert_int_equal(pt_change_of(&difference.packages.items[1]), PT_ADDED);
}

static bool differ(struct pt_arena *arena, struct pt_entry a, struct pt_entry b)
{
    struct pt_snapshot before = { 0 }, after = { 0 };
    a.path = b.path = "file";
    pt_push(arena, &before.files, &a);
    pt_push(arena, &after.files, &b);
    const struct pt_difference difference = pt_compare(arena, &before, &after);
    return !pt_difference_is_empty(&difference);
}

static void files_differ_by_what_a_program_would_notice(void **state)
{
    const struct pt_entry file = { .mode = 0644 }, link = { .type = PT_ENTRY_SYMLINK, .link = "a" };
    assert_false(differ(*state, file, (struct pt_entry){ .mode = 0664, .mtime = 5 }));
    assert_false(differ(*state, file, (struct pt_entry){ .type = PT_ENTRY_HARDLINK, .link = "a" }));
    assert_false(differ(*state, link, link));
    assert_true(differ(*state, file, (struct pt_entry){ .mode = 0755 }));
    assert_true(differ(*state, file, (struct pt_entry){ .mode = 0644, .sha256 = { { 1 } } }));
    assert_true(differ(*state, file, link));
    assert_true(differ(*state, link, (struct pt_entry){ .type = PT_ENTRY_SYMLINK, .link = "b" }));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(module_names_are_plain_words),
        arena_test(conda_urls_name_the_channel_however_it_was_recorded),
        arena_test(pypi_urls_fold_case_and_underscores_but_keep_dots),
        arena_test(only_known_spdx_spellings_become_ids_and_expressions),
        arena_test(packages_match_by_name_and_kind_and_differ_by_build),
        arena_test(files_differ_by_what_a_program_would_notice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
