#include "verdict.h"

#include "ptpack/bundle/bundle.h"
#include "ptpack/util/log.h"

struct pt_manifest *pt_checked_manifest(const struct pt_args *args, const char *path,
                                        struct pt_error *err)
{
    pt_auto(bundle) struct pt_bundle *bundle =
        pt_bundle_open(args->arena, path, args->trusted, err);
    if (args->quick && args->trusted)
        pt_warn("with --quick, the signature vouches for the manifest alone");
    if (!bundle)
        return NULL;
    if (!args->quick && !pt_bundle_verify(bundle, err))
        return NULL;
    return &bundle->manifest;
}

bool pt_deliver_verdict(const struct pt_args *args, const struct pt_report *report,
                        struct pt_error *err)
{
    if (args->json) {
        pt_auto(json) json_t *json = pt_report_to_json(report);
        pt_json_print(json);
    } else {
        pt_report_print(report, args->quiet ? PT_REPORT_PROBLEMS : PT_REPORT_FULL, stdout);
    }
    return pt_verdict_ok(&report->verdict) || pt_fail_quietly(err, PT_INCOMPATIBLE);
}
