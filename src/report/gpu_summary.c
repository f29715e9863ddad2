#include "gpu_summary.h"

#include <string.h>

#include "ptpack/platform/gpu_image.h"
#include "ptpack/rules/gpu_architectures.h"

struct summary {
    pt_strings cuda;
    pt_strings rocm;
    pt_strings covered; /* architectures */
    pt_strings partly_covered;
};

static int compare_versions(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

/* Leaves out "12" where "12.4" says more. */
static pt_strings tidy_versions(struct pt_arena *arena, pt_strings *versions)
{
    pt_sort(versions, compare_versions);
    pt_strings kept = { 0 };
    for (size_t i = 0; i < versions->count; i++)
        if (i + 1 == versions->count ||
            !pt_starts_with(versions->items[i + 1], pt_format(arena, "%s.", versions->items[i])))
            pt_push(arena, &kept, versions->items[i]);
    return kept;
}

static void add_versions(struct pt_arena *arena, struct summary *summary,
                         const struct pt_gpu_code *code)
{
    if (code->cuda)
        pt_strings_add(arena, &summary->cuda, code->cuda);
    if (code->rocm)
        pt_strings_add(arena, &summary->rocm, code->rocm);
}

/* Whether every file with code for this architecture's maker has something to run on it. */
static bool is_covered(const struct pt_gpu_stack *stack, const char *name)
{
    pt_each(file, &stack->files) {
        bool is_concerned = false, fits = false;
        pt_each(unit, &file->code.units) {
            pt_each(image, &unit->images) {
                is_concerned |= pt_gpu_is_nvidia(*image) == pt_gpu_is_nvidia(name);
                fits |= pt_gpu_image_fit(*image, file->code.cuda, name) != PT_FIT_NONE;
            }
        }
        if (is_concerned && !fits && !file->code.unread)
            return false;
    }
    return true;
}

static struct summary sum_up(struct pt_arena *arena, const struct pt_gpu_stack *stack)
{
    struct summary summary = { 0 };
    struct pt_gpu_code all = { .cuda = stack->torch.cuda, .rocm = stack->torch.rocm };
    add_versions(arena, &summary, &all);
    pt_each(file, &stack->files) {
        add_versions(arena, &summary, &file->code);
        pt_each(unit, &file->code.units)
            pt_push(arena, &all.units, *unit);
    }
    summary.cuda = tidy_versions(arena, &summary.cuda);
    summary.rocm = tidy_versions(arena, &summary.rocm);
    const pt_strings architectures = pt_gpu_architectures(arena, &all);
    pt_each(name, &architectures)
        pt_push(arena, is_covered(stack, *name) ? &summary.covered : &summary.partly_covered,
                *name);
    return summary;
}

static void add_row(struct pt_arena *arena, pt_gpu_rows *rows, const char *label,
                    const pt_strings texts)
{
    if (texts.count)
        pt_push(arena, rows, (struct pt_gpu_row){ label, pt_join(arena, &texts, ", ") });
}

/* For one line: without "sm_90a" beside "sm_90", and of the PTX only the newest. */
static pt_strings shortened(struct pt_arena *arena, const pt_strings *architectures)
{
    pt_strings kept = { 0 };
    for (size_t i = 0; i < architectures->count; i++) {
        const char *name = architectures->items[i];
        const char *next = i + 1 < architectures->count ? architectures->items[i + 1] : "";
        bool is_variant = pt_starts_with(name, "sm_") && kept.count &&
                          pt_gpu_sm(name) == pt_gpu_sm(kept.items[kept.count - 1]);
        bool is_older_ptx = pt_starts_with(name, "compute_") && pt_starts_with(next, "compute_");
        if (!is_variant && !is_older_ptx)
            pt_push(arena, &kept, name);
    }
    return kept;
}

static pt_strings describe_torch(struct pt_arena *arena, const struct pt_torch *torch)
{
    pt_strings parts = { 0 };
    if (!torch->version)
        return parts;
    pt_push(arena, &parts, torch->version);
    if (torch->cuda)
        pt_push(arena, &parts, pt_format(arena, "CUDA %s", torch->cuda));
    else if (torch->rocm)
        pt_push(arena, &parts, pt_format(arena, "ROCm %s", torch->rocm));
    else
        pt_push(arena, &parts, "CPU only");
    if (torch->cxx_abi)
        pt_push(arena, &parts, pt_format(arena, "%s ABI", torch->cxx_abi));
    return parts;
}

pt_gpu_rows pt_gpu_summary_rows(struct pt_arena *arena, const struct pt_gpu_stack *stack)
{
    const struct summary summary = sum_up(arena, stack);
    pt_gpu_rows rows = { 0 };
    add_row(arena, &rows, "torch", describe_torch(arena, &stack->torch));
    add_row(arena, &rows, "CUDA", summary.cuda);
    add_row(arena, &rows, "ROCm", summary.rocm);
    add_row(arena, &rows, "GPUs covered", shortened(arena, &summary.covered));
    add_row(arena, &rows, "in some files", shortened(arena, &summary.partly_covered));
    return rows;
}

json_t *pt_gpu_summary_to_json(const struct pt_gpu_stack *stack)
{
    if (!stack->torch.version && !stack->files.count)
        return json_null();
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const struct summary summary = sum_up(arena, stack);
    return json_pack("{so so so so so so}", "torch", pt_json_text(stack->torch.version), "cxx_abi",
                     pt_json_text(stack->torch.cxx_abi), "cuda", pt_json_texts(&summary.cuda),
                     "rocm", pt_json_texts(&summary.rocm), "covered",
                     pt_json_texts(&summary.covered), "partly_covered",
                     pt_json_texts(&summary.partly_covered));
}
