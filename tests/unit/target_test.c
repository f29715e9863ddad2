/* Presets, profiles, flags, and what a target answers. */
#include "../helpers/unit.h"

#include <string.h>

#include "ptpack/platform/presets.h"
#include "ptpack/platform/queries.h"
#include "ptpack/system/cpu.h"
#include "ptpack/system/loader_cache.h"
#include "ptpack/target/flags.h"
#include "ptpack/target/probe.h"
#include "ptpack/target/profile.h"

static struct pt_target *choose(struct pt_arena *arena, struct pt_target_flags flags)
{
    struct pt_error err = { 0 };
    struct pt_target *target = NULL;
    if (!pt_target_choose(arena, &flags, NULL, &target, &err))
        fail_msg("%s", err.message);
    return target;
}

static void presets_are_found_as_people_type_them(void **state)
{
    static const char *const cases[][2] = {
        { "CentOS 7", "centos7" },
        { "centos-7.9.2009", "centos7" },
        { "rhel8", "el8" },
        { "Rocky Linux 9.4", "el9" },
        { "AlmaLinux10", "el10" },
        { "ubuntu2204", "ubuntu22.04" },
        { "jammy", "ubuntu22.04" },
        { "Ubuntu 20.04.6 LTS", "ubuntu20.04" },
        { "SLES 15 SP4", "sles15sp4" },
        { "opensuse-leap-15.6", "sles15sp6" },
        { "Amazon Linux 2", "amazon2" },
        { "amzn2023", "amazon2023" },
        { "Kylin V10 SP1", "kylin10" },
        { "openEuler 22.03 LTS SP3", "openeuler22.03" },
        { "manylinux2014", "centos7" },
        { "debian:12", "debian12" },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        const struct pt_preset *preset = pt_preset_find(*state, cases[i][0]);
        assert_string_equal(preset ? preset->name : cases[i][0], cases[i][1]);
    }
    assert_null(pt_preset_find(*state, "centos5"));
    assert_null(pt_preset_find(*state, "sles15sp8"));
    assert_null(pt_preset_find(*state, ""));
}

static void no_name_belongs_to_two_presets(void **state)
{
    for (const struct pt_preset *preset = pt_presets; preset->name; preset++) {
        pt_strings names = pt_split(*state, preset->aliases, ' ');
        pt_push(*state, &names, preset->name);
        pt_each(name, &names)
            assert_ptr_equal(pt_preset_find(*state, *name), preset);
    }
}

static void a_mistyped_preset_has_a_nearest(void **state)
{
    assert_string_equal(pt_preset_nearest(*state, "cnetos7")->name, "centos7");
    assert_string_equal(pt_preset_nearest(*state, "ubunto22.04")->name, "ubuntu22.04");
    assert_null(pt_preset_nearest(*state, "windows"));
}

