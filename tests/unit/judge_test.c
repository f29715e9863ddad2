/* The judge and the needs' JSON, on needs written out here with ' for ". */
#include "../helpers/unit.h"

#include <string.h>

#include "ptpack/rules/judge.h"

#define PAGES_4K "'alignment':4096,'largest_page':4096"
#define LIBC_2_25                                                                                  \
    "{'name':'libc.so.6','laptop_path':'/lib/libc.so.6',"                                          \
    "'versions':[{'name':'GLIBC_2.25','symbols':['getrandom']}]}"

static const char *const every_field =
    "{'arch':'x86_64','laptop_glibc':'2.36','glibc_kernel':'3.2.0','elf_count':3,"
    "'shebangs':[{'program':'bash','file':'bin/mpicc','package':0,'count':2}],"
    "'sysroot':{'glibc':'2.34','package':0},"
    "'packages':[{'kind':'conda','name':'bee','version':'1'}],"
    "'objects':[{'path':'ext.so','package':0,'role':'extension','load':'extension','parent':1,"
    "'gates':{" PAGES_4K ",'relr':true},'dlopened':true,"
    "'links':[" LIBC_2_25 ",{'name':'liba.so','provider':1,'search':'runpath','dlopened':true,"
    "'versions':[{'name':'A_2','absent':true,'met_later':['two']}]},"
    "{'name':'libmpi.so','laptop_path':'/opt/libmpi.so','outside_folders':['/"
    "opt'],'private':true}],"
    "'scopes':[['libc.so.6']],"
    "'loose_symbols':[{'name':'stat','library':'libc.so.6','since':'GLIBC_2.33'}],"
    "'undefined':{'symbols':['one'],'count':1,'load':'extension'}},"
    "{'path':'lib/liba.so','parent':0,'minimum_kernel':'4.4.0','gates':{" PAGES_4K "},"
    "'links':[{'name':'libc2.so','obstacle':'not-library','namesake':'lib/libc2.so'}]}]}";

static json_t *parse(struct pt_arena *arena, const char *text)
{
    char *quoted = pt_strdup(arena, text);
    for (char *at = quoted; (at = strchr(at, '\''));)
        *at = '"';
    json_t *json = json_loads(quoted, 0, NULL);
    assert_non_null(json);
    json_object_set_new(json, "gpu", pt_gpu_stack_to_json(&(struct pt_gpu_stack){ 0 }));
    return json;
}

static struct pt_verdict verdict_on(struct pt_arena *arena, const char *text,
                                    const struct pt_target *target)
{
    pt_auto(json) json_t *json = parse(arena, text);
    struct pt_needs needs;
    struct pt_error err;
    assert_true(pt_needs_from_json(arena, json, &needs, &err));
    struct pt_verdict verdict;
    pt_judge(arena, &needs, target, &(struct pt_policy){ 0 }, &verdict);
    return verdict;
}

/* "error page-size, note shebang" for needs with one file. */
static const char *findings_on(struct pt_arena *arena, const char *arch, const char *object,
                               struct pt_target target)
{
    const char *text = pt_format(arena, "{'arch':'%s','objects':[{%s}]}", arch, object);
    struct pt_verdict verdict = verdict_on(arena, text, &target);
    pt_strings names = { 0 };
    pt_each(finding, &verdict.findings)
        pt_push(arena, &names,
                pt_format(arena, "%s %s", pt_severity_name(finding->severity), finding->rule));
    return pt_join(arena, &names, ", ");
}

#define assert_finds(expected, arch, object, ...)                                                  \
    assert_string_equal(findings_on(*state, arch, object, (struct pt_target){ __VA_ARGS__ }),      \
                        expected)

static void needs_are_written_as_they_were_read(void **state)
{
    pt_auto(json) json_t *json = parse(*state, every_field);
    struct pt_needs needs;
    struct pt_error err;
    assert_true(pt_needs_from_json(*state, json, &needs, &err));
    pt_auto(json) json_t *again = pt_needs_to_json(&needs);
    assert_true(json_equal(json, again));
}

static void needs_that_contradict_themselves_are_damaged(void **state)
{
    static const struct {
        const char *text, *key;
    } cases[] = {
        { "{'objects':[{'path':'a','parent':1}]}", "parent" },
        { "{'objects':[{'path':'a','package':0}]}", "package" },
        { "{'objects':[{'path':'a','links':[{'name':'b','provider':-1}]}]}", "provider" },
        { "{'objects':[{'path':'a','role':'boss'}]}", "role" },
        { "{'objects':[{'path':'a','scopes':[[7]]}]}", "scopes" },
        { "{'objects':[{}]}", "path" },
        { "{'objects':{}}", "objects" },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        pt_auto(json) json_t *json = parse(*state, cases[i].text);
        struct pt_needs needs;
        struct pt_error err;
        assert_false(pt_needs_from_json(*state, json, &needs, &err));
        assert_int_equal(err.status, PT_DAMAGED);
        assert_non_null(strstr(err.message, cases[i].key));
    }
}

