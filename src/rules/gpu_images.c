/* Does some image of each file run on each GPU? */
#include <inttypes.h>
#include <string.h>

#include "ptpack/platform/cuda.h"
#include "ptpack/platform/gpu_image.h"
#include "ptpack/platform/gpu_models.h"
#include "ptpack/rules/gpu_rules.h"

/* One GPU on context. */
struct context {
    struct pt_arena *arena;
    const struct pt_target *target;
    struct pt_gpu gpu;
    const char *shown; /* "v100 (sm_70)" */
    pt_findings *findings;
};

/* Libraries hold kernels for single GPUs, so a file is judged by the best of all its images. */
struct coverage {
    enum pt_gpu_fit best;
    const char *oldest_ptx; /* of those that fit */
    uint64_t units;
    uint64_t covered;
};

static struct coverage cover(const struct pt_gpu_code *code, const char *arch)
{
    struct coverage coverage = { 0 };
    pt_each(unit, &code->units) {
        enum pt_gpu_fit best = PT_FIT_NONE;
        pt_each(image, &unit->images) {
            enum pt_gpu_fit fit = pt_gpu_image_fit(*image, arch);
            const char *ptx = fit == PT_FIT_PTX ? pt_gpu_ptx_version(*image) : NULL;
            if (ptx && (!coverage.oldest_ptx || pt_version_compare(ptx, coverage.oldest_ptx) < 0))
                coverage.oldest_ptx = ptx;
            best = PT_MAX(best, fit);
        }
        coverage.best = PT_MAX(coverage.best, best);
        coverage.units += unit->count;
        coverage.covered += best == PT_FIT_NONE ? 0 : unit->count;
    }
    return coverage;
}

static struct pt_finding *add(const struct context *context, const char *rule,
                              enum pt_severity severity, const struct pt_gpu_file *file,
                              const char *message)
{
    bool is_unsure = severity == PT_SEVERITY_ERROR && context->gpu.unverified;
    struct pt_finding *finding = pt_gpu_finding(context->arena, context->findings, rule,
                                                is_unsure ? PT_SEVERITY_WARNING : severity, file);
    finding->version = context->gpu.arch;
    finding->message = message;
    if (is_unsure)
        finding->detail = pt_format(context->arena,
                                    "That model's architecture is unverified; --target-gpu %s "
                                    "makes this an error.",
                                    context->gpu.arch);
    return finding;
}

/* The last CUDA that supports the GPU, if the code is built with a later major version. */
static const char *outgrown_cuda(const struct pt_gpu_code *code, const char *arch)
{
    unsigned sm = pt_gpu_sm(arch);
    if (!sm || sm >= 75 || !code->cuda || pt_version_compare(code->cuda, sm < 50 ? "12" : "13") < 0)
        return NULL;
    return sm < 50 ? "11.8" : "12.9";
}

static const char *advise_build(const struct context *context, const struct pt_gpu_file *file)
{
    const char *arch = context->gpu.arch, *last = outgrown_cuda(&file->code, arch);
    unsigned sm = pt_gpu_sm(arch);
    if (last)
        return pt_format(context->arena, "CUDA %s was the last for %s. %s", last, arch,
                         pt_advise_cuda(context->arena, last, file->package));
    return pt_format(context->arena, "Install a build for %s, or rebuild with %s", arch,
                     sm ? pt_format(context->arena, "TORCH_CUDA_ARCH_LIST=%u.%u", sm / 10, sm % 10)
                        : pt_format(context->arena, "PYTORCH_ROCM_ARCH=%s",
                                    pt_shell_quote(context->arena, arch)));
}

static void refuse(const struct context *context, const struct pt_gpu_file *file, const char *why)
{
    struct pt_finding *finding =
        add(context, "gpu-no-image", PT_SEVERITY_ERROR, file,
            pt_format(context->arena, "has no GPU code that runs on %s: %s", context->shown, why));
    if (!finding->detail)
        finding->detail = "It would fail with \"no kernel image is available for execution on the "
                          "device\".";
    finding->remedy = advise_build(context, file);
}

static void judge_ptx(const struct context *context, const struct pt_gpu_file *file,
                      const char *ptx)
{
    const char *driver = context->target->driver;
    const struct pt_cuda_release *likely = pt_cuda_release_of_ptx(ptx, false);
    const struct pt_cuda_release *sure = pt_cuda_release_of_ptx(ptx, true);
    enum pt_severity severity = PT_SEVERITY_NOTE;
    if (driver && likely && !pt_driver_reaches(driver, likely->driver))
        severity = PT_SEVERITY_WARNING;
    if (driver && sure && !pt_driver_reaches(driver, sure->driver) &&
        !(context->target->unverified & PT_FIGURE_DRIVER))
        severity = PT_SEVERITY_ERROR;
    const char *message =
        pt_format(context->arena, "runs on %s only through PTX %s", context->shown, ptx);
    if (likely)
        message = pt_format(context->arena, "%s, which takes driver %s to compile%s%s", message,
                            likely->driver, severity == PT_SEVERITY_NOTE ? "" : ", not ",
                            severity == PT_SEVERITY_NOTE ? "" : driver);
    struct pt_finding *finding = add(context, "gpu-ptx", severity, file, message);
    if (severity == PT_SEVERITY_NOTE)
        return;
    if (!finding->detail)
        finding->detail =
            "It would fail with \"the provided PTX was compiled with an unsupported toolchain\".";
    finding->remedy = advise_build(context, file);
}

