/* GPU names, fat binaries, and the rules over them. */
#include "../helpers/unit.h"

#include <string.h>

#include "ptpack/elf/fatbin.h"
#include "ptpack/platform/cuda.h"
#include "ptpack/platform/gpu_image.h"
#include "ptpack/platform/gpu_models.h"
#include "ptpack/rules/gpu_architectures.h"
#include "ptpack/rules/judge.h"
#include "ptpack/target/probe.h"
#include "src/elf/fatbin_parsers.h"
#include "src/scan/torch.h"
#include "src/target/probe_parts.h"

static void gpus_are_known_by_many_names(void **state)
{
    static const char *const cases[][2] = {
        { "V100", "sm_70" },
        { "Tesla V100-SXM2-32GB", "sm_70" },
        { "NVIDIA A100-PCIE-40GB", "sm_80" },
        { "a10", "sm_86" },
        { "NVIDIA RTX A4000", "sm_86" },
        { "rtxa6000", "sm_86" },
        { "Quadro RTX 4000", "sm_75" },
        { "NVIDIA RTX 4000 Ada Generation", "sm_89" },
        { "NVIDIA GeForce RTX 4090 D", "sm_89" },
        { "rtx2080ti", "sm_75" },
        { "NVIDIA H100 80GB HBM3", "sm_90" },
        { "NVIDIA PG506-232", "sm_80" },
        { "NVIDIA PG509-210", "sm_80" },
        { "Tesla PG500-216", "sm_70" },
        { "Tesla PG503-216", "sm_70" },
        { "Quadro GV100", "sm_70" },
        { "NVIDIA RTX A5500", "sm_86" },
        { "NVIDIA RTX A1000", "sm_86" },
        { "NVIDIA A10M", "sm_86" },
        { "NVIDIA L2", "sm_89" },
        { "NVIDIA T4G", "sm_75" },
        { "NVIDIA T1000 8GB", "sm_75" },
        { "RTX 8000", "sm_75" },
        { "Quadro P5000", "sm_61" },
        { "Quadro P6000", "sm_61" },
        { "RTX 6000 Ada", "sm_89" },
        { "MI250X", "gfx90a" },
        { "SM_90a", "sm_90" },
        { "sm120", "sm_120" },
        { "7.0", "sm_70" },
        { "10.3", "sm_103" },
        { "GFX906", "gfx906" },
        { "gfx90a:xnack-", "gfx90a:xnack-" },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        const char *arch = pt_gpu_identify(*state, cases[i][0]).arch;
        assert_string_equal(arch ? arch : cases[i][0], cases[i][1]);
    }
    static const char *const unknown[] = { "", "v1000", "sm_7", "sm_", "7", "7.55", "gfx", "3.10" };
    for (size_t i = 0; i < PT_COUNT(unknown); i++)
        assert_null(pt_gpu_identify(*state, unknown[i]).arch);
}

static void images_run_where_the_vendors_say(void **state)
{
    (void)state;
    static const struct {
        const char *image, *gpu;
        enum pt_gpu_fit fit;
    } cases[] = {
        { "sm_86", "sm_89", PT_FIT_NATIVE },
        { "sm_86", "sm_80", PT_FIT_NONE },
        { "sm_86", "sm_90", PT_FIT_NONE },
        { "sm_100", "sm_120", PT_FIT_NONE },
        { "compute_80:8.4", "sm_120", PT_FIT_PTX },
        { "compute_80:8.4", "sm_75", PT_FIT_NONE },
        { "sm_100a", "sm_100", PT_FIT_NATIVE },
        { "sm_100a", "sm_103", PT_FIT_NONE },
        { "compute_90a:8.4", "sm_100", PT_FIT_NONE },
        { "compute_100f:9.0", "sm_103", PT_FIT_PTX },
        { "compute_100f:9.0", "sm_120", PT_FIT_NONE },
        { "sm_80", "sm_87", PT_FIT_NONE },
        { "sm_86", "sm_87", PT_FIT_NONE },
        { "sm_87", "sm_87", PT_FIT_NATIVE },
        { "sm_87", "sm_89", PT_FIT_NONE },
        { "sm_70", "sm_72", PT_FIT_NONE },
        { "compute_80:8.4", "sm_87", PT_FIT_PTX },
        { "sm_101", "sm_110", PT_FIT_NATIVE },
        { "sm_110a", "sm_101", PT_FIT_NATIVE },
        { "sm_100", "sm_101", PT_FIT_NONE },
        { "sm_101", "sm_103", PT_FIT_NONE },
        { "sm_90", "gfx90a", PT_FIT_NONE },
        { "gfx90a:xnack-", "gfx90a", PT_FIT_NATIVE },
        { "gfx90a", "gfx90a:xnack+", PT_FIT_NATIVE },
        { "gfx90a:xnack-", "gfx90a:sramecc+:xnack+", PT_FIT_NONE },
        { "gfx906", "gfx908", PT_FIT_NONE },
        { "gfx9-generic", "gfx906", PT_FIT_UNKNOWN },
        { "gfx9-generic", "gfx1100", PT_FIT_NONE },
        { "amdgcnspirv", "gfx942", PT_FIT_UNKNOWN },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++)
        if (pt_gpu_image_fit(cases[i].image, "12.9", cases[i].gpu) != cases[i].fit)
            fail_msg("%s on %s", cases[i].image, cases[i].gpu);
}

