#include "ptpack/platform/sysroots.h"

#include "ptpack/platform/releases.h"
#include "ptpack/util/text.h"

/* Of x86_64 alone. No target is so old that this would be worth carrying. */
#define OLDEST_SYSROOT "2.12"

static const struct {
    const char *arch;
    const char *glibc;
    const char *kernel;
    unsigned cpu_level;
} sysroots[] = {
    { "x86_64", "2.17", "2.6.32", 1 }, { "x86_64", "2.28", "3.2", 1 },
    { "x86_64", "2.34", "3.2", 2 },    { "x86_64", "2.39", "3.2", 3 },
    { "aarch64", "2.17", "3.7", 0 },   { "aarch64", "2.28", "3.7", 0 },
    { "aarch64", "2.34", "3.7", 0 },   { "aarch64", "2.39", "3.7", 0 },
};

const char *pt_sysroot_package(struct pt_arena *arena, const char *arch)
{
    return pt_format(arena, "sysroot_linux-%s", !arch || pt_equal(arch, "x86_64") ? "64" : arch);
}

const char *pt_sysroot_within(const char *glibc)
{
    const char *newest = OLDEST_SYSROOT;
    for (size_t i = 0; i < PT_COUNT(sysroots); i++)
        if (pt_version_compare(sysroots[i].glibc, glibc) <= 0 &&
            pt_version_compare(sysroots[i].glibc, newest) > 0)
            newest = sysroots[i].glibc;
    return newest;
}

const char *pt_sysroot_to_carry(const char *arch, const char *glibc, const struct pt_target *target)
{
    for (size_t i = 0; i < PT_COUNT(sysroots); i++) {
        if (!pt_equal(sysroots[i].arch, arch) || pt_version_compare(sysroots[i].glibc, glibc) < 0)
            continue;
        if (target && target->kernel && pt_version_compare(target->kernel, sysroots[i].kernel) < 0)
            return NULL;
        if (target && target->cpu_level && target->cpu_level < sysroots[i].cpu_level)
            return NULL;
        return sysroots[i].glibc;
    }
    return NULL;
}
