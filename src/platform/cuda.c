#include "ptpack/platform/cuda.h"

#include <stdlib.h>
#include <string.h>

#include "ptpack/util/text.h"

/* CUDA 12.7 came only as a driver. */
static const struct pt_cuda_release releases[] = {
    { "9.0", "384.81", "6.0" },     { "9.1", "390.46", "6.1" },     { "9.2", "396.26", "6.2" },
    { "10.0", "410.48", "6.3" },    { "10.1", "418.39", "6.4" },    { "10.2", "440.33", "6.5" },
    { "11.0", "450.51.05", "7.0" }, { "11.1", "455.23", "7.1" },    { "11.2", "460.27.03", "7.2" },
    { "11.3", "465.19.01", "7.3" }, { "11.4", "470.42.01", "7.4" }, { "11.5", "495.29.05", "7.5" },
    { "11.6", "510.39.01", "7.6" }, { "11.7", "515.43.04", "7.7" }, { "11.8", "520.61.05", "7.8" },
    { "12.0", "525.60.13", "8.0" }, { "12.1", "530.30.02", "8.1" }, { "12.2", "535.54.03", "8.2" },
    { "12.3", "545.23.06", "8.3" }, { "12.4", "550.54.14", "8.4" }, { "12.5", "555.42.02", "8.5" },
    { "12.6", "560.28.03", "8.5" }, { "12.7", "565.57.01", "8.6" }, { "12.8", "570.26", "8.7" },
    { "12.9", "575.51.03", "8.8" }, { "13.0", "580.65.06", "9.0" }, { "13.1", "590.44.01", "9.1" },
    { "13.2", "595.45.04", "9.2" }, { "13.3", "610.43.02", "9.3" },
};

const struct pt_cuda_release *pt_cuda_release(const char *cuda)
{
    const struct pt_cuda_release *found = NULL;
    for (size_t i = 0; i < PT_COUNT(releases); i++)
        if (pt_version_compare(releases[i].cuda, cuda) <= 0)
            found = &releases[i];
    return found;
}

const struct pt_cuda_release *pt_cuda_release_of_ptx(const char *ptx)
{
    const struct pt_cuda_release *found = NULL;
    for (size_t i = 0; i < PT_COUNT(releases); i++) {
        const struct pt_cuda_release *release = &releases[i];
        if (pt_version_compare(release->ptx, ptx) > 0)
            continue;
        if (!found || !pt_equal(found->ptx, release->ptx))
            found = release;
    }
    return found;
}

const struct pt_cuda_release *pt_cuda_newest_release(void)
{
    return &releases[PT_COUNT(releases) - 1];
}

const struct pt_cuda_release *pt_cuda_release_of_driver(const char *driver)
{
    const struct pt_cuda_release *found = NULL;
    for (size_t i = 0; i < PT_COUNT(releases); i++)
        if (pt_driver_reaches(driver, releases[i].driver))
            found = &releases[i];
    return found;
}

/* From CUDA 11 on, one driver serves a whole major version. */
const char *pt_cuda_lowest_driver(const char *cuda)
{
    const struct pt_cuda_release *release = pt_cuda_release(cuda);
    if (!release)
        return NULL;
    long major = strtol(release->cuda, NULL, 10);
    if (major < 11 || pt_equal(cuda, "11.0"))
        return release->driver;
    if (major == 11)
        return "450.80.02";
    while (strtol(release[-1].cuda, NULL, 10) == major)
        release--;
    return release->driver;
}

bool pt_driver_reaches(const char *driver, const char *lowest)
{
    if (!strchr(driver, '.'))
        return strtol(driver, NULL, 10) >= strtol(lowest, NULL, 10);
    return pt_version_compare(driver, lowest) >= 0;
}
