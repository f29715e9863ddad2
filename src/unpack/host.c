#include "ptpack/unpack/host.h"

#include "ptpack/target/probe.h"
#include "ptpack/tree/needs.h"

struct pt_report *pt_judge_host(struct pt_arena *arena, struct pt_manifest *manifest,
                                const struct pt_policy *policy,
                                const struct pt_placement *placement)
{
    pt_manifest_add_policy(arena, manifest, policy);
    return pt_report_new(arena, manifest, pt_probe_host_for(arena, manifest, placement, NULL));
}

/* The laptop has never seen these files, so no way of packing would cure them. */
static void mark_findings(struct pt_arena *arena, pt_findings *findings, const pt_strings *files,
                          const char *how)
{
    pt_each(finding, findings) {
        if (!finding->file || !pt_strings_contain(files, finding->file))
            continue;
        finding->detail = pt_format(arena, "It was %s after unpacking.%s%s", how,
                                    finding->detail ? " " : "", finding->detail ?: "");
        bool was_for_laptop = finding->ways_out & ~(unsigned)PT_WAY_ALLOW;
        finding->ways_out &= PT_WAY_ALLOW;
        if (was_for_laptop || !finding->remedy)
            finding->remedy =
                "Install a build that suits this host, or add it on the laptop and pack again.";
    }
}

struct pt_report *pt_judge_tree(struct pt_tree *tree, const struct pt_state *state,
                                const struct pt_placement *more, const struct pt_policy *policy,
                                struct pt_error *err)
{
    struct pt_arena *arena = tree->arena;
    struct pt_manifest *manifest = &tree->manifest;
    pt_manifest_add_policy(arena, manifest, policy);
    struct pt_code_changes changes;
    if (!pt_tree_update_needs(tree, state, &changes, err))
        return NULL;

    struct pt_placement placement = { .prefix = state->current.prefix };
    pt_each(map, &state->current.maps)
        pt_placement_set_map(arena, &placement, *map);
    pt_each(map, &more->maps)
        pt_placement_set_map(arena, &placement, *map);
    struct pt_target *host = pt_probe_host_for(arena, manifest, &placement, tree->path);
    host->changes = changes;
    struct pt_report *report = pt_report_new(arena, manifest, host);
    mark_findings(arena, &report->verdict.findings, &changes.added, "added");
    mark_findings(arena, &report->verdict.findings, &changes.replaced, "replaced");
    return report;
}
