#include "user_site.h"

#include <stdlib.h>
#include <string.h>

#include "metadata.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

struct user_site {
    const char *folder;
    const char *python;         /* "3.12" */
    struct pt_table only_there; /* projects, until they are reported */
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

static pt_strings projects_in(struct pt_arena *arena, const char *folder)
{
    pt_strings projects = { 0 }, names = pt_list_folder(arena, AT_FDCWD, folder);
    pt_each(name, &names)
        if (pt_is_dist_name(*name) || pt_ends_with(*name, ".egg-link"))
            pt_push(arena, &projects, project_of(arena, *name));
    return projects;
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
    pt_strings personal = projects_in(arena, site.folder);
    if (!personal.count)
        return site;
    pt_each(project, &personal)
        pt_table_put(arena, &site.only_there, *project, *project);
    pt_each(own, &dists->sites) {
        pt_strings projects = projects_in(arena, own->source);
        pt_each(project, &projects)
            pt_table_put(arena, &site.only_there, *project, NULL);
    }
    return site;
}

static pt_strings requirements_of(struct pt_arena *arena, const char *info, const char *metadata)
{
    pt_strings requirements = pt_metadata_values(arena, metadata, "Requires-Dist");
    const char *text = pt_read_text(arena, AT_FDCWD, pt_path_join(arena, info, "requires.txt"));
    /* An egg-info's conditional requirements follow the first [section]. */
    pt_strings lines = pt_split(arena, text ? text : "", '\n');
    for (size_t i = 0; i < lines.count && *lines.items[i] != '['; i++)
        pt_push(arena, &requirements, lines.items[i]);
    return requirements;
}

static void observe(struct pt_env *env, const struct user_site *site, const struct pt_dist *dist,
                    const char *requirer, const char *project)
{
    struct pt_arena *arena = env->arena;
    const char *message =
        pt_format(arena, "%s requires %s, which is only in %s and does not travel", requirer,
                  project, site->folder);
    struct pt_observation *observation = pt_env_observe(env, "user-site-package", NULL, message);
    observation->package = dist->package;
    observation->subject = pt_strdup(arena, project);
}

void pt_observe_user_site(struct pt_env *env, const struct pt_dists *dists)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct user_site site = find_user_site(arena, dists);
    if (!site.only_there.count)
        return;
    pt_each(dist, &dists->installed) {
        const char *metadata = pt_read_text(arena, AT_FDCWD, pt_metadata_path(arena, dist->info));
        pt_strings requirements = requirements_of(arena, dist->info, metadata);
        pt_each(requirement, &requirements) {
            const char *project = pt_project_name(arena, *requirement);
            if (!pt_table_get(&site.only_there, project) ||
                !pt_requirement_applies(*requirement, site.python))
                continue;
            pt_table_put(arena, &site.only_there, project, NULL);
            observe(env, &site, dist, project_of(arena, dist->info), project);
        }
    }
}
