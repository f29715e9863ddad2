#include "env_text.h"

#include "ptpack/env/content.h"
#include "ptpack/util/file.h"

bool pt_env_read_text(const struct pt_env *env, const char *path, struct pt_env_text *result,
                      struct pt_error *err)
{
    *result = (struct pt_env_text){ .text = "" };
    const char *outside;
    struct pt_file *file = pt_env_resolve(env, env->arena, path, &outside);
    if (!file && outside && pt_is_file(outside)) {
        result->file = pt_env_find(env, path);
        result->text = pt_read_text(env->arena, AT_FDCWD, outside) ?: "";
    }
    if (!file || !pt_entry_has_content(&file->entry))
        return true;
    pt_auto(fd) int fd = pt_file_open(file, err);
    if (fd < 0)
        return false;
    size_t size = (size_t)PT_MIN(file->entry.size, 16 * PT_MIB);
    char *text = pt_alloc(env->arena, size + 1);
    if (!pt_read_at(fd, text, size, 0, err))
        return pt_wrap(err, "%s", path);
    *result = (struct pt_env_text){ file, text };
    return true;
}
