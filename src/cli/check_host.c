#include "commands.h"
#include "ptpack/tree/verify.h"
#include "ptpack/unpack/host.h"
#include "ptpack/util/file.h"
#include "verdict.h"

static struct pt_report *judge_tree(const struct pt_args *args, const char *path,
                                    struct pt_error *err)
{
    pt_auto(tree) struct pt_tree *tree = pt_tree_open(args->arena, path, args->trusted, err);
    struct pt_state state;
    if (!tree || !pt_tree_read_state(tree, &state, err))
        return NULL;
    pt_warn_if_elsewhere(tree, &state.current);
    return pt_judge_tree(tree, &state, &args->placement, &args->policy, err);
}

static struct pt_report *judge_bundle(const struct pt_args *args, const char *path,
                                      struct pt_error *err)
{
    struct pt_manifest *manifest = pt_checked_manifest(args, path, err);
    return manifest ? pt_judge_host(args->arena, manifest, &args->policy, &args->placement) : NULL;
}

bool pt_command_check_host(const struct pt_args *args, struct pt_error *err)
{
    const char *path = args->operands.items[0];
    const struct pt_report *report =
        pt_is_folder(path) ? judge_tree(args, path, err) : judge_bundle(args, path, err);
    return report && pt_deliver_verdict(args, report, err);
}
