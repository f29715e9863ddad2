#include "ptpack/format/target.h"

#include <string.h>
#include <strings.h>

const char *pt_arch_name(const char *typed)
{
    /* Each row starts with the kernel's spelling. */
    static const char *const names[][7] = {
        { "x86_64", "x86-64", "amd64", "x64", "linux-64", "linux/amd64" },
        { "aarch64", "arm64", "armv8", "linux-aarch64", "linux/arm64" },
        { "ppc64le", "ppc64el", "linux-ppc64le" },
        { "s390x" },
        { "riscv64" },
        { "loongarch64" },
    };
    for (size_t i = 0; i < PT_COUNT(names); i++)
        for (const char *const *name = names[i]; *name; name++)
            if (strcasecmp(*name, typed) == 0)
                return names[i][0];
    return NULL;
}

struct pt_target_library *pt_target_library_find(const pt_target_libraries *libraries,
                                                 const char *soname)
{
    pt_each(library, libraries)
        if (strcmp(library->soname, soname) == 0)
            return library;
    return NULL;
}
