#include "ptpack/report/report.h"

#include <string.h>

#include "ptpack/rules/judge.h"
#include "ptpack/util/log.h"

/* A preset exists for several architectures: the env's own is meant. */
static const struct pt_target *with_arch(struct pt_arena *arena, const struct pt_target *target,
                                         const char *arch)
{
    if (!target || target->arch)
        return target;
    struct pt_target *copy = pt_new(arena, struct pt_target);
    *copy = *target;
    copy->arch = arch;
    return copy;
}

struct pt_report *pt_report_new(struct pt_arena *arena, struct pt_manifest *manifest,
                                const struct pt_target *target)
{
    struct pt_report *report = pt_new(arena, struct pt_report);
    report->manifest = manifest;
    report->target = with_arch(arena, target, manifest->needs.arch);
    pt_judge(arena, &manifest->needs, report->target, &manifest->policy, &report->verdict);
    pt_strings unused = pt_apply_policy(arena, &manifest->policy, &report->verdict.findings);
    pt_each(pattern, &unused) {
        const char *hint = "";
        if (!target)
            hint = ", as no target is named";
        else if (!strchr(*pattern, '/'))
            hint = "; without a slash it names a package";
        pt_warn("--allow %s matches no error%s", pt_shell_quote(arena, *pattern), hint);
    }
    return report;
}