static void one_driver_serves_a_major_version_from_cuda_11_on(void **state)
{
    (void)state;
    assert_string_equal(pt_cuda_lowest_driver("10.2"), "440.33");
    assert_string_equal(pt_cuda_lowest_driver("11"), "450.80.02");
    assert_string_equal(pt_cuda_lowest_driver("11.8"), "450.80.02");
    assert_string_equal(pt_cuda_lowest_driver("12.9"), "525.60.13");
    assert_string_equal(pt_cuda_lowest_driver("13.2"), "580.65.06");
    assert_true(pt_driver_reaches("525", "525.60.13"));
    assert_true(pt_driver_reaches("525.105.17", "525.60.13"));
    assert_false(pt_driver_reaches("450.51.06", "450.80.02"));
}

static void the_driver_is_read_from_either_banner(void **state)
{
    assert_string_equal(
        pt_driver_version(*state, "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.135  Wed\n"),
        "550.135");
    assert_string_equal(pt_driver_version(*state, "NVRM version: NVIDIA UNIX Open Kernel Module "
                                                  "for x86_64  580.82.07  Release Build\n"),
                        "580.82.07");
    assert_null(pt_driver_version(*state, "NVRM version: none\nGCC version:  gcc version 4.8.5\n"));
}

static void torch_versions_are_read_with_or_without_annotations(void **state)
{
    struct pt_torch torch = pt_torch_parse(
        *state, "__all__ = ['cuda']\r\n__version__ = '2.4.0+cu121'\r\ncuda_x = '1'\r\n"
                "cuda: Optional[str] = \"12.1\"\r\nhip: Optional[str] = None\r\n");
    assert_string_equal(torch.version, "2.4.0+cu121");
    assert_string_equal(torch.cuda, "12.1");
    assert_null(torch.rocm);
    torch = pt_torch_parse(*state, "__version__ = '2.5.1'\ncuda = None\nhip = '6.2.41133-dd7'\n");
    assert_null(torch.cuda);
    assert_string_equal(torch.rocm, "6.2");
}

struct image {
    uint16_t kind; /* 1 for PTX, 2 for a cubin */
    uint32_t sm;
    uint64_t size;
};

static void append_container(struct pt_buffer *section, const struct image *images, size_t count)
{
    uint64_t header[2] = { 0x00100001ba55ed50, 0 };
    for (size_t i = 0; i < count; i++)
        header[1] += 64 + images[i].size;
    pt_buffer_append(section, header, sizeof header);
    for (size_t i = 0; i < count; i++) {
        const uint64_t entry[8] = {
            [0] = images[i].kind | 0x0101u << 16 | (uint64_t)64 << 32,
            [1] = images[i].size,
            [3] = 4 | 8 << 16 | (uint64_t)images[i].sm << 32,
        };
        pt_buffer_append(section, entry, sizeof entry);
        for (size_t byte = 0; byte < images[i].size; byte++)
            pt_buffer_append(section, "x", 1);
    }
}

