/* A level of folders at a time is read in parallel and then merged in order of names. */
#include "walk.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "conda.h"
#include "ptpack/env/content.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"
#include "venv.h"

enum fate {
    TAKEN,
    EXCLUDED,
    SEARCHED, /* an excluded folder, in which an --include may find something */
    SPECIAL,
    OTHER_ENV,
};

struct found {
    struct pt_file *file;
    pt_ruling ruling;
    enum fate fate;
};

struct folder {
    struct found self;
    PT_VEC(struct found) held;
};

typedef PT_VEC(struct folder) folder_list;

struct walker {
    struct pt_env *env;
    const struct pt_walk *walk;
    struct pt_arena *scratch;
    struct pt_table barred; /* paths on the laptop: to their root, or to the walker */
    folder_list level;
};

static bool cannot_read(const char *path, struct pt_error *err)
{
    pt_error_set_errno(err, "cannot read %s", path);
    if (err->errnum == EACCES)
        pt_error_set_hint(err, "Make it readable, or leave it out with --exclude.");
    return false;
}

/* Fills in a file that has its path, source and ruling, and decides its fate. */
static bool look_at(const struct walker *walker, int dir, const char *name, struct found *found,
                    struct pt_error *err)
{
    struct pt_file *file = found->file;
    struct pt_filters *filters = walker->walk->filters;
    bool excluded = pt_filters_exclude(filters, found->ruling);
    found->fate = EXCLUDED;
    if (excluded && !pt_filters_may_undo(filters, found->ruling))
        return true;
    struct stat status;
    if (fstatat(dir, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return excluded || cannot_read(file->source, err);
    pt_file_set_source(file, file->source, &status);
    if (excluded) {
        found->fate = S_ISDIR(status.st_mode) ? SEARCHED : EXCLUDED;
        return true;
    }
    bool is_ordinary =
        S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) || S_ISLNK(status.st_mode);
    found->fate = is_ordinary ? TAKEN : SPECIAL;
    if (S_ISLNK(status.st_mode) &&
        !(file->entry.link = pt_read_link(walker->env->arena, dir, name)))
        return cannot_read(file->source, err);
    return true;
}

/* In the env's own root a path is the end of its source, and shares those bytes. */
static struct pt_file *new_child(struct pt_arena *arena, const struct pt_file *folder,
                                 const char *name)
{
    size_t name_size = strlen(name), place_size = strlen(folder->entry.path);
    bool shares = pt_ends_with(folder->source, folder->entry.path);
    size_t source_size = strlen(folder->source) + 1 + name_size;
    struct pt_file *file = pt_alloc(arena, sizeof *file + source_size + 1);
    char *source = (char *)(file + 1), *end = stpcpy(source, folder->source);
    *end++ = '/';
    memcpy(end, name, name_size + 1);
    file->root = folder->root;
    file->source = source;
    file->entry.path = shares ? end - (place_size ? place_size + 1 : 0)
                              : pt_path_join(arena, folder->entry.path, name);
    return file;
}

static bool is_wanted(const struct walker *walker, const struct pt_file *file, const char *name)
{
    const struct pt_walk *walk = walker->walk;
    if (walk->only && !pt_table_get(walk->only, file->entry.path))
        return false;
    if (walk->leaves_git && pt_equal(name, ".git") && !pt_filters_ask_for(walk->filters, file))
        return false;
    return pt_table_get(&walker->barred, file->source) != walker;
}

static bool read_child(const struct walker *walker, struct folder *folder, int dir,
                       const char *name, struct pt_error *err)
{
    const struct pt_walk *walk = walker->walk;
    struct found found = { .file = new_child(walker->env->arena, folder->self.file, name) };
    if (!is_wanted(walker, found.file, name))
        return true;
    found.ruling = pt_filters_rule(walk->filters, found.file, folder->self.ruling);
    if (!look_at(walker, dir, name, &found, err))
        return false;
    if (found.fate == EXCLUDED)
        return true;
    if (walk->leaves_envs && found.file->entry.type == PT_ENTRY_FOLDER &&
        (pt_is_venv(walker->scratch, found.file->source) ||
         pt_is_conda_env(walker->scratch, found.file->source)) &&
        !pt_filters_ask_for(walk->filters, found.file))
        found.fate = OTHER_ENV;
    pt_push(walker->scratch, &folder->held, found);
    return true;
}

static int compare_found(const void *a, const void *b)
{
    return strcmp(((const struct found *)a)->file->entry.path,
                  ((const struct found *)b)->file->entry.path);
}

static bool read_folder(void *context, size_t index, struct pt_error *err)
{
    const struct walker *walker = context;
    struct folder *folder = &walker->level.items[index];
    const char *source = folder->self.file->source;
    pt_auto(directory) DIR *listing = opendir(source);
    if (!listing)
        return folder->self.fate == SEARCHED || cannot_read(source, err);
    for (const struct dirent *item; errno = 0, (item = readdir(listing));)
        if (pt_path_is_plain(item->d_name) &&
            !read_child(walker, folder, dirfd(listing), item->d_name, err))
            return false;
    if (errno)
        return cannot_read(source, err);
    pt_sort(&folder->held, compare_found);
    return true;
}

static bool take(const struct walker *walker, struct pt_file *file, struct pt_error *err)
{
    const struct pt_file *present =
        walker->walk->must_be_new ? pt_env_find(walker->env, file->entry.path) : NULL;
    if (!present)
        pt_env_put(walker->env, file);
    else if (present->entry.type != PT_ENTRY_FOLDER || file->entry.type != PT_ENTRY_FOLDER)
        return pt_fail(err, PT_FAILED, "the env already has %s", file->entry.path);
    return true;
}

/* A root that lies within this one travels once; a link keeps its name here alive. */
static void link_to_root(struct pt_env *env, const struct pt_file *file, const struct pt_root *root)
{
    if (root->kind == PT_ROOT_ENV || pt_equal(root->place, file->entry.path))
        return;
    const char *folder = pt_path_parent(env->arena, file->entry.path);
    pt_env_put_symlink(env, file->entry.path, pt_path_relative(env->arena, folder, root->place))
        ->root = file->root;
}

static bool merge(const struct walker *walker, const struct found *found, folder_list *next,
                  struct pt_error *err)
{
    struct pt_env *env = walker->env;
    struct pt_file *file = found->file;
    const struct pt_root *nested = pt_table_get(&walker->barred, file->source);
    if (nested) {
        if (found->fate != SEARCHED)
            link_to_root(env, file, nested);
    } else if (found->fate == SPECIAL) {
        pt_note("leaving out %s: it is a socket, a FIFO or a device", file->source);
    } else if (found->fate == OTHER_ENV) {
        pt_note("leaving out %s: it is another env", file->source);
        pt_push(env->arena, &env->left_out, file->source);
    } else if (found->fate != EXCLUDED) {
        if (file->entry.type == PT_ENTRY_FOLDER)
            pt_append(walker->scratch, next)->self = *found;
        return found->fate == SEARCHED || !*file->entry.path || take(walker, file, err);
    }
    return true;
}

static void bar(struct walker *walker, const char *path, const void *reason)
{
    const char *below = pt_path_below(path, walker->walk->source);
    if (below && *below)
        pt_table_put(walker->scratch, &walker->barred, path, reason);
}

static bool begin(struct walker *walker, struct pt_error *err)
{
    struct pt_env *env = walker->env;
    const struct pt_walk *walk = walker->walk;
    pt_each(path, &env->left_out)
        bar(walker, *path, walker);
    pt_each(root, &env->roots)
        bar(walker, (*root)->source, *root);

    struct found top = { .file = pt_new(env->arena, struct pt_file) };
    top.file->root = walk->root;
    top.file->source = pt_strdup(env->arena, walk->source);
    top.file->entry.path = pt_strdup(env->arena, walk->place);
    top.ruling = pt_filters_rule_afresh(walk->filters, top.file);
    if (!look_at(walker, AT_FDCWD, walk->source, &top, err))
        return false;
    /* Writing the bundle into a project's folder must not change the next bundle. */
    if (top.file->entry.type == PT_ENTRY_FOLDER)
        top.file->entry.mtime = env->top.entry.mtime;
    return merge(walker, &top, &walker->level, err);
}

bool pt_walk(struct pt_env *env, const struct pt_walk *walk, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *scratch = pt_arena_new();
    struct walker walker = { .env = env, .walk = walk, .scratch = scratch };
    if (!begin(&walker, err))
        return false;
    while (walker.level.count) {
        if (!pt_parallel(walker.level.count, read_folder, &walker, err))
            return false;
        folder_list next = { 0 };
        pt_each(folder, &walker.level)
            pt_each(found, &folder->held)
                if (!merge(&walker, found, &next, err))
                    return false;
        walker.level = next;
    }
    return true;
}

bool pt_walk_leave_out(struct pt_env *env, struct pt_filters *filters, struct pt_root *root,
                       const char *path)
{
    struct pt_file file = {
        .entry.path = pt_path_join(env->arena, root->place, path),
        .source = pt_path_join(env->arena, root->source, path),
        .root = root,
    };
    if (access(file.source, F_OK) < 0 || pt_filters_ask_for(filters, &file))
        return false;
    pt_push(env->arena, &env->left_out, file.source);
    return true;
}

bool pt_env_put_tree(struct pt_env *env, struct pt_root *root, const char *path, const char *source,
                     struct pt_error *err)
{
    static const struct pt_env_options no_options;
    struct pt_walk walk = {
        .root = root,
        .source = pt_real_path(env->arena, source),
        .place = path,
        .filters = pt_filters_new(env->arena, &no_options),
    };
    return walk.source ? pt_walk(env, &walk, err) : cannot_read(source, err);
}
