#include "move_plan.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "added.h"
#include "in_use.h"
#include "ptpack/format/layout.h"
#include "ptpack/relocate/leftover.h"
#include "ptpack/relocate/render.h"
#include "ptpack/relocate/rewrite.h"
#include "ptpack/relocate/temp_name.h"
#include "ptpack/tree/claims.h"
#include "ptpack/tree/restore.h"
#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"

/* What is known of one listed path. */
struct step {
    const struct pt_entry *listed; /* in files.jsonl, or NULL */
    /* What to rewrite it by, if at all: `listed`, or an entry for the file as it is now. */
    const struct pt_entry *entry;
    const struct pt_placement *from;
    bool is_edited_or_added;
    bool keeps_old_prefix;
    bool is_in_use;
    bool is_unsearched;
};

/* Where a file may have been relocated for. */
struct known_placements {
    struct pt_state state;
    struct pt_matcher matcher;
};

struct planning {
    const struct pt_tree *tree;
    const struct pt_state *state;
    const struct pt_placement *to;
    const pt_listing *listing;
    const struct known_placements *usual;
    const struct known_placements *of_left; /* for what earlier moves left behind */
    struct pt_open_files *open_files;
    struct pt_added added; /* only its packages */
    struct step *steps;
    struct pt_claimed_files claimed;
};

/* Another env may lie at a former prefix now, so that counts only for what was left. */
static const struct known_placements *placements_for(const struct planning *planning,
                                                     const char *path)
{
    pt_each(left, &planning->state->left)
        if (!**left || pt_path_below(path, *left))
            return planning->of_left;
    return planning->usual;
}

static struct pt_entry *new_entry_as_found(const struct planning *planning,
                                           const struct pt_disk_entry *found, struct step *step)
{
    struct pt_entry *entry = pt_new(planning->tree->arena, struct pt_entry);
    entry->path = found->path;
    step->entry = entry;
    step->from = &pt_as_packed;
    return entry;
}

/* Not if it is mounted, or lies in a folder that the user added and we may not write in. */
static bool can_be_replaced(const struct planning *planning, const struct pt_disk_entry *found)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const struct pt_tree *tree = planning->tree;
    const char *folder = pt_path_parent(arena, found->path);
    bool is_own_folder = !*folder || pt_entries_find(&tree->entries, folder);
    return (is_own_folder || faccessat(tree->fd, folder, W_OK, 0) == 0) && !found->is_mounted &&
           !pt_is_mount_point(tree->fd, found->path);
}

static bool plan_link(const struct planning *planning, const struct pt_disk_entry *found,
                      struct step *step, struct pt_error *err)
{
    struct pt_arena *arena = planning->tree->arena;
    const char *target = pt_read_link(arena, planning->tree->fd, found->path);
    if (!target)
        return pt_fail_errno(err, "reading");
    const struct known_placements *known = placements_for(planning, found->path);
    if (step->listed && step->listed->type == PT_ENTRY_SYMLINK)
        step->from = pt_link_placement(&known->state, step->listed, target);
    step->is_edited_or_added = !step->from;
    const struct pt_old_prefix *prefix = pt_matcher_above(&known->matcher, target);
    if (!step->is_edited_or_added) {
        step->entry = step->listed;
    } else if (prefix && !can_be_replaced(planning, found)) {
        step->keeps_old_prefix = true;
    } else if (prefix) {
        struct pt_entry *entry = new_entry_as_found(planning, found, step);
        entry->type = PT_ENTRY_SYMLINK;
        entry->link = target;
        pt_push(arena, &entry->records,
                (struct pt_record){
                    .kind = PT_RECORD_TEXT, .packed = prefix->text, .parts = prefix->parts });
    }
    return true;
}

/* No record describes such a file, so only whole paths in it are rewritten. */
static bool plan_edited_or_added(const struct planning *planning, const struct pt_disk_entry *found,
                                 struct pt_file_search *search, struct step *step,
                                 struct pt_error *err)
{
    struct pt_arena *arena = planning->tree->arena;
    step->is_edited_or_added = true;
    pt_records records = { 0 };
    if (!pt_added_plan_records(arena, &planning->added, search, found->path, planning->to->prefix,
                               &records, err))
        return false;
    enum pt_leftover leftover;
    if (!pt_find_leftover(search, found->path, &records, &leftover, err))
        return false;
    if (!records.count && leftover == PT_LEFTOVER_NONE)
        return true;

    /* A compiler's a.out is no log. */
    bool is_program = search->has_nul && found->mode & S_IXUSR;
    step->is_in_use = (pt_is_log_name(found->path) && !is_program) ||
                      pt_is_open_for_writing(planning->open_files, search->fd);
    if (step->is_in_use)
        return true;
    bool is_rewritten = records.count && can_be_replaced(planning, found);
    step->keeps_old_prefix = !is_rewritten || leftover != PT_LEFTOVER_NONE;
    if (is_rewritten) {
        struct pt_entry *entry = new_entry_as_found(planning, found, step);
        entry->size = search->size;
        entry->sha256 = search->sha256;
        entry->records = records;
    }
    return true;
}

