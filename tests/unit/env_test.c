#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../helpers/unit.h"
#include "ptpack/env/content.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "src/env/conda_record.h"
#include "src/env/credentials.h"
#include "src/env/metadata.h"
#include "src/env/pixi_hook.h"

#define HASH_A "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
#define HASH_B "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"

static void credentials_are_cut_and_nothing_else(void **state)
{
    static const char *const cases[][2] = {
        { "https://me:p@ss@host/c", "https://host/c" },
        { "https://me:it's,odd@host/c", "https://host/c" },
        { "+https://host/t/ab-12/c/noarch::x", "+https://host/c/noarch::x" },
        { "['http://a:b@x/t/k', \"http://c@y\"]", "['http://x', \"http://y\"]" },
        { "[http://a:b@x,http://c:d@y/z]", "[http://x,http://y/z]" },
        { "\"https://host/x.conda?Signature=1&a=2\"", "\"https://host/x.conda\"" },
        { "{\"auth\": \"a:\\\"b\", \"url\": \"s3://a:b@c\"}",
          "{\"auth\": \"\", \"url\": \"s3://c\"}" },
        { "https://host/a@b/c?page=2", NULL },
        { "file:///t/channel", NULL },
        { "[\"auth\", \"lib/t/x\"] \"auth\": null ://", NULL },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        const char *clean = pt_cut_credentials(*state, cases[i][0]);
        assert_string_equal(clean ? clean : "as it was", cases[i][1] ? cases[i][1] : "as it was");
    }
}

static struct pt_conda_record parse_record(struct pt_arena *arena, const char *rest, size_t flags)
{
    const char *text = pt_format(arena, "{\"name\": \"n\", \"version\": \"1\", %s}", rest);
    pt_auto(json) json_t *json = json_loads(text, 0, NULL);
    pt_auto(heap) char *laid_out = json_dumps(json, flags);
    struct pt_conda_record record = { 0 };
    struct pt_error err;
    assert_true(pt_conda_record_parse(arena, laid_out, &record, &err));
    return record;
}

static void claims_follow_each_installer_in_any_layout(void **state)
{
    static const size_t layouts[] = { JSON_COMPACT, JSON_INDENT(2), JSON_INDENT(4) };
    static const char rest[] =
        "\"files\": [\"a\", \"b]\", \"c\", \"d\", \"e\"], \"depends\": [\"x >=1\", \"y\"],"
        "\"paths_data\": {\"paths\": ["
        "{\"_path\": \"a\", \"sha256\": \"" HASH_A "\", \"sha256_in_prefix\": \"" HASH_B "\"},"
        "{\"_path\": \"b]\", \"sha256\": \"" HASH_A "\"},"
        "{\"_path\": \"c\", \"sha256\": \"" HASH_A "\", \"prefix_placeholder\": \"/p\"},"
        "{\"_path\": \"d\", \"sha256\": \"" HASH_A "\", \"path_type\": \"softlink\"},"
        "{\"_path\": \"e\"}]}";
    for (size_t i = 0; i < PT_COUNT(layouts); i++) {
        struct pt_conda_record record = parse_record(*state, rest, layouts[i]);
        const struct pt_listed_file *files = record.files.items;
        assert_string_equal(pt_join(*state, &record.depends, ","), "x,y");
        assert_int_equal(record.files.count, 5);
        assert_true(files[0].has_claim && files[0].claim.had_placeholder);
        assert_int_equal(files[0].claim.sha256_in_prefix.bytes[0], 0xbb);
        assert_true(files[1].has_claim && !files[1].claim.had_placeholder);
        assert_false(files[2].has_claim || files[3].has_claim || files[4].has_claim);
    }
}

static void a_record_owns_the_same_files_however_it_is_indented(void **state)
{
    static const size_t layouts[] = { JSON_COMPACT, JSON_INDENT(1), JSON_INDENT(2),
                                      JSON_INDENT(4) };
    static const char rest[] =
        "\"files\": [\"a\", \"only-named\", \"b\", \"last\"],"
        "\"paths_data\": {\"paths\": [{\"_path\": \"a\"}, {\"_path\": \"b\"}]}";
    for (size_t i = 0; i < PT_COUNT(layouts); i++) {
        struct pt_conda_record record = parse_record(*state, rest, layouts[i]);
        pt_strings owned = { 0 };
        pt_each(file, &record.files)
            pt_push(*state, &owned, file->path);
        assert_string_equal(pt_join(*state, &owned, " "), "a b only-named last");
    }
}

