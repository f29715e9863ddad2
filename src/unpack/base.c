#include "base.h"

#include <unistd.h>

#include "create.h"
#include "ptpack/bundle/delta.h"
#include "ptpack/tree/restore.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/pool.h"

struct pt_tree *pt_base_open(struct pt_arena *arena, const struct pt_header *delta,
                             const char *path, struct pt_error *err)
{
    const char *wanted = pt_format(arena, "%s (ID %.12s)", delta->base_name,
                                   pt_digest_to_hex(&delta->base_sha256).text);
    if (!path) {
        pt_error_set(err, PT_USAGE, "this is a delta bundle, which needs its base: %s", wanted);
        pt_error_set_hint(err, "Give it to ptunpack update, or add --base DIR, the folder where "
                               "that bundle is unpacked.");
        return NULL;
    }
    /* The delta's signed list has the hash of every file that is copied, so the base needs no
     * trust. */
    struct pt_tree *base = pt_tree_open(arena, path, NULL, err);
    if (!base) {
        pt_error_prepend(err, "looking for the base, %s", wanted);
        if (pt_is_file(path))
            pt_error_set_hint(err, "Unpack that bundle first, and name its folder.");
    } else if (!pt_digest_equal(&base->manifest.header.list_sha256, &delta->base_sha256)) {
        pt_error_set(err, PT_DAMAGED, "wrong base: %s holds %s (ID %.12s), and the delta needs %s",
                     path, base->manifest.header.name,
                     pt_digest_to_hex(&base->manifest.header.list_sha256).text, wanted);
        pt_error_set_hint(err, "ptunpack info shows the ID of a bundle or a folder.");
        pt_tree_drop(&base);
    }
    return base;
}

void pt_base_refuse_first_update(const struct pt_header *delta, struct pt_error *err)
{
    pt_error_set(err, PT_USAGE,
                 "this is a delta for %s (ID %.12s), and there is no env here to build on",
                 delta->base_name, pt_digest_to_hex(&delta->base_sha256).text);
    pt_error_set_hint(err, "Check the env's path. A new env starts with a full bundle.");
}

struct copying {
    const struct pt_tree *base;
    const struct pt_base *index;
    struct pt_state state;
    const pt_entries *files;
    int tree;
    struct pt_lacking *lacking;
};

static bool copy_file(void *context, size_t index, struct pt_error *err)
{
    const struct copying *copying = context;
    const struct pt_entry *entry = copying->files->items[index];
    const struct pt_entry *source = pt_base_find(copying->index, entry);
    if (!source || source->size != entry->size)
        return pt_fail(err, PT_DAMAGED, "%s is in neither the delta nor its base", entry->path);
    pt_auto(fd) int fd = pt_create_file(copying->tree, entry, err);
    if (fd < 0)
        return false;
    pt_progress_add(entry->size);
    if (pt_restore_file(copying->base->fd, &copying->base->entries, &copying->state, source, fd,
                        err))
        return pt_finish_file(&fd, entry, err);
    if (err->status != PT_DAMAGED)
        return pt_wrap(err, "copying from the base");
    if (pt_entry_is_bytecode(entry))
        return unlinkat(copying->tree, entry->path, 0) == 0 ||
               pt_fail_errno(err, "removing %s", entry->path);
    pt_lacking_add(copying->lacking, err);
    return true;
}

bool pt_base_copy(const struct pt_tree *base, const pt_entries *files, int tree,
                  struct pt_lacking *lacking, struct pt_error *err)
{
    struct copying copying = { .base = base,
                               .index = pt_base_new(base->arena, &base->entries),
                               .files = files,
                               .tree = tree,
                               .lacking = lacking };
    if (!pt_tree_read_state(base, &copying.state, err))
        return pt_wrap(err, "%s", base->path);
    return pt_parallel(files->count, copy_file, &copying, err);
}
