#include "ptpack/bundle/tree.h"

#include <errno.h>
#include <unistd.h>

#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

bool pt_is_tree(const char *path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    return pt_is_file(pt_path_join(arena, path, PT_MANIFEST_PATH));
}

static bool read_metadata(const struct pt_tree *tree, const char *path, size_t limit,
                          struct pt_buffer *text, struct pt_error *err)
{
    if (pt_read_file(tree->fd, path, limit, text, err))
        return true;
    if (err->errnum == ENOENT || err->errnum == 0)
        err->status = PT_DAMAGED;
    return false;
}

static bool read_manifest(struct pt_tree *tree, const struct pt_key *trusted, struct pt_error *err)
{
    pt_auto(buffer) struct pt_buffer text = { 0 };
    if (!read_metadata(tree, PT_MANIFEST_PATH, PT_MANIFEST_LIMIT, &text, err))
        return false;
    if (faccessat(tree->fd, PT_TRAILER_PATH, F_OK, 0) < 0) {
        if (trusted)
            return pt_fail(err, PT_DAMAGED,
                           "untrusted: it is not signed, as only ptunpack keeps a signature");
        if (!pt_manifest_read(tree->arena, text.bytes, text.size, &tree->manifest, err))
            return false;
        return !tree->manifest.header.is_delta ||
               pt_fail(err, PT_DAMAGED,
                       "it holds only a delta's own files; unpack that with ptunpack --base");
    }
    pt_auto(buffer) struct pt_buffer bytes = { 0 };
    if (!read_metadata(tree, PT_TRAILER_PATH, PT_TRAILER_SIZE, &bytes, err))
        return false;
    if (bytes.size != PT_TRAILER_SIZE)
        return pt_fail(err, PT_DAMAGED, PT_TRAILER_PATH " is cut short");
    return pt_trailer_decode((const uint8_t *)bytes.bytes, trusted, &tree->trailer, err) &&
           pt_trailer_read_manifest(tree->arena, &tree->trailer, &text, &tree->manifest, err);
}

static bool read_tree(struct pt_tree *tree, const struct pt_key *trusted, struct pt_error *err)
{
    tree->fd = open(tree->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (tree->fd < 0)
        return pt_fail_errno(err, "cannot open the folder");
    if (!pt_is_tree(tree->path))
        return pt_fail(err, PT_DAMAGED,
                       "not unpacked from a ptpack bundle: it has no " PT_MANIFEST_PATH);
    pt_auto(buffer) struct pt_buffer list = { 0 };
    return read_manifest(tree, trusted, err) &&
           read_metadata(tree, PT_LIST_PATH, PT_LIST_LIMIT, &list, err) &&
           pt_header_read_list(tree->arena, &tree->manifest.header, &list, &tree->entries, err);
}

struct pt_tree *pt_tree_open(struct pt_arena *arena, const char *path, const struct pt_key *trusted,
                             struct pt_error *err)
{
    struct pt_tree *tree = pt_new(arena, struct pt_tree);
    tree->arena = arena;
    tree->path = pt_absolute_path(arena, path);
    if (!read_tree(tree, trusted, err)) {
        pt_error_prepend(err, "%s", path);
        pt_tree_drop(&tree);
    }
    return tree;
}

void pt_tree_drop(struct pt_tree **tree)
{
    if (*tree)
        pt_fd_drop(&(*tree)->fd);
    *tree = NULL;
}
