#include "ptpack/report/report.h"

#include <string.h>

#include "ptpack/rules/judge.h"
#include "ptpack/util/log.h"
#include "ptpack/util/table.h"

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

/* Not its message, if it has a file: the target that "is not known to have" a library "lacks" it.
 */
static const char *subject_of(struct pt_arena *arena, const struct pt_finding *finding)
{
    return pt_format(arena, "%s\n%s\n%s\n%s", finding->rule, finding->file ?: finding->message,
                     finding->library ?: "", finding->version ?: "");
}

void pt_report_demote_known_warnings(struct pt_arena *arena, struct pt_report *report)
{
    const struct pt_manifest *manifest = report->manifest;
    const struct pt_policy policy = { .provided = manifest->policy.provided };
    struct pt_verdict packed;
    pt_judge(arena, &manifest->needs, with_arch(arena, manifest->target, manifest->needs.arch),
             &policy, &packed);
    struct pt_table known = { 0 };
    pt_each(finding, &packed.findings)
        if (finding->severity == PT_SEVERITY_WARNING)
            pt_table_put(arena, &known, subject_of(arena, finding), finding);
    pt_each(finding, &report->verdict.findings)
        if (finding->severity == PT_SEVERITY_WARNING &&
            pt_table_get(&known, subject_of(arena, finding)))
            finding->severity = PT_SEVERITY_NOTE;
}
