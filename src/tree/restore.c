#include "ptpack/tree/restore.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/relocate/bytecode.h"
#include "ptpack/relocate/render.h"
#include "ptpack/relocate/rewrite.h"
#include "ptpack/util/file.h"

enum {
    LARGEST_BYTECODE = 64 * PT_MIB,
};

const struct pt_entry *pt_source_of_bytecode(const pt_entries *entries,
                                             const struct pt_entry *entry)
{
    if (!pt_entry_has_content(entry) || !pt_ends_with(entry->path, ".pyc") ||
        pt_entry_is_relocated(entry) || entry->size < PT_BYTECODE_HEADER_SIZE ||
        entry->size > LARGEST_BYTECODE)
        return NULL;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    /* Hard links share one header, which the first of them speaks for. */
    const char *path = pt_bytecode_source(arena, entry->link ? entry->link : entry->path);
    const struct pt_entry *source = path ? pt_entries_find(entries, path) : NULL;
    return source && pt_entry_has_content(source) ? source : NULL;
}

const struct pt_placement *pt_link_placement(const struct pt_state *state,
                                             const struct pt_entry *entry, const char *target)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const struct pt_placement *placement;
    for (size_t i = 0; (placement = pt_state_placement(state, i)); i++)
        if (pt_equal(pt_relocated_link(arena, entry, placement), target))
            break;
    return placement;
}

static bool fail_changed(struct pt_error *err)
{
    return pt_fail(err, PT_DAMAGED, "changed since it was unpacked");
}

static bool restore_bytecode(const struct pt_entry *entry, int in, int64_t touched,
                             int64_t source_time, int out, struct pt_error *err)
{
    struct stat status;
    if (fstat(in, &status) < 0)
        return pt_fail_errno(err, "reading");
    if (!S_ISREG(status.st_mode) || (uint64_t)status.st_size != entry->size)
        return fail_changed(err);
    pt_auto(heap) char *bytes = pt_malloc(entry->size);
    if (!pt_read_at(in, bytes, entry->size, 0, err))
        return false;
    pt_bytecode_retime(bytes, touched, source_time);
    struct pt_digest digest = pt_sha256(bytes, entry->size);
    if (!pt_digest_equal(&digest, &entry->sha256))
        return fail_changed(err);
    return out < 0 || pt_write(out, bytes, entry->size, err);
}

static bool restore_content(const struct pt_entry *entry, int in, const struct pt_state *state,
                            int out, struct pt_error *err)
{
    const struct pt_placement *from = &state->current;
    if (state->unfinished.count && entry->records.count &&
        !pt_find_placement(entry, in, state, &from, err))
        return false;
    if (!from)
        return fail_changed(err);
    if (pt_rewrite(entry, in, from, out, &pt_as_packed, err))
        return true;
    if (err->status == PT_DAMAGED)
        return fail_changed(err);
    return false;
}

/* Every `conda install` appends to this file, which would otherwise stop every delta. */
static bool cut_history(const struct pt_entry *entry, const struct pt_state *state, int *in,
                        struct pt_error *err)
{
    uint64_t size = pt_relocated_size(entry, &state->current);
    struct stat status;
    if (fstat(*in, &status) < 0 || !S_ISREG(status.st_mode) || (uint64_t)status.st_size <= size)
        return true;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    char *path = pt_format(arena, "%s/ptunpack-history.XXXXXX", pt_temp_folder());
    pt_auto(fd) int start = mkostemp(path, O_CLOEXEC);
    if (start < 0 || unlink(path) < 0)
        return pt_fail_errno(err, "creating %s", path);
    if (!pt_copy(*in, start, err))
        return false;
    if (ftruncate(start, (off_t)size) < 0)
        return pt_fail_errno(err, "writing %s", path);
    pt_fd_drop(in);
    *in = start;
    start = -1;
    return true;
}

bool pt_restore_file(int tree, const pt_entries *entries, const struct pt_state *state,
                     const struct pt_entry *entry, int out, struct pt_error *err)
{
    /* Without O_NONBLOCK, a FIFO in the file's place would hang the open. */
    pt_auto(fd) int in = openat(tree, entry->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (in < 0 && (errno == ENOENT || errno == ENOTDIR))
        return pt_fail(err, PT_DAMAGED, "%s: missing", entry->path);
    if (in < 0 && errno == ELOOP)
        return pt_fail(err, PT_DAMAGED, "%s: changed into a symlink", entry->path);
    if (in < 0)
        return pt_fail_errno(err, "%s", entry->path);
    if (out >= 0 && pt_equal(entry->path, PT_CONDA_HISTORY_PATH) &&
        !cut_history(entry, state, &in, err))
        return pt_wrap(err, "%s", entry->path);
    const struct pt_entry *source = state->touched ? pt_source_of_bytecode(entries, entry) : NULL;
    bool restored = source ? restore_bytecode(entry, in, state->touched, source->mtime, out, err)
                           : restore_content(entry, in, state, out, err);
    return restored || pt_wrap(err, "%s", entry->path);
}
