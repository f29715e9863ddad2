#include "system_files.h"

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

enum {
    /* gconv and a locale have one level of subfolders. A symlink could make them endless. */
    DEEPEST = 2,
};

struct copy {
    const char *place;
    const char *path;
    unsigned depth;
};

bool pt_put_from_system(struct pt_env *env, struct pt_root *root, const char *place,
                        const struct pt_system *system, const char *path, struct pt_error *err)
{
    struct pt_arena *arena = env->arena;
    PT_VEC(struct copy) queue = { 0 };
    pt_push(arena, &queue, (struct copy){ place, path, 0 });
    for (size_t i = 0; i < queue.count; i++) {
        const struct copy copy = queue.items[i];
        const char *source = pt_system_path(system, copy.path);
        if (pt_is_file(source) && !pt_env_put_file(env, root, copy.place, source, err))
            return false;
        if (!pt_is_folder(source))
            continue;
        if (copy.depth > DEEPEST)
            return pt_fail(err, PT_FAILED, "%s has folders nested too deeply to be glibc's",
                           pt_system_path(system, path));
        pt_strings names = { 0 };
        if (!pt_read_folder(arena, AT_FDCWD, source, &names, err))
            return false;
        pt_each(name, &names)
            pt_push(arena, &queue,
                    (struct copy){ pt_path_join(arena, copy.place, *name),
                                   pt_path_join(arena, copy.path, *name), copy.depth + 1 });
    }
    return true;
}