typedef void parser(struct pt_arena *, const struct pt_span *, struct pt_gpu_code *);

static struct pt_gpu_code parse(struct pt_arena *arena, parser *parse_section, const char *bytes,
                                size_t size)
{
    /* A copy of the exact size lets the address sanitizer see any overrun. */
    pt_auto(heap) char *copy = memcpy(pt_malloc(size), bytes, size);
    struct pt_gpu_code code = { 0 };
    parse_section(arena, &(struct pt_span){ .bytes = copy, .size = size }, &code);
    return code;
}

static const char *architectures(struct pt_arena *arena, const struct pt_gpu_code *code)
{
    const pt_strings names = pt_gpu_architectures(arena, code);
    return pt_join(arena, &names, " ");
}

static void the_link_stub_proves_nothing(void **state)
{
    pt_auto(buffer) struct pt_buffer section = { 0 };
    append_container(&section, (struct image[]){ { 2, 75, 1448 } }, 1);
    assert_non_null(parse(*state, pt_fatbin_parse_cuda, section.bytes, section.size).unread);
    pt_buffer_append(&section, (char[8]){ 0 }, 8);
    append_container(&section,
                     (struct image[]){ { 1, 90, 80 }, { 8, 70, 8 }, { 2, 100, 80 }, { 2, 86, 80 } },
                     4);
    const struct pt_gpu_code code =
        parse(*state, pt_fatbin_parse_cuda, section.bytes, section.size);
    assert_null(code.unread);
    assert_string_equal(architectures(*state, &code), "sm_86 sm_100 compute_90");
    assert_string_equal(code.cuda, "12.4");
}

/* One container of one image, of kind 1 for PTX or 2 for a cubin. With a plain size it is LZ4. */
static struct pt_gpu_code parse_image(struct pt_arena *arena, uint64_t kind, const char *payload,
                                      uint64_t size, uint64_t plain_size)
{
    const uint64_t headers[10] = {
        [0] = 0x00100001ba55ed50,
        [1] = 64 + size,
        [2] = kind | 0x0101u << 16 | (uint64_t)64 << 32,
        [3] = size,
        [5] = 4 | 8 << 16 | (uint64_t)90 << 32,
        [7] = plain_size ? 0x2000 : 0,
        [9] = plain_size,
    };
    pt_auto(buffer) struct pt_buffer section = { 0 };
    pt_buffer_append(&section, headers, sizeof headers);
    pt_buffer_append(&section, payload, size);
    return parse(arena, pt_fatbin_parse_cuda, section.bytes, section.size);
}

static void an_image_is_empty_only_if_all_of_it_shows_no_kernel(void **state)
{
    static const char ptx[] = ".target sm_90 .entry k", cubin[] = "\177ELF .symtab .text.k";
    assert_string_equal(parse_image(*state, 1, ptx, 14, 0).unread, PT_GPU_NO_KERNELS);
    assert_int_equal(parse_image(*state, 1, ptx, sizeof ptx, 0).units.count, 1);
    assert_string_equal(parse_image(*state, 2, cubin, 13, 0).unread, PT_GPU_NO_KERNELS);
    assert_int_equal(parse_image(*state, 2, cubin, sizeof cubin, 0).units.count, 1);

    /* ".target .ent ", a copy of ".ent", and "ry". */
    static const char packed[] = "\xd0.target .ent \x05\x00\x20ry";
    assert_int_equal(parse_image(*state, 1, packed, sizeof packed - 1, 19).units.count, 1);
    assert_string_equal(parse_image(*state, 1, packed, 16, 17).unread, PT_GPU_NO_KERNELS);
    for (size_t size = 0; size < sizeof packed - 1; size++)
        assert_int_equal(parse_image(*state, 1, packed, size, 19).units.count, 1);
}

static void append_bundle(struct pt_buffer *section)
{
    static const char *const ids[] = { "host-x86_64-unknown-linux",
                                       "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-",
                                       "hip-amdgcn-amd-amdhsa-gfx906" };
    pt_buffer_printf(section, "__CLANG_OFFLOAD_BUNDLE__");
    pt_buffer_append(section, &(uint64_t){ PT_COUNT(ids) }, 8);
    for (size_t i = 0; i < PT_COUNT(ids); i++) {
        pt_buffer_append(section, (uint64_t[]){ 256, i ? 8 : 0, strlen(ids[i]) }, 24);
        pt_buffer_printf(section, "%s", ids[i]);
    }
    while (section->size < 264)
        pt_buffer_append(section, "x", 1);
}

