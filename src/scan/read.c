/* Finds and reads an env's ELF files. */
#include <string.h>

#include "ptpack/elf/read.h"
#include "ptpack/env/content.h"
#include "ptpack/scan/outside.h"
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
    if (file->elf || !may_be_code(file))
        return true;
    pt_auto(fd) int fd = pt_file_open(file, err);
    if (fd < 0)
        return false;
    file->elf = pt_elf_read(env->arena, fd);
    /* A full disk leaves an empty file, and a clone without Git LFS a line of text. */
    if (!file->elf && is_named_as_extension(&file->entry)) {
        file->elf = pt_new(env->arena, struct pt_elf_facts);
        file->elf->defect = file->entry.size ? "it has no ELF header" : "it is empty";
    }
    return true;
}

bool pt_scan_read(struct pt_env *env, struct pt_error *err)
{
    pt_env_sort_files(env);
    if (!pt_parallel(env->files.count, read_one, env, err))
        return false;
    const char *arch = pt_scan_arch(env);
    pt_each(file, &env->files) {
        struct pt_elf_facts *facts = (*file)->elf;
        if (facts)
            facts->is_foreign = facts->machine && !pt_equal(pt_elf_arch(facts), arch);
    }
    return true;
}
