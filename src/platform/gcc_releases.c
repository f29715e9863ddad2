#include "ptpack/platform/releases.h"

/* The highest name of each family, on x86_64. libgomp's are on record only from GCC 7 on. */
static const struct release {
    const char *gcc, *glibcxx, *cxxabi, *libgcc, *gomp, *omp;
} releases[] = {
    { "4.4", "3.4.13", "1.3.3", "4.3.0", "2.0", "3.0" },
    { "4.5", "3.4.14", "1.3.4", "4.3.0", "2.0", "3.0" },
    { "4.6", "3.4.15", "1.3.5", "4.3.0", "2.0", "3.0" },
    { "4.7", "3.4.17", "1.3.6", "4.7.0", "3.0", "3.1" },
    { "4.8", "3.4.18", "1.3.7", "4.8.0", "3.0", "3.1" },
    { "4.9", "3.4.20", "1.3.8", "4.8.0", "4.0", "4.0" },
    { "5", "3.4.21", "1.3.9", "4.8.0", "4.0.1", "4.0" },
    { "6", "3.4.22", "1.3.10", "4.8.0", "4.5", "4.5" },
    { "7", "3.4.23", "1.3.11", "7.0.0", "4.5", "4.5" },
    { "8", "3.4.25", "1.3.11", "7.0.0", "4.5", "4.5" },
    { "9.1", "3.4.26", "1.3.12", "7.0.0", "5.0", "5.0" },
    { "9.2", "3.4.27", "1.3.12", "7.0.0", "5.0", "5.0" },
    { "10.2", "3.4.28", "1.3.12", "7.0.0", "5.0", "5.0" },
    { "11", "3.4.29", "1.3.13", "7.0.0", "5.0.1", "5.0.1" },
    { "12", "3.4.30", "1.3.13", "12.0.0", "5.1", "5.1" },
    { "13.1", "3.4.31", "1.3.14", "13.0.0", "5.1.1", "5.2" },
    { "14", "3.4.33", "1.3.15", "14.0.0", "5.1.2", "5.2" },
    { "15.2", "3.4.34", "1.3.15", "14.0.0", "6.0", "5.2" },
    { "16", "3.4.35", "1.3.17", "14.0.0", "6.0", "5.2" },
    { "16.2", "3.4.36", "1.3.17", "14.0.0", "6.0.1", "5.2" },
};

const char *pt_highest_version(const pt_strings *names, const char *family)
{
    const char *highest = NULL;
    pt_each(name, names) {
        const char *number = pt_version_number(*name, family);
        if (number && (!highest || pt_version_compare(number, highest) > 0))
            highest = number;
    }
    return highest;
}

static const struct release *release_of(const char *glibcxx)
{
    size_t i = PT_COUNT(releases) - 1;
    while (i && pt_version_compare(glibcxx, releases[i].glibcxx) < 0)
        i--;
    return &releases[i];
}

void pt_gcc_complete(struct pt_target *target)
{
    if (!target->glibcxx)
        return;
    const struct release *release = release_of(target->glibcxx);
    target->cxxabi = target->cxxabi ? target->cxxabi : release->cxxabi;
    target->libgcc = target->libgcc ? target->libgcc : release->libgcc;
}

static enum pt_answer reaches(const struct pt_target *target, enum pt_figure figure,
                              const char *highest, const char *number)
{
    if (!highest)
        return PT_UNKNOWN;
    if (pt_version_compare(number, highest) <= 0)
        return PT_YES;
    return (target->unverified & figure) ? PT_UNKNOWN : PT_NO;
}

static enum pt_answer libstdcxx_has(const struct pt_target *target, const char *version)
{
    const char *number = pt_version_number(version, "GLIBCXX_");
    if (number)
        return reaches(target, PT_FIGURE_GLIBCXX, target->glibcxx, number);
    /* Two names have no number, but came with a numbered one. */
    number = pt_equal(version, "CXXABI_TM_1")       ? "1.3.6"
             : pt_equal(version, "CXXABI_FLOAT128") ? "1.3.9"
                                                    : pt_version_number(version, "CXXABI_");
    return number ? reaches(target, PT_FIGURE_CXXABI, target->cxxabi, number) : PT_UNKNOWN;
}

static enum pt_answer libgcc_has(const struct pt_target *target, const char *version)
{
    const char *number = pt_version_number(version, "GCC_");
    if (!number)
        return pt_starts_with(version, "GLIBC_2.") ? PT_YES : PT_UNKNOWN;
    /* Other architectures gained names in releases that added none for x86_64: GCC_11.0. */
    if (target->arch && !pt_equal(target->arch, "x86_64") && target->glibcxx &&
        pt_version_compare(number, release_of(target->glibcxx)->gcc) <= 0)
        return PT_YES;
    return reaches(target, PT_FIGURE_LIBGCC, target->libgcc, number);
}

static enum pt_answer libgomp_has(const struct pt_target *target, const char *version)
{
    const struct release *release = release_of(target->glibcxx);
    const char *gomp = pt_version_number(version, "GOMP_");
    const char *number = gomp ? gomp : pt_version_number(version, "OMP_");
    if (!number)
        return PT_UNKNOWN;
    enum pt_answer answer =
        reaches(target, PT_FIGURE_GLIBCXX, gomp ? release->gomp : release->omp, number);
    return answer == PT_NO && pt_version_compare(number, "4.5") <= 0 ? PT_UNKNOWN : answer;
}

static enum pt_answer libgfortran_has(const struct pt_target *target, const char *version)
{
    const char *gcc = release_of(target->glibcxx)->gcc;
    const char *number = pt_version_number(version, "GFORTRAN_");
    /* Before GCC 8 this SONAME can only be an add-on, from any later compiler. */
    if (!number || pt_version_compare(gcc, "8") < 0)
        return PT_UNKNOWN;
    enum pt_answer answer = reaches(target, PT_FIGURE_GLIBCXX, gcc, number);
    /* GCC 9.3 and GCC 10 share their libstdc++. */
    bool is_blurred = pt_equal(gcc, "10.2") && pt_version_compare(number, "10") >= 0;
    return answer == PT_YES && is_blurred ? PT_UNKNOWN : answer;
}

static enum pt_answer runtime_has(const struct pt_target *target, const char *soname,
                                  const char *version)
{
    if (pt_equal(soname, "libstdc++.so.6"))
        return libstdcxx_has(target, version);
    if (pt_equal(soname, "libgcc_s.so.1"))
        return libgcc_has(target, version);
    if (target->glibcxx && pt_equal(soname, "libgomp.so.1"))
        return libgomp_has(target, version);
    if (target->glibcxx && pt_equal(soname, "libgfortran.so.5"))
        return libgfortran_has(target, version);
    return PT_UNKNOWN;
}

enum pt_answer pt_gcc_has_version(const struct pt_target *target, const char *soname,
                                  const char *version)
{
    enum pt_answer answer = runtime_has(target, soname, version);
    if (answer != PT_NO || !target->updated_glibcxx)
        return answer;
    /* Nobody can tell from here whether the site has installed the updates. */
    struct pt_target updated = { .arch = target->arch, .glibcxx = target->updated_glibcxx };
    pt_gcc_complete(&updated);
    return runtime_has(&updated, soname, version) == PT_NO ? PT_NO : PT_UNKNOWN;
}