static void assert_damage_is_unknown(struct pt_arena *arena, parser *parse_section,
                                     const struct pt_buffer *section)
{
    for (size_t size = 1; size < section->size; size++)
        assert_non_null(parse(arena, parse_section, section->bytes, size).unread);
    uint64_t seed = 6;
    for (size_t round = 0; round < 2000; round++) {
        char *bytes = pt_memdup(arena, section->bytes, section->size);
        for (size_t i = 0; i < 3; i++)
            bytes[unit_random(&seed, section->size)] = (char)unit_random(&seed, 256);
        const struct pt_gpu_code code = parse(arena, parse_section, bytes, section->size);
        assert_true(code.unread || code.units.count);
    }
}

static void a_cut_or_scrambled_fat_binary_is_never_a_silent_pass(void **state)
{
    pt_auto(buffer) struct pt_buffer cuda = { 0 };
    append_container(&cuda, (struct image[]){ { 2, 80, 40 }, { 1, 80, 40 } }, 2);
    assert_null(parse(*state, pt_fatbin_parse_cuda, cuda.bytes, cuda.size).unread);
    assert_damage_is_unknown(*state, pt_fatbin_parse_cuda, &cuda);

    pt_auto(buffer) struct pt_buffer hip = { 0 };
    append_bundle(&hip);
    const struct pt_gpu_code code = parse(*state, pt_fatbin_parse_hip, hip.bytes, hip.size);
    assert_null(code.unread);
    assert_string_equal(architectures(*state, &code), "gfx906 gfx90a:xnack-");
    assert_damage_is_unknown(*state, pt_fatbin_parse_hip, &hip);
}

static pt_findings findings_on(struct pt_arena *arena, const struct pt_gpu_stack *stack,
                               const struct pt_target *target)
{
    struct pt_verdict verdict;
    pt_judge(arena, &(struct pt_needs){ .gpu = *stack }, target, &(struct pt_policy){ 0 },
             &verdict);
    return verdict.findings;
}

struct gpu_case {
    const char *images; /* units apart by `|`, images by spaces */
    const char *cuda;
    const char *torch_cuda;
    const char *gpu;
    const char *driver;
    const char *findings; /* "rule:severity", apart by spaces */
};

static const char *judge(struct pt_arena *arena, const struct gpu_case *gpu_case)
{
    struct pt_gpu_file file = { "a.so", NULL, PT_GPU_TORCH_EXTENSION, { .cuda = gpu_case->cuda } };
    pt_strings units = pt_split(arena, gpu_case->images, '|'), found = { 0 };
    pt_each(unit, &units) {
        pt_strings images = pt_split(arena, *unit, ' ');
        pt_gpu_code_add(arena, &file.code, &images);
    }
    struct pt_gpu_stack stack = { .files = { &file, 1, 1 } }, stored;
    if (gpu_case->torch_cuda)
        stack.torch =
            (struct pt_torch){ .version = "2", .file = "v.py", .cuda = gpu_case->torch_cuda };
    struct pt_error err;
    pt_auto(json) json_t *json = pt_gpu_stack_to_json(&stack);
    assert_true(pt_gpu_stack_from_json(arena, json, &stored, &err));
    struct pt_target target = { .driver = gpu_case->driver };
    if (gpu_case->gpu)
        pt_push(arena, &target.gpus, gpu_case->gpu);
    const pt_findings findings = findings_on(arena, &stored, &target);
    pt_each(finding, &findings)
        pt_push(arena, &found,
                pt_format(arena, "%s:%s", finding->rule, pt_severity_name(finding->severity)));
    return pt_join(arena, &found, " ");
}

