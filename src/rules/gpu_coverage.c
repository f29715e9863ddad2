#include "gpu_coverage.h"

#include "ptpack/platform/gpu_image.h"

static bool has_code_for(const struct pt_gpu_stack *stack, bool nvidia)
{
    pt_each(file, &stack->files)
        if (pt_gpu_code_is_for(&file->code, nvidia))
            return true;
    return (nvidia ? stack->torch.cuda : stack->torch.rocm) != NULL;
}

/* A probe also finds the graphics built into a CPU, beside the GPU that the env is meant for. */
static bool is_unused_graphics(const struct pt_gpu_stack *stack, const struct pt_target *target,
                               const char *arch)
{
    bool is_nvidia = pt_gpu_is_nvidia(arch);
    if (!target->probed || has_code_for(stack, is_nvidia))
        return false;
    pt_each(name, &target->gpus) {
        bool other_is_nvidia = !pt_starts_with(*name, "gfx");
        if (other_is_nvidia != is_nvidia)
            return true;
    }
    return false;
}

pt_gpus pt_gpus_to_judge(struct pt_arena *arena, const struct pt_gpu_stack *stack,
                         const struct pt_target *target)
{
    pt_gpus gpus = { 0 };
    pt_strings seen = { 0 };
    pt_each(name, &target->gpus) {
        const struct pt_gpu gpu = pt_gpu_identify(arena, *name);
        if (gpu.arch &&
            (pt_strings_contain(&seen, gpu.arch) || is_unused_graphics(stack, target, gpu.arch)))
            continue;
        if (gpu.arch && !gpu.unverified)
            pt_push(arena, &seen, gpu.arch);
        pt_push(arena, &gpus, gpu);
    }
    return gpus;
}

/* Libraries hold kernels for single GPUs, so a file is judged by the best of all its images. */
static struct pt_gpu_coverage coverage_of(const struct pt_gpu_file *file, const char *arch)
{
    struct pt_gpu_coverage coverage = { .file = file };
    enum pt_gpu_fit best = PT_FIT_NONE;
    pt_each(unit, &file->code.units) {
        bool is_covered = false;
        pt_each(image, &unit->images) {
            enum pt_gpu_fit fit = pt_gpu_image_fit(*image, file->code.cuda, arch);
            const char *ptx = fit == PT_FIT_PTX ? pt_gpu_ptx_version(*image) : NULL;
            if (ptx && (!coverage.oldest_ptx || pt_version_compare(ptx, coverage.oldest_ptx) < 0))
                coverage.oldest_ptx = ptx;
            best = PT_MAX(best, fit);
            is_covered |= fit != PT_FIT_NONE;
        }
        coverage.units += unit->count;
        if (is_covered)
            coverage.covered_units += unit->count;
    }

    if (pt_equal(file->code.unread, PT_GPU_NO_KERNELS))
        coverage.kind = PT_COVERAGE_NO_KERNELS;
    else if (file->code.unread || best == PT_FIT_UNKNOWN)
        coverage.kind = PT_COVERAGE_UNKNOWN;
    else if (best == PT_FIT_NONE)
        coverage.kind = PT_COVERAGE_NONE;
    else if (best == PT_FIT_PTX && coverage.oldest_ptx)
        coverage.kind = PT_COVERAGE_PTX_ONLY;
    else if (coverage.covered_units < coverage.units)
        coverage.kind = PT_COVERAGE_PARTIAL;
    else
        coverage.kind = PT_COVERAGE_FULL;
    return coverage;
}

pt_gpu_coverages pt_gpu_coverage_of_files(struct pt_arena *arena, const struct pt_gpu_stack *stack,
                                          const struct pt_gpu *gpu)
{
    pt_gpu_coverages coverages = { 0 };
    if (!gpu->arch)
        return coverages;
    /* Packages ship variants for both makers, and load the one that suits. */
    bool is_nvidia = pt_gpu_is_nvidia(gpu->arch);
    bool has_makers_code = has_code_for(stack, is_nvidia);
    pt_each(file, &stack->files) {
        bool is_other_variant = has_makers_code && !pt_gpu_code_is_for(&file->code, is_nvidia);
        if (file->code.unread || (file->code.units.count && !is_other_variant))
            pt_push(arena, &coverages, coverage_of(file, gpu->arch));
    }
    return coverages;
}

struct pt_gpu_file pt_torch_as_file(const struct pt_torch *torch)
{
    return (struct pt_gpu_file){
        .path = torch->file,
        .package = torch->package,
        .code = { .cuda = torch->cuda, .rocm = torch->rocm },
    };
}
