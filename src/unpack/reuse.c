#include "reuse.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base.h"
#include "create.h"
#include "ptpack/format/layout.h"
#include "ptpack/relocate/prefix.h"
#include "ptpack/tree/restore.h"
#include "ptpack/tree/share.h"
#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/log.h"
#include "ptpack/util/pool.h"

static bool has_id(const char *tree, const struct pt_digest *id)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const struct pt_header *header = pt_tree_header_unverified(arena, tree);
    return header && pt_digest_equal(&header->list_sha256, id);
}

struct pt_tree *pt_reuse_open_base(const struct pt_previous *previous,
                                   const struct pt_header *delta, struct pt_error *err)
{
    const struct pt_tree *tree = previous->tree;
    const struct pt_header *header = &tree->manifest.header;
    if (pt_digest_equal(&header->list_sha256, &delta->base_sha256)) {
        /* Its file list takes long to read. */
        struct pt_tree *base = pt_tree_open_folder(tree->arena, tree->path, err);
        if (base)
            *base = (struct pt_tree){ tree->arena,    tree->path,    base->fd,
                                      tree->manifest, tree->entries, tree->trailer };
        return base;
    }
    pt_each(other, &previous->others) {
        if (has_id(*other, &delta->base_sha256)) {
            pt_note("the delta builds on %s, which is not the current generation", *other);
            return pt_base_open(tree->arena, delta, *other, err);
        }
    }
    pt_error_set(err, PT_DAMAGED,
                 "wrong base: the delta needs %s (ID %.12s), which no generation holds; the env is "
                 "now %s (ID %.12s)",
                 delta->base_name, pt_digest_to_hex(&delta->base_sha256).text, header->name,
                 pt_digest_to_hex(&header->list_sha256).text);
    pt_error_set_hint(err, "Apply the deltas before this one first, or bring a full bundle.");
    return NULL;
}

void pt_reuse_drop_idle_maps(const struct pt_previous *previous, const pt_entries *entries,
                             struct pt_placement *placement)
{
    struct pt_placement kept = { .prefix = placement->prefix };
    pt_each(map, &placement->maps) {
        bool is_inherited = false;
        pt_each(old, &previous->state.current.maps)
            is_inherited |= pt_equal(old->from, map->from) && pt_equal(old->to, map->to);
        if (is_inherited && !pt_can_map(map->from, entries))
            pt_warn("--map %s=%s matches nothing any more, and is dropped", map->from, map->to);
        else
            pt_placement_set_map(previous->tree->arena, &kept, *map);
    }
    *placement = kept;
}

struct candidate {
    const struct pt_entry *entry;
    bool needs_its_time;
    bool is_linked;
};

struct linking {
    int previous;
    int tree;
    bool is_shared;
    PT_VEC(struct candidate) candidates;
};

/* Others could change the file afterwards, whatever its hash is now, or run it as its owner. */
static bool is_open_to_others(const struct stat *status, const struct pt_entry *entry)
{
    return status->st_uid != geteuid() ||
           status->st_mode & ~entry->mode & (S_IWGRP | S_IWOTH | S_ISUID | S_ISGID);
}

static bool is_fit(const struct linking *linking, const struct candidate *candidate, int fd)
{
    const struct pt_entry *entry = candidate->entry;
    struct stat status;
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) || is_open_to_others(&status, entry) ||
        (uint64_t)status.st_size != entry->size || (status.st_mode ^ entry->mode) & S_IXUSR)
        return false;
    if ((candidate->needs_its_time && status.st_mtime != entry->mtime) ||
        (linking->is_shared && pt_shared_mode(status.st_mode) != status.st_mode))
        return false;
    struct pt_digest digest;
    struct pt_error ignored;
    return pt_sha256_fd(fd, &digest, &ignored) && pt_digest_equal(&digest, &entry->sha256);
}

