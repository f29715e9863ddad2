/* The object that `check --json` prints. */
#include "gpu_summary.h"
#include "ptpack/report/report.h"
#include "remedies.h"

static json_t *finding_with_remedy(const struct pt_report *report, const struct pt_finding *finding)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_finding_list alone = { &finding, 1, 1 };
    pt_remedies remedies = pt_remedies_for(arena, report, &alone);
    pt_strings lines = { 0 };
    pt_each(remedy, &remedies)
        pt_push(arena, &lines,
                remedy->label ? pt_format(arena, "%s: %s", remedy->label, remedy->action)
                              : remedy->action);
    json_t *json = pt_finding_to_json(finding);
    pt_json_set_text(json, "remedy", pt_join(arena, &lines, "\n"));
    return json;
}

static json_t *target_summary(const struct pt_target *target)
{
    if (!target)
        return json_null();
    /* Its lists can be long, and are the profile's to give. */
    struct pt_target figures = *target;
    figures.libraries.count = figures.programs.count = 0;
    json_t *json = pt_target_to_json(&figures);
    json_object_del(json, "libraries");
    json_object_del(json, "format");
    return json;
}

json_t *pt_report_to_json(const struct pt_report *report)
{
    json_t *floor = json_object(), *set_by = json_object(), *findings = json_array();
    pt_each(item, &report->verdict.floor) {
        pt_json_set_text(floor, item->key, item->value);
        json_object_set_new(set_by, item->key, pt_json_texts(&item->set_by));
    }
    for (int severity = PT_SEVERITY_ERROR; severity >= PT_SEVERITY_NOTE; severity--)
        pt_each(finding, &report->verdict.findings)
            if ((int)finding->severity == severity)
                json_array_append_new(findings, finding_with_remedy(report, finding));
    return json_pack(
        "{sb so so sI so so so so}", "ok", pt_verdict_ok(&report->verdict), "name",
        pt_json_text(report->manifest->header.name), "target", target_summary(report->target),
        "elf_files", (json_int_t)report->verdict.elf_count, "floor", floor, "floor_set_by", set_by,
        "gpu", pt_gpu_summary_to_json(&report->manifest->needs.gpu), "findings", findings);
}
