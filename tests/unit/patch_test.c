#include "ptpack/bundle/patch.h"

#include <string.h>

#include "src/pack/predecessors.h"
#include "tests/helpers/unit.h"

static pt_entries files_at(struct pt_arena *arena, const char *paths)
{
    pt_strings names = pt_split(arena, paths, ' ');
    pt_strings_sort(&names);
    pt_entries entries = { 0 };
    pt_each(name, &names) {
        struct pt_entry *entry = pt_new(arena, struct pt_entry);
        entry->path = *name;
        pt_push(arena, &entries, entry);
    }
    return entries;
}

static void a_predecessor_differs_only_in_versions(void **state)
{
    static const struct {
        const char *base, *now, *path, *predecessor;
    } cases[] = {
        { "a1 a2", "a2", "a2", "a2" },
        { "libz.so.1.3", "libz.so.1.3.1", "libz.so.1.3.1", "libz.so.1.3" },
        { "py3.9/cp1250.py py3.9/cp1251.py", "py3.10/cp1250.py py3.10/cp1251.py",
          "py3.10/cp1250.py", "py3.9/cp1250.py" },
        { "numpy-2.5.3-py312he827f4e_0.json scipy-1.18.0-py312h106c528_1.json",
          "numpy-2.6.0rc1-py312h0ab1cde_0.json", "numpy-2.6.0rc1-py312h0ab1cde_0.json",
          "numpy-2.5.3-py312he827f4e_0.json" },
        { "h5py-3.1.dist-info/RECORD py4j-0.1.dist-info/RECORD", "h5py-3.2.dist-info/RECORD",
          "h5py-3.2.dist-info/RECORD", "h5py-3.1.dist-info/RECORD" },
        { "part-1", "part-1 part-2", "part-2", NULL },
        { "libfoo.so.1", "libbar.so.1", "libbar.so.1", NULL },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        const pt_entries base = files_at(*state, cases[i].base);
        const pt_entries now = files_at(*state, cases[i].now);
        const struct pt_entry *found = pt_predecessor_of(pt_predecessors_new(*state, &base, &now),
                                                         pt_entries_find(&now, cases[i].path));
        assert_string_equal(found ? found->path : "none", cases[i].predecessor ?: "none");
    }
}

/* The halves change places, so every match is as far away as it can be. */
static void a_patch_reaches_across_the_whole_old_file(void **state)
{
    static const size_t halves[] = { 40, 70000, 3 * PT_MIB };
    uint64_t seed = 1;
    struct pt_error err;
    for (size_t i = 0; i < PT_COUNT(halves); i++) {
        const size_t half = halves[i], size = 2 * half;
        char *bytes = pt_alloc(*state, 2 * size);
        for (size_t at = 0; at < size; at++)
            bytes[at] = (char)unit_random(&seed, 256);
        memcpy(mempcpy(bytes + size, bytes + half, half), bytes, half);
        const struct pt_patch_input input = { bytes, size, size };
        const struct pt_buffer old = { bytes, size, size };
        pt_auto(buffer) struct pt_buffer patch = { 0 };
        pt_auto(buffer) struct pt_buffer result = { 0 };
        assert_true(pt_patch_make(&input, 1, size, &patch, &err));
        assert_in_range(patch.size, 1, 40 + size / 100);
        assert_true(pt_patch_apply(&old, &patch, size, &result, &err));
        assert_int_equal(result.size, size);
        assert_true(memcmp(result.bytes, bytes + size, size) == 0);

        assert_false(pt_patch_apply(&old, &patch, size - 1, &result, &err));
        assert_int_equal(err.status, PT_DAMAGED);
        assert_true(pt_patch_make(&input, 1, size, &patch, &err));
        assert_true(pt_patch_apply(&old, &patch, 2 * size, &result, &err));
        assert_int_equal(result.size, 2 * size);
        assert_true(memcmp(result.bytes + size, bytes + size, size) == 0);
        assert_true(pt_patch_make(&input, 1, patch.size + 1, &patch, &err));
        assert_int_equal(patch.size, 0);
    }
}

static void only_bytecode_relies_on_bytecode(void **state)
{
    (void)state;
    const struct pt_entry cached = { .path = "__pycache__/a.pyc" }, only = { .path = "a.pyc" };
    assert_true(pt_may_patch(&cached, &only));
    assert_false(pt_may_patch(&only, &cached));
}

static void a_malformed_table_is_refused(void **state)
{
    static const char *const tables[] = {
        "{\"path\":\"a\",\"size\":1}",
        "{\"path\":\"a\"}\n",
        "{\"path\":\"a\",\"size\":-1}\n",
        "{\"path\":\"a\",\"size\":9000000000}\n",
        "{\"path\":\"a\",\"size\":1,\"from\":2}\n",
        "{\"path\":\"a\",\"size\":1}\n{\"path\":\"a\",\"size\":1}\n",
    };
    for (size_t i = 0; i < PT_COUNT(tables); i++) {
        pt_patch_table table;
        struct pt_error err;
        assert_false(pt_patch_table_read(*state, tables[i], strlen(tables[i]), &table, &err));
        assert_int_equal(err.status, PT_DAMAGED);
    }
}

static struct pt_buffer list_of(struct pt_arena *arena, const char *paths, const char *changed)
{
    pt_entries entries = files_at(arena, paths);
    struct pt_buffer text = { 0 };
    pt_each(entry, &entries) {
        (*entry)->type = PT_ENTRY_FOLDER;
        (*entry)->mtime = pt_equal((*entry)->path, changed);
        pt_entry_write(*entry, &text);
    }
    return text;
}

/* In a line, a! comes before a. */
static void a_list_takes_only_the_same_lines_from_its_base(void **state)
{
    pt_auto(buffer) struct pt_buffer old = list_of(*state, ".ptpack a a! changed gone z", "");
    pt_auto(buffer) struct pt_buffer new = list_of(*state, ".ptpack a! b changed z zz", "changed");
    pt_entries base, entries;
    struct pt_error err;
    assert_true(pt_entries_read(*state, old.bytes, old.size, &base, &err));
    assert_true(pt_entries_read_after(*state, new.bytes, new.size,
                                      &(struct pt_known_list){ &old, &base }, &entries, &err));
    pt_auto(buffer) struct pt_buffer again = { 0 };
    assert_true(pt_entries_write(&entries, &again, &err));
    assert_string_equal(again.bytes, new.bytes);

    pt_entries_find(&base, "z")->package = "not parsed";
    assert_true(pt_entries_read_after(*state, new.bytes, new.size,
                                      &(struct pt_known_list){ &old, &base }, &entries, &err));
    assert_string_equal(pt_entries_find(&entries, "z")->package, "not parsed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(a_predecessor_differs_only_in_versions),
        arena_test(a_patch_reaches_across_the_whole_old_file),
        arena_test(only_bytecode_relies_on_bytecode),
        arena_test(a_malformed_table_is_refused),
        arena_test(a_list_takes_only_the_same_lines_from_its_base),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
