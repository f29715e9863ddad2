#include "ptpack/tree/generations.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/json.h"
#include "ptpack/util/path.h"

#define FOLDER_SUFFIX ".generations"

enum {
    MOST_DIGITS = 9,
};

static unsigned parse_number(const char *name)
{
    size_t digits = strspn(name, "0123456789");
    if (name[digits] || digits > MOST_DIGITS || *name == '0')
        return 0;
    return (unsigned)strtoul(name, NULL, 10);
}

unsigned pt_generation_number(const char *path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    return pt_ends_with(pt_path_parent(arena, path), FOLDER_SUFFIX)
               ? parse_number(pt_path_name(path))
               : 0;
}

const char *pt_generation_env(struct pt_arena *arena, const char *path)
{
    const char *folder = pt_path_parent(arena, path);
    return pt_memdup(arena, folder, strlen(folder) - strlen(FOLDER_SUFFIX));
}

/* One that was set by hand may be absolute, or end in a slash. */
static bool is_our_link(struct pt_arena *arena, const char *link, const char *reached)
{
    return pt_generation_number(reached) &&
           pt_equal(pt_path_parent(arena, pt_path_parent(arena, reached)),
                    pt_path_parent(arena, link));
}

/* Follows the user's own symlinks. *generation is where ours leads, or NULL if there is none. */
static const char *find_env(struct pt_arena *arena, const char *path, const char **generation)
{
    const char *env = pt_absolute_path(arena, path), *target;
    *generation = NULL;
    for (int hops = 0; hops < PT_MOST_SYMLINKS && (target = pt_read_link(arena, AT_FDCWD, env));
         hops++) {
        const char *from = *target == '/' ? "" : pt_path_parent(arena, env);
        const char *reached = pt_absolute_path(arena, pt_path_join(arena, from, target));
        if (is_our_link(arena, env, reached)) {
            *generation = reached;
            break;
        }
        env = reached;
    }
    return env;
}

const char *pt_generation_resolve(struct pt_arena *arena, const char *path)
{
    const char *generation, *env = find_env(arena, path, &generation);
    if (generation)
        return generation;
    return pt_generation_number(env) ? env : path;
}

const char *pt_generation_path(const struct pt_generations *generations, unsigned number)
{
    return pt_format(generations->arena, "%s/%u", generations->folder, number);
}

const struct pt_generation *pt_generations_find(const struct pt_generations *generations,
                                                unsigned number)
{
    pt_each(generation, &generations->all)
        if (generation->number == number)
            return generation;
    return NULL;
}

static const char *record_path(struct pt_arena *arena, const char *generation)
{
    return pt_format(arena, "%s.json", generation);
}

/* A purge may have taken the record. Then the generation counts as just used, and so is kept. */
static void read_record(struct pt_arena *arena, struct pt_generation *generation)
{
    const char *path = record_path(arena, generation->path);
    const char *text = pt_read_text(arena, AT_FDCWD, path);
    struct pt_error ignored;
    pt_auto(json) json_t *json =
        text ? pt_json_parse(text, strlen(text), PT_DAMAGED, &ignored) : NULL;
    uint64_t value;
    if (pt_json_get_size(json, "previous", &value) && value < generation->number)
        generation->previous = (unsigned)value;
    if (pt_json_get_size(json, "created", &value))
        generation->created = (int64_t)value;
    struct stat status;
    generation->last_used = stat(path, &status) == 0 ? status.st_mtime : time(NULL);
}

static int by_number(const void *a, const void *b)
{
    const struct pt_generation *left = a, *right = b;
    return (left->number > right->number) - (left->number < right->number);
}

static bool list_generations(struct pt_generations *generations, struct pt_error *err)
{
    struct pt_arena *arena = generations->arena;
    pt_strings names;
    if (!pt_read_folder(arena, AT_FDCWD, generations->folder, &names, err))
        return err->errnum == ENOENT;
    pt_each(name, &names) {
        unsigned number = parse_number(*name);
        const char *path = pt_generation_path(generations, number);
        struct stat status;
        if (!number || lstat(path, &status) < 0 || !S_ISDIR(status.st_mode))
            continue;
        struct pt_generation generation = {
            .number = number, .path = path, .previous = number - 1, .created = status.st_mtime
        };
        read_record(arena, &generation);
        pt_push(arena, &generations->all, generation);
    }
    pt_sort(&generations->all, by_number);
    return true;
}

bool pt_generations_read(struct pt_arena *arena, const char *env,
                         struct pt_generations *generations, struct pt_error *err)
{
    const char *target, *path = find_env(arena, env, &target);
    *generations = (struct pt_generations){ .arena = arena, .env = path };
    struct stat status;
    if (target)
        generations->kind = PT_ENV_GENERATIONS;
    else if (lstat(path, &status) == 0)
        generations->kind = PT_ENV_PLAIN;
    else if (errno != ENOENT)
        return pt_fail_errno(err, "%s", env);
    /* The symlink may have been renamed, so its target names the folder. */
    generations->folder =
        target ? pt_path_parent(arena, target) : pt_format(arena, "%s" FOLDER_SUFFIX, path);
    if (!list_generations(generations, err))
        return false;
    pt_each(generation, &generations->all) {
        if (target && generation->number == pt_generation_number(target)) {
            generation->last_used = time(NULL);
            generations->current = generation;
        }
    }
    return true;
}

struct pt_lock *pt_generations_lock(struct pt_generations *generations, struct pt_error *err)
{
    struct pt_arena *arena = generations->arena;
    /* Beside the folder, which a first update that fails takes away again. */
    struct pt_lock *lock = pt_lock_acquire(pt_format(arena, "%s.lock", generations->folder), err);
    if (lock && !pt_generations_read(arena, generations->env, generations, err))
        pt_lock_drop(&lock);
    return lock;
}

bool pt_generation_record(const struct pt_generation *generation, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_auto(json) json_t *json =
        json_pack("{s:I,s:I}", "previous", (json_int_t)generation->previous, "created",
                  (json_int_t)generation->created);
    pt_auto(buffer) struct pt_buffer text = { 0 };
    pt_json_append_line(&text, json);
    const char *path = record_path(arena, generation->path);
    unlink(path);
    return pt_write_file(AT_FDCWD, path, text.bytes, text.size, 0666, err);
}

void pt_generation_touch(const char *path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    if (pt_generation_number(path))
        pt_touch(AT_FDCWD, record_path(arena, path));
}

void pt_generation_note_leaving(const struct pt_generation *generation)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct pt_error ignored; /* without a record, it counts as just used */
    /* The record may be another user's, or purged. */
    if (utimensat(AT_FDCWD, record_path(arena, generation->path), NULL, AT_SYMLINK_NOFOLLOW) < 0)
        pt_generation_record(generation, &ignored);
}

void pt_generation_forget(const char *path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    if (!pt_is_folder(path))
        unlink(record_path(arena, path));
}
