/* Managers name each package's record for its version, so the names say what is installed. */
#include <string.h>

#include "ptpack/env/glance.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "venv.h"

static pt_strings matching(struct pt_arena *arena, const char *folder, const char *glob)
{
    pt_strings names = pt_list_folder(arena, AT_FDCWD, folder), paths = { 0 };
    pt_each(name, &names)
        if (pt_glob_match(glob, *name))
            pt_push(arena, &paths, pt_path_join(arena, folder, *name));
    return paths;
}

/* `detail`, if given, is a file in each record that tells builds of one version apart. */
static void add_records(struct pt_arena *arena, struct pt_hasher *hasher, const char *folder,
                        const char *glob, const char *detail)
{
    pt_strings records = matching(arena, folder, glob);
    pt_each(record, &records) {
        const char *name = pt_path_name(*record);
        const char *text = detail ? pt_read_text_in(arena, *record, detail) : NULL;
        pt_hasher_add(hasher, name, strlen(name) + 1);
        if (text)
            pt_hasher_add(hasher, text, strlen(text) + 1);
    }
}

static void add_sites(struct pt_arena *arena, struct pt_hasher *hasher, const char *library)
{
    pt_strings pythons = matching(arena, library, "py*");
    pt_each(python, &pythons) {
        pt_strings sites = matching(arena, *python, "*-packages");
        pt_each(site, &sites) {
            add_records(arena, hasher, *site, "*.dist-info", "WHEEL");
            add_records(arena, hasher, *site, "*.egg*", NULL);
        }
    }
}

static void add_prefix(struct pt_arena *arena, struct pt_hasher *hasher, const char *prefix)
{
    add_records(arena, hasher, pt_path_join(arena, prefix, "conda-meta"), "*.json", NULL);
    add_records(arena, hasher, pt_path_join(arena, prefix, "lib/R/library"), "*", "DESCRIPTION");
    add_sites(arena, hasher, pt_path_join(arena, prefix, "lib"));
    add_sites(arena, hasher, pt_path_join(arena, prefix, "lib64"));
}

struct pt_digest pt_env_fingerprint(const struct pt_env *env)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_auto(hasher) struct pt_hasher *hasher = pt_hasher_new();
    add_prefix(arena, hasher, env->prefix);
    struct pt_base_python base;
    struct pt_error ignored; /* packing reports a base that is gone */
    if (env->kind == PT_ENV_VENV && pt_venv_sees_base_packages(arena, env->prefix) &&
        pt_venv_find_base(arena, env->prefix, &base, &ignored))
        add_prefix(arena, hasher, base.prefix);
    return pt_hasher_finish(hasher);
}