static void versions_are_judged_by_file_and_by_name(void **state)
{
    static const struct {
        const char *preset, *arch, *library, *version;
        enum pt_answer answer;
    } cases[] = {
        { "centos7", "x86_64", "libc.so.6", "GLIBC_2.17", PT_YES },
        { "centos7", "x86_64", "libc.so.6", "GLIBC_2.9", PT_YES },
        { "centos7", "x86_64", "libm.so.6", "GLIBC_2.27", PT_NO },
        { "centos7", "x86_64", "libm.so.6", "GLIBC_2.17", PT_NO },
        { "centos7", "aarch64", "libm.so.6", "GLIBC_2.17", PT_YES },
        { "centos7", "aarch64", "libc.so.6", "GLIBC_2.18", PT_UNKNOWN },
        { "centos7", "aarch64", "libc.so.6", "GLIBC_2.2.5", PT_NO },
        { "centos7", "x86_64", "libcrypt.so.1", "XCRYPT_2.0", PT_NO },
        { "el9", "x86_64", "ld-linux-x86-64.so.2", "GLIBC_2.35", PT_UNKNOWN },
        { "el9", "x86_64", "libc.so.6", "GLIBC_ABI_DT_RELR", PT_NO },
        { "debian12", "x86_64", "libc.so.6", "GLIBC_ABI_DT_RELR", PT_YES },
        { "el10", "x86_64", "libc.so.6", "GLIBC_ABI_GNU2_TLS", PT_UNKNOWN },
        { "centos7", "x86_64", "libstdc++.so.6", "GLIBCXX_3.4.19", PT_YES },
        { "centos7", "x86_64", "libstdc++.so.6", "GLIBCXX_3.4.20", PT_NO },
        { "centos7", "x86_64", "libstdc++.so.6", "CXXABI_TM_1", PT_YES },
        { "centos7", "x86_64", "libstdc++.so.6", "CXXABI_FLOAT128", PT_NO },
        { "centos7", "x86_64", "libgcc_s.so.1", "GCC_7.0.0", PT_NO },
        { "el9", "aarch64", "libgcc_s.so.1", "GCC_11.0", PT_YES },
        { "el8", "aarch64", "libgcc_s.so.1", "GCC_11.0", PT_NO },
        { "centos7", "x86_64", "libgomp.so.1", "GOMP_4.5", PT_UNKNOWN },
        { "el8", "x86_64", "libgomp.so.1", "GOMP_5.0", PT_NO },
        { "el8", "x86_64", "libgfortran.so.5", "GFORTRAN_10", PT_NO },
        { "kylin10", "aarch64", "libstdc++.so.6", "GLIBCXX_3.4.25", PT_NO },
        { "kylin10", "aarch64", "libstdc++.so.6", "CXXABI_1.3.12", PT_UNKNOWN },
        { "openeuler20.03", "x86_64", "libc.so.6", "GLIBC_2.34", PT_UNKNOWN },
        { "el8", "x86_64", "libz.so.1", "ZLIB_1.2.9", PT_UNKNOWN },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        const struct pt_target *target = choose(
            *state, (struct pt_target_flags){ .target = cases[i].preset, .arch = cases[i].arch });
        if (pt_target_has_version(target, cases[i].library, cases[i].version) != cases[i].answer)
            fail_msg("%s: %s in %s", target->label, cases[i].version, cases[i].library);
    }
}

static void a_preset_knows_only_the_libraries_that_every_install_has(void **state)
{
    const struct pt_target *old = choose(*state, (struct pt_target_flags){ .target = "centos7" });
    assert_int_equal(pt_target_has_library(old, "libpthread.so.0"), PT_YES);
    assert_int_equal(pt_target_has_library(old, "libstdc++.so.6"), PT_YES);
    assert_int_equal(pt_target_has_library(old, "libmvec.so.1"), PT_NO);
    assert_int_equal(pt_target_has_library(old, "libX11.so.6"), PT_UNKNOWN);
    assert_int_equal(pt_target_has_program(old, "/lib/ld-musl-x86_64.so.1"), PT_NO);
    assert_int_equal(pt_target_has_program(old, "/bin/bash"), PT_YES);
    assert_int_equal(pt_target_has_program(old, "/usr/bin/perl"), PT_UNKNOWN);
}

static void glibc_alone_assumes_the_oldest_libstdcxx(void **state)
{
    static const char *const cases[][2] = {
        { "GLIBC_2.17", "3.4.19" }, { "2.28", "3.4.24" }, { "2.30", "3.4.24" },
        { "2.34", "3.4.29" },       { "2.5", "3.4.13" },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        const struct pt_target *target =
            choose(*state, (struct pt_target_flags){ .glibc = cases[i][0] });
        assert_string_equal(target->glibcxx, cases[i][1]);
        assert_int_equal(target->assumptions.count, 1);
        assert_null(target->kernel);
    }
}

static void a_flag_overrides_one_figure_of_a_preset(void **state)
{
    const struct pt_target *target = choose(
        *state, (struct pt_target_flags){ .target = "centos7", .glibcxx = "GLIBCXX_3.4.29" });
    assert_string_equal(target->glibc, "2.17");
    assert_string_equal(target->glibcxx, "3.4.29");
    assert_string_equal(target->cxxabi, "1.3.13");
    assert_int_equal(target->assumptions.count, 0);
}

static struct pt_target *parse(struct pt_arena *arena, const char *text, struct pt_error *err)
{
    return pt_profile_parse(arena, text, strlen(text), err);
}

