#include "ptpack/tree/carry.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "carry_file.h"
#include "carry_plan.h"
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
    enum pt_carry_outcome outcome;
};

typedef PT_VEC(struct file) file_list;

struct carrying {
    struct pt_arena *arena;
    const struct pt_successor *successor;
    struct pt_added added;
    struct pt_open_files *open_files;
    pt_strings folders; /* those that we made, each after its parent */
    pt_strings holders;
    struct pt_table is_ready;
    file_list batch;
};

static bool make_folder(struct carrying *carrying, const char *path, struct pt_error *err)
{
    if (!*path || pt_table_get(&carrying->is_ready, path))
        return true;
    if (!make_folder(carrying, pt_path_parent(carrying->arena, path), err))
        return false;
    pt_table_put(carrying->arena, &carrying->is_ready, path, path);
    if (pt_entries_find(carrying->successor->entries, path)) {
        /* It may have been closed to hide the files that were added to it. */
        pt_push(carrying->arena, &carrying->holders, path);
        return pt_keep_closed(carrying->added.tree->fd, carrying->successor->tree, path, err);
    }
    pt_push(carrying->arena, &carrying->folders, path);
    return mkdirat(carrying->successor->tree, path, 0700) == 0 ||
           pt_fail_errno(err, "creating %s", path);
}

