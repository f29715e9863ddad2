#include "ptpack/rules/gpu_rules.h"

#include <stdlib.h>
#include <string.h>

#include "ptpack/platform/cuda.h"
#include "ptpack/platform/gpu_image.h"
#include "ptpack/util/path.h"

struct pt_finding *pt_gpu_finding(struct pt_arena *arena, pt_findings *findings, const char *rule,
                                  enum pt_severity severity, const struct pt_gpu_file *file)
{
    struct pt_finding *finding = pt_append(arena, findings);
    *finding = (struct pt_finding){
        .rule = rule,
        .severity = severity,
        .file = file->path,
        .package = file->package,
        .ways_out = PT_WAY_ALLOW,
    };
    return finding;
}

struct pt_gpu_file pt_torch_as_file(const struct pt_torch *torch)
{
    return (struct pt_gpu_file){
        .path = torch->file,
        .package = torch->package,
        .code = { .cuda = torch->cuda, .rocm = torch->rocm },
    };
}

static void raise_floor(struct pt_arena *arena, struct pt_floor *floor, const char *driver,
                        const struct pt_gpu_file *file)
{
    int order = floor->value ? pt_version_compare(driver, floor->value) : 1;
    if (order > 0)
        *floor = (struct pt_floor){ .key = "driver", .value = driver };
    if (order >= 0)
        pt_strings_add(arena, &floor->set_by, file->package ? file->package->name : file->path);
}

static bool is_from_conda(const struct pt_package *package)
{
    return package && package->kind == PT_PACKAGE_CONDA;
}

const char *pt_advise_cuda(struct pt_arena *arena, const char *cuda,
                           const struct pt_package *package)
{
    if (!is_from_conda(package))
        return pt_format(arena, "Install builds for CUDA %s or older.", cuda);
    return pt_format(arena,
                     "Install builds for CUDA %s, with the env active: "
                     "CONDA_OVERRIDE_CUDA=%s conda install 'cuda-version<=%s'",
                     cuda, cuda, cuda);
}

static void doubt_driver(struct pt_arena *arena, const struct pt_gpu_file *file,
                         const struct pt_target *target, pt_findings *findings)
{
    if (!file->code.cuda && target->driver && pt_gpu_code_is_for(&file->code, true))
        pt_gpu_finding(arena, findings, "gpu-unknown", PT_SEVERITY_WARNING, file)->message =
            "does not show which CUDA built it, so the driver that it needs is unknown";
}

static void judge_driver(struct pt_arena *arena, const struct pt_gpu_file *file,
                         const struct pt_target *target, struct pt_floor *floor,
                         pt_findings *findings)
{
    const char *lowest = file->code.cuda ? pt_cuda_lowest_driver(file->code.cuda) : NULL;
    if (!lowest)
        return;
    raise_floor(arena, floor, lowest, file);
    if (!target || !target->driver || pt_driver_reaches(target->driver, lowest))
        return;
    /* Before CUDA 11 the version rests on clues that are themselves unverified. */
    bool is_sure = !(target->unverified & PT_FIGURE_DRIVER) &&
                   (pt_version_compare(file->code.cuda, "11") >= 0 || !file->code.units.count);
    struct pt_finding *finding = pt_gpu_finding(
        arena, findings, "gpu-driver", is_sure ? PT_SEVERITY_ERROR : PT_SEVERITY_WARNING, file);
    finding->version = lowest;
    finding->message = pt_format(arena, "is built with CUDA %s, which needs driver %s, not %s",
                                 file->code.cuda, lowest, target->driver);
    finding->detail =
        "It would fail with \"CUDA driver version is insufficient for CUDA runtime version\".";
    const struct pt_cuda_release *release = pt_cuda_release_of_driver(target->driver);
    finding->remedy = release ? pt_advise_cuda(arena, release->cuda, file->package)
                              : "Ask for a newer driver on the cluster.";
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
    if (!cuda && !rocm)
        return "the CPU alone";
    return pt_format(arena, "%s %s", cuda ? "CUDA" : "ROCm", cuda ? cuda : rocm);
}

