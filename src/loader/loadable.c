/* Which ELF files the loader could ever be asked to load. */
#include <elf.h>
#include <string.h>

#include "ptpack/loader/files.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/util/path.h"

static bool lies_in_folder_named(const char *path, const char *name)
{
    size_t size = strlen(name);
    for (const char *at = path; (at = strstr(at, name)); at++)
        if ((at == path || at[-1] == '/') && at[size] == '/')
            return true;
    return false;
}

static bool is_for_another_libc(const struct pt_elf_facts *facts)
{
    pt_each(name, &facts->needed)
        if (pt_is_musl(*name))
            return true;
    return (facts->interpreter.text && pt_is_musl(facts->interpreter.text)) ||
           (facts->gates.os_abi != ELFOSABI_SYSV && facts->gates.os_abi != ELFOSABI_GNU);
}

/* Node's packages ship a build for every system, and pick one when they run. */
static bool is_spare_build(const char *path, const struct pt_elf_facts *facts)
{
    bool is_one_of_many = lies_in_folder_named(path, "node_modules") ||
                          pt_ends_with(path, ".node") || pt_ends_with(path, "-linux-musl.so");
    return is_one_of_many && is_for_another_libc(facts);
}

/* What is only linked against, and Go's test inputs: by their layout, as any folder may be so
 * named. */
static bool is_for_toolchain(const char *path, const struct pt_elf_facts *facts)
{
    if (pt_glob_match("*-linux-*/sysroot/*", path))
        return true;
    if (facts->is_python_extension)
        return false;
    if (lies_in_folder_named(path, "stubs") && pt_is_driver_library(pt_path_name(path)))
        return true;
    if (lies_in_folder_named(path, "lib/stubs") || lies_in_folder_named(path, "lib64/stubs"))
        return true;
    if (lies_in_folder_named(path, "go"))
        return lies_in_folder_named(path, "testdata");
    if (lies_in_folder_named(path, "site-packages"))
        return false;
    return lies_in_folder_named(path, "sysroot/usr") || lies_in_folder_named(path, "sysroot/lib") ||
           lies_in_folder_named(path, "sysroot/lib64");
}

bool pt_is_host_code(const char *path, const struct pt_elf_facts *facts)
{
    if (facts->is_debug_file || pt_ends_with(path, ".debug"))
        return false;
    if (facts->machine == EM_CUDA || facts->machine == EM_AMDGPU)
        return false;
    if (facts->type != ET_EXEC && facts->type != ET_DYN && !facts->defect)
        return false;
    return !is_for_toolchain(path, facts) && !is_spare_build(path, facts);
}

bool pt_is_loadable(const char *path, const struct pt_elf_facts *facts, const char *arch,
                    const char *python)
{
    if (pt_equal(path, python))
        return true;
    return pt_is_host_code(path, facts) && !pt_elf_is_foreign(facts, arch);
}