static void noarch_files_are_named_as_installed(void **state)
{
    struct pt_conda_record record = parse_record(
        *state,
        "\"noarch\": \"python\", \"files\": [\"lib/python3.9/site-packages/m.py\", \"bin/s\"],"
        "\"paths_data\": {\"paths\": [{\"_path\": \"site-packages/m.py\"},"
        "{\"_path\": \"python-scripts/s\"}]}",
        JSON_INDENT(2));
    assert_int_equal(record.files.count, 2);
    assert_string_equal(record.files.items[0].path, "lib/python3.9/site-packages/m.py");
    assert_string_equal(record.files.items[1].path, "bin/s");
}

static void a_licence_is_a_name_and_never_its_text(void **state)
{
    static const char *const cases[][2] = {
        { "License: BSD\nLicense-Expression: MIT OR Zlib\n", "MIT OR Zlib" },
        { "Name: x\r\nlicense: Apache 2.0\r\n", "Apache 2.0" },
        { "License: Copyright (c) 2005\n  All rights\nClassifier: License :: OSI :: BSD License",
          "BSD License" },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++)
        assert_string_equal(pt_metadata_license(*state, cases[i][0]), cases[i][1]);
    assert_null(pt_metadata_license(*state, "License: UNKNOWN\n\nLicense: in the description"));
}

static void markers_are_read_for_linux_and_the_envs_python(void **state)
{
    (void)state;
    assert_true(pt_requirement_applies("a>=1", "3.12"));
    assert_true(pt_requirement_applies("a; python_version >= '3.9'", "3.12"));
    assert_true(pt_requirement_applies("a; os_name == 'nt' or platform_system==\"Linux\"", "3.12"));
    assert_true(pt_requirement_applies("a; platform_machine == 'x86_64'", "3.12"));
    assert_false(pt_requirement_applies("a; python_version < '3.12'", "3.12"));
    assert_false(
        pt_requirement_applies("a; (os_name != 'nt' and sys_platform == 'darwin')", "3.9"));
    assert_false(pt_requirement_applies("a; extra == 'test'", "3.12"));
}

static void nothing_is_put_behind_a_symlink(void **state)
{
    struct pt_env *env = pt_env_new(*state, "/nowhere/env");
    pt_env_put_content(env, "lib/a", "", 0, 0644);
    pt_env_put_symlink(env, "lib64", "lib");
    pt_env_put_symlink(env, "share", "/outside");
    pt_env_put_content(env, "gone/deep/file", "", 0, 0644);
    pt_env_put_symlink(env, "gone", "lib");
    pt_env_put_content(env, "lib64/b", "", 0, 0644);
    pt_env_put_content(env, "share/c", "", 0, 0644);
    pt_env_sort_files(env);
    pt_strings paths = { 0 };
    pt_each(file, &env->files)
        pt_push(*state, &paths, (*file)->entry.path);
    assert_string_equal(pt_join(*state, &paths, " "), "gone lib lib/a lib/b lib64 share share/c");
}

static const char *random_path(struct pt_arena *arena, uint64_t *seed, size_t kinds)
{
    static const char *const names[] = { "a", "b", "c", "..", "." };
    const char *path = "";
    for (size_t depth = 1 + unit_random(seed, 3); depth; depth--)
        path = pt_path_join(arena, path, names[unit_random(seed, kinds)]);
    return path;
}

static const char *temporary_folder(struct pt_arena *arena)
{
    char *folder = mkdtemp(pt_path_join(arena, pt_temp_folder(), "ptpack-env-XXXXXX"));
    assert_non_null(folder);
    return pt_real_path(arena, folder);
}

static void grow_random_tree(struct pt_arena *arena, uint64_t *seed, const char *top)
{
    struct pt_error err;
    assert_true(pt_make_folders(top, 0755, &err));
    for (int i = 0; i < 20; i++) {
        const char *path = pt_path_join(arena, top, random_path(arena, seed, 3));
        const char *folder = pt_path_parent(arena, path);
        if (!pt_equal(pt_real_path(arena, folder), folder))
            continue;
        size_t kind = unit_random(seed, 4);
        int made = kind == 0   ? mknod(path, S_IFREG | 0644, 0)
                   : kind == 1 ? symlink(random_path(arena, seed, 5), path)
                               : mkdir(path, 0755);
        assert_true(made == 0 || errno == EEXIST || errno == ENOTDIR);
    }
}

static void a_folder_that_is_put_twice_is_listed_once(void **state)
{
    struct pt_env *env = pt_env_new(*state, "/env");
    pt_env_put_symlink(env, "lib/a", "b");
    struct pt_file again = *pt_env_find(env, "lib");
    pt_env_put(env, &again);
    pt_env_sort_files(env);
    assert_int_equal(env->files.count, 2);
    assert_ptr_equal(env->files.items[0], &again);
}