/* Last, as a folder may be read-only. */
static bool finish_folders(const struct carrying *carrying, struct pt_error *err)
{
    for (size_t i = carrying->folders.count; i > 0; i--) {
        const char *path = carrying->folders.items[i - 1];
        struct stat old;
        if (fstatat(carrying->added.tree->fd, path, &old, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        pt_auto(fd) int fd =
            openat(carrying->successor->tree, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (fd < 0)
            return pt_fail_errno(err, "%s", path);
        if (!pt_copy_attributes(fd, &old, err))
            return pt_wrap(err, "%s", path);
    }
    return true;
}

static bool carry_one(void *context, size_t index, struct pt_error *err)
{
    const struct carrying *carrying = context;
    struct file *file = &carrying->batch.items[index];
    return pt_carry_file(&carrying->added, carrying->open_files, file->path, carrying->successor,
                         &file->outcome, err) ||
           pt_wrap(err, "%s", file->path);
}

static bool carry_batch(struct carrying *carrying, struct pt_error *err)
{
    pt_each(file, &carrying->batch)
        if (!make_folder(carrying, pt_path_parent(carrying->arena, file->path), err))
            return false;
    return pt_parallel(carrying->batch.count, carry_one, carrying, err);
}

/* conda counts it among a package's files, and the group may not be able to write it anew. */
static file_list bytecode_of_batch(const struct carrying *carrying, const pt_tree_changes *changes)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct pt_table unchanged = { 0 };
    pt_each(file, &carrying->batch)
        if (file->outcome == PT_CARRIED_AS_IT_IS)
            pt_table_put(work, &unchanged, file->path, file);
    file_list bytecode = { 0 };
    pt_each(change, changes) {
        if (change->kind != PT_CHANGE_GENERATED || change->is_folder)
            continue;
        const char *source = pt_bytecode_source(work, change->path);
        if (!source || !pt_table_get(&unchanged, source))
            continue;
        const pt_entries *entries = carrying->successor->entries;
        const struct pt_entry *folder =
            pt_entries_find(entries, pt_path_parent(work, change->path));
        if (!pt_entries_find(entries, change->path) && (!folder || folder->type == PT_ENTRY_FOLDER))
            pt_push(carrying->arena, &bytecode, (struct file){ .path = change->path });
    }
    return bytecode;
}

static void note_outcomes(const struct carrying *carrying, struct pt_carry_result *carried)
{
    pt_each(file, &carrying->batch) {
        if (file->outcome == PT_CARRY_UNREADABLE)
            pt_push(carrying->arena, &carried->unreadable, file->path);
        else if (file->outcome != PT_CARRY_GONE)
            pt_push(carrying->arena, &carried->files, file->path);
        if (file->outcome == PT_CARRIED_WITH_OLD_PREFIX)
            pt_push(carrying->arena, &carried->with_old_prefix, file->path);
        if (file->outcome == PT_CARRIED_WITHOUT_INTERPRETER)
            pt_push(carrying->arena, &carried->without_interpreter, file->path);
        if (file->outcome == PT_CARRIED_UNFINISHED)
            pt_push(carrying->arena, &carried->unfinished, file->path);
    }
}

/* A mode is no edit, but a job that starts this file would fail. */
static bool loses_chmod(const struct carrying *carrying, const struct pt_tree_change *change)
{
    if (change->kind != PT_CHANGE_NONE || !change->is_executable)
        return false;
    const struct pt_entry *packed = pt_entries_find(&carrying->added.tree->entries, change->path);
    struct stat now;
    return packed && !(packed->mode & S_IXUSR) &&
           fstatat(carrying->successor->tree, change->path, &now, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(now.st_mode) && !(now.st_mode & S_IXUSR);
}

static bool follow_fate(struct carrying *carrying, const struct pt_tree_change *change,
                        enum pt_fate fate, struct pt_carry_result *carried, struct pt_error *err)
{
    pt_strings *const lists[] = {
        [PT_FATE_EDITED] = &carried->edited,
        [PT_FATE_CLASHES] = &carried->clashing,
        [PT_FATE_PACKAGE_CLASHES] = &carried->of_clashing_packages,
        [PT_FATE_OTHER_PYTHON] = &carried->for_other_python,
        [PT_FATE_UNREADABLE] = &carried->unreadable,
    };
    if (loses_chmod(carrying, change))
        pt_push(carrying->arena, &carried->no_longer_executable, change->path);
    if (fate == PT_FATE_COMES && change->is_folder)
        return make_folder(carrying, change->path, err);
    if (fate == PT_FATE_COMES)
        pt_push(carrying->arena, &carrying->batch, (struct file){ .path = change->path });
    else if (lists[fate] && (!change->is_folder || change->kind != PT_CHANGE_ADDED))
        pt_push(carrying->arena, lists[fate], change->path);
    return true;
}

bool pt_carry_added(const struct pt_tree *tree, const struct pt_table *intact,
                    const struct pt_successor *successor, struct pt_carry_result *carried,
                    struct pt_error *err)
{
    *carried = (struct pt_carry_result){ 0 };
    struct carrying carrying = { .arena = tree->arena,
                                 .successor = successor,
                                 .open_files = pt_open_files_new(tree->arena) };
    pt_tree_changes changes;
    if (!pt_find_changes_besides(tree, intact, &changes, err) ||
        !pt_added_read(tree, &changes, &carrying.added, err))
        return false;
    const enum pt_fate *fates = pt_plan_carrying(&carrying.added, &changes, successor);
    for (size_t i = 0; i < changes.count; i++)
        if (!follow_fate(&carrying, &changes.items[i], fates[i], carried, err))
            return false;
    if (!carry_batch(&carrying, err))
        return false;
    note_outcomes(&carrying, carried);
    carrying.batch = bytecode_of_batch(&carrying, &changes);
    if (!carry_batch(&carrying, err))
        return false;
    carried->holders = carrying.holders;
    return finish_folders(&carrying, err);
}

void pt_report_carried(const struct pt_carry_result *carried, const char *old)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    size_t count = carried->files.count;
    if (count)
        pt_note("added here, and brought along: %zu file%s: %s", count, pt_plural(count),
                pt_name_some(arena, &carried->files));
    pt_warn_of_leftovers("brought along with an old path that cannot be rewritten safely",
                         &carried->with_old_prefix);
    pt_warn_of_each("brought along, but its interpreter has gone", &carried->without_interpreter);
    if (carried->no_longer_executable.count)
        pt_warn("made executable here, but not in the bundle, so no longer: %s",
                pt_name_some(arena, &carried->no_longer_executable));
    if (carried->unfinished.count)
        pt_warn("a job is still writing these, so their copies are cut short, and the rest goes "
                "to %s",
                old);
    pt_warn_of_each("being written", &carried->unfinished);
    const struct {
        const char *reason;
        const pt_strings *paths;
    } left[] = {
        { "edited", &carried->edited },
        { "clashes with the bundle", &carried->clashing },
        { "its package clashes with the bundle", &carried->of_clashing_packages },
        { "installed for another Python", &carried->for_other_python },
        { "unreadable, special, mounted or being written", &carried->unreadable },
    };
    size_t total = 0;
    for (size_t i = 0; i < PT_COUNT(left); i++)
        total += left[i].paths->count;
    if (total)
        pt_warn("the new generation lacks %zu of your files, kept in %s", total, old);
    for (size_t i = 0; i < PT_COUNT(left); i++)
        pt_warn_of_each(left[i].reason, left[i].paths);
}
