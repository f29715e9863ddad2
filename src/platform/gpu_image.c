#include "ptpack/platform/gpu_image.h"

#include <stdlib.h>
#include <string.h>

#include "ptpack/util/text.h"

bool pt_gpu_is_nvidia(const char *name)
{
    return pt_starts_with(name, "sm_") || pt_starts_with(name, "compute_");
}

unsigned pt_gpu_sm(const char *name)
{
    return pt_gpu_is_nvidia(name) ? (unsigned)strtoul(strchr(name, '_') + 1, NULL, 10) : 0;
}

const char *pt_gpu_ptx_version(const char *image)
{
    const char *colon = pt_starts_with(image, "compute_") ? strchr(image, ':') : NULL;
    return colon ? colon + 1 : NULL;
}

/* CUDA 13 renamed Thor's sm_101 to sm_110. */
static unsigned current_number(unsigned sm)
{
    return sm == 101 ? 110 : sm;
}

static bool is_jetson(unsigned sm)
{
    return sm == 53 || sm == 62 || sm == 72 || sm == 87;
}

/* Jetsons share no cubins with the cards of their generation, but take theirs from CUDA 13.2 on. */
static enum pt_gpu_fit later_minor_fit(unsigned sm, const char *cuda, unsigned gpu)
{
    if (is_jetson(sm))
        return PT_FIT_NONE;
    if (!is_jetson(gpu) || (cuda && pt_version_compare(cuda, "13.2") >= 0))
        return PT_FIT_NATIVE;
    return pt_equal(cuda, "13") ? PT_FIT_UNKNOWN : PT_FIT_NONE;
}

static enum pt_gpu_fit cuda_fit(const char *image, const char *cuda, const char *arch)
{
    unsigned sm = current_number(pt_gpu_sm(image)), gpu = current_number(pt_gpu_sm(arch));
    const char *number = strchr(image, '_') + 1;
    char suffix = number[strspn(number, "0123456789")];
    bool is_ptx = pt_starts_with(image, "compute_");
    bool stays_in_major = !is_ptx || suffix == 'f';
    if (sm > gpu || (suffix == 'a' && sm != gpu) || (stays_in_major && sm / 10 != gpu / 10))
        return PT_FIT_NONE;
    if (is_ptx)
        return PT_FIT_PTX;
    return sm == gpu ? PT_FIT_NATIVE : later_minor_fit(sm, cuda, gpu);
}

/* Whether the image asks for ":xnack+" where the GPU has ":xnack-", or the like. */
static bool features_clash(const char *image, const char *arch)
{
    for (const char *feature = image; (feature = strchr(feature, ':')); feature++) {
        size_t size = strcspn(feature, "+-");
        const char *own = memmem(arch, strlen(arch), feature, size);
        if (own && own[size] != feature[size])
            return true;
    }
    return false;
}

static enum pt_gpu_fit amd_fit(const char *image, const char *arch)
{
    size_t size = strcspn(image, ":");
    if (size == strcspn(arch, ":") && strncmp(image, arch, size) == 0)
        return features_clash(image, arch) ? PT_FIT_NONE : PT_FIT_NATIVE;
    /* SPIR-V is compiled at run time, and "gfx9-generic" covers some of gfx9's members. */
    bool is_of_family = strstr(image, "-generic") && strncmp(image, arch, strcspn(image, "-")) == 0;
    return is_of_family || !pt_starts_with(image, "gfx") ? PT_FIT_UNKNOWN : PT_FIT_NONE;
}

enum pt_gpu_fit pt_gpu_image_fit(const char *image, const char *cuda, const char *arch)
{
    if (pt_gpu_is_nvidia(image) != pt_gpu_is_nvidia(arch))
        return PT_FIT_NONE;
    return pt_gpu_is_nvidia(image) ? cuda_fit(image, cuda, arch) : amd_fit(image, arch);
}

bool pt_gpu_code_is_for(const struct pt_gpu_code *code, bool nvidia)
{
    pt_each(unit, &code->units)
        if (pt_gpu_is_nvidia(unit->images.items[0]) == nvidia)
            return true;
    return false;
}
