#include "venv.h"

#include <string.h>

#include "ptpack/env/content.h"
#include "ptpack/locate/detect.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

enum {
    DEEPEST_NESTING = 16,
};

/* A line may end in LF, CRLF or CR. */
static pt_strings lines_of(struct pt_arena *arena, const char *folder)
{
    const char *text = pt_read_text_in(arena, folder, "pyvenv.cfg");
    pt_strings lines = { 0 };
    for (const char *at = text ? text : "";; at += pt_starts_with(at, "\r\n") ? 2 : 1) {
        size_t size = strcspn(at, "\r\n");
        pt_push(arena, &lines, pt_memdup(arena, at, size));
        at += size;
        if (!*at)
            return lines;
    }
}

static bool sets(struct pt_arena *arena, const char *line, const char *key)
{
    size_t size = strcspn(line, "=");
    return line[size] && strcasecmp(pt_trim(arena, pt_memdup(arena, line, size)), key) == 0;
}

static pt_strings values_of(struct pt_arena *arena, const char *folder, const char *key)
{
    pt_strings values = { 0 }, lines = lines_of(arena, folder);
    pt_each(line, &lines)
        if (sets(arena, *line, key))
            pt_push(arena, &values, pt_trim(arena, strchr(*line, '=') + 1));
    return values;
}

/* As in site.py, the last line for a key wins. */
static const char *setting(struct pt_arena *arena, const char *folder, const char *key)
{
    pt_strings values = values_of(arena, folder, key);
    return values.count ? values.items[values.count - 1] : NULL;
}

/* But Python looks for its library by the first `home`. One that is gone leads it nowhere. */
static const char *home_of(struct pt_arena *arena, const char *venv)
{
    pt_strings homes = values_of(arena, venv, "home");
    pt_each(home, &homes)
        if (pt_is_folder(*home))
            return *home;
    return setting(arena, venv, "home");
}

bool pt_venv_sees_base_packages(struct pt_arena *arena, const char *venv)
{
    /* site.py prefers a file beside the program, and takes a missing key for true. */
    const char *bin = pt_path_join(arena, venv, "bin");
    const char *value =
        setting(arena, pt_is_venv(arena, bin) ? bin : venv, "include-system-site-packages");
    return !value || strcasecmp(value, "true") == 0;
}

/* The names of the venv's lib/pythonX.Y; `venv --upgrade` leaves several. */
static pt_strings stdlib_names(struct pt_arena *arena, const char *venv)
{
    pt_strings names = pt_list_folder(arena, AT_FDCWD, pt_path_join(arena, venv, "lib"));
    pt_strings found = { 0 };
    pt_each(name, &names)
        if (pt_glob_match("python[0-9].[0-9]*", *name) || pt_glob_match("pypy[0-9]*", *name))
            pt_push(arena, &found, *name);
    return found;
}

/* As Python does: upwards from the program until there is a standard library. */
static bool find_prefix(struct pt_arena *arena, const char *program, const char *stdlib,
                        struct pt_base_python *base)
{
    const char *name = pt_path_name(program);
    if (pt_glob_match("python[0-9].[0-9]*", name) &&
        pt_version_compare(name + strlen("python"), stdlib + strlen("python")) != 0)
        return false;
    for (const char *folder = program; !pt_equal(folder, "/");) {
        folder = pt_path_parent(arena, folder);
        if (pt_is_venv(arena, folder) || pt_equal(folder, "/"))
            return false;
        if (pt_is_file(pt_format(arena, "%s/lib/%s/os.py", folder, stdlib)) ||
            pt_is_file(pt_format(arena, "%s/lib64/%s/os.py", folder, stdlib))) {
            *base = (struct pt_base_python){ folder, program, stdlib, NULL };
            return true;
        }
    }
    return false;
}

static bool try_program(struct pt_arena *arena, const char *path, const char *stdlib,
                        struct pt_base_python *base)
{
    const char *real = path ? pt_real_path(arena, path) : NULL;
    return real && pt_is_file(real) && find_prefix(arena, real, stdlib, base);
}

