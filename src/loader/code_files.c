/* Finding the ELF files of a set. */
#include <errno.h>
#include <string.h>

#include "ptpack/elf/read.h"
#include "ptpack/loader/files.h"
#include "ptpack/util/file.h"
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

/* Elsewhere, scripts with an execute bit are mostly examples and modules that nobody starts. */
bool pt_is_command(const char *path, uint32_t mode)
{
    return mode & 0111 && *pt_path_name(path) != '.' &&
           (pt_starts_with(path, "bin/") || pt_starts_with(path, "sbin/") ||
            pt_starts_with(path, "libexec/"));
}

/* The program that a shebang starts, looking through `env` with its options and variables. */
static const char *program_named(char *line)
{
    const char *const spaces = " \t\r";
    char *rest;
    const char *word = strtok_r(line, spaces, &rest);
    if (!word || !pt_equal(pt_path_name(word), "env"))
        return word;
    do
        word = strtok_r(NULL, spaces, &rest);
    while (word && (*word == '-' || strchr(word, '=')));
    return word;
}

bool pt_read_shebang(struct pt_arena *arena, int fd, const char *path, const char **program,
                     struct pt_error *err)
{
    char head[1024] = "";
    if (pt_read(fd, head, sizeof head - 1, err) < 0)
        return pt_wrap(err, "%s", path);
    head[strcspn(head, "\n")] = '\0';
    const char *word = pt_starts_with(head, "#!") ? program_named(head + 2) : NULL;
    *program = word ? pt_strdup(arena, word) : NULL;
    return true;
}
