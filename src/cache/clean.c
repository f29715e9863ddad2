#include "ptpack/cache/clean.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cache_folder.h"
#include "ptpack/tree/generations.h"
#include "ptpack/tree/user_files.h"
#include "ptpack/tree/users.h"
#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "ptpack/util/stage.h"
#include "spot_check.h"

/*
 * A tree is renamed to start with this before it is taken apart, so half a tree is never found.
 * Unlike a stage, that needs no new folder, which a full quota would refuse.
 */
#define REMOVED_MARK ".ptpack-removed."

enum {
    SECONDS_PER_DAY = 24 * 60 * 60,
};

struct cleaning {
    struct pt_arena *arena;
    struct pt_inventory *inventory;
    unsigned days;
    pt_strings staying; /* the generations whose copies of a user's files count */
};

/* The name of another symlink beside the env that leads to the tree, or NULL. */
static const char *other_link_to(const struct cleaning *cleaning, const char *tree)
{
    struct pt_arena *arena = cleaning->arena;
    const char *parent = pt_path_parent(arena, cleaning->inventory->env);
    pt_auto(fd) int folder = open(tree, O_PATH | O_CLOEXEC);
    pt_strings names = pt_list_folder(arena, AT_FDCWD, parent);
    pt_each(name, &names) {
        const char *link = pt_path_join(arena, parent, *name);
        if (pt_read_link(arena, AT_FDCWD, link) && pt_is_same_file(folder, link))
            return *name;
    }
    return NULL;
}

/* A reason to keep the tree that shows without looking into it, or NULL. */
static const char *why_not_due(const struct cleaning *cleaning, const struct pt_stored_tree *tree)
{
    struct pt_arena *arena = cleaning->arena;
    if (tree->is_current)
        return "it is current";
    int64_t age = PT_MAX(time(NULL) - tree->last_used, 0) / SECONDS_PER_DAY;
    if (age < cleaning->days)
        return pt_format(arena, "it was used less than %u day%s ago", cleaning->days,
                         pt_plural(cleaning->days));
    if (pt_is_mount_point(AT_FDCWD, tree->path))
        return "it is a mount point";
    struct stat status;
    if (stat(tree->path, &status) == 0 && status.st_uid != geteuid() &&
        access(tree->path, W_OK) < 0)
        return "another user owns it";
    const char *link = tree->generation ? other_link_to(cleaning, tree->path) : NULL;
    return link ? pt_format(arena, "the symlink %s leads to it", link) : NULL;
}

/* A purge takes the file list first. A tree that was unpacked in its stead has the same one. */
static struct pt_tree *open_with_list(const struct cleaning *cleaning, struct pt_arena *arena,
                                      const char *path, struct pt_error *err)
{
    struct pt_tree *tree = pt_tree_open(arena, path, NULL, err);
    if (tree || cleaning->inventory->env)
        return tree;
    const char *first = pt_cache_first_tree(arena, path);
    pt_each(other, &cleaning->inventory->trees) {
        struct pt_error ignored;
        pt_auto(tree) struct pt_tree *twin = pt_starts_with(other->path, first)
                                                 ? pt_tree_open(arena, other->path, NULL, &ignored)
                                                 : NULL;
        if (twin && (tree = pt_tree_open_folder(arena, path, &ignored))) {
            tree->manifest = twin->manifest;
            tree->entries = twin->entries;
            break;
        }
    }
    return tree;
}

/* As when a purge is through with it. */
static bool holds_only_folders(const char *path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct stat status;
    struct pt_error ignored;
    pt_strings names;
    if (lstat(path, &status) < 0 || !S_ISDIR(status.st_mode) || pt_is_mount_point(AT_FDCWD, path) ||
        !pt_read_folder(arena, AT_FDCWD, path, &names, &ignored))
        return false;
    pt_each(name, &names)
        if (!holds_only_folders(pt_path_join(arena, path, *name)))
            return false;
    return true;
}

