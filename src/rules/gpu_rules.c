/* Whether the env's CUDA and ROCm suit the target's driver, and the env's own PyTorch. */
#include <stdlib.h>
#include <string.h>

#include "gpu_advice.h"
#include "ptpack/platform/cuda.h"
#include "ptpack/platform/gpu_image.h"
#include "ptpack/util/path.h"
#include "rules.h"

void pt_rule_gpu_driver(struct pt_rule_context *context, const struct pt_gpu_file *file)
{
    struct pt_arena *arena = context->arena;
    const struct pt_target *target = context->target;
    const char *lowest = file->code.cuda ? pt_cuda_lowest_driver(file->code.cuda) : NULL;
    if (!lowest)
        return;
    pt_raise_floor(context, PT_FLOOR_DRIVER, lowest,
                   file->package ? file->package->name : file->path);
    if (!target->driver || pt_driver_reaches(target->driver, lowest))
        return;
    enum pt_severity severity = pt_error_if_sure(context, PT_FIGURE_DRIVER);
    /* Before CUDA 11, the version that is read from a file's images is only a guess. */
    if (file->code.units.count && pt_version_compare(file->code.cuda, "11") < 0)
        severity = PT_SEVERITY_WARNING;
    struct pt_finding finding = pt_finding_on_gpu_file(
        file, severity,
        pt_format(arena, "is built with CUDA %s, which needs driver %s, not %s", file->code.cuda,
                  lowest, target->driver));
    finding.version = lowest;
    finding.cause = pt_gpu_driver_cause(context, file);
    finding.detail =
        "It would fail with \"CUDA driver version is insufficient for CUDA runtime version\".";
    const struct pt_cuda_release *release = pt_cuda_release_of_driver(target->driver);
    if (release)
        pt_offer_older_cuda(arena, &finding, release->cuda);
    else
        finding.remedy = "Ask for a newer driver on the cluster.";
    pt_add_finding(context, &finding);
}

void pt_rule_gpu_driver_shadowed(struct pt_rule_context *context, const struct pt_gpu_file *file)
{
    if (file->role != PT_GPU_DRIVER_PART)
        return;
    struct pt_finding finding = pt_finding_on_gpu_file(
        file, PT_SEVERITY_WARNING,
        "is a library of the GPU driver, or a stub, and could shadow the node's own");
    finding.library = pt_path_name(file->path);
    finding.detail = "Only the node's copy matches its kernel module.";
    finding.remedy =
        pt_laptop_advice(context, pt_format(context->arena, "Leave it out: pack with --exclude %s",
                                            pt_shell_quote(context->arena, file->path)));
    pt_add_finding(context, &finding);
}

static bool same_major(const char *a, const char *b)
{
    return strtol(a, NULL, 10) == strtol(b, NULL, 10);
}

/* Two CUDA releases with one PTX version cannot be told apart in a file. */
static bool same_minor(const char *own, const char *torch, bool is_cuda)
{
    const char *own_dot = strchr(own, '.'), *torch_dot = strchr(torch, '.');
    if (!own_dot || !torch_dot || same_major(own_dot + 1, torch_dot + 1))
        return true;
    const struct pt_cuda_release *a = pt_cuda_release(own), *b = pt_cuda_release(torch);
    return is_cuda && a && b && a != b && pt_equal(a->ptx, b->ptx);
}

static const char *toolkit_name(struct pt_arena *arena, const char *cuda, const char *rocm)
{
    if (cuda)
        return pt_format(arena, "CUDA %s", cuda);
    if (rocm)
        return pt_format(arena, "ROCm %s", rocm);
    return "the CPU alone";
}

void pt_rule_gpu_mismatch(struct pt_rule_context *context, const struct pt_gpu_file *file)
{
    struct pt_arena *arena = context->arena;
    const struct pt_torch *torch = &context->needs->gpu.torch;
    if (file->role != PT_GPU_TORCH_EXTENSION && file->role != PT_GPU_PYTHON_EXTENSION)
        return;
    bool is_cuda = file->code.cuda != NULL;
    const char *own = is_cuda ? file->code.cuda : file->code.rocm;
    const char *of_torch = is_cuda ? torch->cuda : torch->rocm;
    if (!own || !torch->version)
        return;
    bool is_cpu_only = !torch->cuda && !torch->rocm;
    bool majors_match = of_torch && same_major(own, of_torch);
    /* A published module, such as CuPy, brings its own runtime and may well live beside PyTorch. */
    bool uses_torch =
        file->role == PT_GPU_TORCH_EXTENSION || !pt_package_is_published(file->package);
    if (uses_torch && majors_match && same_minor(own, of_torch, is_cuda))
        return;
    if (!uses_torch && (majors_match || is_cpu_only))
        return;

    bool is_fatal = uses_torch && !majors_match && !is_cpu_only;
    const char *torch_toolkit = toolkit_name(arena, torch->cuda, torch->rocm);
    struct pt_finding finding =
        pt_finding_on_gpu_file(file, is_fatal ? PT_SEVERITY_ERROR : PT_SEVERITY_WARNING,
                               pt_format(arena, "is built with %s, but torch %s is built for %s",
                                         toolkit_name(arena, file->code.cuda, file->code.rocm),
                                         torch->version, torch_toolkit));
    finding.version = own;
    finding.remedy = is_cpu_only
                         ? "Install a build of PyTorch for GPUs."
                         : pt_format(arena, "Reinstall or rebuild it with %s.", torch_toolkit);
    pt_add_finding(context, &finding);
}

void pt_rule_gpu_unknown_toolkit(struct pt_rule_context *context)
{
    if (!context->target->driver)
        return;
    pt_each(file, &context->needs->gpu.files) {
        const char *cuda = file->code.cuda, *newest = pt_cuda_newest_release()->cuda;
        const char *why = NULL;
        if (!cuda && pt_gpu_code_is_for(&file->code, true))
            why = "does not show which CUDA built it";
        else if (cuda && !same_major(cuda, newest) && pt_version_compare(cuda, newest) > 0)
            why = pt_format(context->arena, "is built with CUDA %s, which is newer than ptpack",
                            cuda);
        if (!why)
            continue;
        struct pt_finding finding = pt_finding_on_gpu_file(
            file, PT_SEVERITY_WARNING,
            pt_format(context->arena, "%s, so the driver that it needs is unknown", why));
        finding.cause = why;
        pt_add_finding(context, &finding);
    }
}

void pt_rule_gpu_cpu_only(struct pt_rule_context *context)
{
    const struct pt_target *target = context->target;
    const struct pt_torch *torch = &context->needs->gpu.torch;
    /* A driver that was named implies a GPU; one that a probe found may be a login node's. */
    bool has_gpu = target->gpus.count || (target->driver && !target->probed);
    if (!has_gpu || !torch->version || torch->cuda || torch->rocm)
        return;
    const struct pt_gpu_file file = pt_torch_as_file(torch);
    struct pt_finding finding = pt_finding_on_gpu_file(
        &file, PT_SEVERITY_WARNING,
        pt_format(context->arena, "shows a CPU-only torch %s, which will not use the GPU",
                  torch->version));
    pt_offer_gpu_torch(context, &finding);
    pt_add_finding(context, &finding);
}
