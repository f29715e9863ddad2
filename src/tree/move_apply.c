#include "move_apply.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/relocate/bytecode.h"
#include "ptpack/relocate/temp_name.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"
#include "ptpack/util/table.h"

enum {
    /* With more, the state says that any file may have been left, and so stays small. */
    LEFT_LIMIT = 100,
};

struct move {
    const struct pt_tree *tree;
    const struct pt_move_plan *plan;
    pt_strings folders; /* those in which something is renamed */
};

/* Goes by the packed modes, so that a rerun also restores what a killed run left writable. */
static void set_read_only_folders(const struct move *move, bool writable)
{
    pt_each(entry, &move->tree->entries) {
        if ((*entry)->type != PT_ENTRY_FOLDER || (*entry)->mode & S_IWUSR)
            continue;
        const struct pt_disk_entry *found = pt_listing_find(&move->plan->listing, (*entry)->path);
        /* If this fails where it matters, so does the write that follows. */
        if (found && S_ISDIR(found->mode))
            fchmodat(move->tree->fd, found->path,
                     (found->mode & 07777 & ~(mode_t)S_IWUSR) | (writable ? S_IWUSR : 0), 0);
    }
}

static bool remove_file(const struct move *move, const char *path, struct pt_error *err)
{
    return unlinkat(move->tree->fd, path, 0) == 0 || errno == ENOENT ||
           pt_fail_errno(err, "removing %s", path);
}

static bool remove_temp_files(const struct move *move, struct pt_error *err)
{
    pt_each(found, &move->plan->listing)
        if (pt_is_temp_name(found->path) && !pt_entries_find(&move->tree->entries, found->path) &&
            !remove_file(move, found->path, err))
            return false;
    return true;
}

/* Sources keep their times, and may keep their sizes: Python would go on with the old prefix. */
static bool remove_bytecode(const struct move *move, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct pt_table rewritten = { 0 };
    pt_each(replacement, &move->plan->replacements)
        pt_table_put(arena, &rewritten, replacement->entry->path, replacement);
    pt_each(found, &move->plan->listing) {
        const char *source = S_ISREG(found->mode) ? pt_bytecode_source(arena, found->path) : NULL;
        if (!source || !pt_table_get(&rewritten, source) || remove_file(move, found->path, err))
            continue;
        if (err->errnum != EACCES || pt_entries_find(&move->tree->entries, found->path))
            return false;
        pt_warn("bytecode may keep the old path: %s", err->message);
    }
    return true;
}

static bool write_replacement(void *context, size_t index, struct pt_error *err)
{
    const struct move *move = context;
    const struct pt_replacement *replacement = &move->plan->replacements.items[index];
    if (pt_replacement_write(replacement, true, err))
        return true;
    /* Its hash was right when the move was planned. */
    if (err->status == PT_DAMAGED)
        pt_error_set(err, PT_FAILED, "%s changed while it was being relocated",
                     replacement->entry->path);
    return false;
}

static bool rename_replacement(void *context, size_t index, struct pt_error *err)
{
    const struct move *move = context;
    return pt_replacement_rename(&move->plan->replacements.items[index], err);
}

static bool flush_folder(void *context, size_t index, struct pt_error *err)
{
    const struct move *move = context;
    return pt_flush_folder(move->tree->fd, move->folders.items[index], err);
}

static pt_strings folders_of(struct pt_arena *arena, const struct pt_move_plan *plan)
{
    pt_strings folders = { 0 };
    struct pt_table seen = { 0 };
    pt_each(replacement, &plan->replacements) {
        const char *folder = pt_path_parent(arena, replacement->entry->path);
        if (!pt_table_get(&seen, folder))
            pt_push(arena, &folders, folder);
        pt_table_put(arena, &seen, folder, folder);
    }
    return folders;
}

static bool record_unfinished_move(const struct move *move, const struct pt_state *state,
                                   const struct pt_placement *to, struct pt_error *err)
{
    struct pt_state during = *state;
    during.unfinished = (__typeof__(during.unfinished)){ 0 };
    pt_each(placement, &state->unfinished)
        if (!pt_placement_equal(placement, to))
            pt_push(move->tree->arena, &during.unfinished, *placement);
    pt_push(move->tree->arena, &during.unfinished, *to);
    return pt_tree_write_state(move->tree->fd, &during, true, err);
}

static bool replace_files(struct move *move, const struct pt_state *state,
                          const struct pt_placement *to, struct pt_error *err)
{
    size_t count = move->plan->replacements.count;
    return remove_temp_files(move, err) && pt_parallel(count, write_replacement, move, err) &&
           record_unfinished_move(move, state, to, err) && remove_bytecode(move, err) &&
           pt_parallel(count, rename_replacement, move, err) &&
           pt_parallel(move->folders.count, flush_folder, move, err);
}

static void add_past(struct pt_arena *arena, struct pt_state *state,
                     const struct pt_placement *placement)
{
    pt_each(known, &state->past)
        if (pt_placement_equal(known, placement))
            return;
    if (!pt_placement_equal(&state->current, placement))
        pt_push(arena, &state->past, *placement);
}

/* So that the next run moves it, or names it again. */
static void note_what_is_left(struct pt_arena *arena, const struct pt_move_plan *plan,
                              const struct pt_state *before, struct pt_state *after)
{
    const pt_strings *lists[] = { &plan->in_use, &plan->unsearched, &plan->not_rewritable };
    for (size_t i = 0; i < PT_COUNT(lists); i++)
        pt_each(path, lists[i])
            pt_push(arena, &after->left, *path);
    if (!after->left.count)
        return;
    if (after->left.count > LEFT_LIMIT) {
        after->left.count = 1;
        after->left.items[0] = "";
    }
    const struct pt_placement *placement;
    for (size_t i = 0; (placement = pt_state_placement(before, i)); i++)
        add_past(arena, after, placement);
    pt_each(past, &before->past)
        add_past(arena, after, past);
    pt_each(name, &before->other_names)
        add_past(arena, after, &(struct pt_placement){ .prefix = *name });
}

bool pt_apply_move(const struct pt_tree *tree, const struct pt_state *state,
                   const struct pt_placement *to, const struct pt_move_plan *plan,
                   struct pt_error *err)
{
    struct move move = { tree, plan, folders_of(tree->arena, plan) };
    set_read_only_folders(&move, true);
    bool replaced = replace_files(&move, state, to, err);
    if (!replaced)
        pt_each(replacement, &plan->replacements)
            unlinkat(tree->fd, replacement->temp_path, 0);
    set_read_only_folders(&move, false);
    struct pt_state after = { .current = *to, .touched = state->touched };
    pt_state_add_real_name(tree->arena, &after, to->prefix);
    note_what_is_left(tree->arena, plan, state, &after);
    return (replaced && pt_tree_write_state(tree->fd, &after, true, err)) ||
           pt_hint(err, "Nothing is lost: run the same command again to finish.");
}