static void judge_extension(struct pt_arena *arena, const struct pt_gpu_file *file,
                            const struct pt_torch *torch, pt_findings *findings)
{
    const char *own = file->code.cuda ? file->code.cuda : file->code.rocm;
    const char *wanted = file->code.cuda ? torch->cuda : torch->rocm;
    if (!own || !torch->version)
        return;
    bool is_cpu_only = !torch->cuda && !torch->rocm;
    bool is_far = !wanted || !same_major(own, wanted);
    /* A published module, such as CuPy, brings its own runtime and may well live beside PyTorch. */
    bool uses_torch =
        file->role == PT_GPU_TORCH_EXTENSION ||
        (file->role == PT_GPU_PYTHON_EXTENSION && !pt_package_is_published(file->package));
    if (uses_torch ? !is_far && same_minor(own, wanted, file->code.cuda) : !is_far || is_cpu_only)
        return;
    bool is_fatal = uses_torch && is_far && !is_cpu_only;
    struct pt_finding *finding = pt_gpu_finding(
        arena, findings, "gpu-mismatch", is_fatal ? PT_SEVERITY_ERROR : PT_SEVERITY_WARNING, file);
    const char *theirs = toolkit_name(arena, torch->cuda, torch->rocm);
    finding->version = own;
    finding->message =
        pt_format(arena, "is built with %s, but torch %s is built for %s",
                  toolkit_name(arena, file->code.cuda, file->code.rocm), torch->version, theirs);
    finding->remedy = is_cpu_only ? "Install a build of PyTorch for GPUs."
                                  : pt_format(arena, "Reinstall or rebuild it with %s.", theirs);
}

static void judge_driver_part(struct pt_arena *arena, const struct pt_gpu_file *file,
                              pt_findings *findings)
{
    struct pt_finding *finding =
        pt_gpu_finding(arena, findings, "gpu-driver-shadowed", PT_SEVERITY_WARNING, file);
    finding->library = pt_path_name(file->path);
    finding->message = "is a library of the GPU driver, or a stub, and could shadow the node's own";
    finding->detail = "Only the node's copy matches its kernel module.";
    finding->remedy =
        pt_format(arena, "Leave it out: pack with --exclude %s", pt_shell_quote(arena, file->path));
}

static void judge_cpu_torch(struct pt_arena *arena, const struct pt_torch *torch,
                            const struct pt_target *target, pt_findings *findings)
{
    /* A driver that was named implies a GPU; one that a probe found may be a login node's. */
    bool has_gpu = target->gpus.count || (target->driver && !target->probed);
    if (!has_gpu || !torch->version || torch->cuda || torch->rocm)
        return;
    const struct pt_gpu_file file = pt_torch_as_file(torch);
    struct pt_finding *finding =
        pt_gpu_finding(arena, findings, "gpu-cpu-only", PT_SEVERITY_WARNING, &file);
    finding->message =
        pt_format(arena, "shows a CPU-only torch %s, which will not use the GPU", torch->version);
    const struct pt_cuda_release *release =
        target->driver ? pt_cuda_release_of_driver(target->driver) : NULL;
    finding->remedy = release && is_from_conda(torch->package)
                          ? pt_format(arena,
                                      "To use the GPU, with the env active: CONDA_OVERRIDE_CUDA=%s "
                                      "conda install pytorch-gpu",
                                      release->cuda)
                          : "To use the GPU, install a CUDA or ROCm build of PyTorch.";
}

void pt_judge_gpu(struct pt_arena *arena, const struct pt_gpu_stack *stack,
                  const struct pt_target *target, struct pt_verdict *verdict)
{
    struct pt_floor floor = { 0 };
    const struct pt_gpu_file torch = pt_torch_as_file(&stack->torch);
    judge_driver(arena, &torch, target, &floor, &verdict->findings);
    pt_each(file, &stack->files) {
        judge_driver(arena, file, target, &floor, &verdict->findings);
        if (file->role == PT_GPU_DRIVER_PART)
            judge_driver_part(arena, file, &verdict->findings);
        else if (file->role != PT_GPU_LIBRARY)
            judge_extension(arena, file, &stack->torch, &verdict->findings);
    }
    if (floor.value)
        pt_push(arena, &verdict->floor, floor);
    if (!target)
        return;
    pt_each(file, &stack->files)
        doubt_driver(arena, file, target, &verdict->findings);
    judge_cpu_torch(arena, &stack->torch, target, &verdict->findings);
    pt_judge_gpu_images(arena, stack, target, &verdict->findings);
}