/* Saves reading most of a tree. Unpacking sets times in whole seconds; an edit rarely does. */
static bool looks_untouched(const struct pt_entry *entry, const struct pt_disk_entry *found,
                            const struct pt_state *state)
{
    return found->size == entry->size && found->mtime.tv_nsec == 0 &&
           found->mtime.tv_sec == (state->touched ? state->touched : entry->mtime);
}

/* A file that is as it was unpacked may still be a log that a job has only just opened. */
static void plan_unchanged(const struct planning *planning, int fd, struct step *step)
{
    step->is_in_use = pt_relocation_differs(step->listed, step->from, planning->to) &&
                      pt_is_open_for_writing(planning->open_files, fd);
    if (!step->is_in_use)
        step->entry = step->listed;
}

static bool plan_file(const struct planning *planning, const struct pt_disk_entry *found,
                      struct step *step, struct pt_error *err)
{
    const struct pt_entry *listed =
        step->listed && pt_entry_has_content(step->listed) ? step->listed : NULL;
    if (pt_ends_with(found->path, ".pyc") || (listed && !pt_entry_is_relocated(listed) &&
                                              looks_untouched(listed, found, planning->state)))
        return true;
    pt_auto(fd) int fd =
        openat(planning->tree->fd, found->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return pt_fail_errno(err, "opening");
    const struct known_placements *known = placements_for(planning, found->path);
    if (listed && pt_entry_is_relocated(listed) &&
        !pt_find_placement(listed, fd, &known->state, &step->from, err))
        return false;
    if (step->from) {
        plan_unchanged(planning, fd, step);
        return true;
    }
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct pt_file_search search;
    if (!pt_search_file(work, &known->matcher, found->path, fd, found->size, &search, err))
        return false;
    if (listed && pt_digest_equal(&search.sha256, &listed->sha256)) {
        step->from = &pt_as_packed;
        plan_unchanged(planning, fd, step);
        return true;
    }
    return plan_edited_or_added(planning, found, &search, step, err);
}

static bool plan_step(void *context, size_t index, struct pt_error *err)
{
    const struct planning *planning = context;
    const struct pt_disk_entry *found = &planning->listing->items[index];
    struct step *step = &planning->steps[index];
    step->listed = pt_entries_find(&planning->tree->entries, found->path);
    if (!step->listed &&
        (pt_is_metadata(found->path) || pt_is_temp_name(found->path) || found->is_mounted))
        return true;
    bool planned = true;
    if (S_ISLNK(found->mode))
        planned = plan_link(planning, found, step, err);
    else if (S_ISREG(found->mode))
        planned = plan_file(planning, found, step, err);
    else if (S_ISDIR(found->mode))
        step->is_unsearched = !step->listed && found->read_error;
    if (planned)
        return true;
    if (step->listed || !pt_not_interrupted(err))
        return pt_wrap(err, "%s", found->path);
    /* What the user added stops nothing. */
    *step = (struct step){ .is_unsearched = err->errnum != ENOENT };
    return true;
}

static void add_to_plan(const struct planning *planning, size_t index, struct pt_move_plan *plan)
{
    struct pt_arena *arena = planning->tree->arena;
    const struct step *step = &planning->steps[index];
    const char *path = plan->listing.items[index].path;
    bool moves = step->entry && (step->entry->claim_fields.count ||
                                 pt_relocation_differs(step->entry, step->from, planning->to));
    if (moves)
        pt_push(arena, &plan->replacements,
                (struct pt_replacement){
                    planning->tree->fd,
                    pt_entry_wanting_claims(arena, step->entry, &planning->claimed), step->from,
                    planning->to, pt_temp_name_beside(arena, path, plan->replacements.count) });
    if (step->is_edited_or_added && (step->listed || moves))
        pt_push(arena, step->listed ? &plan->edited : &plan->added, path);
    if (step->keeps_old_prefix)
        pt_push(arena, &plan->not_rewritable, path);
    if (step->is_in_use)
        pt_push(arena, &plan->in_use, path);
    if (step->is_unsearched)
        pt_push(arena, &plan->unsearched, path);
}

static bool holds_listed_files(const struct pt_tree *tree, const pt_listing *listing,
                               const char *folder)
{
    pt_each(found, listing)
        if (!S_ISDIR(found->mode) && pt_path_below(found->path, folder) &&
            pt_entries_find(&tree->entries, found->path))
            return true;
    return false;
}

static bool is_inner_tree(const struct pt_tree *tree, const pt_listing *listing, const char *folder)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *manifest = pt_path_join(arena, folder, PT_MANIFEST_PATH);
    return pt_listing_find(listing, manifest) && !pt_entries_find(&tree->entries, manifest) &&
           !holds_listed_files(tree, listing, folder);
}

/* Whether it is a folder in which a move has no business. The plan gets its name, if it needs one.
 */
