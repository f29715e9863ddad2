#include "../helpers/relocation.h"
#include "ptpack/relocate/prefix.h"

enum {
    PLACEHOLDER_SIZE = 255,
    ROUNDS = 400,
};

static const char *random_prefix(struct pt_arena *arena, uint64_t *seed)
{
    static const char *const pieces[] = { "a", "env", "/x", "环境", " b", "-1.2", "\xe9", "/e/a" };
    const char *prefix = "/e/a";
    for (size_t size = unit_random(seed, 250); strlen(prefix) < size;)
        prefix = pt_format(arena, "%s%s", prefix, pieces[unit_random(seed, PT_COUNT(pieces))]);
    return prefix;
}

/* The file that conda would install at `prefix`. The same seed gives the same package. */
static struct bytes install(struct pt_arena *arena, uint64_t seed, bool is_binary,
                            const char *prefix)
{
    pt_auto(buffer) struct pt_buffer file = { 0 };
    for (size_t strings = 1 + unit_random(&seed, 12); strings; strings--) {
        size_t filler = unit_random(&seed, unit_random(&seed, 8) ? 40 : 150000), padding = 1;
        memset(pt_buffer_reserve(&file, filler), 'A' + (int)strings, filler);
        file.size += filler;
        for (size_t paths = unit_random(&seed, 4); paths; paths--) {
            pt_buffer_printf(&file, ":%s%s", prefix, unit_random(&seed, 2) ? "/lib\xff" : "");
            padding += PLACEHOLDER_SIZE - strlen(prefix);
        }
        for (padding += unit_random(&seed, 9); is_binary && padding; padding--)
            pt_buffer_append(&file, "", 1);
        pt_buffer_printf(&file, "\n");
    }
    return (struct bytes){ pt_memdup(arena, file.bytes, file.size), file.size };
}

static void assert_same(struct bytes a, struct bytes b)
{
    assert_int_equal(a.size, b.size);
    assert_int_equal(memcmp(a.start, b.start, a.size), 0);
}

static void through_json(struct pt_arena *arena, struct pt_entry *entry)
{
    pt_auto(json) json_t *json = pt_records_to_json(&entry->records);
    struct pt_error err;
    assert_true(pt_records_from_json(arena, json, entry->size, &entry->records, &err));
}

static void a_to_b_to_c_equals_a_fresh_install_at_c(void **state)
{
    (void)state;
    for (uint64_t round = 0, seed = 1; round < ROUNDS; round++) {
        pt_auto(arena) struct pt_arena *arena = pt_arena_new();
        const char *a = random_prefix(arena, &seed), *b = random_prefix(arena, &seed);
        const char *c = random_prefix(arena, &seed);
        bool is_binary = round % 3 == 0, had_placeholder = round % 3 < 2;
        struct bytes packed = install(arena, seed, is_binary, a);
        struct pt_entry entry = plan_entry(arena, a, packed, had_placeholder);
        through_json(arena, &entry);
        struct bytes at_c = moved(arena, &entry, moved(arena, &entry, packed, NULL, b), b, c);
        assert_same(at_c, moved(arena, &entry, packed, NULL, c));
        assert_same(at_c, install(arena, seed, is_binary, c));
        assert_same(moved(arena, &entry, at_c, c, NULL), packed);
    }
}

static void scripts_come_out_alike_by_any_way(void **state)
{
    static const char *const rests[] = { "", "\n", " -E\n# coding: gbk\nx\n", "\n# coding: gbk" };
    for (uint64_t round = 0, seed = 2; round < ROUNDS; round++) {
        const char *a = random_prefix(*state, &seed), *b = random_prefix(*state, &seed);
        const char *c = random_prefix(*state, &seed);
        struct bytes packed =
            text_bytes(pt_format(*state, "#!%s/bin/python%s", a, rests[round % 4]));
        struct pt_entry entry = plan_entry(*state, a, packed, false);
        assert_true(entry.records.count && entry.records.items[0].kind == PT_RECORD_SHEBANG);
        struct bytes at_c = moved(*state, &entry, moved(*state, &entry, packed, NULL, b), b, c);
        assert_same(at_c, moved(*state, &entry, packed, NULL, c));
        assert_same(moved(*state, &entry, at_c, c, NULL), packed);
    }
}

static void any_changed_byte_is_noticed(void **state)
{
    char packed[300] = "\1/e/a/lib";
    struct pt_entry entry =
        plan_entry(*state, "/e/a", (struct bytes){ packed, sizeof packed }, true);
    struct pt_placement placement = { .prefix = "/new" };
    struct bytes good =
        moved(*state, &entry, (struct bytes){ packed, sizeof packed }, NULL, "/new");
    for (size_t i = 0; i <= good.size; i++) {
        char *bad = pt_memdup(*state, good.start, good.size);
        bad[i] ^= 1;
        pt_auto(fd) int in = memory_file((struct bytes){ bad, PT_MAX(good.size, i + 1) });
        struct pt_error err;
        assert_false(pt_rewrite(&entry, in, &placement, -1, &placement, &err));
        assert_int_equal(err.status, PT_DAMAGED);
    }
}

