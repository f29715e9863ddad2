#include "ptpack/bundle/tree.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

#define TEMP_STATE_PATH PT_STATE_PATH ".new"

bool pt_is_tree(const char *path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    return pt_is_file(pt_path_join(arena, path, PT_MANIFEST_PATH));
}

bool pt_tree_has_trailer(const char *path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    return pt_is_file(pt_path_join(arena, path, PT_TRAILER_PATH));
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
    if (!pt_is_tree(tree->path))
        return pt_fail(err, PT_DAMAGED,
                       "not unpacked from a ptpack bundle: it has no " PT_MANIFEST_PATH);
    pt_auto(buffer) struct pt_buffer list = { 0 };
    return read_manifest(tree, trusted, err) &&
           read_metadata(tree, PT_LIST_PATH, PT_LIST_LIMIT, &list, err) &&
           pt_header_read_list(tree->arena, &tree->manifest.header, &list, NULL, &tree->entries,
                               err);
}

struct pt_tree *pt_tree_open_folder(struct pt_arena *arena, const char *path, struct pt_error *err)
{
    struct pt_tree *tree = pt_new(arena, struct pt_tree);
    tree->arena = arena;
    tree->path = pt_absolute_path(arena, path);
    tree->fd = open(tree->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (tree->fd < 0) {
        pt_error_set_errno(err, "%s: cannot open the folder", path);
        return NULL;
    }
    return tree;
}

struct pt_tree *pt_tree_open(struct pt_arena *arena, const char *path, const struct pt_key *trusted,
                             struct pt_error *err)
{
    struct pt_tree *tree = pt_tree_open_folder(arena, path, err);
    if (tree && !read_tree(tree, trusted, err)) {
        pt_error_prepend(err, "%s", path);
        pt_tree_drop(&tree);
    }
    return tree;
}

bool pt_tree_read_manifest_unverified(struct pt_tree *tree, struct pt_error *err)
{
    const char *path = pt_path_join(tree->arena, tree->path, PT_MANIFEST_PATH);
    pt_auto(buffer) struct pt_buffer text = { 0 };
    if (!pt_read_file(AT_FDCWD, path, PT_MANIFEST_LIMIT, &text, err))
        return false;
    if (!pt_manifest_read(tree->arena, text.bytes, text.size, &tree->manifest, err))
        return pt_wrap(err, "%s", path);
    return true;
}

const struct pt_header *pt_tree_header_unverified(struct pt_arena *arena, const char *path)
{
    pt_auto(buffer) struct pt_buffer text = { 0 };
    struct pt_header *header = pt_new(arena, struct pt_header);
    struct pt_error ignored;
    if (!pt_read_file(AT_FDCWD, pt_path_join(arena, path, PT_HEADER_PATH), PT_HEADER_LIMIT, &text,
                      &ignored) ||
        !pt_header_read(arena, text.bytes, text.size, header, &ignored))
        return NULL;
    return header;
}

bool pt_tree_read_list_text(const struct pt_tree *tree, struct pt_buffer *text,
                            struct pt_error *err)
{
    return pt_read_file(tree->fd, PT_LIST_PATH, PT_LIST_LIMIT, text, err) ||
           pt_wrap(err, "%s", tree->path);
}

/* A header may have keys that we do not know, but the manifest repeats those too. */
static bool is_repeated(const struct pt_buffer *header, const struct pt_buffer *manifest)
{
    struct pt_error ignored;
    pt_auto(json) json_t *own = pt_json_parse(header->bytes, header->size, PT_DAMAGED, &ignored);
    pt_auto(json) json_t *all =
        pt_json_parse(manifest->bytes, manifest->size, PT_DAMAGED, &ignored);
    const char *key;
    const json_t *value;
    json_object_foreach(own, key, value)
        if (!json_equal(value, json_object_get(all, key)))
            return false;
    return own != NULL;
}

static bool is_one_line(const struct pt_buffer *text)
{
    return *text->bytes == '{' && pt_ends_with(text->bytes, "}\n") &&
           strchr(text->bytes, '\n') == text->bytes + text->size - 1;
}

bool pt_tree_check_header(const struct pt_tree *tree, struct pt_error *err)
{
    pt_auto(buffer) struct pt_buffer text = { 0 };
    pt_auto(buffer) struct pt_buffer ours = { 0 };
    if (!read_metadata(tree, PT_HEADER_PATH, PT_HEADER_LIMIT, &text, err))
        return false;
    pt_header_write(&tree->manifest.header, &ours);
    if (text.size == ours.size && memcmp(text.bytes, ours.bytes, ours.size) == 0)
        return true;

    pt_auto(buffer) struct pt_buffer manifest = { 0 };
    struct pt_header header;
    if (!pt_header_read(tree->arena, text.bytes, text.size, &header, err) ||
        !read_metadata(tree, PT_MANIFEST_PATH, PT_MANIFEST_LIMIT, &manifest, err))
        return false;
    return (pt_header_equal(&header, &tree->manifest.header) && is_one_line(&text) &&
            is_repeated(&text, &manifest)) ||
           pt_fail(err, PT_DAMAGED, PT_HEADER_PATH " and the manifest disagree");
}

void pt_tree_drop(struct pt_tree **tree)
{
    if (*tree)
        pt_fd_drop(&(*tree)->fd);
    *tree = NULL;
}

bool pt_tree_read_state(const struct pt_tree *tree, struct pt_state *state, struct pt_error *err)
{
    pt_auto(buffer) struct pt_buffer text = { 0 };
    if (pt_read_file(tree->fd, PT_STATE_PATH, PT_HEADER_LIMIT, &text, err))
        return pt_state_parse(tree->arena, &text, state, err) || pt_wrap(err, PT_STATE_PATH);
    if (err->errnum != ENOENT)
        return false;
    /* Only a tree opened by plain tar goes without, and that has no trailer. */
    if (faccessat(tree->fd, PT_TRAILER_PATH, F_OK, 0) == 0) {
        pt_error_set(err, PT_DAMAGED, PT_STATE_PATH " is missing, so the tree's prefix is unknown");
        return pt_hint(err, "Unpack its bundle again.");
    }
    if (!pt_read_file(tree->fd, PT_HEADER_PATH, PT_HEADER_LIMIT, &text, err)) {
        if (err->errnum == ENOENT)
            err->status = PT_DAMAGED;
        return false;
    }
    struct pt_header header;
    if (!pt_header_read(tree->arena, text.bytes, text.size, &header, err))
        return false;
    *state = (struct pt_state){ .current = header.placement };
    return true;
}

static bool replace_state(int tree, const struct pt_state *state, bool flush, struct pt_error *err)
{
    pt_auto(buffer) struct pt_buffer text = { 0 };
    pt_state_format(state, &text);
    unlinkat(tree, TEMP_STATE_PATH, 0);
    pt_auto(fd) int fd =
        openat(tree, TEMP_STATE_PATH, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return pt_fail_errno(err, "creating");
    /* Whoever could read the tree must still be able to, whatever the mover's umask. */
    struct stat old;
    if (fstatat(tree, PT_STATE_PATH, &old, 0) == 0 || fstatat(tree, PT_HEADER_PATH, &old, 0) == 0)
        fchmod(fd, old.st_mode & 0666);
    if (!pt_write(fd, text.bytes, text.size, err) || (flush && !pt_flush(fd, err)) ||
        !pt_close(&fd, err))
        return false;
    if (renameat(tree, TEMP_STATE_PATH, tree, PT_STATE_PATH) < 0)
        return pt_fail_errno(err, "renaming");
    return true;
}

bool pt_tree_write_state(int tree, const struct pt_state *state, bool flush, struct pt_error *err)
{
    if (!replace_state(tree, state, flush, err)) {
        unlinkat(tree, TEMP_STATE_PATH, 0);
        return pt_wrap(err, PT_STATE_PATH);
    }
    return !flush || pt_flush_folder(tree, PT_META_FOLDER, err);
}
