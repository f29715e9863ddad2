/* Targets as systems describe themselves, and the presets' figures before and after updates. */
#include "../helpers/unit.h"
#include "ptpack/platform/queries.h"
#include "ptpack/target/flags.h"

static struct pt_target *choose(struct pt_arena *arena, struct pt_target_flags flags)
{
    struct pt_error err;
    struct pt_target *target;
    if (!pt_target_choose(arena, &flags, NULL, &target, &err))
        fail_msg("%s", err.message);
    return target;
}

static void a_system_is_known_by_what_it_prints(void **state)
{
    static const char *const cases[][2] = {
        { "CentOS Linux release 7.6.1810 (Core)\n", "centos7" },
        { "CentOS release 6.10 (Final)", "centos6" },
        { "CentOS Stream release 9", "el9" },
        { "Red Hat Enterprise Linux Server release 7.9 (Maipo)", "centos7" },
        { "Red Hat Enterprise Linux 8.10 (Ootpa)", "el8" },
        { "Scientific Linux release 7.9 (Nitrogen)", "centos7" },
        { "Oracle Linux Server 9.3", "el9" },
        { "Anolis OS release 8.8", "el8" },
        { "SUSE Linux Enterprise Server 15 SP4", "sles15sp4" },
        { "SUSE Linux Enterprise High Performance Computing 15 SP5", "sles15sp5" },
        { "SUSE Linux Enterprise Server 16.0", "sles16" },
        { "Debian GNU/Linux 12 (bookworm)", "debian12" },
        { "Amazon Linux release 2023.6.20241010 (Amazon Linux)", "amazon2023" },
        { "Kylin Linux Advanced Server V10 (Tercel)", "kylin10" },
        { "openEuler release 22.03 (LTS-SP3)", "openeuler22.03" },
        { "PRETTY_NAME=\"Ubuntu 26.04 LTS\"", "ubuntu26.04" },
        { "NAME=\"SLES\"\nVERSION_ID=\"15.7\"\nID=\"sles\"\nURL=\"https://example.org/\"",
          "sles15sp7" },
        { "VERSION_ID=\"4.7\" ID=toss ID_LIKE=\"rhel fedora\"", "el8" },
        { "manylinux_2_28", "el8" },
        { "manylinux_2_31_x86_64", "glibc 2.31" },
        { "SUSE Linux Enterprise Server 12 SP5", "sles12sp3" },
        { "ldd (GNU libc) 2.17\nCopyright (C) 2012", "glibc 2.17" },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++)
        assert_string_equal(
            choose(*state, (struct pt_target_flags){ .target = cases[i][0] })->label, cases[i][1]);
}

static void sles_12_without_a_service_pack_is_older_than_its_preset(void **state)
{
    struct pt_error err;
    struct pt_target *target;
    struct pt_target_flags flags = { .target = "SUSE Linux Enterprise Server 12" };
    assert_false(pt_target_choose(*state, &flags, NULL, &target, &err));
    flags.target = "sles12";
    assert_string_equal(choose(*state, flags)->label, "sles12sp3");
}

static void glibc_is_read_from_its_banner(void **state)
{
    static const char *const cases[][2] = {
        { "ldd (GNU libc) 2.17", "2.17" },
        { "ldd (Ubuntu GLIBC 2.35-0ubuntu3.8) 2.35\nCopyright (C) 2022", "2.35" },
        { "GNU C Library (GNU libc) stable release version 2.34.", "2.34" },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++)
        assert_string_equal(choose(*state, (struct pt_target_flags){ .glibc = cases[i][0] })->glibc,
                            cases[i][1]);
}

static enum pt_answer has_glibcxx(struct pt_arena *arena, const struct pt_target *target,
                                  int number)
{
    return pt_target_has_version(target, "libstdc++.so.6",
                                 pt_format(arena, "GLIBCXX_3.4.%d", number));
}

static void what_only_updates_bring_is_unknown(void **state)
{
    static const struct {
        const char *preset;
        int unpatched, updated;
    } cases[] = {
        { "sles15sp1", 25, 28 },  { "sles15sp2", 27, 28 }, { "sles15sp3", 28, 29 },
        { "sles15sp4", 29, 32 },  { "sles15sp5", 30, 32 }, { "sles15sp6", 32, 33 },
        { "amazon2023", 29, 33 }, { "sles16", 34, 34 },    { "ubuntu26.04", 35, 35 },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        const struct pt_target *target =
            choose(*state, (struct pt_target_flags){ .target = cases[i].preset });
        assert_int_equal(has_glibcxx(*state, target, cases[i].unpatched), PT_YES);
        for (int number = cases[i].unpatched + 1; number <= cases[i].updated; number++)
            assert_int_equal(has_glibcxx(*state, target, number), PT_UNKNOWN);
        assert_int_equal(has_glibcxx(*state, target, cases[i].updated + 1), PT_NO);
    }
    const struct pt_target *told =
        choose(*state, (struct pt_target_flags){ .target = "sles15sp4", .glibcxx = "3.4.29" });
    assert_int_equal(has_glibcxx(*state, told, 30), PT_NO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(a_system_is_known_by_what_it_prints),
        arena_test(sles_12_without_a_service_pack_is_older_than_its_preset),
        arena_test(glibc_is_read_from_its_banner),
        arena_test(what_only_updates_bring_is_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
