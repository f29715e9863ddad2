/* Does some image of each file run on each GPU? */
#include <inttypes.h>
#include <string.h>

#include "ptpack/check/gpu_rules.h"
#include "ptpack/model/cuda.h"
#include "ptpack/model/gpu_image.h"
#include "ptpack/model/gpu_models.h"

/* One GPU on trial. */
struct trial {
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

static struct pt_finding *add(const struct trial *trial, const char *rule,
                              enum pt_severity severity, const struct pt_gpu_file *file,
                              const char *message)
{
    bool is_unsure = severity == PT_SEVERITY_ERROR && trial->gpu.unverified;
    struct pt_finding *finding = pt_gpu_finding(trial->arena, trial->findings, rule,
                                                is_unsure ? PT_SEVERITY_WARNING : severity, file);
    finding->version = trial->gpu.arch;
    finding->message = message;
    if (is_unsure)
        finding->detail = pt_format(trial->arena,
                                    "That model's architecture is unverified; --target-gpu %s "
                                    "makes this an error.",
                                    trial->gpu.arch);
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

static const char *advise_build(const struct trial *trial, const struct pt_gpu_file *file)
{
    const char *arch = trial->gpu.arch, *last = outgrown_cuda(&file->code, arch);
    unsigned sm = pt_gpu_sm(arch);
    if (last)
        return pt_format(trial->arena, "CUDA %s was the last for %s. %s", last, arch,
                         pt_advise_cuda(trial->arena, last, file->package));
    return pt_format(
        trial->arena, "Install a build for %s, or rebuild with %s", arch,
        sm ? pt_format(trial->arena, "TORCH_CUDA_ARCH_LIST=%u.%u", sm / 10, sm % 10)
           : pt_format(trial->arena, "PYTORCH_ROCM_ARCH=%s", pt_shell_quote(trial->arena, arch)));
}

static void refuse(const struct trial *trial, const struct pt_gpu_file *file, const char *why)
{
    struct pt_finding *finding =
        add(trial, "gpu-no-image", PT_SEVERITY_ERROR, file,
            pt_format(trial->arena, "has no GPU code that runs on %s: %s", trial->shown, why));
    if (!finding->detail)
        finding->detail = "It would fail with \"no kernel image is available for execution on the "
                          "device\".";
    finding->remedy = advise_build(trial, file);
}

static void judge_ptx(const struct trial *trial, const struct pt_gpu_file *file, const char *ptx)
{
    const char *driver = trial->target->driver;
    const struct pt_cuda_release *likely = pt_cuda_release_of_ptx(ptx, false);
    const struct pt_cuda_release *sure = pt_cuda_release_of_ptx(ptx, true);
    enum pt_severity severity = PT_SEVERITY_NOTE;
    if (driver && likely && !pt_driver_reaches(driver, likely->driver))
        severity = PT_SEVERITY_WARNING;
    if (driver && sure && !pt_driver_reaches(driver, sure->driver) &&
        !(trial->target->unverified & PT_FIGURE_DRIVER))
        severity = PT_SEVERITY_ERROR;
    const char *message =
        pt_format(trial->arena, "runs on %s only through PTX %s", trial->shown, ptx);
    if (likely)
        message = pt_format(trial->arena, "%s, which takes driver %s to compile%s%s", message,
                            likely->driver, severity == PT_SEVERITY_NOTE ? "" : ", not ",
                            severity == PT_SEVERITY_NOTE ? "" : driver);
    struct pt_finding *finding = add(trial, "gpu-ptx", severity, file, message);
    if (severity == PT_SEVERITY_NOTE)
        return;
    if (!finding->detail)
        finding->detail =
            "It would fail with \"the provided PTX was compiled with an unsupported toolchain\".";
    finding->remedy = advise_build(trial, file);
}

static void judge_file(const struct trial *trial, const struct pt_gpu_file *file)
{
    struct pt_arena *arena = trial->arena;
    const struct coverage coverage = cover(&file->code, trial->gpu.arch);
    const pt_strings built_for = pt_gpu_architectures(arena, &file->code);
    const char *list = pt_join(arena, &built_for, ", ");
    if (file->code.unread || coverage.best == PT_FIT_UNKNOWN)
        add(trial, "gpu-unknown", PT_SEVERITY_WARNING, file,
            pt_format(arena, "has GPU code whose fit for %s is unknown: %s", trial->shown,
                      file->code.unread ? file->code.unread
                                        : pt_format(arena, "it is built for %s", list)));
    else if (coverage.best == PT_FIT_NONE)
        refuse(trial, file, pt_format(arena, "it is built for %s", list));
    else if (coverage.best == PT_FIT_PTX && coverage.oldest_ptx)
        judge_ptx(trial, file, coverage.oldest_ptx);
    else if (coverage.covered < coverage.units)
        add(trial, "gpu-partial", PT_SEVERITY_NOTE, file,
            pt_format(arena, "has code for %s in only %" PRIu64 " of its %" PRIu64 " parts",
                      trial->shown, coverage.covered, coverage.units));
}

/* What PyTorch's version alone rules out. */
static void judge_torch(const struct trial *trial, const struct pt_torch *torch)
{
    const struct pt_gpu_file file = pt_torch_as_file(torch);
    bool is_nvidia = pt_gpu_is_nvidia(trial->gpu.arch);
    if (torch->cuda && (!is_nvidia || outgrown_cuda(&file.code, trial->gpu.arch)))
        refuse(trial, &file, pt_format(trial->arena, "torch is built with CUDA %s", torch->cuda));
    else if (torch->rocm && is_nvidia)
        refuse(trial, &file, pt_format(trial->arena, "torch is built with ROCm %s", torch->rocm));
}

static bool has_code_for(const struct pt_gpu_stack *stack, bool nvidia)
{
    pt_each(file, &stack->files)
        if (pt_gpu_code_is_for(&file->code, nvidia))
            return true;
    return (nvidia ? stack->torch.cuda : stack->torch.rocm) != NULL;
}

static void judge_gpu(const struct trial *trial, const struct pt_gpu_stack *stack)
{
    /* Packages ship variants for both makers, and load the one that suits. */
    bool is_nvidia = pt_gpu_is_nvidia(trial->gpu.arch),
         has_own_code = has_code_for(stack, is_nvidia);
    pt_each(file, &stack->files) {
        bool is_foreign = has_own_code && !pt_gpu_code_is_for(&file->code, is_nvidia);
        if (file->code.unread || (file->code.units.count && !is_foreign))
            judge_file(trial, file);
    }
    judge_torch(trial, &stack->torch);
}

/* A probe also finds the graphics built into a CPU, beside the GPU that the env is meant for. */
static bool is_bystander(const struct trial *trial, const struct pt_gpu_stack *stack)
{
    bool is_nvidia = pt_gpu_is_nvidia(trial->gpu.arch);
    if (!trial->target->probed || has_code_for(stack, is_nvidia))
        return false;
    pt_each(name, &trial->target->gpus)
        if (pt_starts_with(*name, "gfx") == is_nvidia)
            return true;
    return false;
}

void pt_judge_gpu_images(struct pt_arena *arena, const struct pt_gpu_stack *stack,
                         const struct pt_target *target, pt_findings *findings)
{
    pt_strings judged = { 0 };
    pt_each(name, &target->gpus) {
        struct trial trial = { arena, target, pt_gpu_identify(arena, *name), *name, findings };
        const char *arch = trial.gpu.arch;
        if (!arch && stack->files.count)
            add(&trial, "gpu-unknown", PT_SEVERITY_WARNING, &(struct pt_gpu_file){ 0 },
                pt_format(arena, "The architecture of the GPU \"%s\" is unknown", *name))
                ->remedy = "Name it when you check on the laptop, as in --target-gpu sm_80.";
        if (!arch || pt_strings_contain(&judged, arch) || is_bystander(&trial, stack))
            continue;
        if (!trial.gpu.unverified)
            pt_push(arena, &judged, arch);
        if (!pt_equal(*name, arch))
            trial.shown = pt_format(arena, "%s (%s)", *name, arch);
        judge_gpu(&trial, stack);
    }
}
