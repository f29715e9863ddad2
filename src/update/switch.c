#include "switch.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "ptpack/tree/move.h"
#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

/* The symlink that is about to become ENV. It is only made for a generation that is whole. */
static const char *new_link_path(const struct pt_generations *generations)
{
    return pt_path_join(generations->arena, generations->folder, "next");
}

/* An NFS client that has to ask twice is told of a failure, though the first request was met. */
static bool move_aside(const char *env, const char *kept)
{
    if (rename(env, kept) == 0)
        return true;
    return errno == ENOENT && pt_is_folder(kept);
}

static bool put_in_place(const struct pt_generations *generations, const char *target)
{
    if (rename(new_link_path(generations), generations->env) == 0)
        return true;
    int saved = errno;
    bool is_done = pt_equal(pt_read_link(generations->arena, AT_FDCWD, generations->env), target);
    errno = saved;
    return is_done;
}

static bool recover(struct pt_generations *generations, struct pt_error *err)
{
    struct pt_arena *arena = generations->arena;
    const char *target = pt_read_link(arena, AT_FDCWD, new_link_path(generations));
    if (generations->kind == PT_ENV_ABSENT && target &&
        pt_generations_find(generations, pt_generation_number(target))) {
        if (!put_in_place(generations, target))
            return pt_fail_errno(err, "creating %s", generations->env);
        pt_note("finished the switch to %s, which an earlier update had begun", target);
        return pt_generations_read(arena, generations->env, generations, err);
    }
    pt_strings names = pt_list_folder(arena, AT_FDCWD, generations->folder);
    pt_each(name, &names) {
        const char *path = pt_path_join(arena, generations->folder, *name);
        target = pt_read_link(arena, AT_FDCWD, path);
        if (target && pt_generation_number(target) &&
            (pt_generation_number(path) || pt_equal(path, new_link_path(generations))))
            unlink(path);
    }
    return true;
}

struct pt_lock *pt_switch_begin(struct pt_generations *generations, struct pt_error *err)
{
    struct pt_lock *lock = pt_generations_lock(generations, err);
    if (lock && !recover(generations, err))
        pt_lock_drop(&lock);
    return lock;
}

static unsigned current_number(const struct pt_generations *generations)
{
    return generations->current ? generations->current->number : 0;
}

/* The lock may not reach other hosts. */
static bool check_unchanged(const struct pt_generations *generations, struct pt_error *err)
{
    struct pt_generations now;
    if (!pt_generations_read(generations->arena, generations->env, &now, err))
        return false;
    if (now.kind == generations->kind && current_number(&now) == current_number(generations))
        return true;
    pt_error_set(err, PT_FAILED, "%s was changed meanwhile, perhaps from another host",
                 generations->env);
    return pt_hint(err, "Run the same command again.");
}

static bool exchange(const char *env, const char *target, const char *kept)
{
    if (symlink(target, kept) < 0)
        return false;
    if (renameat2(AT_FDCWD, kept, AT_FDCWD, env, RENAME_EXCHANGE) == 0)
        return true;
    unlink(kept);
    return false;
}

/* Leaves nothing at ENV that a rename of the new link could not replace. Sets errno. */
static bool vacate(const struct pt_generations *generations, const char *kept)
{
    if (generations->kind != PT_ENV_PLAIN)
        return true;
    if (kept)
        return move_aside(generations->env, kept);
    return rmdir(generations->env) == 0;
}

/* `kept` is the path for the tree that is at ENV, or NULL. Sets errno. */
static bool replace(const struct pt_generations *generations, const char *target, const char *kept)
{
    const char *env = generations->env, *new_link = new_link_path(generations);
    if (kept && exchange(env, target, kept))
        return true;
    if (symlink(target, new_link) < 0)
        return false;
    /* NFS and old kernels cannot exchange. After a kill from here on, the next update finishes. */
    bool is_free = vacate(generations, kept);
    if (is_free && put_in_place(generations, target))
        return true;
    int saved = errno;
    if (is_free && kept && rename(kept, env) < 0)
        pt_warn("%s could not be put back, and is now %s", env, kept);
    unlink(new_link);
    errno = saved;
    return false;
}

bool pt_switch_to(const struct pt_generations *generations, unsigned number, unsigned converted,
                  struct pt_error *err)
{
    struct pt_arena *arena = generations->arena;
    if (!pt_not_interrupted(err) || !check_unchanged(generations, err))
        return false;
    /* First, so that no kill lets it pass for long unused. */
    if (generations->current)
        pt_generation_note_leaving(generations->current);
    const char *target = pt_format(arena, "%s/%u", pt_path_name(generations->folder), number);
    if (!replace(generations, target,
                 converted ? pt_generation_path(generations, converted) : NULL))
        return pt_fail_errno(err, "switching %s", generations->env);
    struct pt_error problem;
    if (!pt_flush_folder(AT_FDCWD, pt_path_parent(arena, generations->env), &problem))
        pt_warn("the switch may not outlast a crash: %s", problem.message);
    return true;
}

bool pt_relocate_generation(const struct pt_tree *tree, struct pt_error *err)
{
    struct pt_state state;
    if (!pt_tree_read_state(tree, &state, err))
        return pt_wrap(err, "%s", tree->path);
    /* Any name of its own path will do. */
    const char *prefix = state.current.prefix;
    if (!state.unfinished.count && prefix && pt_generation_number(prefix) &&
        pt_is_same_file(tree->fd, prefix))
        return true;
    struct pt_moved moved;
    return pt_relocate_tree(tree, &(struct pt_placement){ 0 }, &moved, err);
}
