#include "source.h"

#include <string.h>

#include "ptpack/bundle/tree.h"
#include "ptpack/locate/locate.h"
#include "ptpack/util/path.h"

enum {
    LONGEST_NAME = 200,
};

const struct pt_args *pt_source_imply_project(const struct pt_args *args)
{
    struct pt_error ignored;
    if (args->operands.count || args->env_path || args->env_name || args->env.project ||
        pt_locate_active_env(args->arena, &ignored) || !pt_has_project_env(args->arena, "."))
        return args;
    struct pt_args *copy = pt_new(args->arena, struct pt_args);
    *copy = *args;
    copy->env.project = ".";
    return copy;
}

/* It names the output, the folder that is unpacked, and the modulefile. */
static bool check_name(const char *name, struct pt_error *err)
{
    if (!name || (pt_path_is_plain(name) && !strchr(name, '/') && strlen(name) <= LONGEST_NAME))
        return true;
    pt_error_set(err, PT_USAGE, "--as takes a folder's name of 1 to %d bytes, not '%s'",
                 LONGEST_NAME, name);
    return pt_hint(err, "To say where the bundle goes, use -o.");
}

const char *pt_source_path(const struct pt_args *args, struct pt_error *err)
{
    if (args->operands.count + !!args->env_path + !!args->env_name > 1) {
        pt_error_set(err, PT_USAGE, "name the env once: as an operand, with -p or with -n");
        if (args->vendor && !args->vendor_globs.count)
            pt_error_set_hint(err, "A pattern for --vendor follows an equals sign.");
        return NULL;
    }
    if (!check_name(args->env.name, err))
        return NULL;
    if (args->env.project && !*args->env.project) {
        pt_error_set(err, PT_USAGE, "--project takes a folder, and is empty");
        return NULL;
    }
    if (args->operands.count)
        return args->operands.items[0];
    if (args->env_name)
        return pt_locate_named_env(args->arena, args->env_name, err);
    if (args->env.project && !args->env_path)
        return pt_locate_project_env(args->arena, args->env.project, err);
    return args->env_path ?: pt_locate_active_env(args->arena, err);
}

struct pt_inspect_options pt_source_options(const struct pt_args *args)
{
    return (struct pt_inspect_options){
        .env = args->env,
        .relink = { args->vendor, args->vendor_globs, args->carry_glibc, &args->policy, NULL,
                    args->glibc_root },
        .variables = args->variables,
        .traces = args->traces,
    };
}

bool pt_source_check_trust(const struct pt_args *args, const char *path, struct pt_error *err)
{
    if (!args->trusted)
        return true;
    pt_auto(tree) struct pt_tree *tree = pt_tree_open(args->arena, path, args->trusted, err);
    return tree != NULL;
}
