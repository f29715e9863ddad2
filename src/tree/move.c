#include "ptpack/tree/move.h"

#include <sys/stat.h>
#include <unistd.h>

#include "move_apply.h"
#include "ptpack/format/layout.h"
#include "ptpack/relocate/prefix.h"
#include "ptpack/tree/claims.h"
#include "ptpack/tree/restore.h"
#include "ptpack/util/file.h"
#include "ptpack/util/lock.h"
#include "ptpack/util/path.h"

/* A user may name a mapped folder by the place that it has now. */
static const char *packed_name(const struct pt_tree *tree, const struct pt_state *state,
                               const char *folder)
{
    if (pt_can_map(folder, &tree->entries))
        return folder;
    const struct pt_placement *placement;
    for (size_t i = 0; (placement = pt_state_placement(state, i)); i++)
        pt_each(map, &placement->maps)
            if (pt_equal(map->to, folder))
                return map->from;
    return folder;
}

static struct pt_placement new_placement(const struct pt_tree *tree, const struct pt_state *state,
                                         const struct pt_placement *wanted)
{
    struct pt_placement to = *pt_state_placement(state, state->unfinished.count);
    to.prefix = wanted->prefix ? wanted->prefix : tree->path;
    pt_each(map, &wanted->maps)
        pt_placement_set_map(tree->arena, &to,
                             (struct pt_map){ packed_name(tree, state, map->from), map->to });
    return to;
}

/* Then a move is under way, or was killed and may have left temporary files. */
static bool has_lock(const struct pt_tree *tree)
{
    pt_strings names = pt_list_folder(tree->arena, tree->fd, PT_META_FOLDER);
    pt_each(name, &names)
        if (pt_starts_with(*name, pt_path_name(PT_MOVE_LOCK_PATH)))
            return true;
    return false;
}

/* An unpacker that knows no claims leaves conda's hashes as they were. */
static bool has_stale_claims(const struct pt_tree *tree, const struct pt_state *state)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct pt_claimed_files claimed;
    struct pt_error ignored; /* what cannot be read cannot be repaired */
    if (!pt_claimed_files_predict(arena, tree->fd, &tree->entries, state, &state->current, &claimed,
                                  &ignored))
        return false;
    pt_each(entry, &tree->entries)
        if ((*entry)->claim_fields.count &&
            !pt_restore_file(tree->fd, &tree->entries, state,
                             pt_entry_expecting_claims(arena, *entry, &claimed), -1, &ignored) &&
            pt_restore_file(tree->fd, &tree->entries, state, *entry, -1, &ignored))
            return true;
    return false;
}

/* For a tree that is where it should be. Whoever may not write in it can only use it. */
static bool has_work_left(const struct pt_tree *tree, const struct pt_state *state)
{
    if (state->unfinished.count || has_lock(tree))
        return true;
    return faccessat(tree->fd, PT_META_FOLDER, W_OK, 0) == 0 &&
           (state->left.count || has_stale_claims(tree, state));
}

static bool check_meta_folder(const struct pt_tree *tree, struct pt_error *err)
{
    struct stat status;
    if (fstatat(tree->fd, PT_META_FOLDER, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return pt_fail_errno(err, PT_META_FOLDER);
    return S_ISDIR(status.st_mode) ||
           pt_fail(err, PT_DAMAGED, PT_META_FOLDER " is a symlink, so it may be another tree's");
}

static bool move_under_lock(const struct pt_tree *tree, const struct pt_placement *wanted,
                            struct pt_moved *moved, struct pt_error *err)
{
    const char *lock_path = pt_path_join(tree->arena, tree->path, PT_MOVE_LOCK_PATH);
    pt_auto(lock) struct pt_lock *lock = pt_lock_acquire(lock_path, err);
    /* Another move may have ended while we waited. */
    struct pt_state state;
    if (!lock || !pt_tree_read_state(tree, &state, err))
        return false;
    struct pt_placement to = new_placement(tree, &state, wanted);
    struct pt_move_plan plan;
    if (!pt_plan_move(tree, &state, &to, &plan, err) ||
        !pt_apply_move(tree, &state, &to, &plan, err))
        return false;
    pt_report_move(&plan);
    *moved = (struct pt_moved){ .placement = to, .rewritten = plan.replacements.count };
    return true;
}

static bool move_tree(const struct pt_tree *tree, const struct pt_placement *wanted,
                      struct pt_moved *moved, struct pt_error *err)
{
    struct pt_state state;
    if (!pt_tree_read_state(tree, &state, err))
        return false;
    struct pt_placement to = new_placement(tree, &state, wanted);
    if (pt_placement_equal(&state.current, &to) && !has_work_left(tree, &state)) {
        *moved = (struct pt_moved){ .placement = to, .was_in_place = true };
        return true;
    }
    return pt_placement_check(&to, wanted->prefix != NULL, &tree->entries, err) &&
           check_meta_folder(tree, err) && move_under_lock(tree, wanted, moved, err);
}

bool pt_relocate_tree(const struct pt_tree *tree, const struct pt_placement *wanted,
                      struct pt_moved *moved, struct pt_error *err)
{
    return move_tree(tree, wanted, moved, err) || pt_wrap(err, "%s", tree->path);
}
