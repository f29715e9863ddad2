#include "ptpack/tree/migrate.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "migrate_file.h"
#include "migrate_plan.h"
#include "ptpack/relocate/bytecode.h"
#include "ptpack/relocate/leftover.h"
#include "ptpack/tree/replace.h"
#include "ptpack/tree/share.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"

struct file {
    const char *path;
    enum pt_migration_outcome outcome;
};

typedef PT_VEC(struct file) file_list;

struct migrating {
    struct pt_arena *arena;
    const struct pt_successor *successor;
    struct pt_added added;
    struct pt_open_files *open_files;
    pt_strings folders; /* those that we made, each after its parent */
    pt_strings holders;
    struct pt_table is_ready;
    file_list batch;
};

static bool make_folder(struct migrating *migrating, const char *path, struct pt_error *err)
{
    if (!*path || pt_table_get(&migrating->is_ready, path))
        return true;
    if (!make_folder(migrating, pt_path_parent(migrating->arena, path), err))
        return false;
    pt_table_put(migrating->arena, &migrating->is_ready, path, path);
    if (pt_entries_find(migrating->successor->entries, path)) {
        /* It may have been closed to hide the files that were added to it. */
        pt_push(migrating->arena, &migrating->holders, path);
        return pt_keep_closed(migrating->added.tree->fd, migrating->successor->tree, path, err);
    }
    pt_push(migrating->arena, &migrating->folders, path);
    return mkdirat(migrating->successor->tree, path, 0700) == 0 ||
           pt_fail_errno(err, "creating %s", path);
}

