#include "kept.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/format/layout.h"
#include "ptpack/tree/changes.h"
#include "ptpack/util/fatal.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"
#include "ptpack/util/table.h"

/* A symlink in the stage, which holds the name of the folder beside the stage. */
static const char note_name[] = "kept";

struct pruning {
    struct pt_arena *arena;
    int folder;
    pt_tree_changes changes;
};

const char *pt_kept_create(struct pt_arena *arena, const char *path, const char *stage,
                           struct pt_error *err)
{
    const char *note = pt_path_join(arena, stage, note_name);
    for (unsigned number = 1;; number++) {
        const char *kept = number == 1 ? path : pt_format(arena, "%s.%u", path, number);
        struct stat status;
        if (lstat(kept, &status) == 0)
            continue;
        if (symlink(pt_path_name(kept), note) == 0 && mkdir(kept, 0700) == 0)
            return kept;
        pt_error_set_errno(err, "creating %s", kept);
        if (unlink(note) < 0 || err->errnum != EEXIST)
            return NULL;
    }
}

const char *pt_kept_of_stage(struct pt_arena *arena, const char *stage)
{
    const char *name = pt_read_link(arena, AT_FDCWD, pt_path_join(arena, stage, note_name));
    return name ? pt_path_join(arena, pt_path_parent(arena, stage), pt_path_name(name)) : NULL;
}

static bool is_ours(const struct pt_tree_change *change)
{
    return change->kind == PT_CHANGE_NONE || change->kind == PT_CHANGE_GENERATED;
}

/* Whether it is needed to tell our files from the user's, should we be killed. */
static bool goes_last(const struct pt_tree_change *change)
{
    return change->kind == PT_CHANGE_GENERATED && change->is_metadata;
}

static bool compare_with(struct pruning *pruning, const char *path, bool is_own,
                         struct pt_error *err)
{
    pt_auto(tree) struct pt_tree *tree = pt_tree_open(pruning->arena, path, NULL, err);
    return tree &&
           pt_find_changes(tree, is_own ? tree->fd : pruning->folder, &pruning->changes, err);
}

static void unlock_folders(const struct pruning *pruning)
{
    pt_each(change, &pruning->changes) {
        struct stat status;
        if (change->is_folder && is_ours(change) &&
            fstatat(pruning->folder, change->path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISDIR(status.st_mode) && !(status.st_mode & S_IWUSR))
            fchmodat(pruning->folder, change->path, (status.st_mode & 07777) | S_IWUSR, 0);
    }
}

static void remove_file(const struct pruning *pruning, struct pt_tree_change *change)
{
    if (unlinkat(pruning->folder, change->path, 0) < 0 && errno != ENOENT)
        change->kind = PT_CHANGE_UNKNOWN;
}

static bool remove_early_file(void *context, size_t index, struct pt_error *err)
{
    (void)err;
    const struct pruning *pruning = context;
    struct pt_tree_change *change = &pruning->changes.items[index];
    if (!change->is_folder && is_ours(change) && !goes_last(change))
        remove_file(pruning, change);
    return true;
}

/* The deepest first. An added folder stays, unless it held nothing but bytecode. */
static void remove_empty_folders(const struct pruning *pruning)
{
    struct pt_table emptied = { 0 };
    for (size_t i = pruning->changes.count; i > 0; i--) {
        struct pt_tree_change *change = &pruning->changes.items[i - 1];
        if (change->is_folder && change->kind == PT_CHANGE_ADDED &&
            pt_table_get(&emptied, change->path) &&
            unlinkat(pruning->folder, change->path, AT_REMOVEDIR) == 0)
            change->kind = PT_CHANGE_GENERATED;
        else if (change->is_folder && is_ours(change))
            unlinkat(pruning->folder, change->path, AT_REMOVEDIR);
        if (change->kind == PT_CHANGE_GENERATED)
            pt_table_put(pruning->arena, &emptied, pt_path_parent(pruning->arena, change->path),
                         change);
    }
}

static size_t depth_of(const char *path)
{
    size_t depth = 0;
    for (; *path; path++)
        depth += *path == '/';
    return depth;
}

static int shallow_first(const void *a, const void *b)
{
    const char *left = *(const char *const *)a, *right = *(const char *const *)b;
    if (depth_of(left) != depth_of(right))
        return depth_of(left) < depth_of(right) ? -1 : 1;
    return strcmp(left, right);
}

/* A folder that is kept speaks for all that it holds. */
static pt_strings kept_paths(const struct pruning *pruning)
{
    struct pt_arena *arena = pruning->arena;
    struct pt_table kept = { 0 };
    pt_strings paths = { 0 };
    pt_each(change, &pruning->changes) {
        if (is_ours(change))
            continue;
        pt_table_put(arena, &kept, change->path, change);
        if (!pt_table_get(&kept, pt_path_parent(arena, change->path)))
            pt_push(arena, &paths, change->path);
    }
    pt_sort(&paths, shallow_first);
    return paths;
}

static bool prune(struct pruning *pruning, const char *kept, const char *destination,
                  struct pt_error *err)
{
    /* Without a file list of its own, what the destination holds as well is still safe to remove.
     */
    struct pt_error ignored;
    if (!compare_with(pruning, kept, true, err) &&
        !compare_with(pruning, destination, false, &ignored))
        return false;
    unlock_folders(pruning);
    if (!pt_parallel(pruning->changes.count, remove_early_file, pruning, err))
        return false;
    remove_empty_folders(pruning);
    pt_each(change, &pruning->changes)
        if (!change->is_folder && goes_last(change))
            remove_file(pruning, change);
    unlinkat(pruning->folder, PT_META_FOLDER, AT_REMOVEDIR);
    return true;
}

static void prune_and_report(const char *kept, const char *destination)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_auto(fd) int folder = open(kept, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct pruning pruning = { .arena = arena, .folder = folder };
    struct pt_error err;
    if (folder < 0)
        pt_error_set_errno(&err, "opening it");
    if (folder < 0 || !prune(&pruning, kept, destination, &err)) {
        pt_warn("the env that was replaced is kept in %s, with all that was added to it: %s", kept,
                err.message);
        return;
    }
    if (rmdir(kept) == 0)
        return;
    pt_warn("what was added or edited in %s is kept in %s", destination, kept);
    pt_strings paths = kept_paths(&pruning);
    pt_warn_of_each("kept", &paths);
}

void pt_kept_prune(const char *kept, const char *destination)
{
    if (rmdir(kept) == 0 || errno == ENOENT)
        return;
    pt_fatal_set_kept(kept);
    prune_and_report(kept, destination);
    pt_fatal_set_kept(NULL);
}
