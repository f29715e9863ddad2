/* Which image runs on which GPU. Images are named as in struct pt_gpu_unit. */
#pragma once

#include <stdbool.h>

#include "ptpack/format/gpu.h"

/* From the worst to the best. */
enum pt_gpu_fit {
    PT_FIT_NONE,
    PT_FIT_UNKNOWN,
    PT_FIT_PTX, /* once the driver has compiled it */
    PT_FIT_NATIVE,
};

/* `arch` is a GPU's: "sm_70", "gfx90a", "gfx90a:xnack-". `cuda` built the image, or is NULL. */
enum pt_gpu_fit pt_gpu_image_fit(const char *image, const char *cuda, const char *arch);
/* Of an image or an architecture. */
bool pt_gpu_is_nvidia(const char *name);
/* 90 for "sm_90a" or "compute_90:8.4". */
unsigned pt_gpu_sm(const char *name);
/* "8.4" for "compute_90:8.4"; NULL for what is not PTX. */
const char *pt_gpu_ptx_version(const char *image);

/* Whether it has images for NVIDIA's GPUs, or else for AMD's. */
bool pt_gpu_code_is_for(const struct pt_gpu_code *code, bool nvidia);
