#include "source.h"

#include "ptpack/bundle/tree.h"
#include "ptpack/env/locate.h"

const char *pt_source_path(const struct pt_args *args, struct pt_error *err)
{
    if (args->operands.count + !!args->env_path + !!args->env_name > 1) {
        pt_error_set(err, PT_USAGE, "name the env once: as an operand, with -p or with -n");
        if (args->vendor && !args->vendor_globs.count)
            pt_error_set_hint(err, "A pattern for --vendor follows an equals sign.");
        return NULL;
    }
    if (args->operands.count)
        return args->operands.items[0];
    if (args->env_name)
        return pt_locate_named_env(args->arena, args->env_name, err);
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
