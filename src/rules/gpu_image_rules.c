/* Whether some image of each file runs on each GPU. */
#include <inttypes.h>

#include "gpu_advice.h"
#include "ptpack/platform/cuda.h"
#include "ptpack/platform/gpu_image.h"
#include "ptpack/rules/gpu_architectures.h"
#include "rules.h"

/* "v100 (sm_70)" */
static const char *describe_gpu(struct pt_arena *arena, const struct pt_gpu *gpu)
{
    if (pt_equal(gpu->name, gpu->arch))
        return gpu->name;
    return pt_format(arena, "%s (%s)", gpu->name, gpu->arch);
}

static const char *describe_images(struct pt_arena *arena, const struct pt_gpu_file *file)
{
    const pt_strings architectures = pt_gpu_architectures(arena, &file->code);
    return pt_format(arena, "it is built for %s", pt_join(arena, &architectures, ", "));
}

/* An error becomes a warning if the model's architecture is unverified. */
static void add_finding_for_gpu(struct pt_rule_context *context, const struct pt_gpu *gpu,
                                struct pt_finding finding)
{
    finding.version = gpu->arch;
    if (finding.severity == PT_SEVERITY_ERROR && gpu->unverified) {
        finding.severity = PT_SEVERITY_WARNING;
        finding.detail = "That model's architecture is unverified.";
        if (!context->target->is_this_host)
            finding.detail = pt_format(context->arena,
                                       "That model's architecture is unverified; --target-gpu %s "
                                       "makes this an error.",
                                       gpu->arch);
    }
    pt_add_finding(context, &finding);
}

/* If the code's CUDA has dropped the GPU, the last CUDA that supports it; else NULL. */
static const char *last_cuda_if_dropped(const struct pt_gpu_code *code, const char *arch)
{
    unsigned sm = pt_gpu_sm(arch);
    if (!sm || !code->cuda)
        return NULL;
    if (sm < 50 && pt_version_compare(code->cuda, "12") >= 0)
        return "11.8";
    if (sm < 75 && pt_version_compare(code->cuda, "13") >= 0)
        return "12.9";
    return NULL;
}

static void advise_build(struct pt_arena *arena, struct pt_finding *finding,
                         const struct pt_gpu_file *file, const char *arch)
{
    const char *last = last_cuda_if_dropped(&file->code, arch);
    if (last) {
        pt_offer_older_cuda(arena, finding, last);
        const char *why = pt_format(arena, "CUDA %s was the last for %s.", last, arch);
        finding->remedy = finding->remedy ? pt_format(arena, "%s %s", why, finding->remedy) : why;
        return;
    }
    unsigned sm = pt_gpu_sm(arch);
    const char *setting =
        sm ? pt_format(arena, "TORCH_CUDA_ARCH_LIST=%u.%u", sm / 10, sm % 10)
           : pt_format(arena, "PYTORCH_ROCM_ARCH=%s", pt_shell_quote(arena, arch));
    finding->remedy = pt_format(arena, "Install a build for %s, or rebuild with %s", arch, setting);
}

static void refuse_without_image(struct pt_rule_context *context, const struct pt_gpu *gpu,
                                 const struct pt_gpu_file *file, const char *why)
{
    struct pt_arena *arena = context->arena;
    struct pt_finding finding = pt_finding_on_gpu_file(
        file, PT_SEVERITY_ERROR,
        pt_format(arena, "has no GPU code that runs on %s: %s", describe_gpu(arena, gpu), why));
    if (last_cuda_if_dropped(&file->code, gpu->arch))
        finding.cause = pt_format(arena, "CUDA has dropped %s", gpu->arch);
    else if (pt_gpu_is_nvidia(gpu->arch) ? file->code.rocm : file->code.cuda)
        finding.cause = pt_format(arena, "another maker's code for %s", gpu->arch);
    finding.detail =
        "It would fail with \"no kernel image is available for execution on the device\".";
    advise_build(arena, &finding, file, gpu->arch);
    add_finding_for_gpu(context, gpu, finding);
}

void pt_rule_gpu_unknown_image(struct pt_rule_context *context, const struct pt_gpu *gpu,
                               const struct pt_gpu_coverage *coverage)
{
    struct pt_arena *arena = context->arena;
    const struct pt_gpu_file *file = coverage->file;
    bool lacks_kernels = coverage->kind == PT_COVERAGE_NO_KERNELS;
    if (coverage->kind != PT_COVERAGE_UNKNOWN && !lacks_kernels)
        return;
    const char *why = file->code.unread ? file->code.unread : describe_images(arena, file);
    const char *message = pt_format(arena, "has GPU code whose fit for %s is unknown: %s",
                                    describe_gpu(arena, gpu), why);
    struct pt_finding finding = pt_finding_on_gpu_file(
        file, lacks_kernels ? PT_SEVERITY_NOTE : PT_SEVERITY_WARNING, message);
    finding.is_routine = lacks_kernels;
    add_finding_for_gpu(context, gpu, finding);
}