static void drop_some_keys(json_t *json, uint64_t *seed)
{
    const char *key;
    json_t *value;
    void *next;
    size_t i;
    json_array_foreach(json, i, value)
        drop_some_keys(value, seed);
    json_object_foreach_safe(json, next, key, value)
    {
        if (unit_random(seed, 12) == 0)
            json_object_del(json, key);
        else
            drop_some_keys(value, seed);
    }
}

static void any_needs_that_can_be_read_can_be_judged(void **state)
{
    const struct pt_target targets[] = {
        { .glibc = "2.17", .kernel = "3.10", .probed = true },
        { .glibc = "2.28", .lenient_loader = true },
        { .is_musl = true, .arch = "aarch64" },
    };
    uint64_t seed = 1;
    size_t judged = 0;
    for (size_t round = 0; round < 3000; round++) {
        pt_auto(json) json_t *json = parse(*state, every_field);
        drop_some_keys(json, &seed);
        struct pt_needs needs;
        struct pt_error err;
        struct pt_verdict verdict;
        if (!pt_needs_from_json(*state, json, &needs, &err))
            continue;
        pt_judge(*state, &needs, &targets[round % PT_COUNT(targets)], &(struct pt_policy){ 0 },
                 &verdict);
        pt_each(finding, &verdict.findings)
            assert_null(strstr(finding->message, "(null)"));
        judged++;
    }
    assert_true(judged > 100);
}

static void large_pages_need_aligned_segments(void **state)
{
    const char *small = "'path':'a.so','gates':{" PAGES_4K "}";
    assert_finds("error page-size", "aarch64", small, .glibc = "2.28", .page_size = 65536);
    assert_finds("warning page-size", "aarch64", small, .glibc = "2.28");
    assert_finds("", "aarch64", small, .glibc = "2.28", .page_size = 4096);
    assert_finds("", "x86_64", small, .glibc = "2.28");

    const char *understated = "'path':'a.so','gates':{'alignment':4096,'largest_page':65536}";
    assert_finds("error page-size", "aarch64", understated, .glibc = "2.34", .page_size = 65536);
    assert_finds("", "aarch64", understated, .glibc = "2.35", .page_size = 65536);
}

static void a_cpu_level_counts_unless_the_loader_has_a_plainer_twin(void **state)
{
    const char *plain = "'path':'lib/a.so','gates':{" PAGES_4K ",'cpu_level':4}";
    assert_finds("error cpu-level", "x86_64", plain, .glibc = "2.17", .cpu_level = 3);
    assert_finds("", "x86_64", plain, .glibc = "2.34", .cpu_level = 4);

    const char *variant = "'path':'lib/glibc-hwcaps/x86-64-v4/a.so',"
                          "'gates':{" PAGES_4K ",'cpu_level':4},'links':[" LIBC_2_25 "]";
    assert_finds("", "x86_64", variant, .glibc = "2.34", .cpu_level = 3);
    assert_finds("", "x86_64", variant, .glibc = "2.17", .cpu_level = 4);
}

static void only_a_known_kernel_refuses_a_static_program(void **state)
{
    const char *program = "'path':'bin/a','role':'program','static':true,"
                          "'minimum_kernel':'3.2.0','gates':{" PAGES_4K "}";
    assert_finds("error kernel", "x86_64", program, .glibc = "2.12", .kernel = "2.6.32-754.el6");
    assert_finds("warning kernel", "x86_64", program, .glibc = "2.12", .kernel = "2.6.32",
                 .unverified = PT_FIGURE_KERNEL);
    assert_finds("", "x86_64", program, .glibc = "2.17", .kernel = "3.10.0");
}

static void packed_relocations_without_their_marker_suit_no_loader(void **state)
{
    const char *library =
        "'path':'a.so','gates':{" PAGES_4K ",'relr':true},'links':[" LIBC_2_25 "]";
    assert_finds("error packed-relocations", "x86_64", library, .glibc = "2.39");
    assert_finds("", "x86_64", "'path':'a.so','gates':{" PAGES_4K ",'relr':true}", .glibc = "2.36");
}