static bool set_aside(const struct pt_tree *tree, const pt_listing *listing,
                      const struct pt_disk_entry *found, struct pt_move_plan *plan)
{
    if (!S_ISDIR(found->mode))
        return false;
    if (pt_starts_with(found->path, PT_KEPT_FOLDER) &&
        !pt_entries_find(&tree->entries, found->path))
        return true;
    if (found->is_mounted) {
        const struct pt_disk_entry *parent =
            pt_listing_find(listing, pt_path_parent(tree->arena, found->path));
        if (parent && parent->is_mounted)
            return false;
        pt_push(tree->arena, &plan->unsearched, found->path);
        return !holds_listed_files(tree, listing, found->path);
    }
    if (!is_inner_tree(tree, listing, found->path))
        return false;
    pt_push(tree->arena, &plan->inner_trees, pt_path_join(tree->arena, tree->path, found->path));
    return true;
}

static bool list_own_files(const struct pt_tree *tree, struct pt_move_plan *plan,
                           struct pt_error *err)
{
    pt_listing all;
    if (!pt_list_tree(tree->arena, tree->fd, &tree->entries, &all, err))
        return false;
    pt_strings aside = { 0 };
    pt_each(found, &all) {
        bool is_aside = false;
        pt_each(folder, &aside)
            is_aside |= pt_path_below(found->path, *folder) != NULL;
        if (is_aside)
            continue;
        if (set_aside(tree, &all, found, plan))
            pt_push(tree->arena, &aside, found->path);
        else
            pt_push(tree->arena, &plan->listing, *found);
    }
    return pt_listing_check_complete(&plan->listing, &tree->entries, err);
}

/* The plan points to its placements, so they are in the tree's arena. */
static const struct known_placements *gather_placements(const struct planning *planning,
                                                        bool with_past)
{
    const struct pt_tree *tree = planning->tree;
    struct known_placements *known = pt_new(tree->arena, struct known_placements);
    known->state = *planning->state;
    known->state.unfinished = (__typeof__(known->state.unfinished)){ 0 };
    pt_each(placement, &planning->state->unfinished)
        pt_push(tree->arena, &known->state.unfinished, *placement);
    if (with_past)
        pt_each(placement, &planning->state->past)
            pt_push(tree->arena, &known->state.unfinished, *placement);
    pt_matcher_add_state(tree->arena, &known->matcher, &known->state, &tree->manifest.roots);
    pt_matcher_add_new(tree->arena, &known->matcher, planning->to->prefix);
    pt_matcher_add(tree->arena, &known->matcher, tree->path, "");
    return known;
}

bool pt_plan_move(const struct pt_tree *tree, const struct pt_state *state,
                  const struct pt_placement *to, struct pt_move_plan *plan, struct pt_error *err)
{
    *plan = (struct pt_move_plan){ 0 };
    if (!list_own_files(tree, plan, err))
        return false;
    struct planning planning = {
        .tree = tree,
        .state = state,
        .to = to,
        .listing = &plan->listing,
        .open_files = pt_open_files_new(tree->arena),
        .added = { .tree = tree },
        .steps = pt_alloc(tree->arena, plan->listing.count * sizeof *planning.steps),
    };
    pt_each(found, &plan->listing)
        if (!pt_entries_find(&tree->entries, found->path))
            pt_added_read_package(&planning.added, found->path);
    planning.usual = gather_placements(&planning, false);
    planning.of_left = gather_placements(&planning, true);
    if (!pt_parallel(plan->listing.count, plan_step, &planning, err) ||
        !pt_claimed_files_predict(tree->arena, tree->fd, &tree->entries, &planning.of_left->state,
                                  to, &planning.claimed, err))
        return false;
    for (size_t i = 0; i < plan->listing.count; i++)
        add_to_plan(&planning, i, plan);
    pt_each(entry, &tree->entries)
        if ((*entry)->records.count && !pt_listing_find(&plan->listing, (*entry)->path))
            pt_push(tree->arena, &plan->missing, (*entry)->path);
    return true;
}

static const char *count_and_name(struct pt_arena *arena, const pt_strings *paths)
{
    return pt_format(arena, "%zu file%s: %s", paths->count, pt_plural(paths->count),
                     pt_name_some(arena, paths));
}

void pt_report_move(const struct pt_move_plan *plan)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    if (plan->edited.count)
        pt_note("edited since unpacking, and moved with the edits: %s",
                count_and_name(arena, &plan->edited));
    if (plan->added.count)
        pt_note("added since unpacking, and moved too: %s", count_and_name(arena, &plan->added));
    size_t left = plan->not_rewritable.count;
    pt_warn_of_leftovers(pt_format(arena,
                                   "edited or added since unpacking, with an old path that cannot "
                                   "be rewritten safely: %zu file%s",
                                   left, pt_plural(left)),
                         &plan->not_rewritable);
    pt_each(path, &plan->in_use)
        pt_warn("left with its old path, as it is a log or is open for writing: %s", *path);
    pt_each(path, &plan->unsearched)
        pt_warn("left unsearched, as it is unreadable or a mount point: %s", *path);
    pt_each(path, &plan->inner_trees)
        pt_warn("left alone, as it is a tree of its own; run: ptunpack relocate %s",
                pt_shell_quote(arena, *path));
    if (plan->missing.count)
        pt_warn("missing, so not relocated: %s", count_and_name(arena, &plan->missing));
}
