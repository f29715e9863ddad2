#include <string.h>

#include "ptpack/platform/releases.h"

/* Later releases may add names to any library. */
static const char last_known_release[] = "2.43";

/* Names in libc.so.6 that stand for a feature of the loader. */
static const struct {
    const char *name;
    const char *release;
    const char *backported_to;
} markers[] = {
    { "GLIBC_ABI_DT_RELR", "2.36", "2.36" },
    { "GLIBC_ABI_DT_X86_64_PLT", "2.43", "2.35" },
    { "GLIBC_ABI_GNU2_TLS", "2.43", "2.38" },
    { "GLIBC_ABI_GNU_TLS", "2.43", "2.38" },
};

static bool at_least(const struct pt_target *target, const char *release)
{
    return pt_version_compare(target->glibc, release) >= 0;
}

static bool is_x86(const struct pt_target *target)
{
    return pt_equal(target->arch, "x86_64");
}

static enum pt_answer lacks(const struct pt_target *target)
{
    return target->unverified & PT_FIGURE_GLIBC ? PT_UNKNOWN : PT_NO;
}

enum pt_answer pt_glibc_has_library(const struct pt_target *target, const char *soname)
{
    if (pt_equal(soname, "libmvec.so.1")) {
        bool late = pt_equal(target->arch, "aarch64");
        bool never = pt_equal(target->arch, "ppc64le");
        return !never && at_least(target, late ? "2.38" : "2.22") ? PT_YES : lacks(target);
    }
    /* Distributions have since moved these two to packages that may not be installed. */
    if (pt_equal(soname, "libnsl.so.1"))
        return at_least(target, "2.28") ? PT_UNKNOWN : PT_YES;
    if (pt_equal(soname, "libcrypt.so.1"))
        return at_least(target, "2.34") ? PT_UNKNOWN : PT_YES;
    return PT_YES;
}

static bool is_listed(const char *list, const char *number)
{
    size_t size = strlen(number);
    for (const char *at = list; (at = strstr(at, number)); at++)
        if ((at == list || at[-1] == ' ') && (at[size] == ' ' || !at[size]))
            return true;
    return false;
}

/* EL 9's loader defines GLIBC_2.35, and CentOS 7 on aarch64 defines GLIBC_2.18. */
static bool may_be_backported(const struct pt_target *target, const char *soname,
                              const char *number)
{
    if (pt_equal(number, "2.35"))
        return pt_starts_with(soname, "ld") && at_least(target, "2.34");
    return pt_equal(number, "2.18") && pt_equal(target->arch, "aarch64") &&
           at_least(target, "2.17");
}

static enum pt_answer has_number(const struct pt_target *target, const char *soname,
                                 const char *number)
{
    if (!at_least(target, number))
        return may_be_backported(target, soname, number) ? PT_UNKNOWN : lacks(target);
    if (!is_x86(target)) {
        bool starts_at_2_17 =
            pt_equal(target->arch, "aarch64") || pt_equal(target->arch, "ppc64le");
        return starts_at_2_17 && pt_version_compare(number, "2.17") < 0 ? PT_NO : PT_YES;
    }
    const char *versions = pt_glibc_library_find(soname)->versions;
    bool is_beyond_table = pt_version_compare(number, last_known_release) > 0;
    return !versions || is_beyond_table || is_listed(versions, number) ? PT_YES : PT_NO;
}

enum pt_answer pt_glibc_has_version(const struct pt_target *target, const char *soname,
                                    const char *version)
{
    const char *number = pt_version_number(version, "GLIBC_");
    if (number)
        return has_number(target, soname, number);
    if (pt_equal(version, "GLIBC_PRIVATE"))
        return PT_YES;
    for (size_t i = 0; i < PT_COUNT(markers); i++) {
        if (!pt_equal(version, markers[i].name))
            continue;
        if (at_least(target, markers[i].release))
            return PT_YES;
        return at_least(target, markers[i].backported_to) ? PT_UNKNOWN : lacks(target);
    }
    /* libxcrypt, with names of its own, took libcrypt's place from EL 8 on. */
    if (pt_equal(soname, "libcrypt.so.1"))
        return at_least(target, "2.28") ? PT_UNKNOWN : lacks(target);
    return at_least(target, last_known_release) ? PT_UNKNOWN : lacks(target);
}

bool pt_glibc_may_have_backport(const struct pt_target *target, const char *soname,
                                const char *version, const char *symbol)
{
    /* From EL 9.7 on. */
    return !target->probed && target->label && pt_starts_with(target->label, "el9") &&
           pt_equal(target->glibc, "2.34") && pt_equal(soname, "libc.so.6") &&
           pt_equal(version, "GLIBC_2.35") && pt_equal(symbol, "_dl_find_object");
}