static void judge_file(const struct context *context, const struct pt_gpu_file *file)
{
    struct pt_arena *arena = context->arena;
    const struct coverage coverage = cover(&file->code, context->gpu.arch);
    const pt_strings built_for = pt_gpu_architectures(arena, &file->code);
    const char *list = pt_join(arena, &built_for, ", ");
    if (file->code.unread || coverage.best == PT_FIT_UNKNOWN)
        add(context, "gpu-unknown", PT_SEVERITY_WARNING, file,
            pt_format(arena, "has GPU code whose fit for %s is unknown: %s", context->shown,
                      file->code.unread ? file->code.unread
                                        : pt_format(arena, "it is built for %s", list)));
    else if (coverage.best == PT_FIT_NONE)
        refuse(context, file, pt_format(arena, "it is built for %s", list));
    else if (coverage.best == PT_FIT_PTX && coverage.oldest_ptx)
        judge_ptx(context, file, coverage.oldest_ptx);
    else if (coverage.covered < coverage.units)
        add(context, "gpu-partial", PT_SEVERITY_NOTE, file,
            pt_format(arena, "has code for %s in only %" PRIu64 " of its %" PRIu64 " parts",
                      context->shown, coverage.covered, coverage.units));
}

/* What PyTorch's version alone rules out. */
static void judge_torch(const struct context *context, const struct pt_torch *torch)
{
    const struct pt_gpu_file file = pt_torch_as_file(torch);
    bool is_nvidia = pt_gpu_is_nvidia(context->gpu.arch);
    if (torch->cuda && (!is_nvidia || outgrown_cuda(&file.code, context->gpu.arch)))
        refuse(context, &file,
               pt_format(context->arena, "torch is built with CUDA %s", torch->cuda));
    else if (torch->rocm && is_nvidia)
        refuse(context, &file,
               pt_format(context->arena, "torch is built with ROCm %s", torch->rocm));
}

static bool has_code_for(const struct pt_gpu_stack *stack, bool nvidia)
{
    pt_each(file, &stack->files)
        if (pt_gpu_code_is_for(&file->code, nvidia))
            return true;
    return (nvidia ? stack->torch.cuda : stack->torch.rocm) != NULL;
}

static void judge_gpu(const struct context *context, const struct pt_gpu_stack *stack)
{
    /* Packages ship variants for both makers, and load the one that suits. */
    bool is_nvidia = pt_gpu_is_nvidia(context->gpu.arch),
         has_own_code = has_code_for(stack, is_nvidia);
    pt_each(file, &stack->files) {
        bool is_foreign = has_own_code && !pt_gpu_code_is_for(&file->code, is_nvidia);
        if (file->code.unread || (file->code.units.count && !is_foreign))
            judge_file(context, file);
    }
    judge_torch(context, &stack->torch);
}

/* A probe also finds the graphics built into a CPU, beside the GPU that the env is meant for. */
static bool is_bystander(const struct context *context, const struct pt_gpu_stack *stack)
{
    bool is_nvidia = pt_gpu_is_nvidia(context->gpu.arch);
    if (!context->target->probed || has_code_for(stack, is_nvidia))
        return false;
    pt_each(name, &context->target->gpus)
        if (pt_starts_with(*name, "gfx") == is_nvidia)
            return true;
    return false;
}

void pt_judge_gpu_images(struct pt_arena *arena, const struct pt_gpu_stack *stack,
                         const struct pt_target *target, pt_findings *findings)
{
    pt_strings judged = { 0 };
    pt_each(name, &target->gpus) {
        struct context context = { arena, target, pt_gpu_identify(arena, *name), *name, findings };
        const char *arch = context.gpu.arch;
        if (!arch && stack->files.count)
            add(&context, "gpu-unknown", PT_SEVERITY_WARNING, &(struct pt_gpu_file){ 0 },
                pt_format(arena, "The architecture of the GPU \"%s\" is unknown", *name))
                ->remedy = "Name it when you check on the laptop, as in --target-gpu sm_80.";
        if (!arch || pt_strings_contain(&judged, arch) || is_bystander(&context, stack))
            continue;
        if (!context.gpu.unverified)
            pt_push(arena, &judged, arch);
        if (!pt_equal(*name, arch))
            context.shown = pt_format(arena, "%s (%s)", *name, arch);
        judge_gpu(&context, stack);
    }
}
