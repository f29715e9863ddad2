#include "scripts.h"

#include <string.h>

#include "ptpack/env/content.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

/* Elsewhere, scripts with an execute bit are mostly examples and modules that nobody starts. */
static bool is_command(const struct pt_file *file)
{
    const char *path = file->entry.path;
    return pt_entry_has_content(&file->entry) && file->entry.mode & 0111 && !file->elf_as_shipped &&
           *pt_path_name(path) != '.' &&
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
        .program = pt_strdup(arena, program),
        .file = file->entry.path,
        .package = file->package,
        .count = 1,
    };
}

bool pt_scan_shebangs(const struct pt_env *env, struct pt_needs *needs, struct pt_error *err)
{
    pt_each(file, &env->files) {
        if (!is_command(*file))
            continue;
        char head[1024] = "";
        pt_auto(fd) int fd = pt_file_open(*file, err);
        if (fd < 0)
            return false;
        if (pt_read(fd, head, sizeof head - 1, err) < 0)
            return pt_wrap(err, "%s", (*file)->entry.path);
        head[strcspn(head, "\n")] = '\0';
        const char *program = pt_starts_with(head, "#!") ? program_named(head + 2) : NULL;
        if (program && !travels(env, program))
            add_shebang(env->arena, needs, *file, program);
    }
    return true;
}
