#include "ptpack/tree/verify.h"

#include <string.h>
#include <sys/stat.h>

#include "listing.h"
#include "ptpack/format/layout.h"
#include "ptpack/tree/claims.h"
#include "ptpack/tree/restore.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"

struct checking {
    const struct pt_tree *tree;
    const struct pt_state *state;
    pt_listing listing;
    pt_damages results;
    pt_damages *stale;
};

static bool has_type(const struct pt_disk_entry *found, const struct pt_entry *entry)
{
    if (pt_entry_has_content(entry))
        return S_ISREG(found->mode);
    return entry->type == PT_ENTRY_FOLDER ? S_ISDIR(found->mode) : S_ISLNK(found->mode);
}

static bool check_link(const struct checking *checking, struct pt_damage *result,
                       struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *target = pt_read_link(arena, checking->tree->fd, result->entry->path);
    if (!target)
        return pt_fail_errno(err, "%s", result->entry->path);
    if (!pt_link_placement(checking->state, result->entry, target))
        result->kind = PT_DAMAGE_TARGET;
    return true;
}

static bool check_file(const struct checking *checking, const struct pt_disk_entry *found,
                       struct pt_damage *result, struct pt_error *err)
{
    const struct pt_tree *tree = checking->tree;
    if (!pt_restore_file(tree->fd, &tree->entries, checking->state, result->entry, -1, err)) {
        result->kind = PT_DAMAGE_CONTENT;
        return err->status == PT_DAMAGED;
    }
    /* The other bits are the umask's business. */
    if ((found->mode ^ result->entry->mode) & S_IXUSR)
        result->kind = PT_DAMAGE_EXECUTABLE;
    return true;
}

static bool check_entry(void *context, size_t index, struct pt_error *err)
{
    const struct checking *checking = context;
    struct pt_damage *result = &checking->results.items[index];
    const struct pt_entry *entry = result->entry;
    const struct pt_disk_entry *found = pt_listing_find(&checking->listing, entry->path);
    if (entry->type == PT_ENTRY_FILE)
        pt_progress_add(entry->size);
    if (!found || !has_type(found, entry)) {
        result->kind = found ? PT_DAMAGE_TYPE : PT_DAMAGE_MISSING;
        return true;
    }
    if (entry->type == PT_ENTRY_SYMLINK)
        return check_link(checking, result, err);
    return entry->type == PT_ENTRY_FOLDER || check_file(checking, found, result, err);
}

/* So far any digits passed in a claim field. Those about an intact file should be true. */
static bool check_claims(struct checking *checking, struct pt_error *err)
{
    const struct pt_tree *tree = checking->tree;
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct pt_table damaged = { 0 };
    pt_each(result, &checking->results)
        if (result->kind != PT_DAMAGE_NONE)
            pt_table_put(work, &damaged, result->entry->path, result);
    pt_entries intact = { 0 };
    pt_each(entry, &tree->entries)
        if (!pt_table_get(&damaged, (*entry)->path))
            pt_push(work, &intact, *entry);

    struct pt_claimed_files claimed;
    if (!pt_claimed_files_hash(work, tree->fd, &intact, &claimed, err))
        return false;
    pt_each(result, &checking->results) {
        if (result->kind != PT_DAMAGE_NONE || !result->entry->claim_fields.count)
            continue;
        const struct pt_entry *strict = pt_entry_expecting_claims(work, result->entry, &claimed);
        if (pt_restore_file(tree->fd, &tree->entries, checking->state, strict, -1, err))
            continue;
        if (err->status != PT_DAMAGED)
            return false;
        pt_push(tree->arena, checking->stale,
                (struct pt_damage){ result->entry, PT_DAMAGE_CONTENT });
    }
    return true;
}