static void hand_written_profiles_read_alike(void **state)
{
    static const char *const texts[] = {
        "{\"glibc\": \"2.17\"}",
        "\xef\xbb\xbf{\r\n\"glibc\": \"2.17\"\r\n}\r\n",
        "{\"glibc\": 2.17}",
        "{\"glibc\": \" GLIBC_2.17 \", \"kernel\": null}",
        "{\"glibc\": \"2.17-326.el7_9\", \"comment\": \"login node\"}",
    };
    for (size_t i = 0; i < PT_COUNT(texts); i++) {
        struct pt_error err;
        const struct pt_target *target = parse(*state, texts[i], &err);
        assert_string_equal(target ? target->glibc : err.message, "2.17");
    }
}

static void a_profile_takes_every_figure_loosely(void **state)
{
    struct pt_error err;
    const struct pt_target *target =
        parse(*state,
              "{\"arch\": \"ARM64\", \"cpu_level\": \"x86-64-v3\", \"page_size\": 65536, "
              "\"driver\": 535, \"gpus\": [7.0, \"A100\"], \"libraries\": \"libmpi.so.40\"}",
              &err);
    assert_non_null(target);
    assert_string_equal(target->arch, "aarch64");
    assert_int_equal(target->cpu_level, 3);
    assert_int_equal(target->page_size, 65536);
    assert_string_equal(target->driver, "535");
    assert_string_equal(pt_join(*state, &target->gpus, " "), "7.0 A100");
    assert_int_equal(pt_target_has_library(target, "libmpi.so.40"), PT_YES);
    assert_int_equal(pt_target_has_version(target, "libmpi.so.40", "OMPI_1"), PT_UNKNOWN);
}

static void a_doubtful_profile_is_refused_with_its_cause(void **state)
{
    static const char *const cases[][2] = {
        { "{\"glibc\": 2.30}", "2.3 or 2.30" },
        { "{\"kernel\": 3.10}", "in quotes" },
        { "{\"driver\": 550.120}", "in quotes" },
        { "{\"glibc\": \"2,17\"}", "'2,17' is not a glibc version" },
        { "{\"glibc\": true}", "must be a string" },
        { "{\"glibcx\": \"3.4.19\"}", "unknown key \"glibcx\"" },
        { "{\"GLIBC\": \"2.17\"}", "did you mean \"glibc\"" },
        { "{\"glibcxx_version\": \"3.4.19\"}", "did you mean \"glibcxx\"" },
        { "{\"gpu\": \"v100\"}", "did you mean \"gpus\"" },
        { "{\"gpus\": [\"voodoo\"]}", "unknown GPU" },
        { "{\"glibc\": \"2.17\", \"glibc\": \"2.28\"}", "duplicate" },
        { "{\"format\": 2, \"glibc\": \"2.17\"}", "newer ptpack" },
        { "{\"libraries\": [{}]}", "no \"soname\"" },
        { "{}", "says nothing" },
        { "[]", "not a JSON object" },
        { "", "not valid JSON" },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        struct pt_error err;
        assert_null(parse(*state, cases[i][0], &err));
        assert_int_equal(err.status, PT_USAGE);
        if (!strstr(err.message, cases[i][1]))
            fail_msg("%s gave: %s", cases[i][0], err.message);
    }
}

static void a_probed_profile_survives_writing_and_reading(void **state)
{
    struct pt_target *host = pt_probe_host(*state, &(struct pt_needs){ 0 });
    pt_auto(buffer) struct pt_buffer first = { 0 };
    pt_auto(buffer) struct pt_buffer second = { 0 };
    struct pt_error err;
    pt_profile_write(host, &first);
    const struct pt_target *read = parse(*state, first.bytes, &err);
    assert_non_null(read);
    pt_profile_write(read, &second);
    assert_string_equal(first.bytes, second.bytes);
    assert_int_equal(pt_target_has_symbol(read, "libc.so.6", "stat64", NULL), PT_YES);
    assert_int_equal(pt_target_has_symbol(read, "libc.so.6", "getrandom", "GLIBC_2.25"), PT_YES);
    assert_int_equal(pt_target_has_symbol(read, "libc.so.6", "getrandom", "GLIBC_2.17"), PT_NO);
    assert_int_equal(pt_target_has_symbol(read, "libc.so.6", "getrando", NULL), PT_NO);
    assert_int_equal(pt_target_has_library(read, "libnowhere.so.1"), PT_NO);
}