void pt_rule_gpu_no_image(struct pt_rule_context *context, const struct pt_gpu *gpu,
                          const struct pt_gpu_coverage *coverage)
{
    if (coverage->kind == PT_COVERAGE_NONE)
        refuse_without_image(context, gpu, coverage->file,
                             describe_images(context->arena, coverage->file));
}

static void require_driver_for_ptx(struct pt_rule_context *context, const struct pt_gpu_file *file,
                                   const char *ptx)
{
    const struct pt_cuda_release *release = pt_cuda_release_of_ptx(ptx);
    if (release)
        pt_raise_floor(context, PT_FLOOR_DRIVER, release->driver,
                       file->package ? file->package->name : file->path);
}

/* A file with no cubin at all needs the driver to compile its PTX, whatever the GPU. */
void pt_rule_gpu_ptx_floor(struct pt_rule_context *context, const struct pt_gpu_file *file)
{
    const char *oldest = NULL;
    pt_each(unit, &file->code.units) {
        pt_each(image, &unit->images) {
            const char *ptx = pt_gpu_ptx_version(*image);
            if (!ptx)
                return;
            if (!oldest || pt_version_compare(ptx, oldest) < 0)
                oldest = ptx;
        }
    }
    if (oldest && !file->code.unread)
        require_driver_for_ptx(context, file, oldest);
}

void pt_rule_gpu_ptx(struct pt_rule_context *context, const struct pt_gpu *gpu,
                     const struct pt_gpu_coverage *coverage)
{
    struct pt_arena *arena = context->arena;
    const char *driver = context->target->driver, *ptx = coverage->oldest_ptx;
    if (coverage->kind != PT_COVERAGE_PTX_ONLY)
        return;
    const struct pt_gpu_file *file = coverage->file;
    const struct pt_cuda_release *release = pt_cuda_release_of_ptx(ptx);
    bool is_beyond_table = pt_version_compare(ptx, pt_cuda_newest_release()->ptx) > 0;
    bool is_too_new = driver && release && !pt_driver_reaches(driver, release->driver);
    require_driver_for_ptx(context, file, ptx);

    const char *message =
        pt_format(arena, "runs on %s only through PTX %s", describe_gpu(arena, gpu), ptx);
    if (release)
        message =
            pt_format(arena, "%s, which takes %s %s to compile", message,
                      is_beyond_table ? "an unknown driver after" : "driver", release->driver);
    struct pt_finding finding = pt_finding_on_gpu_file(
        file, is_beyond_table ? PT_SEVERITY_WARNING : PT_SEVERITY_NOTE, message);
    if (is_too_new) {
        finding.severity = pt_error_if_sure(context, PT_FIGURE_DRIVER);
        finding.cause = pt_gpu_driver_cause(context, file);
        finding.message = pt_format(arena, "%s, not %s", message, driver);
        finding.detail =
            "It would fail with \"the provided PTX was compiled with an unsupported toolchain\".";
        if (!finding.cause)
            advise_build(arena, &finding, file, gpu->arch);
    }
    add_finding_for_gpu(context, gpu, finding);
}

void pt_rule_gpu_partial(struct pt_rule_context *context, const struct pt_gpu *gpu,
                         const struct pt_gpu_coverage *coverage)
{
    if (coverage->kind != PT_COVERAGE_PARTIAL)
        return;
    const char *message =
        pt_format(context->arena, "has code for %s in only %" PRIu64 " of its %" PRIu64 " parts",
                  describe_gpu(context->arena, gpu), coverage->covered_units, coverage->units);
    struct pt_finding finding = pt_finding_on_gpu_file(coverage->file, PT_SEVERITY_NOTE, message);
    finding.is_routine = pt_package_is_published(coverage->file->package);
    add_finding_for_gpu(context, gpu, finding);
}

void pt_rule_gpu_unknown_model(struct pt_rule_context *context, const struct pt_gpu *gpu)
{
    if (gpu->arch || !context->needs->gpu.files.count)
        return;
    const struct pt_finding finding = {
        .severity = PT_SEVERITY_WARNING,
        .ways_out = PT_WAY_ALLOW,
        .message =
            pt_format(context->arena, "The architecture of the GPU \"%s\" is unknown", gpu->name),
        .remedy = "Name it when you check on the laptop, as in --target-gpu sm_80.",
    };
    pt_add_finding(context, &finding);
}

/* PyTorch's CUDA or ROCm version alone can rule out a GPU. */
void pt_rule_gpu_torch_toolkit(struct pt_rule_context *context, const struct pt_gpu *gpu)
{
    const struct pt_torch *torch = &context->needs->gpu.torch;
    if (!gpu->arch)
        return;
    const struct pt_gpu_file file = pt_torch_as_file(torch);
    bool is_nvidia = pt_gpu_is_nvidia(gpu->arch);
    if (torch->cuda && (!is_nvidia || last_cuda_if_dropped(&file.code, gpu->arch)))
        refuse_without_image(context, gpu, &file,
                             pt_format(context->arena, "torch is built with CUDA %s", torch->cuda));
    else if (torch->rocm && is_nvidia)
        refuse_without_image(context, gpu, &file,
                             pt_format(context->arena, "torch is built with ROCm %s", torch->rocm));
}
