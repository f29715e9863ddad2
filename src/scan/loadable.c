/* Which ELF files the loader could ever be asked to load. */
#include <elf.h>
#include <string.h>

#include "ptpack/elf/read.h"
#include "ptpack/format/target.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/scan/outside.h"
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
static bool is_spare_build(const struct pt_file *file)
{
    return (lies_in_folder_named(file->entry.path, "node_modules") ||
            pt_ends_with(file->entry.path, ".node") ||
            pt_ends_with(file->entry.path, "-linux-musl.so")) &&
           is_for_another_libc(file->elf);
}

/* What is only linked against, and Go's test inputs. A Python package may use any folder name. */
static bool is_for_toolchain(const struct pt_file *file)
{
    const char *path = file->entry.path;
    if (lies_in_folder_named(path, "stubs"))
        return !file->elf->is_python_extension;
    return pt_glob_match("*-linux-*/sysroot/*", path) ||
           (!lies_in_folder_named(path, "site-packages") &&
            (lies_in_folder_named(path, "sysroot") || lies_in_folder_named(path, "testdata")));
}

static bool is_host_code(const struct pt_file *file)
{
    const struct pt_elf_facts *facts = file->elf;
    const char *path = file->entry.path;
    if (!facts || facts->is_debug_file || facts->machine == EM_CUDA || facts->machine == EM_AMDGPU)
        return false;
    if (facts->type != ET_EXEC && facts->type != ET_DYN && !facts->defect)
        return false;
    return !is_for_toolchain(file) && !pt_ends_with(path, ".debug") && !is_spare_build(file);
}

bool pt_scan_is_loadable(const struct pt_env *env, const struct pt_file *file)
{
    if (!file->elf)
        return false;
    return pt_equal(file->entry.path, env->python) ||
           (is_host_code(file) && !file->elf->is_foreign);
}

static const char *arch_of_packages(const struct pt_env *env)
{
    pt_each(package, &env->packages)
        if ((*package)->subdir && pt_arch_name((*package)->subdir))
            return pt_arch_name((*package)->subdir);
    return NULL;
}

const char *pt_scan_arch(const struct pt_env *env)
{
    const struct pt_file *python = env->python ? pt_env_find(env, env->python) : NULL;
    if (python && python->elf && python->elf->machine)
        return pt_elf_arch(python->elf);
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct pt_table tallies = { 0 };
    const char *packaged = arch_of_packages(env), *best = NULL;
    size_t most = 0;
    pt_each(file, &env->files) {
        if (!is_host_code(*file) || !pt_standard_loader(pt_elf_arch((*file)->elf)))
            continue;
        const char *arch = pt_elf_arch((*file)->elf);
        if (pt_equal(arch, packaged))
            return arch;
        size_t *tally = pt_table_get(&tallies, arch);
        if (!tally)
            pt_table_put(work, &tallies, arch, tally = pt_new(work, size_t));
        if (++*tally > most || (*tally == most && pt_equal(arch, "x86_64"))) {
            most = *tally;
            best = arch;
        }
    }
    return best;
}