static void room_comes_from_the_placeholder_and_not_from_the_nuls(void **state)
{
    char roomy[4000] = "/e/a/lib:/e/a/bin", tight[4000] = "/e/a/lib";
    tight[100] = 'x';
    struct pt_entry entry = plan_entry(*state, "/e/a", (struct bytes){ roomy, sizeof roomy }, true);
    pt_entries entries = { 0 };
    pt_push(*state, &entries, &entry);
    assert_int_equal(pt_longest_prefix(&entries), PLACEHOLDER_SIZE);
    entry = plan_entry(*state, "/e/a", (struct bytes){ tight, sizeof tight }, true);
    assert_int_equal(entry.records.count, 0);
}

static void maps_reach_outside_folders_and_never_the_tree(void **state)
{
    struct pt_record record = { .kind = PT_RECORD_SEARCH_PATH, .max_length = 200, .packed = "" };
    pt_push(*state, &record.parts, "/opt/mpi/lib:/opt/mpi2:$ORIGIN:");
    pt_push(*state, &record.parts, "/opt/mpi:/opt/x/../mpi/lib:/opt/blas");
    struct pt_placement placement = { .prefix = "/opt/env" };
    struct pt_error err;
    assert_true(pt_placement_add_map(*state, &placement, "/opt/mpi/=/sw/mpi/", &err));
    assert_true(pt_placement_add_map(*state, &placement, "/opt/blas=/sw/a=b", &err));
    assert_true(pt_placement_add_map(*state, &placement, "/opt/mpi/lib=/sw/lib64", &err));
    pt_auto(buffer) struct pt_buffer string = { 0 };
    pt_render_string(&record, &placement, &string);
    assert_string_equal(string.bytes,
                        "/sw/lib64:/opt/mpi2:$ORIGIN:/opt/env/opt/mpi:/sw/lib64:/sw/a=b");
}

static void malformed_maps_are_wrong_usage(void **state)
{
    static const char *const cases[] = { "", "/a", "/a=", "=/b", "a=/b", "/a=b", "/taken=/other" };
    struct pt_placement placement = { 0 };
    struct pt_error err;
    assert_true(pt_placement_add_map(*state, &placement, "/taken=/b", &err));
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        assert_false(pt_placement_add_map(*state, &placement, cases[i], &err));
        assert_int_equal(err.status, PT_USAGE);
    }
}

/* Its form takes two bytes. */
#define SERIES(offsets, kind, steps)                                                               \
    "'kind':'series','offsets':[" offsets "],'forms':[{'kind':'" kind                              \
    "','packed':'ab','parts':['']}],'steps':'" steps "'"

static void unsound_records_are_refused(void **state)
{
    static const char *const cases[][2] = {
        { "'kind':'magic','offsets':[0],'packed':'ab','parts':['']", "unknown kind" },
        { "'kind':'text','offsets':[9],'packed':'ab','parts':['']", "outside" },
        { "'kind':'text','offsets':[-1],'packed':'ab','parts':['']", "outside" },
        { "'kind':'text','offsets':[0,1],'packed':'ab','parts':['']", "overlap" },
        { "'kind':'text','offsets':[0],'packed':'','parts':['']", "malformed" },
        { "'kind':'text','offsets':[0],'packed':'ab','parts':[1]", "malformed" },
        { "'kind':'shebang','offsets':[0],'packed':'ab','parts':['#!']", "malformed" },
        { "'kind':'padded','offsets':[0],'room':1,'packed':'ab','parts':['']", "malformed" },
        { "'kind':'padded','offsets':[0],'room':10,'packed':'ab','parts':['']", "outside" },
        { SERIES("9", "text", "eJxjYAAAAAIAAQ=="), "outside" },
        { SERIES("0,4", "text", "eJxjYAAAAAIAAQ=="), "malformed" },
        { SERIES("0", "outside", "eJxjYAAAAAIAAQ=="), "malformed" },
        { SERIES("0", "text", "eJzjZAAAABQACg=="), "malformed" }, /* a gap of 9 */
        { SERIES("0", "text", "eJxjYAQAAAMAAg=="), "malformed" }, /* a second form */
        { SERIES("0", "text", "eJxjYAAA"), "malformed" },         /* cut short */
        { SERIES("0", "text", "===="), "malformed" },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        pt_strings pieces = pt_split(*state, pt_format(*state, "[{%s}]", cases[i][0]), '\'');
        pt_auto(json) json_t *json = json_loads(pt_join(*state, &pieces, "\""), 0, NULL);
        pt_records records;
        struct pt_error err;
        assert_false(pt_records_from_json(*state, json, 10, &records, &err));
        assert_int_equal(err.status, PT_DAMAGED);
        assert_non_null(strstr(err.message, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_to_b_to_c_equals_a_fresh_install_at_c),
        arena_test(scripts_come_out_alike_by_any_way),
        arena_test(any_changed_byte_is_noticed),
        arena_test(room_comes_from_the_placeholder_and_not_from_the_nuls),
        arena_test(maps_reach_outside_folders_and_never_the_tree),
        arena_test(malformed_maps_are_wrong_usage),
        arena_test(unsound_records_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
