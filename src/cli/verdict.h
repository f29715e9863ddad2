/* What the two check commands share. */
#pragma once

#include "args.h"
#include "ptpack/report/report.h"

/* A bundle's manifest, after its checksums unless --quick. */
struct pt_manifest *pt_checked_manifest(const struct pt_args *args, const char *path,
                                        struct pt_error *err);
/* Prints the report as text or JSON; if the verdict is no, fails with PT_INCOMPATIBLE. */
bool pt_deliver_verdict(const struct pt_args *args, const struct pt_report *report,
                        struct pt_error *err);