/* What is not linked, for whatever reason, is written as in any other unpacking. */
static bool link_file(void *context, size_t index, struct pt_error *err)
{
    const struct linking *linking = context;
    struct candidate *candidate = &linking->candidates.items[index];
    const char *path = candidate->entry->path;
    if (linkat(linking->previous, path, linking->tree, path, 0) < 0)
        return pt_not_interrupted(err);
    /* The link is what gets checked, as the old name may lead to another file by now. */
    pt_auto(fd) int fd =
        openat(linking->tree, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    candidate->is_linked = fd >= 0 && is_fit(linking, candidate, fd);
    pt_fd_drop(&fd);
    if (candidate->is_linked)
        pt_progress_add(candidate->entry->size);
    else if (unlinkat(linking->tree, path, 0) < 0)
        return pt_fail_errno(err, "removing %s", path);
    return pt_not_interrupted(err);
}

static const struct pt_entry *find_same(const struct pt_previous *previous,
                                        const struct pt_entry *entry)
{
    const struct pt_entry *old = pt_entries_find(&previous->tree->entries, entry->path);
    return old && old->type == PT_ENTRY_FILE && pt_digest_equal(&old->sha256, &entry->sha256)
               ? old
               : NULL;
}

/* Those that also have a name under which they are written in place. */
static void add_unshareable(struct pt_arena *arena, const pt_entries *entries,
                            struct pt_table *paths)
{
    pt_each(entry, entries)
        if ((*entry)->type == PT_ENTRY_HARDLINK && !pt_may_share_inode((*entry)->path))
            pt_table_put(arena, paths, (*entry)->link, *entry);
}

static void find_candidates(struct pt_arena *arena, const struct pt_previous *previous,
                            const pt_entries *entries, struct linking *linking)
{
    struct pt_table unshareable = { 0 }, compiled = { 0 };
    add_unshareable(arena, &previous->tree->entries, &unshareable);
    add_unshareable(arena, entries, &unshareable);
    pt_each(entry, entries) {
        const struct pt_entry *source = pt_source_of_bytecode(entries, *entry);
        if (source)
            pt_table_put(arena, &compiled, source->path, source);
    }
    pt_each(each, entries) {
        const struct pt_entry *entry = *each;
        if (entry->type != PT_ENTRY_FILE || pt_entry_is_relocated(entry) ||
            !pt_may_share_inode(entry->path) || pt_table_get(&unshareable, entry->path))
            continue;
        const struct pt_entry *old = find_same(previous, entry);
        bool has_bytecode = pt_table_get(&compiled, entry->path) != NULL;
        if (old && old->mode == entry->mode && !pt_entry_is_relocated(old))
            pt_push(arena, &linking->candidates,
                    (struct candidate){ .entry = entry, .needs_its_time = has_bytecode });
    }
}

/* No core should be left alone with a large file at the end. */
static int large_files_first(const void *a, const void *b)
{
    const struct pt_entry *left = ((const struct candidate *)a)->entry;
    const struct pt_entry *right = ((const struct candidate *)b)->entry;
    if (left->size / PT_MIB != right->size / PT_MIB)
        return left->size > right->size ? -1 : 1;
    return strcmp(left->path, right->path);
}

bool pt_reuse_files(struct pt_previous *previous, const pt_entries *entries, bool is_shared,
                    int tree, struct pt_table *present, struct pt_error *err)
{
    struct pt_arena *arena = previous->tree->arena;
    pt_each(entry, entries) {
        if ((*entry)->type != PT_ENTRY_FOLDER)
            continue;
        if (!pt_create_folder(tree, *entry, err))
            return false;
        pt_table_put(arena, present, (*entry)->path, *entry);
    }
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct linking linking = { previous->tree->fd, tree, is_shared, { 0 } };
    find_candidates(work, previous, entries, &linking);
    pt_sort(&linking.candidates, large_files_first);
    if (!pt_parallel(linking.candidates.count, link_file, &linking, err))
        return false;
    pt_each(candidate, &linking.candidates) {
        if (!candidate->is_linked)
            continue;
        pt_table_put(arena, present, candidate->entry->path, candidate->entry);
        pt_table_put(arena, &previous->intact, candidate->entry->path, candidate->entry);
        previous->linked++;
    }
    return true;
}

void pt_reuse_note_copies(struct pt_previous *previous, const pt_entries *copied)
{
    pt_each(entry, copied)
        if (pt_may_share_inode((*entry)->path) && find_same(previous, *entry))
            pt_table_put(previous->tree->arena, &previous->intact, (*entry)->path, *entry);
}
