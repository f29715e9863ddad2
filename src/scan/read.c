/* Finds and reads an env's ELF files. */
#include <string.h>

#include "ptpack/elf/read.h"
#include "ptpack/env/content.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/scan/scan.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"

static bool read_one(void *context, size_t index, struct pt_error *err)
{
    struct pt_env *env = context;
    struct pt_file *file = env->files.items[index];
    const struct pt_entry *entry = &file->entry;
    if (file->elf_on_disk || !pt_entry_has_content(entry) || file->content ||
        !pt_may_be_code(entry->path, entry->mode))
        return true;
    pt_auto(fd) int fd = pt_file_open(file, err);
    if (fd < 0)
        return false;
    const struct pt_elf_facts *facts;
    bool was_read = pt_read_code(env->arena, fd, entry->path, entry->size, &facts, err);
    /* A file that is being replaced reads as broken, or as no library at all. */
    bool is_library = facts || strstr(pt_path_name(entry->path), ".so");
    if (is_library && !pt_file_check_unchanged(file, fd, err))
        return false;
    if (!was_read)
        return pt_wrap(err, "%s", env->prefix);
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
