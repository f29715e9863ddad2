#include "links.h"

#include <string.h>

#include "ptpack/env/content.h"
#include "ptpack/env/personal.h"
#include "ptpack/locate/detect.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

enum {
    MOST_REPORTED = 50,
};

/* The link's target as an absolute path on the laptop. */
static const char *laptop_target(struct pt_arena *arena, const struct pt_file *link)
{
    const char *target = link->entry.link;
    if (*target != '/')
        target = pt_path_join(arena, pt_path_parent(arena, link->source), target);
    return pt_absolute_path(arena, target);
}

/* A relative link that never climbs out of its root keeps its spelling, unless nothing is there. */
static bool stays_as_it_is(const struct pt_env *env, struct pt_arena *arena,
                           const struct pt_file *link)
{
    if (*link->entry.link == '/')
        return false;
    const char *folder = pt_path_parent(arena, pt_path_below(link->entry.path, link->root->place));
    const char *in_root = pt_path_fold(arena, pt_path_join(arena, folder, link->entry.link));
    if (pt_path_below(in_root, ".."))
        return false;
    return pt_env_resolve(env, arena, link->entry.path, NULL) ||
           pt_equal(pt_env_place_of(env, laptop_target(arena, link)),
                    pt_path_join(arena, link->root->place, in_root));
}

/* Installers link files from their caches, and distributions link the stdlib's from /etc. */
static bool stands_for_a_file(const struct pt_file *link)
{
    if (link->root->kind == PT_ROOT_BASE_PYTHON && !link->root->old_prefixes.count)
        return true;
    return strstr(link->entry.path, "/site-packages/") ||
           strstr(link->entry.path, "/dist-packages/");
}

static void report(struct pt_env *env, const struct pt_file *link, const char *target)
{
    struct pt_arena *arena = env->arena;
    const char *real = pt_real_path(arena, link->source);
    const char *message = pt_format(arena, "is a link to %s, which %s", target,
                                    real ? "does not travel" : "is missing here too");
    struct pt_observation *observation = pt_env_observe(env, "outside-link", link, message);
    observation->cause = real ? NULL : "dangling";
    if (real && !pt_is_personal_file(pt_real_home(arena), real))
        observation->subject = real;
}

/* The target on the laptop of a link that still leaves the roots, else NULL. */
static const char *fix_link(struct pt_env *env, struct pt_file *link)
{
    pt_auto(arena) struct pt_arena *scratch = pt_arena_new();
    if (stays_as_it_is(env, scratch, link))
        return NULL;
    const char *target = laptop_target(scratch, link), *place = pt_env_place_of(env, target);
    if (place) {
        const char *folder = pt_path_parent(scratch, link->entry.path);
        link->entry.link = pt_path_relative(env->arena, folder, place);
        return NULL;
    }
    if (stands_for_a_file(link) && pt_file_follow(env->arena, link))
        return NULL;
    target = pt_strdup(env->arena, target);
    /* From a root's new place, a relative link out would end at some other file of the bundle. */
    if (*link->root->place && *link->entry.link != '/')
        link->entry.link = target;
    return target;
}

void pt_fix_links(struct pt_env *env)
{
    pt_env_sort_files(env);
    size_t leaving = 0;
    pt_each(file, &env->files) {
        if ((*file)->entry.type != PT_ENTRY_SYMLINK || !(*file)->source)
            continue;
        const char *target = fix_link(env, *file);
        if (target && ++leaving <= MOST_REPORTED)
            report(env, *file, target);
    }
    if (leaving > MOST_REPORTED)
        pt_env_observe(
            env, "outside-link", NULL,
            pt_format(env->arena, "%zu links in all lead to places that do not travel", leaving));
}
