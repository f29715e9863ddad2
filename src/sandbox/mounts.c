#include "mounts.h"

#include <string.h>
#include <unistd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

enum {
    MOST_STEPS = 100, /* of following symlinks and splitting folders */
};

static bool shows_laptop(const struct pt_mount *mount)
{
    return mount->kind == PT_MOUNT_SYSTEM || mount->kind == PT_MOUNT_INPUT ||
           mount->kind == PT_MOUNT_WORK;
}

/* The innermost mount at or above a place; NULL if it lies in the bare root folder. */
static struct pt_mount *holder_of(const struct pt_mounts *mounts, const char *place)
{
    struct pt_mount *holder = NULL;
    pt_each(mount, &mounts->list)
        if (pt_path_below(place, mount->place) &&
            (!holder || strlen(mount->place) > strlen(holder->place)))
            holder = mount;
    return holder;
}

void pt_mounts_add_system(struct pt_mounts *mounts, const char *place, const char *source)
{
    const struct pt_mount *holder = holder_of(mounts, place);
    if (pt_strings_contain(&mounts->hidden, source) || (holder && pt_equal(holder->place, place)))
        return;
    const char *target = pt_read_link(mounts->arena, AT_FDCWD, source);
    if (target)
        pt_push(mounts->arena, &mounts->list, (struct pt_mount){ PT_MOUNT_SYMLINK, place, target });
    else if (access(source, F_OK) == 0)
        pt_push(mounts->arena, &mounts->list, (struct pt_mount){ PT_MOUNT_SYSTEM, place, source });
}

static void split(struct pt_mounts *mounts, struct pt_mount *folder, enum pt_mount_kind kind)
{
    struct pt_arena *arena = mounts->arena;
    const struct pt_mount whole = *folder;
    *folder = (struct pt_mount){ kind, whole.place, NULL };
    pt_strings names = pt_list_folder(arena, AT_FDCWD, whole.source);
    pt_each(name, &names)
        pt_mounts_add_system(mounts, pt_path_join(arena, whole.place, *name),
                             pt_path_join(arena, whole.source, *name));
}

static const char *follow(struct pt_arena *arena, const struct pt_mount *link, const char *rest)
{
    const char *from = *link->source == '/' ? "" : pt_path_parent(arena, link->place);
    return pt_path_fold(arena, pt_path_join(arena, pt_path_join(arena, from, link->source), rest));
}

static bool can_lie_on(struct pt_arena *arena, const struct pt_mount *mount, const char *path)
{
    bool is_folder = !mount->source || pt_is_folder(mount->source);
    return mount->kind != PT_MOUNT_SYMLINK && pt_equal(pt_real_path(arena, path), path) &&
           pt_is_folder(path) == is_folder;
}

void pt_mounts_add(struct pt_mounts *mounts, struct pt_mount mount)
{
    struct pt_arena *arena = mounts->arena;
    for (int step = 0; step < MOST_STEPS; step++) {
        struct pt_mount *holder = holder_of(mounts, mount.place);
        const char *rest = holder ? pt_path_below(mount.place, holder->place) : "";
        if (holder && !*rest) {
            bool is_ours = holder->kind == PT_MOUNT_OWN || holder->kind == PT_MOUNT_MEMORY;
            *holder = mount;
            if (is_ours && mount.kind == PT_MOUNT_INPUT)
                split(mounts, holder, PT_MOUNT_MEMORY);
            return;
        }
        if (holder && holder->kind == PT_MOUNT_SYMLINK) {
            mount.place = follow(arena, holder, rest);
        } else if (!holder || !shows_laptop(holder) ||
                   can_lie_on(arena, &mount, pt_path_join(arena, holder->source, rest))) {
            pt_push(arena, &mounts->list, mount);
            return;
        } else if (holder->kind == PT_MOUNT_SYSTEM) {
            split(mounts, holder, PT_MOUNT_FOLDER);
        } else {
            return;
        }
    }
}

static int compare_places(const void *a, const void *b)
{
    return strcmp(((const struct pt_mount *)a)->place, ((const struct pt_mount *)b)->place);
}

pt_strings pt_mounts_finish(struct pt_mounts *mounts)
{
    struct pt_arena *arena = mounts->arena;
    pt_strings covered = { 0 };
    /* Outer paths first, so that their covers take the inner ones along. */
    pt_strings_sort(&mounts->hidden);
    pt_each(path, &mounts->hidden) {
        for (size_t i = 0; i < mounts->list.count; i++) {
            const struct pt_mount *mount = &mounts->list.items[i];
            const char *rest = shows_laptop(mount) ? pt_path_below(*path, mount->source) : NULL;
            const char *place = rest && *rest ? pt_path_join(arena, mount->place, rest) : NULL;
            if (!place || holder_of(mounts, place) != mount)
                continue;
            if (mount->kind != PT_MOUNT_SYSTEM)
                pt_strings_add(arena, &covered, *path);
            enum pt_mount_kind kind = pt_is_folder(*path) ? PT_MOUNT_EMPTY : PT_MOUNT_BLOCKED;
            pt_push(arena, &mounts->list, (struct pt_mount){ kind, place, NULL });
        }
    }
    pt_sort(&mounts->list, compare_places);
    return covered;
}

void pt_mounts_to_words(const struct pt_mounts *mounts, pt_strings *words)
{
    static const char *const options[] = {
        [PT_MOUNT_SYSTEM] = "--ro-bind",  [PT_MOUNT_INPUT] = "--ro-bind",
        [PT_MOUNT_WORK] = "--bind",       [PT_MOUNT_OWN] = "--bind",
        [PT_MOUNT_DEVICE] = "--dev-bind", [PT_MOUNT_SYMLINK] = "--symlink",
        [PT_MOUNT_FOLDER] = "--dir",      [PT_MOUNT_EMPTY] = "--tmpfs",
        [PT_MOUNT_BLOCKED] = "--ro-bind", [PT_MOUNT_PROC] = "--proc",
        [PT_MOUNT_DEV] = "--dev",         [PT_MOUNT_MEMORY] = "--tmpfs",
    };
    struct pt_arena *arena = mounts->arena;
    pt_each(mount, &mounts->list) {
        /* Only --dev-bind lets a device be opened. */
        const char *source = mount->kind == PT_MOUNT_BLOCKED ? "/dev/null" : mount->source;
        pt_push(arena, words, options[mount->kind]);
        if (source)
            pt_push(arena, words, source);
        pt_push(arena, words, mount->place);
    }
    /* Only now, as mount points were made in them. */
    pt_each(mount, &mounts->list) {
        if (mount->kind == PT_MOUNT_EMPTY) {
            pt_push(arena, words, "--remount-ro");
            pt_push(arena, words, mount->place);
        }
    }
    pt_push(arena, words, "--remount-ro");
    pt_push(arena, words, "/");
}