/* Last, as a folder may be read-only. */
static bool finish_folders(const struct migrating *migrating, struct pt_error *err)
{
    for (size_t i = migrating->folders.count; i > 0; i--) {
        const char *path = migrating->folders.items[i - 1];
        struct stat old;
        if (fstatat(migrating->added.tree->fd, path, &old, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        pt_auto(fd) int fd =
            openat(migrating->successor->tree, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (fd < 0)
            return pt_fail_errno(err, "%s", path);
        if (!pt_copy_attributes(fd, &old, err))
            return pt_wrap(err, "%s", path);
    }
    return true;
}

static bool migrate_one(void *context, size_t index, struct pt_error *err)
{
    const struct migrating *migrating = context;
    struct file *file = &migrating->batch.items[index];
    return pt_migrate_file(&migrating->added, migrating->open_files, file->path,
                           migrating->successor, &file->outcome, err) ||
           pt_wrap(err, "%s", file->path);
}

static bool migrate_batch(struct migrating *migrating, struct pt_error *err)
{
    pt_each(file, &migrating->batch)
        if (!make_folder(migrating, pt_path_parent(migrating->arena, file->path), err))
            return false;
    return pt_parallel(migrating->batch.count, migrate_one, migrating, err);
}

/* conda counts it among a package's files, and the group may not be able to write it anew. */
static file_list bytecode_of_batch(const struct migrating *migrating,
                                   const pt_tree_changes *changes)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct pt_table unchanged = { 0 };
    pt_each(file, &migrating->batch)
        if (file->outcome == PT_MIGRATED_AS_IT_IS)
            pt_table_put(work, &unchanged, file->path, file);
    file_list bytecode = { 0 };
    pt_each(change, changes) {
        if (change->kind != PT_CHANGE_GENERATED || change->is_folder)
            continue;
        const char *source = pt_bytecode_source(work, change->path);
        if (!source || !pt_table_get(&unchanged, source))
            continue;
        const pt_entries *entries = migrating->successor->entries;
        const struct pt_entry *folder =
            pt_entries_find(entries, pt_path_parent(work, change->path));
        if (!pt_entries_find(entries, change->path) && (!folder || folder->type == PT_ENTRY_FOLDER))
            pt_push(migrating->arena, &bytecode, (struct file){ .path = change->path });
    }
    return bytecode;
}

static void note_outcomes(const struct migrating *migrating, struct pt_migration_result *migrated)
{
    pt_each(file, &migrating->batch) {
        if (file->outcome == PT_MIGRATION_UNREADABLE)
            pt_push(migrating->arena, &migrated->unreadable, file->path);
        else if (file->outcome != PT_MIGRATION_GONE)
            pt_push(migrating->arena, &migrated->files, file->path);
        if (file->outcome == PT_MIGRATED_WITH_OLD_PREFIX)
            pt_push(migrating->arena, &migrated->with_old_prefix, file->path);
        if (file->outcome == PT_MIGRATED_WITHOUT_INTERPRETER)
            pt_push(migrating->arena, &migrated->without_interpreter, file->path);
        if (file->outcome == PT_MIGRATED_UNFINISHED)
            pt_push(migrating->arena, &migrated->unfinished, file->path);
    }
}

/* A mode is no edit, but a job that starts this file would fail. */
static bool loses_chmod(const struct migrating *migrating, const struct pt_tree_change *change)
{
    if (change->kind != PT_CHANGE_NONE || !change->is_executable)
        return false;
    const struct pt_entry *packed = pt_entries_find(&migrating->added.tree->entries, change->path);
    struct stat now;
    return packed && !(packed->mode & S_IXUSR) &&
           fstatat(migrating->successor->tree, change->path, &now, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(now.st_mode) && !(now.st_mode & S_IXUSR);
}

static bool follow_fate(struct migrating *migrating, const struct pt_tree_change *change,
                        enum pt_fate fate, struct pt_migration_result *migrated,
                        struct pt_error *err)
{
    pt_strings *const lists[] = {
        [PT_FATE_EDITED] = &migrated->edited,
        [PT_FATE_CLASHES] = &migrated->clashing,
        [PT_FATE_PACKAGE_CLASHES] = &migrated->of_clashing_packages,
        [PT_FATE_OTHER_PYTHON] = &migrated->for_other_python,
        [PT_FATE_UNREADABLE] = &migrated->unreadable,
    };
    if (loses_chmod(migrating, change))
        pt_push(migrating->arena, &migrated->no_longer_executable, change->path);
    if (fate == PT_FATE_COMES && change->is_folder)
        return make_folder(migrating, change->path, err);
    if (fate == PT_FATE_COMES)
        pt_push(migrating->arena, &migrating->batch, (struct file){ .path = change->path });
    else if (lists[fate] && (!change->is_folder || change->kind != PT_CHANGE_ADDED))
        pt_push(migrating->arena, lists[fate], change->path);
    return true;
}

bool pt_migrate_added(const struct pt_tree *tree, const struct pt_table *intact,
                      const struct pt_successor *successor, struct pt_migration_result *migrated,
                      struct pt_error *err)
{
    *migrated = (struct pt_migration_result){ 0 };
    struct migrating migrating = { .arena = tree->arena,
                                   .successor = successor,
                                   .open_files = pt_open_files_new(tree->arena) };
    pt_tree_changes changes;
    if (!pt_find_changes_besides(tree, intact, &changes, err) ||
        !pt_added_read(tree, &changes, &migrating.added, err))
        return false;
    const enum pt_fate *fates = pt_plan_migration(&migrating.added, &changes, successor);
    for (size_t i = 0; i < changes.count; i++)
        if (!follow_fate(&migrating, &changes.items[i], fates[i], migrated, err))
            return false;
    if (!migrate_batch(&migrating, err))
        return false;
    note_outcomes(&migrating, migrated);
    migrating.batch = bytecode_of_batch(&migrating, &changes);
    if (!migrate_batch(&migrating, err))
        return false;
    migrated->holders = migrating.holders;
    return finish_folders(&migrating, err);
}

void pt_report_migrated(const struct pt_migration_result *migrated, const char *old)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    size_t count = migrated->files.count;
    if (count)
        pt_note("added here, and brought along: %zu file%s: %s", count, pt_plural(count),
                pt_name_some(arena, &migrated->files));
    pt_warn_of_leftovers("brought along with an old path that cannot be rewritten safely",
                         &migrated->with_old_prefix);
    pt_warn_of_each("brought along, but its interpreter has gone", &migrated->without_interpreter);
    if (migrated->no_longer_executable.count)
        pt_warn("made executable here, but not in the bundle, so no longer: %s",
                pt_name_some(arena, &migrated->no_longer_executable));
    if (migrated->unfinished.count)
        pt_warn("a job is still writing these, so their copies are cut short, and the rest goes "
                "to %s",
                old);
    pt_warn_of_each("being written", &migrated->unfinished);
    const struct {
        const char *reason;
        const pt_strings *paths;
    } left[] = {
        { "edited", &migrated->edited },
        { "clashes with the bundle", &migrated->clashing },
        { "its package clashes with the bundle", &migrated->of_clashing_packages },
        { "installed for another Python", &migrated->for_other_python },
        { "unreadable, special, mounted or being written", &migrated->unreadable },
    };
    size_t total = 0;
    for (size_t i = 0; i < PT_COUNT(left); i++)
        total += left[i].paths->count;
    if (total)
        pt_warn("the new generation lacks %zu of your files, kept in %s", total, old);
    for (size_t i = 0; i < PT_COUNT(left); i++)
        pt_warn_of_each(left[i].reason, left[i].paths);
}