static void a_musl_target_takes_musl_files_alone(void **state)
{
    assert_finds("error libc", "x86_64",
                 "'path':'a.so','gates':{" PAGES_4K "},'links':[" LIBC_2_25 "]", .is_musl = true);
    assert_finds("", "x86_64", "'path':'a.so','links':[{'name':'libc.musl-x86_64.so.1'}]",
                 .is_musl = true);
}

static void the_carried_glibc_is_the_loader_and_needs_its_kernel(void **state)
{
    const char *needs = "{'arch':'x86_64','carried_glibc':'2.36','glibc_kernel':'3.2.0','objects':["
                        "{'path':'a.so','gates':{" PAGES_4K ",'misaligned':true}}]}";
    struct pt_target target = { .glibc = "2.12", .kernel = "3.10.0" };
    assert_int_equal(verdict_on(*state, needs, &target).findings.count, 0);
    target.kernel = "2.6.32";
    struct pt_verdict verdict = verdict_on(*state, needs, &target);
    assert_false(pt_verdict_ok(&verdict));
    assert_string_equal(verdict.findings.items[0].rule, "kernel");
}

static void glibc_is_not_offered_for_carrying_to_a_kernel_too_old_for_it(void **state)
{
    struct pt_target target = { .glibc = "2.12", .kernel = "3.10.0" };
    const char *needs = "{'arch':'x86_64','laptop_glibc':'2.36','glibc_kernel':'3.2.0','objects':["
                        "{'path':'bin/a','role':'program','interpreter':'/lib64/"
                        "ld-linux-x86-64.so.2','gates':{" PAGES_4K "},'links':[" LIBC_2_25 "]}]}";
    assert_true(verdict_on(*state, needs, &target).findings.items[0].ways_out & PT_WAY_CARRY_GLIBC);
    target.kernel = "2.6.32";
    assert_false(verdict_on(*state, needs, &target).findings.items[0].ways_out &
                 PT_WAY_CARRY_GLIBC);
}

static void a_sysroot_is_offered_where_the_laptops_glibc_cannot_serve(void **state)
{
    const char *const laptops[] = {
        "'arch':'x86_64','laptop_glibc':'2.34','glibc_cpu_level':2",
        "'arch':'aarch64'",
    };
    for (size_t i = 0; i < PT_COUNT(laptops); i++) {
        const struct pt_target target = { .glibc = "2.17", .cpu_level = 1, .page_size = 4096 };
        const char *needs =
            pt_format(*state,
                      "{%s,'objects':[{'path':'bin/a','role':'program','interpreter':'%s',"
                      "'gates':{" PAGES_4K "},'links':[" LIBC_2_25 "]}]}",
                      laptops[i], i ? "/lib/ld-linux-aarch64.so.1" : "/lib64/ld-linux-x86-64.so.2");
        unsigned ways = verdict_on(*state, needs, &target).findings.items[0].ways_out;
        assert_int_equal(ways & (PT_WAY_CARRY_GLIBC | PT_WAY_CARRY_SYSROOT), PT_WAY_CARRY_SYSROOT);
    }
}

static void the_floor_names_the_packages_that_set_it(void **state)
{
    struct pt_verdict verdict = verdict_on(*state, every_field, NULL);
    const struct pt_floor *glibc = pt_verdict_floor(&verdict, "glibc");
    assert_string_equal(glibc->value, "2.36");
    assert_string_equal(pt_join(*state, &glibc->set_by, " "), "bee");
}

#define FILE_WITH(fields) "{'path':'a.so','gates':{" PAGES_4K "}," fields "}"
#define NEEDING(library, versions)                                                                 \
    FILE_WITH("'scopes':[['" library "']],'links':[{'name':'" library "','versions':[" versions    \
              "]}]")

static bool is_accepted(struct pt_arena *arena, const char *needs, const char *key,
                        const char *value)
{
    const struct pt_target target = {
        .arch = "x86_64",
        .glibc = pt_equal(key, "glibc") ? value : "2.17",
        .glibcxx = pt_equal(key, "glibcxx") ? value : "3.4.19",
        .cxxabi = pt_equal(key, "cxxabi") ? value : "1.3.7",
        .kernel = pt_equal(key, "kernel") ? value : NULL,
    };
    const struct pt_verdict verdict = verdict_on(arena, needs, &target);
    return pt_verdict_ok(&verdict);
}