static void keep_for_files(const struct cleaning *cleaning, struct pt_cleaned *result)
{
    const char *path = result->tree->path;
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct pt_error problem;
    pt_strings files = { 0 };
    pt_auto(tree) struct pt_tree *tree = open_with_list(cleaning, work, path, &problem);
    if (!tree || !pt_files_only_in(tree, &cleaning->staying, &files, &problem)) {
        if (!holds_only_folders(path))
            result->why_kept =
                pt_format(cleaning->arena,
                          "your files in it cannot be told from the bundle's, so it is for "
                          "you to remove (%s)",
                          problem.message);
        return;
    }
    pt_each(file, &files)
        pt_push(cleaning->arena, &result->only_there, pt_strdup(cleaning->arena, *file));
    if (files.count)
        result->why_kept = "these were added, edited or mounted there, and are nowhere else";
}

static bool keep_for_user(const struct cleaning *cleaning, struct pt_cleaned *result,
                          struct pt_error *err)
{
    const char *user;
    if (!pt_tree_find_user(cleaning->arena, result->tree->path, &user, err))
        return false;
    if (user)
        result->why_kept = pt_format(cleaning->arena, "it is in use by %s", user);
    return true;
}

static const char *removed_path(const struct cleaning *cleaning, const char *tree)
{
    return pt_format(cleaning->arena, "%s/" REMOVED_MARK "%s.%jd.%d", cleaning->inventory->folder,
                     pt_path_name(tree), (intmax_t)time(NULL), (int)getpid());
}

/* Comparing its files took a while, in which a job may have come that no reservation holds back. */
static bool rename_unless_started(const struct cleaning *cleaning, struct pt_stored_tree *tree,
                                  struct pt_cleaned *result, struct pt_error *err)
{
    int64_t last_used = tree->last_used;
    if (!keep_for_user(cleaning, result, err) ||
        !pt_inventory_refresh(cleaning->inventory, tree, err) || !pt_not_interrupted(err))
        return false;
    if (!result->why_kept && (tree->is_current || tree->last_used != last_used))
        result->why_kept = "it was started just now";
    return result->why_kept || rename(tree->path, removed_path(cleaning, tree->path)) == 0 ||
           pt_fail_errno(err, "removing %s", tree->path);
}

/* Takes the tree from its path, or says why it stays. The caller has the lock. */
static bool retire(const struct cleaning *cleaning, struct pt_stored_tree *tree,
                   struct pt_cleaned *result, struct pt_error *err)
{
    pt_auto(fd) int folder = open(tree->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return errno == ENOENT || pt_fail_errno(err, "%s", tree->path);
    if (!pt_inventory_refresh(cleaning->inventory, tree, err))
        return false; // cppcheck-suppress resourceLeak ; pt_auto closes it
    result->why_kept = why_not_due(cleaning, tree);
    if (!result->why_kept && !pt_tree_reserve(folder))
        result->why_kept = "a job is starting from it";
    if (!result->why_kept && !keep_for_user(cleaning, result, err))
        return false;
    if (!result->why_kept)
        keep_for_files(cleaning, result);
    if (result->why_kept)
        return pt_not_interrupted(err);

    /* A run on another host, or of an older release, knows of no reservation, but now waits as
     * well. */
    pt_spot_check_suspend(folder);
    bool ok = rename_unless_started(cleaning, tree, result, err);
    if (!ok || result->why_kept)
        pt_spot_check_resume(folder);
    return ok;
}

static struct pt_lock *take_lock(const struct cleaning *cleaning, const char *tree,
                                 struct pt_error *err)
{
    const char *env = cleaning->inventory->env;
    if (!env)
        return pt_lock_acquire(pt_cache_lock_path(cleaning->arena, tree), err);
    struct pt_generations generations;
    return pt_generations_read(cleaning->arena, env, &generations, err)
               ? pt_generations_lock(&generations, err)
               : NULL;
}

static bool retire_under_lock(const struct cleaning *cleaning, struct pt_stored_tree *tree,
                              struct pt_cleaned *result, struct pt_error *err)
{
    pt_auto(lock) struct pt_lock *lock = take_lock(cleaning, tree->path, err);
    /* A full quota is why people clean. It keeps everyone else from the lock too. */
    if (!lock && err->errnum != ENOSPC && err->errnum != EDQUOT)
        return false;
    if (!retire(cleaning, tree, result, err))
        return false;
    if (tree->generation)
        pt_generation_forget(tree->path);
    return true;
}

/* Those too that a killed clean left. */
static bool remove_retired(const struct cleaning *cleaning, struct pt_error *err)
{
    const char *folder = cleaning->inventory->folder;
    pt_strings names = pt_list_folder(cleaning->arena, AT_FDCWD, folder);
    bool ok = true;
    pt_each(name, &names)
        if (pt_starts_with(*name, REMOVED_MARK))
            ok &= pt_remove_tree(AT_FDCWD, pt_path_join(cleaning->arena, folder, *name), err);
    return ok;
}

static void remove_if_unlocked(const char *path)
{
    pt_auto(fd) int lock = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0 && pt_is_same_file(lock, path))
        unlink(path);
}

