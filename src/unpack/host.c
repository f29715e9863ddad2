#include "ptpack/unpack/host.h"

#include "ptpack/target/probe.h"

struct pt_report *pt_judge_host(struct pt_arena *arena, struct pt_manifest *manifest,
                                const struct pt_policy *policy,
                                const struct pt_placement *placement, const char *tree)
{
    pt_manifest_add_policy(arena, manifest, policy);
    struct pt_target *host = pt_probe_host(arena, &manifest->needs);
    pt_probe_private_copies(arena, &manifest->needs, placement, host);
    if (tree)
        pt_probe_ignore_tree(arena, host, tree);
    return pt_report_new(arena, manifest, host);
}