/* No list can name the header, which has the list's hash. */
static bool check_header(struct checking *checking, struct pt_error *err)
{
    static const struct pt_entry header = { .path = PT_HEADER_PATH };
    const struct pt_disk_entry *found = pt_listing_find(&checking->listing, header.path);
    enum pt_damage_kind kind = PT_DAMAGE_CONTENT;
    if (!found || !has_type(found, &header))
        kind = found ? PT_DAMAGE_TYPE : PT_DAMAGE_MISSING;
    else if (pt_tree_check_header(checking->tree, err))
        return true;
    else if (err->status != PT_DAMAGED)
        return false;
    pt_push(checking->tree->arena, &checking->results, (struct pt_damage){ &header, kind });
    return true;
}

static int by_path(const void *a, const void *b)
{
    const struct pt_damage *left = a, *right = b;
    return strcmp(left->entry->path, right->entry->path);
}

/* No core should be left alone with a large file at the end. */
static int large_files_first(const void *a, const void *b)
{
    const struct pt_damage *left = a, *right = b;
    uint64_t left_size = left->entry->size / PT_MIB, right_size = right->entry->size / PT_MIB;
    if (left_size != right_size)
        return left_size > right_size ? -1 : 1;
    return by_path(a, b);
}

static void summarize(const struct checking *checking, struct pt_verification *result)
{
    struct pt_arena *arena = checking->tree->arena;
    pt_each(damage, &checking->results) {
        bool is_lost = damage->kind == PT_DAMAGE_MISSING;
        if (damage->kind == PT_DAMAGE_NONE ||
            (is_lost && pt_equal(pt_path_name(damage->entry->path), "__pycache__")))
            continue;
        if (!pt_entry_is_bytecode(damage->entry))
            pt_push(arena, &result->damage, *damage);
        else if (is_lost)
            result->lost_bytecode++;
        else
            result->new_bytecode++;
    }
    pt_sort(&result->damage, by_path);
    pt_each(found, &checking->listing) {
        bool was_entered = S_ISDIR(found->mode) && !found->read_error && !found->is_mounted;
        if (was_entered || pt_is_bookkeeping(found->path) ||
            pt_entries_find(&checking->tree->entries, found->path))
            continue;
        if (pt_entry_is_bytecode(&(struct pt_entry){ .path = found->path }))
            result->new_bytecode++;
        else
            pt_push(arena, &result->added, found->path);
    }
}

bool pt_verify_tree(const struct pt_tree *tree, struct pt_verification *result,
                    struct pt_error *err)
{
    *result = (struct pt_verification){ 0 };
    struct checking checking = { .tree = tree, .state = &result->state, .stale = &result->stale };
    if (!pt_tree_read_state(tree, &result->state, err) ||
        !pt_list_tree(tree->arena, tree->fd, &tree->entries, &checking.listing, err) ||
        !pt_listing_check_complete(&checking.listing, &tree->entries, err))
        return pt_wrap(err, "%s", tree->path);
    pt_each(entry, &tree->entries)
        pt_push(tree->arena, &checking.results, (struct pt_damage){ .entry = *entry });
    pt_sort(&checking.results, large_files_first);
    pt_progress_begin("Verifying", pt_entries_size(&tree->entries));
    bool checked = pt_parallel(checking.results.count, check_entry, &checking, err);
    pt_progress_end();
    /* In the middle of a move, a conda record and its files may be in different placements. */
    if (!checked || (!result->state.unfinished.count && !check_claims(&checking, err)))
        return pt_wrap(err, "%s", tree->path);
    if (!check_header(&checking, err))
        return pt_wrap(err, "%s", tree->path);
    summarize(&checking, result);
    return true;
}

void pt_warn_if_elsewhere(const struct pt_tree *tree, const struct pt_placement *placement)
{
    struct pt_arena *arena = tree->arena;
    const char *real = placement->prefix ? pt_real_path(arena, placement->prefix) : NULL;
    if (pt_equal(real, pt_real_path(arena, tree->path)))
        return;
    pt_warn("the tree is %s%s; to use it here, run: ptunpack relocate %s",
            placement->prefix ? "relocated for " : "not relocated yet",
            placement->prefix ? placement->prefix : "", pt_shell_quote(arena, tree->path));
}
