#include "link_copies.h"

#include <string.h>

#include "portable_text.h"
#include "ptpack/env/content.h"
#include "ptpack/relocate/shebang.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

enum {
    /* Folders that link to each other would be copied without end. */
    DEEPEST_NESTING = 4,
};

/*
 * A venv's bin/python must be a link for Python to find both its base and its venv. So a launcher
 * starts the base, which takes the launcher's name before site.py looks for a venv beside it. The
 * one file that Python reads by then, whatever its options, is encodings/__init__.py.
 */
#define ENTERING_VENV                                                                              \
    "\n\n"                                                                                         \
    "def _ptpack_enter_venv():\n"                                                                  \
    "    # Added by ptpack: the venv's bin/python is a script that starts this Python.\n"          \
    "    import posix, sys\n"                                                                      \
    "    launcher = posix.environ.pop(b'_PTPACK_PYTHON', None)\n"                                  \
    "    if not launcher:\n"                                                                       \
    "        return\n"                                                                             \
    "    posix.unsetenv(b'_PTPACK_PYTHON')\n"                                                      \
    "    top = sys.executable.rsplit('/', %zu)[0]\n"                                               \
    "    sys.executable = top + '/' + launcher.decode()\n"                                         \
    "    if sys.version_info >= (3, 14):\n"                                                        \
    "        sys.prefix = sys.exec_prefix = top\n"                                                 \
    "\n\n"                                                                                         \
    "_ptpack_enter_venv()\n"

/* Sets the options with which the launcher must start Python. */
static bool add_venv_entry(struct pt_env *env, const struct pt_file *python, const char **options,
                           struct pt_error *err)
{
    struct pt_arena *arena = env->arena;
    const char *glob = pt_path_join(arena, python->root->place, "lib*/py*/encodings/__init__.py");
    struct pt_file *module = NULL;
    pt_each(file, &env->files)
        if (pt_glob_match(glob, (*file)->entry.path) && (*file)->entry.type == PT_ENTRY_FILE &&
            (!module || strlen((*file)->entry.path) < strlen(module->entry.path)))
            module = *file;
    if (!module) {
        pt_warn("the zip's bin/python will not see the venv's packages, as its base has no "
                "encodings/__init__.py; use --zip-symlinks");
        return true;
    }
    /* From 3.15 on, Python has a copy of the module built in. */
    const char *stdlib =
        pt_path_name(pt_path_parent(arena, pt_path_parent(arena, module->entry.path)));
    if (pt_version_compare(stdlib + strcspn(stdlib, "0123456789"), "3.15") >= 0)
        *options = " -X frozen_modules=off";
    char *text = pt_alloc(arena, (size_t)module->entry.size + 1);
    pt_auto(fd) int fd = pt_file_open(module, err);
    if (fd < 0)
        return false;
    if (!pt_read_at(fd, text, (size_t)module->entry.size, 0, err))
        return pt_wrap(err, "%s", module->entry.path);
    pt_file_set_text(module, pt_format(arena, "%s" ENTERING_VENV, text,
                                       pt_split(arena, python->entry.path, '/').count));
    return true;
}

/* A program finds its libraries and data from its own folder, so a copy elsewhere would not. */
static bool needs_launcher(struct pt_arena *arena, const char *path, const struct pt_file *target)
{
    const char *folder = pt_path_parent(arena, path);
    if (pt_equal(folder, pt_path_parent(arena, target->entry.path)))
        return false;
    if (target->elf_on_disk)
        return pt_elf_is_program(target->elf_on_disk, target->entry.path);
    return (target->entry.mode & 0100) && pt_equal(pt_path_name(folder), "bin");
}

static bool is_base_python(const struct pt_env *env, const struct pt_file *file)
{
    return env->kind == PT_ENV_VENV && pt_equal(file->entry.path, env->python);
}

static void put_clone(struct pt_env *env, const char *path, const struct pt_file *original)
{
    struct pt_file *clone = pt_new(env->arena, struct pt_file);
    *clone = *original;
    clone->entry.path = path;
    clone->entry.records = (pt_records){ 0 };
    pt_each(record, &original->entry.records)
        pt_push(env->arena, &clone->entry.records, *record);
    pt_env_put(env, clone);
}

/* A second name of the folder that holds site-packages would double the env, and none is needed. */
static bool is_needless(const struct pt_env *env, const struct pt_file *link)
{
    return pt_glob_match("*lib/python3.1", link->entry.path) ||
           (env->kind == PT_ENV_VENV && pt_equal(link->entry.path, "lib64"));
}

struct copying {
    struct pt_env *env;
    struct pt_env before; /* in which links are followed */
    const char *python_options;
    pt_strings kept;
    pt_strings renamed; /* links whose script is started under its own name */
};

/* A script learns its name from its path, so it gets a copy with the link's name beside it. */
static const char *script_named(struct copying *copying, const char *link, const char *twin,
                                const struct pt_file *script)
{
    struct pt_env *env = copying->env;
    const struct pt_file *other = pt_env_find(&copying->before, twin) ?: pt_env_find(env, twin);
    if (!other) {
        put_clone(env, twin, script);
    } else if (!pt_equal(other->source, script->source) &&
               pt_env_resolve(&copying->before, env->arena, twin, NULL) != script) {
        pt_push(env->arena, &copying->renamed, link);
        return script->entry.path;
    }
    return twin;
}

