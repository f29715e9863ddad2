/* Finding the ELF files of a set. */
#include <errno.h>
#include <string.h>

#include "ptpack/elf/read.h"
#include "ptpack/loader/files.h"
#include "ptpack/util/path.h"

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

bool pt_may_be_code(const char *path, uint32_t mode)
{
    return mode & 0111 || !has_data_suffix(pt_path_name(path));
}

/* Text under a plainer name may be a linker script. */
static bool is_named_as_extension(const char *path, uint64_t size)
{
    if (size == 0)
        return pt_glob_match("*/site-packages/*.so", path);
    return pt_glob_match("*.cpython-*-linux-*.so", path) ||
           pt_glob_match("*/site-packages/*.abi3.so", path);
}

bool pt_read_code(struct pt_arena *arena, int fd, const char *path, uint64_t size,
                  const struct pt_elf_facts **facts, struct pt_error *err)
{
    *facts = pt_elf_read(arena, fd);
    if (*facts && (*facts)->errnum) {
        errno = (*facts)->errnum;
        return pt_fail_errno(err, "cannot read %s", path);
    }
    /* A full disk leaves an empty file, and a clone without Git LFS a line of text. */
    if (!*facts && is_named_as_extension(path, size)) {
        struct pt_elf_facts *broken = pt_new(arena, struct pt_elf_facts);
        broken->defect = size ? "it has no ELF header" : "it is empty";
        *facts = broken;
    }
    return true;
}