static void paths_resolve_as_the_kernel_resolves_them(void **state)
{
    struct pt_arena *arena = *state;
    const char *folder = temporary_folder(arena);
    struct pt_error err;
    uint64_t seed = 4;
    for (int round = 0; round < 50; round++) {
        const char *top = pt_format(arena, "%s/%d/x/x/x/x/x/x/env", folder, round);
        grow_random_tree(arena, &seed, top);
        struct pt_env *env = pt_env_new(arena, top);
        assert_true(pt_env_put_tree(env, env->top.root, "", top, &err));
        for (int i = 0; i < 100; i++) {
            const char *path = random_path(arena, &seed, 5), *outside;
            const char *real = pt_real_path(arena, pt_path_join(arena, top, path));
            const struct pt_file *file = pt_env_resolve(env, arena, path, &outside);
            if (outside)
                assert_null(pt_path_below(outside, top));
            else
                assert_string_equal(file ? file->source : "nothing", real ? real : "nothing");
        }
    }
    assert_true(pt_remove_tree(AT_FDCWD, folder, &err));
}

static void a_file_that_changes_after_the_walk_is_noticed(void **state)
{
    const char *folder = temporary_folder(*state), *path = pt_path_join(*state, folder, "file");
    struct pt_error err;
    assert_true(pt_write_file(AT_FDCWD, path, "one", 3, 0644, &err));
    struct pt_env *env = pt_env_new(*state, folder);
    struct pt_file *file = pt_env_put_file(env, NULL, "file", path, &err);
    assert_int_equal(link(path, pt_path_join(*state, folder, "shared")), 0);
    assert_true(pt_file_hash(file, &err));

    file->hashed = false;
    assert_int_equal(truncate(path, 2), 0);
    assert_false(pt_file_hash(file, &err));
    assert_non_null(strstr(err.message, "file changed while it was being packed"));
    assert_true(pt_remove_tree(AT_FDCWD, folder, &err));
}

static void pixis_hook_is_read_without_what_serves_this_machine(void **state)
{
    static const char hook[] = "export PATH=\"/p/env/bin:/usr/bin\"\n"
                               "export CONDA_PREFIX='/p/env'\n"
                               "export PIXI_PROJECT_ROOT=/p\nexport PIXI_EXE=/x\n"
                               "export PIXI_ENVIRONMENT_PLATFORMS='win-64,linux-64'\n"
                               ". /p/env/etc/conda/activate.d/a.sh\n"
                               ". \"/p/it's \\$5.sh\"\n"
                               "export CONDA_ENV_SHLVL_2_TOKEN=private\n"
                               "export TWO='a\nexport b'\n"
                               "export PATH=\"/p/bin:$PATH\"\n\n"
                               "# shellcheck shell=bash\npixi() {\n    it's\n}\n";
    struct pt_error err;
    pt_pixi_steps steps = { 0 };
    assert_true(pt_pixi_hook_parse(*state, hook, &steps, &err));
    assert_int_equal(steps.count, 5);
    assert_string_equal(steps.items[0].word, pt_shell_quote(*state, "linux-64,win-64"));
    assert_null(steps.items[2].name);
    assert_string_equal(steps.items[2].word, "/p/it's $5.sh");
    assert_string_equal(steps.items[3].word, "'a\nexport b'");
    assert_string_equal(steps.items[4].word, "\"/p/bin:$PATH\"");

    static const char *const bad[] = { "", "export A='open\n", "export =1", "alias a=b", "''" };
    for (size_t i = 0; i < PT_COUNT(bad); i++)
        assert_false(pt_pixi_hook_parse(*state, bad[i], &steps, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(credentials_are_cut_and_nothing_else),
        arena_test(claims_follow_each_installer_in_any_layout),
        arena_test(a_record_owns_the_same_files_however_it_is_indented),
        arena_test(noarch_files_are_named_as_installed),
        arena_test(a_licence_is_a_name_and_never_its_text),
        cmocka_unit_test(markers_are_read_for_linux_and_the_envs_python),
        arena_test(nothing_is_put_behind_a_symlink),
        arena_test(a_folder_that_is_put_twice_is_listed_once),
        arena_test(paths_resolve_as_the_kernel_resolves_them),
        arena_test(a_file_that_changes_after_the_walk_is_noticed),
        arena_test(pixis_hook_is_read_without_what_serves_this_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