static const char *in_tree(struct pt_arena *arena, const char *path)
{
    return pt_format(arena, "\"$_ptpack_top\"/%s", pt_shell_quote(arena, path));
}

/* The command that starts `target` under the name of the link at `path`, as programs go by it. */
static const char *launch_command(struct copying *copying, const char *path,
                                  const struct pt_file *target)
{
    struct pt_arena *arena = copying->env->arena;
    const char *program = in_tree(arena, target->entry.path);
    const char *twin =
        pt_path_join(arena, pt_path_parent(arena, target->entry.path), pt_path_name(path));
    if (is_base_python(copying->env, target) && pt_path_below(path, "bin"))
        return pt_format(arena, "_PTPACK_PYTHON=%s exec %s%s", pt_shell_quote(arena, path), program,
                         copying->python_options);
    if (pt_equal(twin, target->entry.path) ||
        (target->elf_on_disk && pt_is_python(target->entry.path)))
        return pt_format(arena, "exec %s", program);
    if (!target->elf_on_disk)
        return pt_format(arena, "exec %s",
                         in_tree(arena, script_named(copying, path, twin, target)));
    /* Of the shells called sh, dash has no exec -a. */
    return pt_format(arena,
                     "_ptpack_shell=/bin/bash; [ -x /bin/bash ] || _ptpack_shell=/bin/sh\n"
                     "exec $_ptpack_shell -c 'exec -a \"$0\" \"$@\"' %s %s",
                     in_tree(arena, twin), program);
}

static void put_launcher(struct copying *copying, const char *path, const struct pt_file *target)
{
    struct pt_arena *arena = copying->env->arena;
    const char *text =
        pt_format(arena, "#!/bin/sh\n%s\n%s \"$@\"\n", pt_shell_finding_top(arena, path),
                  launch_command(copying, path, target));
    pt_env_put_content(copying->env, path, text, strlen(text), 0755);
}

static void put_copy(struct copying *copying, const char *path, const struct pt_file *file,
                     unsigned depth);

static void put_folder_copy(struct copying *copying, const char *path, const struct pt_file *folder,
                            unsigned depth)
{
    struct pt_env *env = copying->env;
    put_clone(env, path, folder);
    struct pt_file_range inside = pt_env_files_in(&copying->before, folder->entry.path);
    pt_each(file, &inside) {
        const char *name = pt_path_below((*file)->entry.path, folder->entry.path);
        put_copy(copying, pt_path_join(env->arena, path, name), *file, depth + 1);
    }
}

/* Puts `file` at `path`; if it is a link, what it leads to. */
static void put_copy(struct copying *copying, const char *path, const struct pt_file *file,
                     unsigned depth)
{
    struct pt_env *env = copying->env;
    bool is_link = file->entry.type == PT_ENTRY_SYMLINK;
    const struct pt_file *target =
        pt_env_resolve(&copying->before, env->arena, file->entry.path, NULL);
    if (is_link && target && target->entry.type == PT_ENTRY_FOLDER) {
        if (is_needless(env, file)) {
            pt_note("the zip lacks %s, a second name of %s", path, target->entry.path);
            return;
        }
        if (depth < DEEPEST_NESTING && *target->entry.path &&
            !pt_path_below(file->entry.path, target->entry.path)) {
            put_folder_copy(copying, path, target, depth);
            return;
        }
        target = NULL;
    }
    if (!target) {
        put_clone(env, path, file);
        pt_push(env->arena, &copying->kept, path);
    } else if (target->entry.type == PT_ENTRY_FILE && needs_launcher(env->arena, path, target)) {
        put_launcher(copying, path, target);
    } else {
        put_clone(env, path, target);
    }
}

bool pt_copy_links(struct pt_env *env, struct pt_error *err)
{
    struct pt_arena *arena = env->arena;
    const struct pt_file *python = env->python ? pt_env_find(env, env->python) : NULL;
    struct copying copying = { env, *pt_env_new(arena, env->prefix), .python_options = "" };
    if (python && python->root && is_base_python(env, python) &&
        needs_launcher(arena, "bin/python", python) &&
        !add_venv_entry(env, python, &copying.python_options, err))
        return false;

    pt_env_sort_files(env);
    pt_each(file, &env->files)
        pt_env_put(&copying.before, *file);
    pt_env_sort_files(&copying.before);
    pt_each(file, &copying.before.files) {
        if ((*file)->entry.type != PT_ENTRY_SYMLINK)
            continue;
        pt_env_drop(env, *file);
        put_copy(&copying, (*file)->entry.path, *file, 0);
    }
    if (copying.kept.count)
        pt_warn("the zip holds %zu symlink%s that no copy can replace, and some readers restore "
                "none: %s",
                copying.kept.count, pt_plural(copying.kept.count),
                pt_name_some(arena, &copying.kept));
    if (copying.renamed.count)
        pt_warn("in the zip, these links start their scripts under the scripts' own names: %s",
                pt_name_some(arena, &copying.renamed));
    return true;
}
