/* A system in a folder, and the loader model on it. The folder borrows this machine's libc. */
#include <elf.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <unistd.h>

#include "../helpers/unit.h"
#include "ptpack/loader/loader.h"
#include "ptpack/loader/tokens.h"
#include "ptpack/platform/glibc.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

static void copy_into(struct pt_arena *arena, const char *root, const char *path,
                      const char *source)
{
    struct pt_error err;
    pt_auto(buffer) struct pt_buffer bytes = { 0 };
    const char *copy = pt_format(arena, "%s%s", root, path);
    assert_true(pt_make_folders(pt_path_parent(arena, copy), 0755, &err));
    assert_true(pt_read_file(AT_FDCWD, source, 64 * PT_MIB, &bytes, &err));
    assert_true(pt_write_file(AT_FDCWD, copy, bytes.bytes, bytes.size, 0755, &err));
}

static const char *own_library(const struct pt_system *laptop, const char *name)
{
    const char *path = pt_system_find_library(laptop, NULL, name);
    assert_non_null(path);
    return path;
}

/* Laid out as Red Hat's, with absolute symlinks, and with libm in a private folder alone. */
static const struct pt_system *make_system(struct pt_arena *arena)
{
    const struct pt_system *laptop = pt_system_open(arena, "/");
    char *root = mkdtemp(pt_format(arena, "%s/system-XXXXXX", pt_temp_folder()));
    assert_non_null(root);
    const char *loader = pt_standard_loader(laptop->arch);
    copy_into(arena, root, "/usr/lib64/libc-real.so", own_library(laptop, "libc.so.6"));
    copy_into(arena, root, "/opt/math/libm.so.6", own_library(laptop, "libm.so.6"));
    copy_into(arena, root, pt_format(arena, "/usr%s", loader), loader);
    assert_int_equal(symlink("/usr/lib64", pt_path_join(arena, root, "lib64")), 0);
    assert_int_equal(symlink("../../usr/lib", pt_path_join(arena, root, "lib")), 0);
    assert_int_equal(
        symlink("/lib64/libc-real.so", pt_path_join(arena, root, "usr/lib64/libc.so.6")), 0);
    assert_int_equal(symlink("/loop", pt_path_join(arena, root, "loop")), 0);
    return pt_system_open(arena, root);
}

static void remove_system(const struct pt_system *system)
{
    struct pt_error err;
    assert_true(pt_remove_tree(AT_FDCWD, system->root, &err));
}

static void the_system_at_the_top_has_the_glibc_that_runs_us(void **state)
{
    assert_string_equal(pt_system_open(*state, "/")->glibc, gnu_get_libc_version());
}

static void a_system_in_a_folder_is_read_without_leaving_it(void **state)
{
    const struct pt_system *system = make_system(*state);
    assert_string_equal(system->arch, pt_system_open(*state, "/")->arch);
    assert_string_equal(system->glibc, gnu_get_libc_version());
    assert_string_equal(pt_join(*state, &system->default_folders, ":"), "/lib64:/usr/lib64");
    assert_string_equal(pt_system_path(system, "/../lib64/./libc.so.6"),
                        pt_path_join(*state, system->root, "usr/lib64/libc-real.so"));
    assert_false(pt_system_has_file(system, "/../../etc/passwd"));
    assert_false(pt_system_has_file(system, "/loop"));
    remove_system(system);
}

static void a_folder_without_a_loader_is_no_system(void **state)
{
    const struct pt_system *system = pt_system_open(*state, "/proc/self");
    assert_null(system->arch);
    assert_null(system->glibc);
}

static void folders_below_the_default_ones_are_the_systems_too(void **state)
{
    assert_true(pt_is_default_folder(*state, "/usr/lib64/"));
    assert_true(pt_is_default_folder(*state, "/usr/lib/aarch64-linux-gnu"));
    assert_false(pt_is_default_folder(*state, "/usr/lib/x86_64-linux-gnu/blas"));
    assert_true(pt_is_system_path(*state, "/usr/lib/x86_64-linux-gnu/blas/libblas.so.3"));
    assert_false(pt_is_system_path(*state, "/usr/lib/../local/lib/libblas.so.3"));
    assert_false(pt_is_system_path(*state, "/usr/libexec/libblas.so.3"));
}

