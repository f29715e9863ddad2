#include "ptpack/tree/user_files.h"

#include "added.h"
#include "ptpack/tree/restore.h"
#include "ptpack/util/file.h"

/* Takes out of `paths` those that the tree at `path` has too. One that cannot be read has none. */
static void drop_copied(const struct pt_added *own, const pt_tree_changes *changes,
                        const char *path, pt_strings *paths)
{
    struct pt_error ignored;
    pt_auto(tree) struct pt_tree *tree = pt_tree_open_folder(own->tree->arena, path, &ignored);
    struct pt_added other;
    if (!paths->count || !tree || !pt_added_read(tree, changes, &other, &ignored))
        return;
    size_t kept = 0;
    /* Either file may have been migrated from the other. */
    pt_each(each, paths)
        if (!pt_added_has_copy(own, *each, tree->fd, other.prefix) &&
            !pt_added_has_copy(&other, *each, own->tree->fd, own->prefix))
            paths->items[kept++] = *each;
    paths->count = kept;
}

/* Every `conda install` appends to conda's log; the packages themselves count as added files. */
static bool is_work_of_user(const struct pt_tree_change *change)
{
    if (change->kind == PT_CHANGE_NONE || change->kind == PT_CHANGE_GENERATED ||
        pt_equal(change->path, PT_CONDA_HISTORY_PATH))
        return false;
    return !change->is_folder || change->kind == PT_CHANGE_UNKNOWN;
}

bool pt_files_only_in(const struct pt_tree *tree, const pt_strings *others, pt_strings *paths,
                      struct pt_error *err)
{
    *paths = (pt_strings){ 0 };
    pt_tree_changes changes;
    struct pt_added added;
    if (!pt_find_changes(tree, tree->fd, &changes, err) ||
        !pt_added_read(tree, &changes, &added, err))
        return pt_wrap(err, "%s", tree->path);
    pt_each(change, &changes)
        if (is_work_of_user(change))
            pt_push(tree->arena, paths, change->path);
    pt_each(other, others)
        drop_copied(&added, &changes, *other, paths);
    return true;
}
