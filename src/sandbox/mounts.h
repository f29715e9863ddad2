/* A sandbox's file system, planned so that no mount point is made in a folder that is not ours. */
#pragma once

#include "ptpack/util/text.h"

enum pt_mount_kind {
    PT_MOUNT_SYSTEM, /* read-only; shown entry by entry if something must be added in it */
    PT_MOUNT_INPUT,  /* read-only */
    PT_MOUNT_WORK,   /* the user's, writable */
    PT_MOUNT_OWN,    /* ours, writable */
    PT_MOUNT_DEVICE,
    PT_MOUNT_SYMLINK, /* `source` is its target */
    PT_MOUNT_FOLDER,  /* this and the rest have no source */
    PT_MOUNT_MEMORY,  /* a writable folder */
    PT_MOUNT_EMPTY,   /* a read-only folder */
    PT_MOUNT_BLOCKED, /* a file that cannot be opened */
    PT_MOUNT_PROC,
    PT_MOUNT_DEV,
};

struct pt_mount {
    enum pt_mount_kind kind;
    const char *place;  /* in the sandbox */
    const char *source; /* on the laptop, free of symlinks */
};

struct pt_mounts {
    struct pt_arena *arena;
    pt_strings hidden; /* the laptop's real paths that no mount of a folder above them may show */
    PT_VEC(struct pt_mount) list;
};

/* Shows a file, folder or symlink of a system, if it exists and is not hidden. */
void pt_mounts_add_system(struct pt_mounts *mounts, const char *place, const char *source);
/*
 * It replaces one at the same place, and is left out where a user's folder has no room for it. In
 * place of a writable folder of ours, an input is shown entry by entry.
 */
void pt_mounts_add(struct pt_mounts *mounts, struct pt_mount mount);
/* For last: covers what is hidden, and returns those paths of it that lie in the user's folders. */
pt_strings pt_mounts_finish(struct pt_mounts *mounts);
/* Appends bubblewrap's options. */
void pt_mounts_to_words(const struct pt_mounts *mounts, pt_strings *words);
