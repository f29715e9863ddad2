/* Waivers, and the report that findings add up to. */
#include "../helpers/unit.h"

#include <stdlib.h>
#include <string.h>

#include "ptpack/report/report.h"

static const struct pt_package onednn = { .name = "onednn", .version = "3.13.4" };
static const struct pt_package wheel = { .kind = PT_PACKAGE_PIP,
                                         .name = "Flash_Attn",
                                         .version = "2.8",
                                         .build = "cp312-cp312-manylinux_2_28_x86_64" };

static struct pt_finding too_new(const char *file, const struct pt_package *package)
{
    return (struct pt_finding){
        .rule = "version",
        .severity = PT_SEVERITY_ERROR,
        .file = file,
        .package = package,
        .library = "libm.so.6",
        .version = "GLIBC_2.27",
        .message = "needs GLIBC_2.27 from libm.so.6",
        .ways_out = PT_WAY_OLDER_BUILD | PT_WAY_CARRY_GLIBC | PT_WAY_ALLOW,
    };
}

static bool is_waived_by(struct pt_arena *arena, const char *pattern, struct pt_finding finding)
{
    struct pt_policy policy = { 0 };
    pt_findings findings = { &finding, 1, 1 };
    pt_push(arena, &policy.allow, pattern);
    pt_strings unused = pt_apply_policy(arena, &policy, &findings);
    assert_int_equal(unused.count, !finding.waived);
    return finding.waived;
}

static void allow_names_a_package_or_paths(void **state)
{
    const struct pt_finding finding = too_new("lib/x[1]/a.so", &wheel);
    assert_true(is_waived_by(*state, "flash-attn", finding));
    assert_true(is_waived_by(*state, "flash*", finding));
    assert_true(is_waived_by(*state, "lib/*.so", finding));
    assert_true(is_waived_by(*state, "./lib/", finding));
    assert_true(is_waived_by(*state, "lib/x[1]/a.so", finding));
    assert_true(is_waived_by(*state, "./top.so", too_new("top.so", NULL)));
    assert_false(is_waived_by(*state, "flash", finding));
    assert_false(is_waived_by(*state, "a.so", finding));
    assert_false(is_waived_by(*state, "li/", finding));
}

static void a_recorded_waiver_covers_just_its_rule_file_and_version(void **state)
{
    struct pt_policy packing = { 0 }, later;
    pt_findings findings = { 0 };
    pt_push(*state, &packing.allow, "onednn");
    pt_push(*state, &findings, too_new("lib/a.so", &onednn));
    pt_apply_policy(*state, &packing, &findings);
    pt_auto(json) json_t *json = pt_policy_to_json(&packing);
    struct pt_error err;
    assert_true(pt_policy_from_json(*state, json, &later, &err));

    struct pt_finding same = too_new("lib/a.so", &onednn);
    struct pt_finding all[] = { same, same, same, too_new("lib/b.so", &onednn) };
    all[1].version = "GLIBC_2.14";
    all[2].rule = "symbol";
    pt_apply_policy(*state, &later, &(pt_findings){ all, PT_COUNT(all), 0 });
    for (size_t i = 0; i < PT_COUNT(all); i++)
        assert_int_equal(all[i].waived, i == 0);
}

static void strict_raises_warnings_but_not_notes(void **state)
{
    struct pt_finding all[] = { too_new("a", NULL), too_new("b", NULL) };
    all[0].severity = PT_SEVERITY_WARNING;
    all[1].severity = PT_SEVERITY_NOTE;
    pt_apply_policy(*state, &(struct pt_policy){ .strict = true }, &(pt_findings){ all, 2, 0 });
    assert_int_equal(all[0].severity, PT_SEVERITY_ERROR);
    assert_int_equal(all[1].severity, PT_SEVERITY_NOTE);
}

static void a_finding_survives_json(void **state)
{
    struct pt_finding finding = too_new("lib/\xff.so", &wheel), read;
    pt_push(*state, &finding.symbols, "expf");
    pt_push(*state, &finding.chain, "bin/python");
    pt_auto(json) json_t *first = pt_finding_to_json(&finding);
    assert_true(pt_finding_from_json(*state, first, &read));
    pt_auto(json) json_t *second = pt_finding_to_json(&read);
    assert_true(json_equal(first, second));
    assert_string_equal(read.file, finding.file);
}

static struct pt_report *new_report(struct pt_arena *arena, bool on_cluster)
{
    struct pt_target *target = pt_new(arena, struct pt_target);
    *target =
        (struct pt_target){ .label = "glibc 2.17", .glibc = "2.17", .is_this_host = on_cluster };
    struct pt_root *root = pt_new(arena, struct pt_root);
    root->source = "/my envs/torch";
    struct pt_report *report = pt_new(arena, struct pt_report);
    *report = (struct pt_report){ pt_new(arena, struct pt_manifest), target, { .elf_count = 427 } };
    report->manifest->header.name = "torch-env";
    pt_push(arena, &report->manifest->roots, root);
    return report;
}

static void add(struct pt_arena *arena, struct pt_report *report, struct pt_finding finding)
{
    struct pt_object *object = pt_new(arena, struct pt_object);
    object->path = finding.file;
    pt_push(arena, &report->manifest->needs.objects, object);
    pt_push(arena, &report->verdict.findings, finding);
}

static const char *printed(struct pt_arena *arena, const struct pt_report *report,
                           enum pt_report_length length)
{
    pt_auto(heap) char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    pt_report_print(report, length, stream);
    fclose(stream);
    return pt_strdup(arena, text);
}

