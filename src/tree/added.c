#include "added.h"

#include <string.h>
#include <sys/stat.h>

#include "ptpack/relocate/leftover.h"
#include "ptpack/relocate/plan.h"
#include "ptpack/relocate/prefix.h"
#include "ptpack/relocate/render.h"
#include "ptpack/relocate/rewrite.h"
#include "ptpack/relocate/search_path.h"
#include "ptpack/tree/generations.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

static bool is_regular(const struct pt_tree *tree, const char *path)
{
    struct stat status;
    return fstatat(tree->fd, path, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode);
}

static pt_strings files_of_conda_record(const struct pt_tree *tree, const char *text)
{
    struct pt_error ignored; /* its files then come along as any others */
    pt_auto(json) json_t *json = pt_json_parse(text, strlen(text), PT_DAMAGED, &ignored);
    return pt_json_get_texts(tree->arena, json, "files");
}

/* A row of RECORD is PATH,HASH,SIZE, with the path in quotes if it has a comma. */
static pt_strings files_of_wheel_record(const struct pt_tree *tree, const char *path,
                                        const char *text)
{
    struct pt_arena *arena = tree->arena;
    const char *site = pt_path_parent(arena, pt_path_parent(arena, path));
    pt_strings rows = pt_split(arena, text, '\n'), files = { 0 };
    pt_each(row, &rows) {
        bool is_quoted = **row == '"';
        const char *start = *row + is_quoted;
        const char *name = pt_memdup(arena, start, strcspn(start, is_quoted ? "\"" : ","));
        if (*name)
            pt_push(arena, &files, pt_path_fold(arena, pt_path_join(arena, site, name)));
    }
    return files;
}

void pt_added_read_package(struct pt_added *added, const char *path)
{
    const struct pt_tree *tree = added->tree;
    bool is_conda = pt_glob_match("conda-meta/*.json", path);
    if ((!is_conda && !pt_ends_with(path, ".dist-info/RECORD")) || !is_regular(tree, path))
        return;
    const char *text = pt_read_text(tree->arena, tree->fd, path) ?: "";
    pt_strings files =
        is_conda ? files_of_conda_record(tree, text) : files_of_wheel_record(tree, path, text);
    if (is_conda)
        pt_each(file, &files)
            pt_table_put(tree->arena, &added->installed_by_conda, *file, path);
    pt_push(tree->arena, &files, path);
    /* Even empty, this folder would make Python list the package. */
    if (!is_conda)
        pt_push(tree->arena, &files, pt_path_parent(tree->arena, path));
    pt_push(tree->arena, &added->packages, files);
}

/* `ENV/bin/python -m pip` writes ENV into its scripts, which would tie them to no generation. */
static void add_name(struct pt_added *added, const char *name)
{
    struct pt_arena *arena = added->tree->arena;
    pt_matcher_add(arena, &added->matcher, name, "");
    if (pt_generation_number(name))
        pt_matcher_add(arena, &added->matcher, pt_generation_env(arena, name), "");
}

bool pt_added_read(const struct pt_tree *tree, const pt_tree_changes *changes,
                   struct pt_added *added, struct pt_error *err)
{
    *added = (struct pt_added){ .tree = tree };
    struct pt_state state;
    if (!pt_tree_read_state(tree, &state, err))
        return false;
    pt_matcher_add_state(tree->arena, &added->matcher, &state, &tree->manifest.roots);
    added->prefix = state.current.prefix ?: tree->path;
    add_name(added, added->prefix);
    add_name(added, tree->path);
    pt_each(name, &state.other_names)
        add_name(added, *name);
    pt_each(change, changes)
        if (change->kind == PT_CHANGE_ADDED)
            pt_added_read_package(added, change->path);
    return true;
}

bool pt_added_plan_records(struct pt_arena *arena, const struct pt_added *added,
                           const struct pt_file_search *search, const char *path,
                           const char *prefix, pt_records *records, struct pt_error *err)
{
    if (search->is_text)
        return pt_plan_text(arena, search, NULL, records, err);
    if (!search->has_nul || !search->hits.count)
        return true;
    /* Only in conda's binaries are the NULs after a path known to be room for a longer one. */
    struct pt_entry *padded = pt_new(arena, struct pt_entry);
    if (pt_table_get(&added->installed_by_conda, path) &&
        !pt_plan_padded(arena, search, "", &padded->records, err))
        return false;
    if (padded->records.count &&
        pt_longest_prefix(&(pt_entries){ &padded, 1, 1 }) >= strlen(prefix))
        *records = padded->records;
    else
        pt_plan_search_paths(arena, search, path, prefix, records);
    return true;
}

