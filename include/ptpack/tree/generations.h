/*
 * An env that `ptunpack update` keeps:
 *
 *     ENV -> ENV.generations/3     a relative symlink to the current generation
 *     ENV.generations/3/           a tree, relocated for this path
 *     ENV.generations/3.json       what it replaced; its mtime says when it was last in use
 */
#pragma once

#include <stdint.h>

#include "ptpack/util/lock.h"
#include "ptpack/util/memory.h"

struct pt_generation {
    unsigned number; /* from 1 on */
    const char *path;
    unsigned previous; /* the one that was current before it, or 0 */
    int64_t created;
    int64_t last_used; /* when it was last current, or started by its own path */
};

enum pt_env_layout {
    PT_ENV_ABSENT,
    PT_ENV_PLAIN, /* anything else, such as an unpacked tree */
    PT_ENV_GENERATIONS,
};

struct pt_generations {
    struct pt_arena *arena;
    const char *env;    /* absolute; if the user named a symlink of their own, what it leads to */
    const char *folder; /* of the generations; it may not exist */
    enum pt_env_layout kind;
    PT_VEC(struct pt_generation) all;    /* by rising number */
    const struct pt_generation *current; /* NULL unless ENV leads to one of them */
};

/* Changes nothing. */
bool pt_generations_read(struct pt_arena *arena, const char *env,
                         struct pt_generations *generations, struct pt_error *err);
/* Waits for other updates, rollbacks and cleanings of the env, and then reads it again. */
struct pt_lock *pt_generations_lock(struct pt_generations *generations, struct pt_error *err);
const struct pt_generation *pt_generations_find(const struct pt_generations *generations,
                                                unsigned number);
const char *pt_generation_path(const struct pt_generations *generations, unsigned number);

/* The number of the generation that has this path, or 0. */
unsigned pt_generation_number(const char *path);
/* The env that a generation with this path was made for. */
const char *pt_generation_env(struct pt_arena *arena, const char *path);
/* The own path of the generation that `path` leads to; `path` itself if it leads to none. */
const char *pt_generation_resolve(struct pt_arena *arena, const char *path);

/* Writes the record of a generation that is about to appear. */
bool pt_generation_record(const struct pt_generation *generation, struct pt_error *err);
/* Notes that the generation at `path` is in use now, if we may write there. */
void pt_generation_touch(const char *path);
/* Notes that it was current until now. The caller has the lock. */
void pt_generation_note_leaving(const struct pt_generation *generation);
/* Removes the record, unless the generation is there. The caller has the lock. */
void pt_generation_forget(const char *path);