static void what_users_install_is_not_the_distributions(void **state)
{
    assert_true(pt_is_distribution_path("/lib32/libc.so.6"));
    assert_true(pt_is_distribution_path("/usr/localized"));
    assert_false(pt_is_distribution_path("/usr/local/bin/nvcc"));
    assert_false(pt_is_distribution_path("/library"));
    assert_true(pt_is_standard_folder(*state, "/usr/local/lib"));
    assert_true(pt_is_standard_folder(*state, "/usr/lib/aarch64-linux-gnu"));
    assert_false(pt_is_standard_folder(*state, "/usr/local/cuda"));
    assert_false(pt_is_standard_folder(*state, "/usr/lib/cpython-3.12.4-linux-x86_64-gnu"));
}

static void a_library_is_found_by_the_variable_and_then_by_default(void **state)
{
    const struct pt_system *system = make_system(*state);
    assert_null(pt_system_find_library(system, NULL, "libm.so.6"));
    assert_string_equal(pt_system_find_library(system, "/none;/opt/math", "libm.so.6"),
                        "/opt/math/libm.so.6");
    assert_string_equal(pt_system_find_library(system, "/opt/math", "libc.so.6"),
                        "/lib64/libc.so.6");
    remove_system(system);
}

static void tokens_are_expanded_as_the_loader_does(void **state)
{
    pt_strings paths = pt_expand_tokens(*state, "${ORIGIN}/../$LIB/$ORIGINAL", "/a", "x86_64");
    assert_string_equal(pt_join(*state, &paths, " "),
                        "/a/../lib64/$ORIGINAL /a/../lib/x86_64-linux-gnu/$ORIGINAL");
    assert_int_equal(pt_expand_tokens(*state, "lib/$ORIGIN", "/a", "x86_64").count, 0);
}

static const char *as_spelt(const void *owner, struct pt_arena *arena, const char *location)
{
    (void)owner;
    return pt_strdup(arena, location);
}

static void the_model_takes_libraries_from_the_system_that_it_is_given(void **state)
{
    const struct pt_system *system = make_system(*state);
    const struct pt_elf_facts *libc = pt_system_read_elf(system, "/lib64/libc.so.6");
    struct pt_elf_facts program = {
        .machine = libc->machine,
        .is_64_bit = libc->is_64_bit,
        .type = ET_EXEC,
        .runpath = { "/opt/math", 0 },
    };
    pt_push(*state, &program.needed, "libm.so.6");
    pt_push(*state, &program.needed, "libresolv.so.2");
    struct pt_file_set files = { .arch = system->arch, .follow = as_spelt };
    pt_push(*state, &files.elf_files,
            (struct pt_loader_file){ .path = "bin/a", .facts = &program });

    struct pt_error err;
    struct pt_loader_input input = { .files = &files, .system = system };
    pt_auto(loader) struct pt_loader *loader = pt_loader_run(*state, &input, &err);
    pt_outside_needs needs = pt_loader_outside_needs(loader, "bin/a");
    assert_int_equal(needs.count, 2);
    assert_string_equal(needs.items[0].path, "/opt/math/libm.so.6");
    assert_true(needs.items[0].is_private);
    assert_null(needs.items[1].path);

    needs = pt_loader_outside_needs(loader, "/opt/math/libm.so.6");
    assert_string_equal(needs.items[0].path, "/lib64/libc.so.6");
    assert_false(needs.items[0].is_private);
    remove_system(system);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(the_system_at_the_top_has_the_glibc_that_runs_us),
        arena_test(a_system_in_a_folder_is_read_without_leaving_it),
        arena_test(a_folder_without_a_loader_is_no_system),
        arena_test(folders_below_the_default_ones_are_the_systems_too),
        arena_test(what_users_install_is_not_the_distributions),
        arena_test(a_library_is_found_by_the_variable_and_then_by_default),
        arena_test(tokens_are_expanded_as_the_loader_does),
        arena_test(the_model_takes_libraries_from_the_system_that_it_is_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
