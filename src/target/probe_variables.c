/* The variables by which the env's Python or R would load code from outside it. */
#include <stdlib.h>

#include "probe_parts.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

static bool has_package(const struct pt_manifest *manifest, const char *name)
{
    pt_each(package, &manifest->packages)
        if ((*package)->kind == PT_PACKAGE_CONDA && pt_equal((*package)->name, name))
            return true;
    return false;
}

static bool has_python(const struct pt_manifest *manifest)
{
    pt_each(object, &manifest->needs.objects)
        if ((*object)->role == PT_ROLE_PYTHON || (*object)->role == PT_ROLE_EXTENSION)
            return true;
    return manifest->env_kind == PT_ENV_VENV || has_package(manifest, "python");
}

static bool has_r(const struct pt_manifest *manifest)
{
    pt_each(object, &manifest->needs.objects)
        if (pt_ends_with((*object)->path, "R/bin/exec/R") ||
            pt_equal(pt_path_name((*object)->path), "libR.so"))
            return true;
    return has_package(manifest, "r-base");
}

/* R takes NULL for no folder. */
static bool leads_outside(struct pt_arena *arena, const char *value, const char *tree)
{
    if (!value || !*value || pt_equal(value, "NULL"))
        return false;
    const char *top = tree ? pt_real_path(arena, tree) : NULL;
    pt_strings folders = pt_split(arena, value, ':');
    pt_each(folder, &folders) {
        const char *path = pt_real_path(arena, *folder) ?: *folder;
        if (**folder && (!top || !pt_path_below(path, top)))
            return true;
    }
    return false;
}

static pt_strings those_set(struct pt_arena *arena, const char *names, const char *tree)
{
    pt_strings set = { 0 }, all = pt_split(arena, names, ' ');
    pt_each(name, &all)
        if (leads_outside(arena, getenv(*name), tree))
            pt_push(arena, &set, *name);
    return set;
}

void pt_probe_variables(struct pt_arena *arena, const struct pt_manifest *manifest,
                        struct pt_target *host)
{
    if (has_python(manifest))
        host->python_variables = those_set(arena, "PYTHONPATH PYTHONHOME", host->tree);
    if (has_r(manifest))
        host->r_variables = those_set(arena, "R_LIBS R_LIBS_USER R_LIBS_SITE R_HOME", host->tree);
}
