#include "relocate_stage.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "ptpack/bundle/tree.h"
#include "ptpack/relocate/bytecode.h"
#include "ptpack/relocate/rewrite.h"
#include "ptpack/relocate/temp_name.h"
#include "ptpack/tree/claims.h"
#include "ptpack/tree/replace.h"
#include "ptpack/tree/restore.h"
#include "ptpack/util/file.h"
#include "ptpack/util/pool.h"

struct relocation {
    int tree;
    const pt_entries *entries;
    pt_entries moved;
    pt_entries conda_records; /* with claim fields, which wait for the files that they describe */
    struct pt_claimed_files claimed;
    const struct pt_placement *from;
    const struct pt_placement *to;
    int64_t now;
};

static bool patch_file(const struct relocation *relocation, const struct pt_entry *entry, int *fd,
                       struct pt_error *err)
{
    const struct timespec times[2] = { { .tv_nsec = UTIME_OMIT }, { .tv_sec = entry->mtime } };
    if (!pt_rewrite_in_place(entry, *fd, relocation->from, relocation->to, err))
        return pt_wrap(err, "relocating %s", entry->path);
    if (futimens(*fd, times) < 0)
        return pt_fail_errno(err, "relocating %s: setting the time", entry->path);
    return pt_close(fd, err) || pt_wrap(err, "relocating %s", entry->path);
}

static bool replace_entry(const struct relocation *relocation, const struct pt_entry *entry,
                          size_t index, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct pt_replacement replacement = {
        .tree = relocation->tree,
        .entry = pt_entry_wanting_claims(arena, entry, &relocation->claimed),
        .from = relocation->from,
        .to = relocation->to,
        .temp_path = pt_temp_name_beside(arena, entry->path, index),
    };
    return pt_replacement_write(&replacement, false, err) &&
           pt_replacement_rename(&replacement, err);
}

static bool update_conda_record(void *context, size_t index, struct pt_error *err)
{
    const struct relocation *relocation = context;
    return replace_entry(relocation, relocation->conda_records.items[index], index, err);
}

static bool move_entry(void *context, size_t index, struct pt_error *err)
{
    const struct relocation *relocation = context;
    const struct pt_entry *entry = relocation->moved.items[index];
    /* Binaries are large and their records few. A read-only one is copied instead. */
    if (entry->type == PT_ENTRY_FILE && pt_keeps_size(entry)) {
        pt_auto(fd) int fd = openat(relocation->tree, entry->path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
        if (fd >= 0)
            // cppcheck-suppress resourceLeak ; pt_auto closes it
            return patch_file(relocation, entry, &fd, err);
    }
    return replace_entry(relocation, entry, index, err);
}

static bool retime_bytecode(const struct relocation *relocation, const struct pt_entry *entry,
                            int64_t source_time, struct pt_error *err)
{
    pt_auto(fd) int fd = openat(relocation->tree, entry->path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || errno == EACCES || pt_fail_errno(err, "opening");
    char header[PT_BYTECODE_HEADER_SIZE];
    if (!pt_read_at(fd, header, sizeof header, 0, err))
        return false;
    return !pt_bytecode_retime(header, source_time, relocation->now) ||
           (pt_write_at(fd, header, sizeof header, 0, err) && pt_close(&fd, err));
}

static bool touch_entry(void *context, size_t index, struct pt_error *err)
{
    const struct relocation *relocation = context;
    const struct pt_entry *entry = relocation->entries->items[index];
    const struct pt_entry *source = pt_source_of_bytecode(relocation->entries, entry);
    if (source && !retime_bytecode(relocation, entry, source->mtime, err))
        return pt_wrap(err, "touching %s", entry->path);
    const struct timespec times[2] = { { .tv_sec = relocation->now },
                                       { .tv_sec = relocation->now } };
    return utimensat(relocation->tree, entry->path, times, AT_SYMLINK_NOFOLLOW) == 0 ||
           errno == ENOENT || entry->type == PT_ENTRY_SYMLINK ||
           pt_fail_errno(err, "touching %s", entry->path);
}

bool pt_relocate_stage(int tree, const pt_entries *entries, const struct pt_placement *from,
                       const struct pt_placement *to, bool touch, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct relocation relocation = {
        .tree = tree, .entries = entries, .from = from, .to = to, .now = time(NULL)
    };
    pt_each(entry, entries) {
        if ((*entry)->claim_fields.count)
            pt_push(arena, &relocation.conda_records, *entry);
        else if (pt_relocation_differs(*entry, from, to))
            pt_push(arena, &relocation.moved, *entry);
    }
    struct pt_state state = { .current = *to, .touched = touch ? relocation.now : 0 };
    if (to->prefix)
        pt_state_add_real_name(arena, &state, to->prefix);
    return pt_parallel(relocation.moved.count, move_entry, &relocation, err) &&
           pt_claimed_files_hash(arena, tree, entries, &relocation.claimed, err) &&
           pt_parallel(relocation.conda_records.count, update_conda_record, &relocation, err) &&
           pt_tree_write_state(tree, &state, false, err) &&
           (!touch || pt_parallel(entries->count, touch_entry, &relocation, err));
}
