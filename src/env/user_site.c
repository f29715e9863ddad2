#include "user_site.h"

#include <stdlib.h>
#include <string.h>

#include "direct_url.h"
#include "metadata.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

struct user_site {
    const char *folder;
    const char *python;         /* "3.12" */
    struct pt_table only_there; /* dist-infos by project, until they are reported */
};

/* In the name of a dist-info or an egg-link, the project's ends at the first hyphen. */
static const char *project_of(struct pt_arena *arena, const char *info)
{
    const char *name = pt_path_name(info), *suffix = strrchr(name, '.');
    size_t size = pt_ends_with(name, ".egg-link")
                      ? (size_t)(suffix - name)
                      : PT_MIN(strcspn(name, "-"), (size_t)(suffix - name));
    return pt_project_name(arena, pt_memdup(arena, name, size));
}

static pt_strings dists_in(struct pt_arena *arena, const char *folder)
{
    pt_strings infos = { 0 }, names = pt_list_folder(arena, AT_FDCWD, folder);
    pt_each(name, &names)
        if (pt_is_dist_name(*name) || pt_ends_with(*name, ".egg-link"))
            pt_push(arena, &infos, pt_path_join(arena, folder, *name));
    return infos;
}

static struct user_site find_user_site(struct pt_arena *arena, const struct pt_dists *dists)
{
    struct user_site site = { 0 };
    const char *base = getenv("PYTHONUSERBASE"), *home = getenv("HOME");
    if (!base || !*base)
        base = home ? pt_path_join(arena, home, ".local") : NULL;
    if (!base || !dists->sites.count)
        return site;
    const char *version = pt_path_name(pt_path_parent(arena, dists->sites.items[0].place));
    site.python = version + strcspn(version, "0123456789");
    site.folder = pt_format(arena, "%s/lib/%s/site-packages", base, version);
    pt_strings personal = dists_in(arena, site.folder);
    if (!personal.count)
        return site;
    pt_each(info, &personal)
        pt_table_put(arena, &site.only_there, project_of(arena, *info), *info);
    pt_each(own, &dists->sites) {
        pt_strings infos = dists_in(arena, own->source);
        pt_each(info, &infos)
            pt_table_put(arena, &site.only_there, project_of(arena, *info), NULL);
    }
    return site;
}

static pt_strings requirements_of(struct pt_arena *arena, const char *info, const char *metadata)
{
    pt_strings requirements = pt_metadata_values(arena, metadata, "Requires-Dist");
    const char *text = pt_read_text_in(arena, info, "requires.txt");
    /* An egg-info's conditional requirements follow the first [section]. */
    pt_strings lines = pt_split(arena, text ? text : "", '\n');
    for (size_t i = 0; i < lines.count && *lines.items[i] != '['; i++)
        pt_push(arena, &requirements, lines.items[i]);
    return requirements;
}

/*
 * What installs the same package again. NULL for a build of the user's own from no known place,
 * as an index may have a stranger's package of that name.
 */
static const char *requirement_for(struct pt_arena *arena, const char *info, const char *project)
{
    const char *origin = pt_dist_direct_url(arena, info);
    if (origin)
        return pt_format(arena, "%s @ %s", project, origin);
    const char *metadata = pt_read_text(arena, AT_FDCWD, pt_metadata_path(arena, info));
    const char *wheel = pt_read_text_in(arena, info, "WHEEL");
    const char *version = pt_metadata_value(arena, metadata, "Version");
    if (!version || strchr(version, '+') || (wheel && strstr(wheel, "-linux_")))
        return NULL;
    return pt_format(arena, "%s==%s", project, version);
}

/* `package` is the env's, and needs what is at `info` directly or in the end. */
static void observe_requirements(struct pt_env *env, struct pt_arena *arena, struct user_site *site,
                                 const char *info, const struct pt_package *package)
{
    const char *metadata = pt_read_text(arena, AT_FDCWD, pt_metadata_path(arena, info));
    pt_strings requirements = requirements_of(arena, info, metadata);
    pt_each(requirement, &requirements) {
        const char *project = pt_project_name(arena, *requirement);
        const char *personal = pt_table_get(&site->only_there, project);
        if (!personal || !pt_requirement_applies(*requirement, site->python))
            continue;
        pt_table_put(arena, &site->only_there, project, NULL);
        const char *message =
            pt_format(env->arena, "%s requires %s, which is only in %s and does not travel",
                      project_of(arena, info), project, site->folder);
        struct pt_observation *observation =
            pt_env_observe(env, "user-site-package", NULL, message);
        observation->package = package;
        observation->subject = requirement_for(env->arena, personal, project);
        observation->cause = observation->subject ? NULL : "own-build";
        observe_requirements(env, arena, site, personal, package);
    }
}

void pt_observe_user_site(struct pt_env *env, const struct pt_dists *dists)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct user_site site = find_user_site(arena, dists);
    if (!site.only_there.count)
        return;
    pt_each(dist, &dists->installed)
        observe_requirements(env, arena, &site, dist->info, dist->package);
}