static bool search(struct pt_arena *arena, const char *venv, const char *stdlib, unsigned depth,
                   struct pt_base_python *base)
{
    const char *home = home_of(arena, venv);
    const char *const programs[] = {
        pt_path_join(arena, venv, "bin/python"),
        home ? pt_path_join(arena, home, stdlib) : NULL,
        setting(arena, venv, "base-executable"),
        setting(arena, venv, "executable"),
        home ? pt_path_join(arena, home, "python3") : NULL,
        home ? pt_path_join(arena, home, "python") : NULL,
    };
    for (size_t i = 0; i < PT_COUNT(programs); i++) {
        if (try_program(arena, programs[i], stdlib, base)) {
            base->home = home;
            return true;
        }
    }
    const char *outer = home ? pt_path_parent(arena, pt_path_fold(arena, home)) : NULL;
    return outer && depth < DEEPEST_NESTING && pt_is_venv(arena, outer) &&
           search(arena, outer, stdlib, depth + 1, base);
}

bool pt_venv_find_base(struct pt_arena *arena, const char *venv, struct pt_base_python *base,
                       struct pt_error *err)
{
    pt_strings names = stdlib_names(arena, venv);
    const char *home = home_of(arena, venv);
    if (!names.count)
        return pt_fail(err, PT_FAILED, "%s has a pyvenv.cfg, but no lib/pythonX.Y folder", venv);
    /* The Python that the venv runs today comes before any other that lies in its home. */
    pt_each(name, &names) {
        if (try_program(arena, pt_path_join(arena, venv, "bin/python"), *name, base)) {
            base->home = home;
            return true;
        }
    }
    pt_each(name, &names)
        if (search(arena, venv, *name, 0, base))
            return true;
    pt_error_set(err, PT_FAILED, "the base Python of %s is gone: %s has no %s with its library",
                 venv, home ? home : "pyvenv.cfg", names.items[0]);
    return pt_hint(err, "Install that Python there again, or make the venv anew from another.");
}

static void rewrite_settings(struct pt_env *env, const struct pt_root *base,
                             const struct pt_file *program)
{
    struct pt_arena *arena = env->arena;
    struct pt_file *file = pt_env_find(env, "pyvenv.cfg");
    if (!file || (file->entry.type == PT_ENTRY_SYMLINK && !pt_file_follow(arena, file)))
        return;
    const char *const places[][2] = {
        { "home", pt_path_parent(arena, program->entry.path) },
        { "executable", program->entry.path },
        { "base-executable", program->entry.path },
        { "base-prefix", base->place },
        { "base-exec-prefix", base->place },
    };
    pt_strings lines = lines_of(arena, env->prefix);
    pt_each(line, &lines)
        for (size_t i = 0; i < PT_COUNT(places); i++)
            if (sets(arena, *line, places[i][0]))
                *line = pt_format(arena, "%s = %s/%s", places[i][0], env->prefix, places[i][1]);
    pt_file_set_text(file, pt_join(arena, &lines, "\n"));
}

/* A copy would look for libpython beside itself, and a link may lead through other venvs. */
static bool stands_for(struct pt_file *file, struct pt_file *program)
{
    const char *name = pt_path_name(file->entry.path);
    if (file->entry.type == PT_ENTRY_SYMLINK)
        return strchr(file->entry.link, '/') &&
               (pt_equal(name, "python") ||
                (pt_glob_match("python[0-9]*", name) && !strchr(name, '-')));
    struct pt_error ignored;
    return file->entry.type == PT_ENTRY_FILE && file->entry.size == program->entry.size &&
           pt_file_hash(file, &ignored) && pt_file_hash(program, &ignored) &&
           pt_digest_equal(&file->entry.sha256, &program->entry.sha256);
}

void pt_venv_rebase(struct pt_env *env, const struct pt_root *base, struct pt_file *program)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    rewrite_settings(env, base, program);
    const char *target = pt_path_relative(arena, "bin", program->entry.path);
    pt_strings names = pt_list_folder(arena, AT_FDCWD, pt_path_join(arena, env->prefix, "bin"));
    pt_each(name, &names) {
        struct pt_file *file = pt_env_find(env, pt_path_join(arena, "bin", *name));
        if (file && stands_for(file, program))
            pt_env_put_symlink(env, file->entry.path, target)->root = env->top.root;
    }
}