/* An unpack clears the stages left for its own tree, but that tree may never be unpacked again. */
static void sweep_killed_unpacks(const struct cleaning *cleaning)
{
    struct pt_arena *arena = cleaning->arena;
    const char *folder = cleaning->inventory->folder;
    pt_strings names = pt_list_folder(cleaning->arena, AT_FDCWD, folder);
    pt_each(name, &names) {
        const char *start = *name + pt_is_stage_name(*name);
        const char *tree_name = pt_memdup(arena, start, strcspn(start, "."));
        const char *path = pt_path_join(arena, folder, *name);
        const char *tree = pt_path_join(arena, folder, tree_name);
        bool is_cached = pt_cache_is_tree_name(tree_name);
        if (!is_cached && !pt_generation_number(tree))
            continue;
        if (pt_is_stage_name(*name))
            pt_stage_sweep(tree);
        else if (is_cached && pt_equal(path, pt_cache_lock_path(arena, tree)))
            remove_if_unlocked(path);
    }
}

/* Without a current generation, the one that the user wants cannot be told. */
static bool check_folder(const struct pt_inventory *inventory, struct pt_error *err)
{
    if (!inventory->env)
        return !pt_is_folder(inventory->folder) || pt_cache_check_private(inventory->folder, err);
    pt_each(tree, &inventory->trees)
        if (tree->is_current)
            return true;
    pt_error_set(err, PT_FAILED, "%s leads to none of its generations", inventory->env);
    return pt_hint(err, "Give it one first, with ptunpack update or ptunpack rollback.");
}

static bool clean_tree(struct cleaning *cleaning, struct pt_stored_tree *tree,
                       struct pt_cleaned *result, struct pt_error *err)
{
    if (!retire_under_lock(cleaning, tree, result, err))
        return false;
    if (result->why_kept && tree->generation)
        pt_push(cleaning->arena, &cleaning->staying, tree->path);
    /* The next tree's lock may need the room. What this cannot remove is reported in the end. */
    remove_retired(cleaning, err);
    return true;
}

bool pt_clean(struct pt_inventory *inventory, unsigned days, pt_cleanings *results,
              struct pt_error *err)
{
    struct cleaning cleaning = { .arena = inventory->arena, .inventory = inventory, .days = days };
    *results = (pt_cleanings){ 0 };
    if (!check_folder(inventory, err))
        return false;
    PT_VEC(struct pt_stored_tree *) due = { 0 };
    pt_each(tree, &inventory->trees) {
        const char *why_kept = why_not_due(&cleaning, tree);
        if (!why_kept) {
            pt_push(cleaning.arena, &due, tree);
            continue;
        }
        pt_push(cleaning.arena, results, (struct pt_cleaned){ .tree = tree, .why_kept = why_kept });
        if (inventory->env)
            pt_push(cleaning.arena, &cleaning.staying, tree->path);
    }
    bool ok = true;
    for (size_t i = 0; i < due.count && pt_not_interrupted(err); i++) {
        /*
         * Of the generations that have a user's file, the newest should be the one to stay. In a
         * cache, a purged tree must go before the newer one that lends it a file list.
         */
        struct pt_stored_tree *tree = due.items[inventory->env ? due.count - 1 - i : i];
        struct pt_cleaned result = { .tree = tree };
        if (clean_tree(&cleaning, tree, &result, err)) {
            pt_push(cleaning.arena, results, result);
        } else {
            pt_warn("%s", err->message);
            ok = false;
        }
    }
    sweep_killed_unpacks(&cleaning);
    return pt_not_interrupted(err) && remove_retired(&cleaning, err) &&
           (ok || pt_fail(err, PT_FAILED, "not all that was due could be removed"));
}