static void each_rule_has_its_severity(void **state)
{
    static const struct gpu_case cases[] = {
        { "sm_80", "12.4", NULL, "a100", "525.60.13", "" },
        { "sm_80", "12.4", NULL, NULL, NULL, "" },
        { "sm_80", "12.4", NULL, "v100", NULL, "gpu-no-image:error" },
        { "sm_80", "12.4", NULL, "gfx906", NULL, "gpu-no-image:error" },
        { "sm_80", "12.4", NULL, "m60", NULL, "gpu-no-image:warning" },
        { "sm_80", "12.4", NULL, "Future GPU", NULL, "gpu-unknown:warning" },
        { "sm_80|sm_90", "12.4", NULL, "a100", NULL, "gpu-partial:note" },
        { "sm_80", "12.4", NULL, NULL, "470.82.01", "gpu-driver:error" },
        { "sm_80", NULL, NULL, NULL, "470.82.01", "gpu-unknown:warning" },
        { "sm_80 compute_80:8.4", "12.4", NULL, "a100", "535", "" },
        { "sm_80 compute_80:8.4", "12.4", NULL, "h100", "535", "gpu-ptx:error" },
        { "sm_80 compute_80:8.4", "12.4", NULL, "h100", "550.54.14", "gpu-ptx:note" },
        { "compute_80:8.8", "12.9", NULL, "h100", "570.26", "gpu-ptx:error" },
        { "compute_80:8.6", "12", NULL, "h100", "560.35.03", "gpu-ptx:error" },
        { "compute_80:8.6", "12", NULL, "h100", "565.57.01", "gpu-ptx:note" },
        { "compute_80:9.1", "13.1", NULL, "h100", "580.65.06", "gpu-ptx:error" },
        { "compute_70:6.5", NULL, NULL, "v100", "418.39", "gpu-unknown:warning gpu-ptx:error" },
        { "compute_80:9.9", "13", NULL, "h100", "700", "gpu-ptx:warning" },
        { "compute_80:9.9", "13", NULL, "h100", NULL, "gpu-ptx:warning" },
        { "sm_80", "99", NULL, "a100", "700", "gpu-unknown:warning" },
        { "sm_80", "13.1", NULL, "orin", NULL, "gpu-no-image:error" },
        { "sm_80", "13.2", NULL, "orin", NULL, "" },
        { "sm_80", "13", NULL, "orin", NULL, "gpu-unknown:warning" },
        { "compute_80:8.8", "12.9", NULL, "h100", "560", "gpu-ptx:error" },
        { "sm_80", "11.8", "12.1", NULL, NULL, "gpu-mismatch:error" },
        { "gfx906", NULL, "12.1", "v100", NULL, "" },
        { "sm_80", "12.4", "12.1", NULL, NULL, "gpu-mismatch:warning" },
        { "sm_80", "12", "12.1", NULL, NULL, "" },
        { "sm_80", "12.5", "12.6", NULL, NULL, "" },
        { "sm_70", NULL, "13.0", "v100", NULL, "gpu-no-image:error" },
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++) {
        const char *findings = judge(*state, &cases[i]);
        if (!pt_equal(findings, cases[i].findings))
            fail_msg("case %zu gave \"%s\"", i, findings);
    }
}

static void built_in_graphics_beside_a_suitable_gpu_refuse_nothing(void **state)
{
    const struct pt_gpu_stack stack = { .torch = {
                                            .version = "2", .file = "v.py", .cuda = "12.1" } };
    struct pt_target target = { .probed = true,
                                .gpus = pt_split(*state, "gfx1036,NVIDIA A40", ',') };
    assert_int_equal(findings_on(*state, &stack, &target).count, 0);
    target.gpus.count = 1;
    assert_int_equal(findings_on(*state, &stack, &target).count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(gpus_are_known_by_many_names),
        arena_test(images_run_where_the_vendors_say),
        arena_test(one_driver_serves_a_major_version_from_cuda_11_on),
        arena_test(the_driver_is_read_from_either_banner),
        arena_test(torch_versions_are_read_with_or_without_annotations),
        arena_test(the_link_stub_proves_nothing),
        arena_test(an_image_is_empty_only_if_all_of_it_shows_no_kernel),
        arena_test(a_cut_or_scrambled_fat_binary_is_never_a_silent_pass),
        arena_test(each_rule_has_its_severity),
        arena_test(built_in_graphics_beside_a_suitable_gpu_refuse_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
