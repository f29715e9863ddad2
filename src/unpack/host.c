#include "ptpack/unpack/host.h"

#include "ptpack/target/probe.h"

struct pt_report *pt_judge_host(struct pt_arena *arena, struct pt_manifest *manifest,
                                const struct pt_policy *policy,
                                const struct pt_placement *placement, const char *tree)
{
    pt_manifest_add_policy(arena, manifest, policy);
    return pt_report_new(arena, manifest, pt_probe_host_for(arena, manifest, placement, tree));
}
