/* The set of an env's files: adding to it and taking from it. */
#include "ptpack/env/env.h"

#include <string.h>

#include "ptpack/env/content.h"
#include "ptpack/format/layout.h"
#include "ptpack/util/path.h"

struct pt_env *pt_env_new(struct pt_arena *arena, const char *prefix)
{
    struct pt_root *root = pt_new(arena, struct pt_root);
    *root = (struct pt_root){ .kind = PT_ROOT_ENV, .source = prefix, .place = "" };
    pt_push(arena, &root->old_prefixes, prefix);
    struct pt_env *env = pt_new(arena, struct pt_env);
    *env = (struct pt_env){
        .arena = arena,
        .name = pt_path_name(prefix),
        .prefix = prefix,
        .top = { .entry = { .path = "", .type = PT_ENTRY_FOLDER, .mode = 0755 },
                 .root = root,
                 .source = prefix },
    };
    pt_push(arena, &env->roots, root);
    return env;
}

static struct pt_file *new_file(struct pt_env *env, const char *path, enum pt_entry_type type,
                                uint32_t mode)
{
    struct pt_file *file = pt_new(env->arena, struct pt_file);
    file->entry = (struct pt_entry){
        .path = pt_strdup(env->arena, path),
        .type = type,
        .mode = mode,
        .mtime = env->top.entry.mtime,
    };
    return file;
}

/* No entry may lie behind a symlink, so a path through one is spelled anew. */
static void make_folder_for(struct pt_env *env, struct pt_file *file)
{
    const char *path = file->entry.path, *slash = strrchr(path, '/');
    if (!slash)
        return;
    size_t size = (size_t)(slash - path);
    pt_auto(heap) char *parent = pt_malloc(size + 1);
    memcpy(parent, path, size);
    parent[size] = '\0';
    struct pt_file *folder = pt_env_resolve(env, env->arena, parent, NULL);
    if (!folder || folder->entry.type != PT_ENTRY_FOLDER) {
        folder = new_file(env, parent, PT_ENTRY_FOLDER, 0755);
        if (file->root && pt_path_below(parent, file->root->place))
            folder->root = file->root;
        pt_env_put(env, folder);
    }
    if (!pt_equal(folder->entry.path, parent))
        file->entry.path = pt_path_join(env->arena, folder->entry.path, slash + 1);
}

void pt_env_put(struct pt_env *env, struct pt_file *file)
{
    make_folder_for(env, file);
    struct pt_file *replaced = pt_env_find(env, file->entry.path);
    if (replaced && file->entry.type != PT_ENTRY_FOLDER)
        pt_env_drop(env, replaced);
    pt_table_put(env->arena, &env->by_path, file->entry.path, file);
    pt_push(env->arena, &env->files, file);
    env->is_sorted = false;
}

struct pt_file *pt_env_put_content(struct pt_env *env, const char *path, const char *content,
                                   size_t size, uint32_t mode)
{
    struct pt_file *file = new_file(env, path, PT_ENTRY_FILE, mode);
    file->content = pt_memdup(env->arena, content, size);
    file->entry.size = size;
    pt_env_put(env, file);
    return file;
}

struct pt_file *pt_env_put_symlink(struct pt_env *env, const char *path, const char *target)
{
    struct pt_file *file = new_file(env, path, PT_ENTRY_SYMLINK, 0777);
    file->entry.link = pt_strdup(env->arena, target);
    pt_env_put(env, file);
    return file;
}

struct pt_file *pt_env_put_file(struct pt_env *env, struct pt_root *root, const char *path,
                                const char *source, struct pt_error *err)
{
    struct stat status;
    if (stat(source, &status) < 0) {
        pt_error_set_errno(err, "cannot read %s", source);
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        pt_error_set(err, PT_FAILED, "%s is not a plain file", source);
        return NULL;
    }
    struct pt_file *file = new_file(env, path, PT_ENTRY_FILE, 0);
    pt_file_set_source(file, pt_strdup(env->arena, source), &status);
    file->root = root;
    pt_env_put(env, file);
    return file;
}

static bool is_taken(const struct pt_env *env, const char *place)
{
    pt_each(root, &env->roots)
        if (pt_equal((*root)->place, place))
            return true;
    return pt_env_find(env, place) != NULL;
}

/* The place is written into scripts, RPATHs and Python literals, so it needs no quoting in any. */
static const char *plain_name(struct pt_arena *arena, const char *name)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                                "0123456789_-+.";
    char *copy = pt_memdup(arena, name, strnlen(name, 64));
    for (char *at = copy; *at; at++)
        if (!strchr(plain, *at))
            *at = '_';
    return pt_path_is_plain(copy) ? copy : "root";
}

struct pt_root *pt_env_add_root(struct pt_env *env, enum pt_root_kind kind, const char *name,
                                const char *source)
{
    const char *wanted = pt_path_join(env->arena, PT_ROOTS_FOLDER, plain_name(env->arena, name));
    struct pt_root *root = pt_new(env->arena, struct pt_root);
    *root = (struct pt_root){ .kind = kind, .source = pt_strdup(env->arena, source) };
    root->place = wanted;
    for (unsigned number = 2; is_taken(env, root->place); number++)
        root->place = pt_format(env->arena, "%s-%u", wanted, number);
    pt_push(env->arena, &env->roots, root);
    return root;
}

void pt_env_drop(struct pt_env *env, struct pt_file *file)
{
    if (pt_env_find(env, file->entry.path) != file)
        return;
    pt_table_put(env->arena, &env->by_path, file->entry.path, NULL);
    env->is_sorted = false;
    if (file->entry.type != PT_ENTRY_FOLDER)
        return;
    pt_each(other, &env->files)
        if (pt_path_below((*other)->entry.path, file->entry.path))
            pt_table_put(env->arena, &env->by_path, (*other)->entry.path, NULL);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp((*(struct pt_file *const *)a)->entry.path,
                  (*(struct pt_file *const *)b)->entry.path);
}

void pt_env_sort_files(struct pt_env *env)
{
    if (env->is_sorted)
        return;
    size_t kept = 0;
    pt_each(file, &env->files)
        if (pt_env_find(env, (*file)->entry.path) == *file)
            env->files.items[kept++] = *file;
    env->files.count = kept;
    pt_sort(&env->files, compare_paths);
    env->is_sorted = true;
}

struct pt_observation *pt_env_observe(struct pt_env *env, const char *rule,
                                      const struct pt_file *file, const char *message)
{
    struct pt_observation *observation = pt_append(env->arena, &env->observations);
    *observation = (struct pt_observation){
        .rule = rule,
        .file = file ? file->entry.path : NULL,
        .package = file ? file->package : NULL,
        .message = message,
    };
    return observation;
}
