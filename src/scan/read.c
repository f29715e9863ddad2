/* Finds and reads an env's ELF files. */
#include <string.h>

#include "ptpack/elf/read.h"
#include "ptpack/env/content.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/scan/scan.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"

/* Nine files in ten have one of these, and opening them is most of what a scan would cost. */
static bool has_data_suffix(const char *name)
{
    static const char *const suffixes[] = {
        ".py",  ".pyc", ".h",    ".pyi", ".hpp",   ".json", ".txt", ".js",  ".html",
        ".pm",  ".pl",  ".pod",  ".c",   ".cpp",   ".cuh",  ".cu",  ".pxd", ".cmake",
        ".csv", ".md",  ".rst",  ".png", ".svg",   ".css",  ".mo",  ".gz",  ".tcl",
        ".xml", ".qml", ".yaml", ".ts",  ".typed", ".enc",  ".msg", ".rds", ".pc",
    };
    const char *suffix = strrchr(name, '.');
    for (size_t i = 0; suffix && i < PT_COUNT(suffixes); i++)
        if (strcmp(suffix, suffixes[i]) == 0)
            return true;
    return false;
}

static bool may_be_code(const struct pt_file *file)
{
    const struct pt_entry *entry = &file->entry;
    if (!pt_entry_has_content(entry) || file->content)
        return false;
    if (entry->mode & 0111)
        return true;
    return !has_data_suffix(pt_path_name(entry->path)) &&
           !pt_starts_with(entry->path, "share/terminfo/") && !strstr(entry->path, "/zoneinfo/");
}

/* Text under a plainer name may be a linker script. */
static bool is_named_as_extension(const struct pt_entry *entry)
{
    return pt_glob_match(entry->size ? "*.cpython-*-linux-*.so" : "*/site-packages/*.so",
                         entry->path);
}

static bool read_one(void *context, size_t index, struct pt_error *err)
{
    struct pt_env *env = context;
    struct pt_file *file = env->files.items[index];
    if (file->elf_on_disk || !may_be_code(file))
        return true;
    pt_auto(fd) int fd = pt_file_open(file, err);
    if (fd < 0)
        return false;
    struct pt_elf_facts *facts = pt_elf_read(env->arena, fd);
    /* A full disk leaves an empty file, and a clone without Git LFS a line of text. */
    if (!facts && is_named_as_extension(&file->entry)) {
        facts = pt_new(env->arena, struct pt_elf_facts);
        facts->defect = file->entry.size ? "it has no ELF header" : "it is empty";
    }
    file->elf_on_disk = file->elf_as_shipped = facts;
    return true;
}

static const char *arch_of_packages(const struct pt_env *env)
{
    pt_each(package, &env->packages)
        if ((*package)->subdir && pt_arch_name((*package)->subdir))
            return pt_arch_name((*package)->subdir);
    return NULL;
}

/* That of the env's Python, else of its packages or of most of its files. */
static const char *find_arch(const struct pt_env *env)
{
    const struct pt_file *python = env->python ? pt_env_find(env, env->python) : NULL;
    if (python && python->elf_on_disk && python->elf_on_disk->machine)
        return pt_elf_arch(python->elf_on_disk);

    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct pt_table counts = { 0 };
    const char *packaged = arch_of_packages(env);
    const char *commonest = NULL;
    size_t most = 0;
    pt_each(file, &env->files) {
        const struct pt_elf_facts *facts = (*file)->elf_on_disk;
        if (!facts || !pt_is_host_code((*file)->entry.path, facts))
            continue;
        const char *arch = pt_elf_arch(facts);
        if (!pt_standard_loader(arch))
            continue;
        if (pt_equal(arch, packaged))
            return arch;
        size_t *count = pt_table_get(&counts, arch);
        if (!count) {
            count = pt_new(work, size_t);
            pt_table_put(work, &counts, arch, count);
        }
        ++*count;
        if (*count > most || (*count == most && pt_equal(arch, "x86_64"))) {
            most = *count;
            commonest = arch;
        }
    }
    return commonest;
}

bool pt_scan_read(struct pt_env *env, struct pt_error *err)
{
    pt_env_sort_files(env);
    if (!pt_parallel(env->files.count, read_one, env, err))
        return false;
    env->arch = find_arch(env);
    return true;
}

bool pt_scan_is_loadable(const struct pt_env *env, const struct pt_file *file)
{
    return file->elf_on_disk &&
           pt_is_loadable(file->entry.path, file->elf_on_disk, env->arch, env->python);
}