static void the_cpu_level_stops_at_the_first_missing_feature(void **state)
{
#define V2 "processor\t: 0\nflags\t\t: fpu cx16 lahf_lm popcnt pni sse4_1 sse4_2 ssse3"
#define V3 V2 " avx avx2 bmi1 bmi2 f16c fma abm movbe xsave"
    assert_int_equal(pt_cpu_level(*state, "processor\t: 0\nFeatures\t: fp asimd\n"), 0);
    assert_int_equal(pt_cpu_level(*state, "processor\t: 0\nflags\t\t: fpu sse2\n"), 1);
    assert_int_equal(pt_cpu_level(*state, V2 " avx\n"), 2);
    assert_int_equal(pt_cpu_level(*state, V3 " avx512f avx512cd\n"), 3);
    assert_int_equal(pt_cpu_level(*state, V3 " avx512f avx512bw avx512cd avx512dq avx512vl\n"), 4);
}

static void append_words(struct pt_buffer *cache, const uint32_t *words, size_t count)
{
    pt_buffer_append(cache, words, count * sizeof *words);
}

/* liba.so for i386, then for newer x86_64 CPUs (in the new format only), then for any. */
static void make_cache(struct pt_buffer *cache, bool old, bool new)
{
    static const char strings[] = "liba.so\0/i386\0/v3\0/any";
    uint32_t at = new ? 48 + 3 * 24 : 0;
    if (old) {
        pt_buffer_append(cache, "ld.so-1.7.0", 12);
        append_words(cache, (uint32_t[]){ 2, 0x003, at, at + 8, 0x303, at, at + 18 }, 7);
    }
    if (new) {
        pt_buffer_append(cache, "glibc-ld.so.cache1.1", 20);
        append_words(cache, (uint32_t[7]){ 3, sizeof strings }, 7);
        append_words(cache, (uint32_t[6]){ 0x003, at, at + 8 }, 6);
        append_words(cache, (uint32_t[6]){ 0x303, at, at + 14, 0, 0, 1u << 30 }, 6);
        append_words(cache, (uint32_t[6]){ 0x303, at, at + 18 }, 6);
    }
    pt_buffer_append(cache, strings, sizeof strings);
}

static void each_cache_format_gives_the_entry_for_this_architecture(void **state)
{
    for (unsigned formats = 1; formats <= 3; formats++) {
        pt_auto(buffer) struct pt_buffer bytes = { 0 };
        make_cache(&bytes, formats & 1, formats & 2);
        struct pt_loader_cache cache =
            pt_loader_cache_parse(*state, bytes.bytes, bytes.size, "x86_64");
        assert_int_equal(cache.names.count, 1);
        assert_string_equal(pt_table_get(&cache.paths, "liba.so"), "/any");
        assert_int_equal(
            pt_loader_cache_parse(*state, bytes.bytes, bytes.size, "aarch64").names.count, 0);
        for (size_t size = 0; size < bytes.size; size++) {
            cache = pt_loader_cache_parse(*state, bytes.bytes, size, "x86_64");
            assert_false(pt_equal(pt_table_get(&cache.paths, "liba.so"), "/any"));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(presets_are_found_as_people_type_them),
        arena_test(no_name_belongs_to_two_presets),
        arena_test(a_mistyped_preset_has_a_nearest),
        arena_test(versions_are_judged_by_file_and_by_name),
        arena_test(a_preset_knows_only_the_libraries_that_every_install_has),
        arena_test(glibc_alone_assumes_the_oldest_libstdcxx),
        arena_test(a_flag_overrides_one_figure_of_a_preset),
        arena_test(hand_written_profiles_read_alike),
        arena_test(a_profile_takes_every_figure_loosely),
        arena_test(a_doubtful_profile_is_refused_with_its_cause),
        arena_test(a_probed_profile_survives_writing_and_reading),
        arena_test(the_cpu_level_stops_at_the_first_missing_feature),
        arena_test(each_cache_format_gives_the_entry_for_this_architecture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
