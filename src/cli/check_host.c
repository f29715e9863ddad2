#include "ptpack/bundle/tree.h"
#include "ptpack/cli/commands.h"
#include "ptpack/cli/verdict.h"
#include "ptpack/unpack/host.h"
#include "ptpack/util/file.h"

static struct pt_manifest *read_manifest(const struct pt_args *args, const char *path,
                                         struct pt_error *err)
{
    if (!pt_is_folder(path))
        return pt_checked_manifest(args, path, err);
    pt_auto(tree) struct pt_tree *tree = pt_tree_open(args->arena, path, args->trusted, err);
    return tree ? &tree->manifest : NULL;
}

bool pt_command_check_host(const struct pt_args *args, struct pt_error *err)
{
    const char *path = args->operands.items[0];
    struct pt_manifest *manifest = read_manifest(args, path, err);
    const char *tree = pt_is_folder(path) ? path : NULL;
    return manifest &&
           pt_deliver_verdict(args, pt_judge_host(args->arena, manifest, &args->policy, tree), err);
}
