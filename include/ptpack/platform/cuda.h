/* CUDA's releases: their drivers and their PTX versions. */
#pragma once

#include <stdbool.h>

struct pt_cuda_release {
    const char *cuda;
    const char *driver; /* the one that came with it */
    const char *ptx;
};

/* The last release up to this version ("12" is 12.0); NULL before the first. */
const struct pt_cuda_release *pt_cuda_release(const char *cuda);
/* The first release with this PTX version, or else the last before it; NULL before the first. */
const struct pt_cuda_release *pt_cuda_release_of_ptx(const char *ptx);
const struct pt_cuda_release *pt_cuda_newest_release(void);
/* The lowest driver that runs this version's code; NULL if it is too old to matter. */
const char *pt_cuda_lowest_driver(const char *cuda);
/* The newest release that came with this driver or an older one; NULL if none did. */
const struct pt_cuda_release *pt_cuda_release_of_driver(const char *driver);
/* A driver that is named by its branch alone ("525") counts as the newest of that branch. */
bool pt_driver_reaches(const char *driver, const char *lowest);
