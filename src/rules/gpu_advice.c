#include "gpu_advice.h"

#include "ptpack/platform/cuda.h"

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

const char *pt_advise_gpu_torch(struct pt_arena *arena, const char *driver,
                                const struct pt_package *package)
{
    const struct pt_cuda_release *release = driver ? pt_cuda_release_of_driver(driver) : NULL;
    if (!release || !is_from_conda(package))
        return "To use the GPU, install a CUDA or ROCm build of PyTorch.";
    return pt_format(arena,
                     "To use the GPU, with the env active: CONDA_OVERRIDE_CUDA=%s "
                     "conda install pytorch-gpu",
                     release->cuda);
}
