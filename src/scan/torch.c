#include "torch.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "ptpack/elf/read.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

/* The string in `NAME = '...'` or `NAME: TYPE = '...'`; NULL for None. */
static const char *assigned(struct pt_arena *arena, const pt_strings *lines, const char *name)
{
    pt_each(line, lines) {
        if (!pt_starts_with(*line, name) || !strchr(" :=", (*line)[strlen(name)]))
            continue;
        const char *equals = strchr(*line, '=');
        const char *value = pt_trim(arena, equals ? equals + 1 : "");
        size_t size = *value == '\'' || *value == '"' ? strcspn(value + 1, "'\"") : 0;
        return size ? pt_memdup(arena, value + 1, size) : NULL;
    }
    return NULL;
}

struct pt_torch pt_torch_parse(struct pt_arena *arena, const char *text)
{
    const pt_strings lines = pt_split(arena, text, '\n');
    struct pt_torch torch = {
        .version = assigned(arena, &lines, "__version__"),
        .cuda = assigned(arena, &lines, "cuda"),
        .rocm = assigned(arena, &lines, "hip"),
    };
    if (torch.rocm) {
        /* "6.2.41133-dd7f95766" ends in a build number. */
        pt_strings parts = pt_split(arena, torch.rocm, '.');
        parts.count = PT_MIN(parts.count, 2);
        torch.rocm = pt_join(arena, &parts, ".");
    }
    return torch.version ? torch : (struct pt_torch){ 0 };
}

/* This function takes a std::string, whose mangled name shows the ABI. */
static void notice_abi(void *abi, const char *name, const char *version, bool is_default)
{
    (void)version, (void)is_default;
    static const char function[] = "_ZN3c106detail14torchCheckFailEPKcS2_jRK";
    if (pt_starts_with(name, function))
        *(const char **)abi = strstr(name, "__cxx11") ? "cxx11" : "pre-cxx11";
}

static const char *read_abi(const struct pt_env *env, const char *folder)
{
    const struct pt_file *libc10 =
        pt_env_resolve(env, env->arena, pt_path_join(env->arena, folder, "lib/libc10.so"), NULL);
    const char *abi = NULL;
    pt_auto(fd) int fd = libc10 && libc10->source ? open(libc10->source, O_RDONLY | O_CLOEXEC) : -1;
    if (fd >= 0)
        pt_elf_each_export(fd, notice_abi, &abi);
    return abi;
}

static bool is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? S_ISREG(status.st_mode) : errno != ENOENT;
}

/* Not a copy that another package has vendored. */
static bool is_torch_version(const struct pt_file *file)
{
    const char *path = file->entry.path;
    if (!file->source || !pt_ends_with(path, "/torch/version.py") || !is_regular(file->source))
        return false;
    return pt_ends_with(path, "-packages/torch/version.py") ||
           (file->root && file->root->kind == PT_ROOT_EDITABLE);
}

bool pt_scan_torch(const struct pt_env *env, struct pt_torch *torch, struct pt_error *err)
{
    /* The last wins: the env's own files sort after those of its base Python. */
    *torch = (struct pt_torch){ 0 };
    pt_each(file, &env->files) {
        if (!is_torch_version(*file))
            continue;
        pt_auto(buffer) struct pt_buffer text = { 0 };
        if (!pt_read_file(AT_FDCWD, (*file)->source, SIZE_MAX, &text, err))
            return false;
        const struct pt_torch found = pt_torch_parse(env->arena, text.size ? text.bytes : "");
        if (!found.version)
            continue;
        *torch = found;
        torch->file = (*file)->entry.path;
        torch->package = (*file)->package;
        torch->cxx_abi = read_abi(env, pt_path_parent(env->arena, torch->file));
    }
    return true;
}
