#include <errno.h>
#include <unistd.h>

#include "scripts.h"

#include "ptpack/env/content.h"
#include "ptpack/loader/files.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

static bool travels(const struct pt_env *env, const char *program)
{
    if (*program == '/')
        return pt_env_place_of(env, program);
    return pt_env_resolve(env, env->arena, pt_path_join(env->arena, "bin", program), NULL);
}

static void add_shebang(struct pt_arena *arena, struct pt_needs *needs, const struct pt_file *file,
                        const char *program)
{
    pt_each(shebang, &needs->shebangs) {
        /* Each package has its own entry, so that a helper of one hides no script of another. */
        if (pt_equal(shebang->program, program) && shebang->package == file->package) {
            shebang->count++;
            return;
        }
    }
    *pt_append(arena, &needs->shebangs) = (struct pt_shebang){
        .program = program,
        .file = file->entry.path,
        .package = file->package,
        .count = 1,
        .is_missing_on_laptop = *program == '/' && access(program, F_OK) < 0 && errno == ENOENT,
    };
}

bool pt_scan_shebangs(const struct pt_env *env, struct pt_needs *needs, struct pt_error *err)
{
    pt_each(file, &env->files) {
        const struct pt_entry *entry = &(*file)->entry;
        if (!pt_entry_has_content(entry) || (*file)->elf_as_shipped ||
            !pt_is_command(entry->path, entry->mode))
            continue;
        const char *program;
        pt_auto(fd) int fd = pt_file_open(*file, err);
        if (fd < 0 || !pt_read_shebang(env->arena, fd, entry->path, &program, err))
            return false;
        if (program && !travels(env, program))
            add_shebang(env->arena, needs, *file, program);
    }
    return true;
}