static void a_refusal_gives_the_cause_and_then_what_to_type(void **state)
{
    struct pt_report *report = new_report(*state, false);
    struct pt_finding finding = too_new("lib/libdnnl.so.3.13", &onednn);
    finding.symbols = pt_split(*state, "expf logf powf", ' ');
    finding.detail = "No other file links to it.";
    add(*state, report, finding);
    assert_string_equal(
        printed(*state, report, PT_REPORT_FULL),
        "ptpack: torch-env cannot run on glibc 2.17: 1 of 427 ELF files needs more\n\n"
        "  onednn 3.13.4 (conda)\n"
        "    lib/libdnnl.so.3.13 needs GLIBC_2.27 from libm.so.6: expf, logf, powf\n"
        "    No other file links to it.\n\n"
        "  Install an older build:   CONDA_OVERRIDE_GLIBC=2.17 conda install -p '/my envs/torch' "
        "'onednn<3.13.4' --override-channels -c conda-forge -y\n"
        "  Bring glibc along:        add --carry-glibc\n"
        "  If you never load it:     add --allow onednn\n");
}

static void remedies_suit_the_package_and_where_the_user_is(void **state)
{
    struct pt_report *report = new_report(*state, true);
    struct pt_finding finding = too_new("lib/a\033.so", &wheel);
    finding.ways_out &= ~(unsigned)PT_WAY_ALLOW;
    add(*state, report, finding);
    const char *text = printed(*state, report, PT_REPORT_PROBLEMS);
    assert_non_null(strstr(text, "on the laptop"));
    assert_non_null(strstr(text, "--platform manylinux2014_x86_64"));
    assert_non_null(strstr(text, "pack again with --carry-glibc"));
    assert_non_null(strstr(text, "lib/a\\x1b.so"));
    assert_null(strstr(text, "--allow"));
}

static void a_wheel_with_a_local_version_is_asked_of_its_own_index(void **state)
{
    struct pt_package torch = wheel;
    torch.name = "torch";
    torch.version = "2.8.0+cu126";
    struct pt_report *report = new_report(*state, false);
    add(*state, report, too_new("lib/a.so", &torch));
    const char *text = printed(*state, report, PT_REPORT_PROBLEMS);
    assert_non_null(strstr(text, "'torch<=2.8.0'"));
    assert_non_null(strstr(text, "add the index"));
    assert_non_null(strstr(text, "takes torch from the package index"));
    assert_null(strstr(text, "Build it"));
}

static void a_new_env_has_no_runtime_of_windows_and_on_the_cluster_no_yes(void **state)
{
    struct pt_report *report = new_report(*state, true);
    pt_strings names = pt_split(*state, "numpy libblas ucrt vc14_runtime", ' ');
    pt_each(name, &names) {
        struct pt_package *package = pt_new(*state, struct pt_package);
        *package = (struct pt_package){ .name = *name, .version = "1", .subdir = "win-64" };
        pt_push(*state, &report->manifest->packages, package);
    }
    pt_push(*state, &report->manifest->packages.items[0]->depends, "libblas >=3");
    struct pt_finding finding = too_new("a.dll", NULL);
    finding.ways_out = PT_WAY_RECREATE;
    add(*state, report, finding);
    assert_non_null(strstr(printed(*state, report, PT_REPORT_PROBLEMS),
                           "linux-64 numpy --override-channels -c conda-forge\n"));
}

static void hundreds_of_errors_fit_on_a_screen_that_names_every_package(void **state)
{
    struct pt_report *report = new_report(*state, false);
    for (size_t i = 0; i < 250; i++) {
        struct pt_package *package = pt_new(*state, struct pt_package);
        *package =
            (struct pt_package){ .name = pt_format(*state, "pkg%02zu", i % 50), .version = "1" };
        struct pt_finding finding = too_new(pt_format(*state, "lib/%zu.so", i), package);
        finding.ways_out &= i == 49 ? ~(unsigned)PT_WAY_ALLOW : ~0u;
        add(*state, report, finding);
    }
    const char *text = printed(*state, report, PT_REPORT_FULL);
    assert_in_range(pt_split(*state, text, '\n').count, 20, 50);
    for (size_t i = 0; i < 50; i++)
        assert_non_null(strstr(text, pt_format(*state, "pkg%02zu", i)));
    assert_true(strstr(text, "pkg49") < strstr(text, "pkg00")); /* nothing starts without it */
    assert_non_null(strstr(text, "conda create -p '/my envs/torch-glibc2.17'"));
}

static void notes_are_listed_only_in_full(void **state)
{
    struct pt_report *report = new_report(*state, false);
    struct pt_finding finding = too_new("lib/a.so", NULL);
    finding.severity = PT_SEVERITY_NOTE;
    add(*state, report, finding);
    assert_string_equal(printed(*state, report, PT_REPORT_PROBLEMS), "");
    assert_non_null(strstr(printed(*state, report, PT_REPORT_BRIEF), "1 note"));
    assert_null(strstr(printed(*state, report, PT_REPORT_BRIEF), "lib/a.so"));
    assert_non_null(strstr(printed(*state, report, PT_REPORT_FULL), "lib/a.so"));
}

int main(void)
{
    unsetenv("MAMBA_EXE");
    const struct CMUnitTest tests[] = {
        arena_test(allow_names_a_package_or_paths),
        arena_test(a_recorded_waiver_covers_just_its_rule_file_and_version),
        arena_test(strict_raises_warnings_but_not_notes),
        arena_test(a_finding_survives_json),
        arena_test(a_refusal_gives_the_cause_and_then_what_to_type),
        arena_test(remedies_suit_the_package_and_where_the_user_is),
        arena_test(a_wheel_with_a_local_version_is_asked_of_its_own_index),
        arena_test(a_new_env_has_no_runtime_of_windows_and_on_the_cluster_no_yes),
        arena_test(hundreds_of_errors_fit_on_a_screen_that_names_every_package),
        arena_test(notes_are_listed_only_in_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
