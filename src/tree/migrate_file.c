#include "migrate_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/format/project.h"
#include "ptpack/relocate/render.h"
#include "ptpack/relocate/rewrite.h"
#include "ptpack/tree/replace.h"
#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/path.h"

bool pt_may_share_inode(const char *path)
{
    /* conda appends to its history, and rewrites its variables and pins, in place. */
    bool is_conda_setting = pt_path_below(path, "conda-meta") && !pt_ends_with(path, ".json");
    return !pt_path_below(path, PT_PROJECT_PLACE) && !is_conda_setting &&
           !pt_equal(pt_path_name(path), "easy-install.pth");
}

/* With records in `entry`, it is rewritten on the way. */
static bool copy_file(int in, const struct stat *old, const struct pt_entry *entry,
                      const struct pt_successor *successor, struct pt_error *err)
{
    pt_auto(fd) int out =
        openat(successor->tree, entry->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (out < 0 || lseek(in, 0, SEEK_SET) < 0)
        return pt_fail_errno(err, "creating its copy");
    const struct pt_placement to = { .prefix = successor->prefix };
    bool copied = entry->records.count ? pt_rewrite(entry, in, &pt_as_packed, out, &to, err)
                                       : pt_copy(in, out, err);
    if (!copied && err->status == PT_DAMAGED)
        return pt_fail(err, PT_FAILED, "it changed while it was being copied");
    return copied && pt_copy_attributes(out, old, err) && pt_close(&out, err);
}

/* As a script for bin/python3.12 does, in an update to Python 3.13. */
static bool loses_interpreter(struct pt_arena *arena, const struct pt_added *added,
                              const struct pt_entry *entry, const struct pt_successor *successor)
{
    if (!entry->records.count || entry->records.items[0].kind != PT_RECORD_SHEBANG)
        return false;
    const char *start = entry->records.items[0].parts.items[1];
    start += strspn(start, "/");
    const char *interpreter = pt_memdup(arena, start, strcspn(start, " \t\n"));
    return pt_entries_find(&added->tree->entries, interpreter) &&
           !pt_entries_find(successor->entries, interpreter);
}

static bool migrate_regular(const struct pt_added *added, struct pt_open_files *open_files,
                            const char *path, const struct pt_successor *successor,
                            enum pt_migration_outcome *outcome, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    int tree = added->tree->fd;
    pt_auto(fd) int in = openat(tree, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat old;
    if (in < 0 || fstat(in, &old) < 0)
        return true;
    /* A log tells of the generation that wrote it. A compiler's a.out is no log. */
    bool has_writer = pt_is_open_for_writing(open_files, in);
    bool is_verbatim = pt_ends_with(path, ".pyc") || has_writer ||
                       (pt_is_log_name(path) && !(old.st_mode & S_IXUSR));
    struct pt_entry entry = { .path = path };
    bool keeps_old_prefix = false;
    if (!is_verbatim && !pt_added_plan_file(arena, added, path, in, successor->prefix, &entry,
                                            &keeps_old_prefix, err))
        return pt_not_interrupted(err);
    *outcome = entry.records.count ? PT_MIGRATED_REWRITTEN : PT_MIGRATED_AS_IT_IS;
    if (keeps_old_prefix)
        *outcome = PT_MIGRATED_WITH_OLD_PREFIX;
    if (loses_interpreter(arena, added, &entry, successor))
        *outcome = PT_MIGRATED_WITHOUT_INTERPRETER;
    if (!entry.records.count && pt_may_share_inode(path) &&
        linkat(tree, path, successor->tree, path, 0) == 0)
        return true;
    if (has_writer)
        *outcome = PT_MIGRATED_UNFINISHED;
    return copy_file(in, &old, &entry, successor, err);
}

bool pt_migrate_file(const struct pt_added *added, struct pt_open_files *open_files,
                     const char *path, const struct pt_successor *successor,
                     enum pt_migration_outcome *outcome, struct pt_error *err)
{
    *outcome = PT_MIGRATION_UNREADABLE;
    struct stat status;
    if (fstatat(added->tree->fd, path, &status, AT_SYMLINK_NOFOLLOW) < 0) {
        if (errno == ENOENT)
            *outcome = PT_MIGRATION_GONE;
        return true;
    }
    if (S_ISREG(status.st_mode))
        return migrate_regular(added, open_files, path, successor, outcome, err);
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *target = pt_added_link_target(arena, added, path, successor->prefix);
    if (!target)
        return true;
    *outcome = PT_MIGRATED_REWRITTEN;
    return symlinkat(target, successor->tree, path) == 0 || pt_fail_errno(err, "creating its copy");
}
