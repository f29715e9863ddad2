#include "publish.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

bool pt_publish(const struct pt_publication *publication, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *tree = publication->tree, *folder = publication->folder;
    const char *old = pt_path_join(arena, publication->stage, "old");
    struct stat status;
    if (stat(folder, &status) == 0)
        chmod(tree, status.st_mode & 07777);
    if (publication->replaces) {
        if (renameat2(AT_FDCWD, tree, AT_FDCWD, folder, RENAME_EXCHANGE) == 0)
            return true;
        if (rename(folder, old) < 0) /* NFS and old kernels cannot exchange */
            return pt_fail_errno(err, "replacing it");
    }
    if (rename(tree, folder) == 0)
        return true;
    pt_error_set_errno(err, "creating it");
    if (publication->replaces)
        rename(old, folder);
    return false;
}

struct step {
    const char *from;
    const char *to;
};

typedef PT_VEC(struct step) step_list;

/* A folder must be writable to change its parent. */
static bool move(const char *from, const char *to)
{
    struct stat status;
    if (rename(from, to) == 0)
        return true;
    if (errno != EACCES || lstat(from, &status) < 0 || !S_ISDIR(status.st_mode) ||
        chmod(from, status.st_mode | S_IWUSR) < 0 || rename(from, to) < 0)
        return false;
    chmod(to, status.st_mode);
    return true;
}

/* Moves `first` before the other names, and `last` after them. */
static void plan(struct pt_arena *arena, const pt_strings *names, const char *first,
                 const char *last, struct step folders, step_list *steps)
{
    for (int turn = 0; turn < 3; turn++)
        pt_each(name, names)
            if (turn == 1 - pt_equal(*name, first) + pt_equal(*name, last))
                pt_push(arena, steps,
                        (struct step){ pt_path_join(arena, folders.from, *name),
                                       pt_path_join(arena, folders.to, *name) });
}

/*
 * Whenever it is cut short, there is no bin/ to make a part look whole, and there is a .ptpack/
 * by which -f knows the rest for ours.
 */
bool pt_publish_in_place(const struct pt_publication *publication, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *folder = publication->folder, *old = pt_path_join(arena, publication->stage, "old");
    pt_strings present, leaving = { 0 }, coming;
    if (!pt_make_folders(old, 0700, err) ||
        !pt_read_folder(arena, AT_FDCWD, folder, &present, err) ||
        !pt_read_folder(arena, AT_FDCWD, publication->tree, &coming, err))
        return false;
    pt_each(name, &present)
        if (!pt_equal(*name, pt_path_name(publication->stage)))
            pt_push(arena, &leaving, *name);
    errno = ENOTEMPTY;
    if (leaving.count && !publication->replaces)
        return pt_fail_errno(err, "filling it");

    step_list steps = { 0 };
    plan(arena, &leaving, "bin", PT_META_FOLDER, (struct step){ folder, old }, &steps);
    plan(arena, &coming, PT_META_FOLDER, "bin", (struct step){ publication->tree, folder }, &steps);
    for (size_t done = 0; done < steps.count; done++) {
        if (move(steps.items[done].from, steps.items[done].to))
            continue;
        pt_error_set_errno(err, "moving %s", pt_path_name(steps.items[done].to));
        for (; done > 0; done--)
            move(steps.items[done - 1].to, steps.items[done - 1].from);
        return false;
    }
    return true;
}
