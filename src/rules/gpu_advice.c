#include "gpu_advice.h"

#include "gpu_coverage.h"
#include "ptpack/platform/cuda.h"
#include "ptpack/platform/gpu_image.h"

/* For an unknown driver: the last CUDA that supports every GPU since Maxwell. */
#define WIDEST_CUDA "12.9"

static bool is_from_conda(const struct pt_package *package)
{
    return package && package->kind == PT_PACKAGE_CONDA;
}

void pt_offer_older_cuda(struct pt_arena *arena, struct pt_finding *finding, const char *cuda)
{
    if (!is_from_conda(finding->package)) {
        finding->remedy = pt_format(arena, "Install builds for CUDA %s or older.", cuda);
        return;
    }
    finding->ways_out |= PT_WAY_OLDER_CUDA;
    finding->wanted = cuda;
}

/* NULL if the target is not known to have an NVIDIA GPU that CUDA still serves. */
static const char *cuda_for_target(const struct pt_rule_context *context)
{
    const struct pt_target *target = context->target;
    const pt_gpus gpus = pt_gpus_to_judge(context->arena, &context->needs->gpu, target);
    bool has_nvidia = false, is_dropped = false;
    pt_each(gpu, &gpus) {
        unsigned sm = gpu->arch ? pt_gpu_sm(gpu->arch) : 0;
        has_nvidia |= sm != 0;
        is_dropped |= sm && sm < 75;
    }
    if (!target->driver)
        return has_nvidia ? WIDEST_CUDA : NULL;
    const struct pt_cuda_release *release = pt_cuda_release_of_driver(target->driver);
    if (!release)
        return NULL;
    bool is_too_new = is_dropped && pt_version_compare(release->cuda, WIDEST_CUDA) > 0;
    return is_too_new ? WIDEST_CUDA : release->cuda;
}

void pt_offer_gpu_torch(const struct pt_rule_context *context, struct pt_finding *finding)
{
    finding->wanted = is_from_conda(finding->package) ? cuda_for_target(context) : NULL;
    if (finding->wanted)
        finding->ways_out |= PT_WAY_GPU_TORCH;
    else
        finding->remedy = "To use the GPU, install a CUDA or ROCm build of PyTorch.";
}
