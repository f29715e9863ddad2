#include "walk.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "ptpack/env/content.h"
#include "ptpack/locate/detect.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "ptpack/util/stage.h"
#include "ptpack/util/walk.h"

enum action {
    TAKEN,
    EXCLUDED,
    SEARCHED, /* an excluded folder, in which an --include may find something */
    SPECIAL,
    OTHER_ENV,
    HISTORY, /* .git */
    STAGE,
};

struct candidate {
    struct pt_file *file;
    pt_filter_match match;
    bool is_ignored; /* by git, with no --include since */
    enum action action;
};

struct walker {
    struct pt_env *env;
    const struct pt_env_walk *walk;
    struct pt_arena *scratch;
};

static bool cannot_read(const char *path, struct pt_error *err)
{
    pt_error_set_errno(err, "cannot read %s", path);
    if (err->errnum == EACCES)
        pt_error_set_hint(err, "Make it readable, or leave it out with --exclude.");
    return false;
}

/* Fills in a file that has its path, source and filter match, and decides what to do with it. */
static bool classify(const struct walker *walker, int dir, const char *name,
                     struct candidate *candidate, struct pt_error *err)
{
    struct pt_file *file = candidate->file;
    struct pt_filters *filters = walker->walk->filters;
    bool excluded = candidate->is_ignored || pt_filters_exclude(filters, candidate->match);
    candidate->action = EXCLUDED;
    if (excluded &&
        !pt_filters_may_include_below(filters, candidate->is_ignored ? 0 : candidate->match))
        return true;
    struct stat status;
    if (fstatat(dir, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return excluded || cannot_read(file->source, err);
    pt_file_set_source(file, file->source, &status);
    if (excluded) {
        candidate->action = S_ISDIR(status.st_mode) ? SEARCHED : EXCLUDED;
        return true;
    }
    bool is_ordinary =
        S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) || S_ISLNK(status.st_mode);
    candidate->action = is_ordinary ? TAKEN : SPECIAL;
    if (S_ISLNK(status.st_mode)) {
        file->entry.link = pt_read_link(walker->env->arena, dir, name);
        if (!file->entry.link)
            return cannot_read(file->source, err);
    }
    return true;
}

/*
 * To save memory on large envs, the file and its source path are one allocation, and its path in
 * the bundle points into the source path wherever that ends in it.
 */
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

static bool is_wanted(const struct walker *walker, const struct pt_file *file)
{
    const struct pt_env_walk *walk = walker->walk;
    if (walk->only && !pt_table_get(walk->only, file->entry.path))
        return false;
    return pt_env_root_at(walker->env, file->source) ||
           !pt_table_get(&walker->env->left_out, file->source);
}

/* An --include of a folder does not reach what git ignores in it. */
static void heed_git(const struct walker *walker, const struct candidate *folder,
                     struct candidate *candidate)
{
    const struct pt_env_walk *walk = walker->walk;
    const struct pt_file *file = candidate->file;
    if (!walk->ignores || !(folder->is_ignored || pt_git_names(walk->ignores, file->source)))
        return;
    if (pt_env_root_at(walker->env, file->source))
        return;
    /* Git may also name what lies in an ignored folder, which was asked for as a whole. */
    if (!folder->is_ignored && pt_git_names(walk->ignores, folder->file->source) &&
        !pt_strings_contain(&walk->ignores->asked, folder->file->source))
        return;
    pt_filter_match own = pt_filters_match(walk->filters, file, 0);
    candidate->is_ignored = !own || pt_filters_exclude(walk->filters, own);
}

static bool examine(void *context, const struct pt_walk_entry *entry, void **item,
                    struct pt_error *err)
{
    const struct walker *walker = context;
    const struct pt_env_walk *walk = walker->walk;
    const struct candidate *folder = entry->folder;
    struct pt_file *file = new_child(walker->env->arena, folder->file, entry->name);
    if (!is_wanted(walker, file))
        return true;
    struct candidate *candidate = pt_new(walker->scratch, struct candidate);
    candidate->file = file;
    candidate->match = pt_filters_match(walk->filters, file, folder->match);
    heed_git(walker, folder, candidate);
    /* Another run may be at work in a stage, so it is not even looked at. */
    if (pt_is_stage_name(entry->name)) {
        candidate->action = STAGE;
        *item = candidate;
        return true;
    }
    if (!classify(walker, entry->folder_fd, entry->name, candidate, err))
        return false;
    if (candidate->action == EXCLUDED)
        return true;
    if (walk->skip_envs && file->entry.type == PT_ENTRY_FOLDER &&
        (pt_is_venv(walker->scratch, file->source) ||
         pt_is_conda_env(walker->scratch, file->source)) &&
        !pt_filters_ask_for(walk->filters, file))
        candidate->action = OTHER_ENV;
    if (walk->skip_git && pt_equal(entry->name, ".git") && !pt_filters_ask_for(walk->filters, file))
        candidate->action = HISTORY;
    *item = candidate;
    return true;
}

/* Excluding a folder is how users get past one that they may not open. */
static bool unreadable(void *context, void *item, bool was_opened, struct pt_error *err)
{
    (void)context;
    const struct candidate *folder = item;
    if (!was_opened && folder->action == SEARCHED)
        return true;
    return cannot_read(folder->file->source, err);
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

static bool collect(void *context, void *item, const char **enter, struct pt_error *err)
{
    const struct walker *walker = context;
    const struct candidate *candidate = item;
    struct pt_env *env = walker->env;
    struct pt_file *file = candidate->file;
    const struct pt_root *nested = pt_env_root_at(env, file->source);
    if (nested && !pt_equal(file->source, walker->walk->source)) {
        if (candidate->action != SEARCHED)
            link_to_root(env, file, nested);
        return true;
    }
    bool is_entered = candidate->action == TAKEN || candidate->action == SEARCHED;
    if (walker->walk->ignores && is_entered && file->entry.type == PT_ENTRY_FOLDER &&
        !candidate->is_ignored && !pt_git_ignores_enter(walker->walk->ignores, file->source, err))
        return false;
    switch (candidate->action) {
    case TAKEN:
        if (file->entry.type == PT_ENTRY_FOLDER)
            *enter = file->source;
        if (*file->entry.path) /* the env's top folder is no entry */
            return take(walker, file, err);
        break;
    case SEARCHED:
        *enter = file->source;
        break;
    case SPECIAL:
        pt_note("leaving out %s: it is a socket, a FIFO or a device", file->source);
        break;
    case OTHER_ENV:
        pt_note("leaving out %s: it is another env", file->source);
        pt_env_exclude_path(env, file->source);
        break;
    case HISTORY:
        if (file->root->kind == PT_ROOT_ADDED)
            pt_note("leaving out %s: it is Git's; --include .git brings it along", file->source);
        break;
    case STAGE:
        pt_note("leaving out %s: it is the unfinished work of another run", file->source);
        break;
    case EXCLUDED:
        break;
    }
    return true;
}

bool pt_env_walk(struct pt_env *env, const struct pt_env_walk *walk, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *scratch = pt_arena_new();
    struct walker walker = { .env = env, .walk = walk, .scratch = scratch };
    struct candidate top = { .file = pt_new(env->arena, struct pt_file) };
    top.file->root = walk->root;
    top.file->source = pt_strdup(env->arena, walk->source);
    top.file->entry.path = pt_strdup(env->arena, walk->place);
    top.match = pt_filters_match_from_root(walk->filters, top.file);
    if (!classify(&walker, AT_FDCWD, walk->source, &top, err))
        return false;
    /* Writing the bundle into a project's folder must not change the next bundle. */
    if (top.file->entry.type == PT_ENTRY_FOLDER)
        top.file->entry.mtime = env->top.entry.mtime;

    const char *folder = NULL;
    if (!collect(&walker, &top, &folder, err))
        return false;
    const struct pt_walk_visitor visitor = { &walker, examine, unreadable, collect };
    return !folder || pt_walk_folders(AT_FDCWD, folder, &top, &visitor, err);
}

bool pt_env_leave_out(struct pt_env *env, struct pt_filters *filters, struct pt_root *root,
                      const char *path)
{
    struct pt_file file = {
        .entry.path = pt_path_join(env->arena, root->place, path),
        .source = pt_path_join(env->arena, root->source, path),
        .root = root,
    };
    if (access(file.source, F_OK) < 0 || pt_filters_ask_for(filters, &file))
        return false;
    pt_env_exclude_path(env, file.source);
    return true;
}

bool pt_env_put_tree(struct pt_env *env, struct pt_root *root, const char *path, const char *source,
                     struct pt_error *err)
{
    static const struct pt_env_options no_options;
    struct pt_env_walk walk = {
        .root = root,
        .source = pt_real_path(env->arena, source),
        .place = path,
        .filters = pt_filters_new(env->arena, &no_options),
    };
    return walk.source ? pt_env_walk(env, &walk, err) : cannot_read(source, err);
}