static void the_floor_is_the_oldest_target_that_the_rules_accept(void **state)
{
    static const struct {
        const char *key, *too_old, *floor, *objects;
    } cases[] = {
        { "glibc", "2.34", "2.35", "{'path':'a.so','gates':{" PAGES_4K ",'misaligned':true}}" },
        { "glibc", "2.34", "2.35", "{'path':'a.so','gates':{'alignment':16,'largest_page':4096}}" },
        { "glibc", "2.35", "2.36", "{'path':'a.so','gates':{" PAGES_4K ",'relr':true}}" },
        { "glibc", "2.27", "2.28",
          "{'path':'a.so','gates':{" PAGES_4K ",'os_abi':3,'abi_version':3}}" },
        { "glibc", "2.35", "2.36", NEEDING("libc.so.6", "{'name':'GLIBC_ABI_DT_RELR'}") },
        { "glibc", "2.37", "2.38", NEEDING("libc.so.6", "{'name':'GLIBC_ABI_GNU2_TLS'}") },
        { "glibc", "2.21", "2.22", NEEDING("libmvec.so.1", "") },
        { "glibc", "2.27", "2.28", NEEDING("libcrypt.so.1", "{'name':'XCRYPT_2.0'}") },
        { "glibc", "2.26", "2.27", NEEDING("/lib64/libm.so.6", "{'name':'GLIBC_2.27'}") },
        { "glibc", "2.33", "2.34",
          NEEDING("libc.so.6", "{'name':'GLIBC_2.2.5','symbols':['pthread_create']}") },
        { "glibc", "2.33", "2.34",
          FILE_WITH("'scopes':[['libc.so.6']],'loose_symbols':[{'name':'dlopen',"
                    "'library':'libc.so.6','since':'GLIBC_2.2.5'}]") },
        { "glibc", "2.29", "2.30",
          FILE_WITH("'links':[{'name':'b.so','provider':1,"
                    "'versions':[{'name':'B_1','met_later':['f']}]}]") ",{'path':'b.so','gates':"
                                                                       "{" PAGES_4K "}}" },
        { "cxxabi", "1.3.8", "1.3.9", NEEDING("libstdc++.so.6", "{'name':'CXXABI_FLOAT128'}") },
        { "glibcxx", "3.4.25", "3.4.26", NEEDING("libgomp.so.1", "{'name':'GOMP_5.0'}") },
        { "kernel", "3.10.0", "3.17.0", FILE_WITH("'minimum_kernel':'3.17.0'") },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        const char *key = cases[i].key;
        const char *needs = pt_format(*state, "{'arch':'x86_64','objects':[%s]}", cases[i].objects);
        const struct pt_verdict verdict = verdict_on(*state, needs, NULL);
        const struct pt_floor *floor = pt_verdict_floor(&verdict, key);
        if (!floor || !pt_equal(floor->value, cases[i].floor))
            fail_msg("case %zu has the floor %s", i, floor ? floor->value : "none");
        if (!is_accepted(*state, needs, key, cases[i].floor))
            fail_msg("case %zu is refused at its floor", i);
        if (is_accepted(*state, needs, key, cases[i].too_old))
            fail_msg("case %zu is accepted below its floor", i);
    }
}

static void what_no_rule_refuses_sets_no_floor(void **state)
{
    const char *from_libgcc =
        "{'arch':'aarch64','objects':[" NEEDING("libgcc_s.so.1", "{'name':'GLIBC_2.0'}") "]}";
    assert_int_equal(verdict_on(*state, from_libgcc, NULL).floor.count, 0);
    const char *with_libdl = "{'arch':'x86_64','objects':[" FILE_WITH(
        "'scopes':[['libdl.so.2','libc.so.6']],'loose_symbols':[{'name':'dlopen',"
        "'library':'libc.so.6','since':'GLIBC_2.2.5'}]") "]}";
    const struct pt_verdict verdict = verdict_on(*state, with_libdl, NULL);
    assert_string_equal(pt_verdict_floor(&verdict, "glibc")->value, "2.2.5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(needs_are_written_as_they_were_read),
        arena_test(needs_that_contradict_themselves_are_damaged),
        arena_test(any_needs_that_can_be_read_can_be_judged),
        arena_test(large_pages_need_aligned_segments),
        arena_test(a_cpu_level_counts_unless_the_loader_has_a_plainer_twin),
        arena_test(only_a_known_kernel_refuses_a_static_program),
        arena_test(packed_relocations_without_their_marker_suit_no_loader),
        arena_test(a_musl_target_takes_musl_files_alone),
        arena_test(the_carried_glibc_is_the_loader_and_needs_its_kernel),
        arena_test(glibc_is_not_offered_for_carrying_to_a_kernel_too_old_for_it),
        arena_test(a_sysroot_is_offered_where_the_laptops_glibc_cannot_serve),
        arena_test(the_floor_names_the_packages_that_set_it),
        arena_test(the_floor_is_the_oldest_target_that_the_rules_accept),
        arena_test(what_no_rule_refuses_sets_no_floor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
