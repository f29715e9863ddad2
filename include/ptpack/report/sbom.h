/* A bundle's packages as a software bill of materials. */
#pragma once

#include "ptpack/format/manifest.h"

/* pkg:conda/NAME@VERSION?build=...&channel=...&subdir=..., or pkg:pypi/NAME@VERSION */
const char *pt_package_url(struct pt_arena *arena, const struct pt_package *package);
/* CycloneDX's "licenses" array: an SPDX ID or expression where that is certain, else a name. */
json_t *pt_sbom_licenses(struct pt_arena *arena, const char *license);
/* CycloneDX 1.5. It holds no time, and its serial number follows from the bundle. */
json_t *pt_sbom(struct pt_arena *arena, const struct pt_manifest *manifest);
