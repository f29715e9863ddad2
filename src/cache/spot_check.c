#include "spot_check.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/bundle/tree.h"
#include "ptpack/format/layout.h"
#include "ptpack/format/module.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

/* The paths to check, each ended by a NUL. */
#define ASIDE_PATH PT_CHECKLIST_PATH ".new"

enum {
    CHECKLIST_SIZE = 1000,
};

static bool exists(int tree, const char *path)
{
    struct stat status;
    return fstatat(tree, path, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool is_on_checklist(const pt_entries *entries, size_t index)
{
    const char *path = entries->items[index]->path;
    return index % (entries->count / CHECKLIST_SIZE + 1) == 0 ||
           pt_starts_with(path, "bin/python") || pt_path_below(path, PT_SHELL_FOLDER);
}

/* Without this list the tree is as good, and only slower to start from. */
static void try_to_write(int tree, const struct pt_buffer *checklist)
{
    struct pt_error ignored;
    unlinkat(tree, ASIDE_PATH, 0);
    if (!pt_write_file(tree, ASIDE_PATH, checklist->bytes, checklist->size, 0644, &ignored) ||
        renameat(tree, ASIDE_PATH, tree, PT_CHECKLIST_PATH) < 0)
        unlinkat(tree, ASIDE_PATH, 0);
}

bool pt_spot_check_prepare(const char *path, const struct pt_digest *manifest_sha256,
                           struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_auto(tree) struct pt_tree *tree = pt_tree_open(arena, path, NULL, err);
    if (!tree)
        return false;
    if (!pt_digest_equal(&tree->trailer.manifest_sha256, manifest_sha256))
        return pt_fail(err, PT_DAMAGED, "it comes from another bundle");

    /* Jobs never read the file list, so a purge that goes by age takes it first. */
    pt_auto(buffer) struct pt_buffer checklist = { 0 };
    pt_buffer_append(&checklist, PT_LIST_PATH, sizeof PT_LIST_PATH);
    for (size_t i = 0; i < tree->entries.count; i++) {
        const struct pt_entry *entry = tree->entries.items[i];
        if (entry->type == PT_ENTRY_FOLDER || pt_entry_is_bytecode(entry))
            continue;
        if (!exists(tree->fd, entry->path))
            return pt_fail_errno(err, "%s", entry->path);
        if (is_on_checklist(&tree->entries, i))
            pt_buffer_append(&checklist, entry->path, strlen(entry->path) + 1);
    }
    try_to_write(tree->fd, &checklist);
    return true;
}

bool pt_spot_check_passes(int tree)
{
    pt_auto(buffer) struct pt_buffer checklist = { 0 };
    struct stat status;
    struct pt_error ignored;
    if (fstat(tree, &status) < 0 || status.st_uid != geteuid() ||
        !pt_read_file(tree, PT_CHECKLIST_PATH, 16 * PT_MIB, &checklist, &ignored))
        return false;
    for (size_t at = 0; at < checklist.size; at += strlen(checklist.bytes + at) + 1)
        if (!exists(tree, checklist.bytes + at))
            return false;
    return checklist.size > 0;
}

void pt_spot_check_note_start(int tree)
{
    pt_touch(tree, PT_CHECKLIST_PATH);
}

/* An older release only reads it, as does a start that may not write there. */
int64_t pt_spot_check_last_start(const char *path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct stat status;
    if (stat(pt_path_join(arena, path, PT_CHECKLIST_PATH), &status) < 0 &&
        stat(pt_path_join(arena, path, ASIDE_PATH), &status) < 0)
        return 0;
    return PT_MAX(status.st_mtime, status.st_atime);
}

void pt_spot_check_suspend(int tree)
{
    renameat(tree, PT_CHECKLIST_PATH, tree, ASIDE_PATH);
}

void pt_spot_check_resume(int tree)
{
    renameat(tree, ASIDE_PATH, tree, PT_CHECKLIST_PATH);
}