bool pt_added_plan_file(struct pt_arena *arena, const struct pt_added *added, const char *path,
                        int fd, const char *prefix, struct pt_entry *entry, bool *keeps_old_prefix,
                        struct pt_error *err)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return pt_fail_errno(err, "reading");
    struct pt_file_search search;
    if (!pt_search_file(arena, &added->matcher, path, fd, (uint64_t)status.st_size, &search, err))
        return false;
    *entry = (struct pt_entry){ .path = path, .size = search.size, .sha256 = search.sha256 };
    if (!pt_added_plan_records(arena, added, &search, path, prefix, &entry->records, err))
        return false;
    enum pt_leftover leftover;
    if (!pt_find_leftover(&search, path, &entry->records, &leftover, err))
        return false;
    *keeps_old_prefix = leftover != PT_LEFTOVER_NONE;
    return true;
}

const char *pt_added_link_target(struct pt_arena *arena, const struct pt_added *added,
                                 const char *path, const char *prefix)
{
    const struct pt_tree *tree = added->tree;
    const char *target = pt_read_link(arena, tree->fd, path);
    if (!target)
        return NULL;
    if (*target == '/') {
        const struct pt_old_prefix *old = pt_matcher_above(&added->matcher, target);
        return old ? pt_format(arena, "%s%s%s", prefix, old->parts.items[1], target + old->size)
                   : target;
    }
    /* A generation lies one folder deeper than a plain tree, which matters to ../data. */
    const char *folder = pt_path_parent(arena, path);
    const char *from = pt_path_join(arena, tree->path, folder);
    const char *reached = pt_path_fold(arena, pt_path_join(arena, from, target));
    if (pt_path_below(reached, tree->path) || pt_generation_number(tree->path))
        return target;
    return pt_path_relative(arena, pt_path_join(arena, prefix, folder), reached);
}

static bool has_copy_of_file(const struct pt_added *added, const char *path, int other,
                             const char *prefix)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    pt_auto(fd) int own = openat(added->tree->fd, path, flags);
    pt_auto(fd) int copy = openat(other, path, flags);
    struct pt_error ignored; /* what cannot be read has no known copy */
    struct pt_digest found, moved;
    struct pt_entry entry;
    bool keeps_old_prefix;
    if (own < 0 || copy < 0 || !pt_sha256_fd(copy, &found, &ignored) ||
        !pt_added_plan_file(arena, added, path, own, prefix, &entry, &keeps_old_prefix, &ignored))
        return false;
    if (pt_digest_equal(&found, &entry.sha256))
        return true;
    const struct pt_placement to = { .prefix = prefix };
    return entry.records.count &&
           pt_relocated_digest(&entry, own, &pt_as_packed, &to, &moved, &ignored) &&
           pt_digest_equal(&found, &moved);
}

/* Through a symlink, one tree's path could lead to the very file that is in question. */
static bool lies_in_own_folders(int tree, const char *path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    for (const char *above = pt_path_parent(arena, path); *above;
         above = pt_path_parent(arena, above)) {
        struct stat status;
        if (fstatat(tree, above, &status, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISDIR(status.st_mode))
            return false;
    }
    return true;
}

bool pt_added_has_copy(const struct pt_added *added, const char *path, int other,
                       const char *prefix)
{
    struct stat own, copy;
    if (fstatat(added->tree->fd, path, &own, AT_SYMLINK_NOFOLLOW) < 0 ||
        fstatat(other, path, &copy, AT_SYMLINK_NOFOLLOW) < 0 || !lies_in_own_folders(other, path) ||
        !lies_in_own_folders(added->tree->fd, path))
        return false;
    if (S_ISREG(own.st_mode) && S_ISREG(copy.st_mode))
        return (own.st_dev == copy.st_dev && own.st_ino == copy.st_ino) ||
               has_copy_of_file(added, path, other, prefix);
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *target = pt_read_link(arena, other, path);
    return target && (pt_equal(target, pt_read_link(arena, added->tree->fd, path)) ||
                      pt_equal(target, pt_added_link_target(arena, added, path, prefix)));
}
