/* The set of an env's files: adding to it and taking from it. */
#include "ptpack/env/env.h"

#include <string.h>

#include "ptpack/env/content.h"
#include "ptpack/format/layout.h"
#include "ptpack/util/path.h"

static void index_name(struct pt_env *env, struct pt_root *root, const char *name)
{
    pt_roots *named = pt_table_get(&env->roots_by_name, name);
    if (!named) {
        named = pt_new(env->arena, pt_roots);
        pt_table_put(env->arena, &env->roots_by_name, name, named);
    }
    pt_push(env->arena, named, root);
}

void pt_env_put_root(struct pt_env *env, struct pt_root *root)
{
    pt_push(env->arena, &env->roots, root);
    pt_table_put(env->arena, &env->roots_by_place, root->place, root);
    index_name(env, root, root->source);
}

void pt_env_add_old_prefix(struct pt_env *env, struct pt_root *root, const char *name)
{
    if (pt_strings_contain(&root->old_prefixes, name))
        return;
    pt_push(env->arena, &root->old_prefixes, name);
    if (!pt_equal(name, root->source))
        index_name(env, root, name);
}

void pt_env_exclude_path(struct pt_env *env, const char *path)
{
    pt_table_put(env->arena, &env->left_out, path, path);
}

struct pt_env *pt_env_new(struct pt_arena *arena, const char *prefix)
{
    struct pt_root *root = pt_new(arena, struct pt_root);
    *root = (struct pt_root){ .kind = PT_ROOT_ENV, .source = prefix, .place = "" };
    struct pt_env *env = pt_new(arena, struct pt_env);
    *env = (struct pt_env){
        .arena = arena,
        .name = pt_path_name(prefix),
        .prefix = prefix,
        .top = { .entry = { .path = "", .type = PT_ENTRY_FOLDER, .mode = 0755 },
                 .root = root,
                 .source = prefix },
    };
    pt_env_put_root(env, root);
    pt_env_add_old_prefix(env, root, prefix);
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
    env->has_dropped |= replaced != NULL;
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
    return pt_table_get(&env->roots_by_place, place) || pt_env_find(env, place);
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
    unsigned *number = pt_table_get(&env->place_numbers, wanted);
    if (!number) {
        number = pt_new(env->arena, unsigned);
        *number = 1;
        pt_table_put(env->arena, &env->place_numbers, wanted, number);
    }
    while (is_taken(env, root->place))
        root->place = pt_format(env->arena, "%s-%u", wanted, ++*number);
    pt_env_put_root(env, root);
    return root;
}

/* The index of the first file whose path does not sort before `path`. */
static size_t bisect(const struct pt_env *env, const char *path)
{
    size_t first = 0;
    for (size_t end = env->files.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (strcmp(env->files.items[middle]->entry.path, path) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* Holds all that lies within `place`; once the files are sorted, it holds nothing else. */
static struct pt_file_range range_of(const struct pt_env *env, const char *place)
{
    if (!env->is_sorted || !*place || !env->files.count)
        return (struct pt_file_range){ env->files.items, env->files.count };
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    size_t first = bisect(env, pt_format(arena, "%s/", place));
    size_t end = bisect(env, pt_format(arena, "%s%c", place, '/' + 1));
    return (struct pt_file_range){ env->files.items + first, end - first };
}

void pt_env_drop(struct pt_env *env, struct pt_file *file)
{
    if (pt_env_find(env, file->entry.path) != file)
        return;
    pt_table_put(env->arena, &env->by_path, file->entry.path, NULL);
    env->has_dropped = true;
    if (file->entry.type != PT_ENTRY_FOLDER)
        return;
    struct pt_file_range within = range_of(env, file->entry.path);
    pt_each(other, &within)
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
    if (env->has_dropped) {
        size_t kept = 0;
        pt_each(file, &env->files)
            if (pt_env_find(env, (*file)->entry.path) == *file)
                env->files.items[kept++] = *file;
        env->files.count = kept;
    }
    if (!env->is_sorted)
        pt_sort(&env->files, compare_paths);
    env->is_sorted = true;
    env->has_dropped = false;
}

struct pt_file_range pt_env_files_in(struct pt_env *env, const char *place)
{
    pt_env_sort_files(env);
    return range_of(env, place);
}

pt_strings pt_env_list(const struct pt_env *env, const char *folder)
{
    pt_strings paths = { 0 };
    const struct pt_file *found = pt_env_resolve(env, env->arena, folder, NULL);
    if (!found)
        return paths;
    struct pt_file_range within = range_of(env, found->entry.path);
    pt_each(file, &within) {
        const char *name = pt_path_below((*file)->entry.path, found->entry.path);
        if (name && *name && !strchr(name, '/'))
            pt_strings_add(env->arena, &paths, (*file)->entry.path);
    }
    pt_strings_sort(&paths);
    return paths;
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
