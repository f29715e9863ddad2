#include "patches.h"

#include <unistd.h>

#include "create.h"
#include "ptpack/bundle/patch.h"
#include "ptpack/tree/restore.h"
#include "ptpack/util/budget.h"
#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/log.h"
#include "ptpack/util/pool.h"

#define TEMP_NAME ".ptpack-patches"

bool pt_patches_rebuild_list(struct pt_reader *reader, const struct pt_tree *base,
                             struct pt_error *err)
{
    if (!pt_header_is_patched(&pt_reader_contents(reader)->header))
        return true;
    pt_auto(buffer) struct pt_buffer list = { 0 };
    return pt_tree_read_list_text(base, &list, err) &&
           pt_reader_rebuild_list(reader, &list, &base->entries, err);
}

bool pt_patches_receive(struct pt_reader *reader, int tree, int *patches, struct pt_error *err)
{
    if (!pt_header_is_patched(&pt_reader_contents(reader)->header))
        return true;
    *patches = openat(tree, TEMP_NAME, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (*patches < 0 || unlinkat(tree, TEMP_NAME, 0) < 0)
        return pt_fail_errno(err, "creating a file for the patches");
    return pt_reader_save_patches(reader, *patches, err);
}

struct applying {
    const struct pt_patching *patching;
    PT_VEC(const struct pt_patch *) due;
    struct pt_state state;
    struct pt_budget budget;
};

/* Inverting the records takes a file, for which the new one serves, as `out`. */
static bool load_old(const struct applying *applying, const struct pt_patch *patch, int out,
                     struct pt_buffer *old, struct pt_error *err)
{
    const struct pt_tree *base = applying->patching->base;
    const struct pt_entry *source = patch->source;
    char *bytes = pt_buffer_reserve(old, source->size);
    old->size = source->size;
    if (!pt_entry_is_relocated(source) && pt_load_if_packed(base->fd, source->path, source, bytes))
        return true;
    if (!pt_restore_file(base->fd, &base->entries, &applying->state, source, out, err))
        return false;
    pt_auto(fd) int in = openat(applying->patching->tree, patch->path, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return pt_fail_errno(err, "%s", patch->path);
    if (!pt_read_at(in, bytes, source->size, 0, err))
        return pt_wrap(err, "%s", patch->path);
    if (ftruncate(out, 0) < 0 || lseek(out, 0, SEEK_SET) < 0)
        return pt_fail_errno(err, "%s", patch->path);
    return true;
}

static bool apply_patch(void *context, size_t index, struct pt_error *err)
{
    struct applying *applying = context;
    const struct pt_patching *patching = applying->patching;
    const struct pt_patch *patch = applying->due.items[index];
    pt_auto(reservation) struct pt_reservation reservation =
        pt_budget_take(&applying->budget, pt_patch_file_size(patch));
    (void)reservation; /* It lasts until it is dropped. */
    pt_auto(buffer) struct pt_buffer old = { 0 };
    pt_auto(fd) int out = pt_create_file(patching->tree, patch->entry, err);
    if (out < 0 || !pt_not_interrupted(err))
        return false;
    pt_progress_add(patch->entry->size);
    if (load_old(applying, patch, out, &old, err))
        return pt_patch_file(patch, patching->patches, &old, out, err) &&
               pt_finish_file(&out, patch->entry, err);
    if (err->status != PT_DAMAGED)
        return pt_wrap(err, "reading from the base");
    if (!pt_entry_is_bytecode(patch->entry)) {
        pt_lacking_add(patching->lacking, err);
        return true;
    }
    pt_fd_drop(&out);
    return unlinkat(patching->tree, patch->path, 0) == 0 ||
           pt_fail_errno(err, "removing %s", patch->path);
}

bool pt_patches_apply(const struct pt_patching *patching, pt_entries *omitted, struct pt_error *err)
{
    if (!patching->table->count)
        return true;
    struct applying applying = { .patching = patching, .budget = pt_budget_of(PT_PATCH_MEMORY) };
    size_t kept = 0;
    pt_each(entry, omitted) {
        const struct pt_patch *patch = pt_patch_table_find(patching->table, (*entry)->path);
        if (patch)
            pt_push(patching->base->arena, &applying.due, patch);
        else
            omitted->items[kept++] = *entry;
    }
    omitted->count = kept;
    if (!pt_tree_read_state(patching->base, &applying.state, err))
        return pt_wrap(err, "%s", patching->base->path);
    return pt_parallel(applying.due.count, apply_patch, &applying, err);
}
