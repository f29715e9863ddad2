/* A traced thread, and reading its memory and its part of /proc while it is stopped. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "ptpack/util/text.h"

/* What the start of a call showed, kept until its result is known. Paths are absolute, or "". */
struct pt_pending_call {
    const struct pt_call *call; /* NULL if no result is awaited */
    char path[PATH_MAX];
    char new_path[PATH_MAX];
    uint64_t flags;
    bool existed;
    bool is_path_on_stack;
};

/* A mapping or a listing names only a descriptor, nearly always the last that was opened. */
struct pt_last_open {
    char path[PATH_MAX];
    char real[PATH_MAX];
    bool is_path_on_stack;
    bool follows_loader_cache;
};

/* A connection within this machine, whose first request tells whether it leads beyond. */
struct pt_awaited_request {
    char peer[64];        /* as a contact's address */
    bool is_name_service; /* or else it may be a proxy */
    int fd;
    unsigned calls_left; /* until then, each call is looked at */
};

struct pt_tracee {
    pid_t id;
    unsigned programs;         /* how many it and its ancestors have started */
    bool is_helper;            /* forked by a launcher */
    char started_as[PATH_MAX]; /* the path that its program was started by, or "" */
    struct pt_pending_call pending;
    struct pt_last_open last_open;
    struct pt_awaited_request request;
};

/* Each sets errno when it fails. */
bool pt_tracee_read(const struct pt_tracee *tracee, uint64_t address, void *bytes, size_t size);
/* A string that is shorter than PATH_MAX, or NULL. */
const char *pt_tracee_read_path(struct pt_arena *arena, const struct pt_tracee *tracee,
                                uint64_t address);

/* /proc/ID/NAME */
const char *pt_tracee_file(struct pt_arena *arena, const struct pt_tracee *tracee,
                           const char *name);
/* The link in /proc for a descriptor, or for AT_FDCWD. */
const char *pt_tracee_fd_link(struct pt_arena *arena, const struct pt_tracee *tracee, int fd);
/* The real path of what the descriptor is open on; NULL for a pipe or a file without a name. */
const char *pt_tracee_fd_path(struct pt_arena *arena, const struct pt_tracee *tracee, int fd);
/* The real path of its executable, or else the best name that is known. */
const char *pt_tracee_program(struct pt_arena *arena, const struct pt_tracee *tracee);
/* The tracee that made it, as far as /proc tells: its main thread, or its parent. 0 if it is gone.
 */
pid_t pt_tracee_maker(struct pt_arena *arena, const struct pt_tracee *tracee);
