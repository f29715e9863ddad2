/* Python's package metadata. */
#pragma once

#include "ptpack/util/text.h"

/* Whether a name in site-packages is that of a dist-info, an egg-info or an egg. */
bool pt_is_dist_name(const char *name);
/* The path of METADATA or PKG-INFO, given that of such a folder or file. */
const char *pt_metadata_path(struct pt_arena *arena, const char *info);
/* The values of a header, each to the end of its first line. `text` may be NULL. */
pt_strings pt_metadata_values(struct pt_arena *arena, const char *text, const char *key);
/* The first of them, or NULL. */
const char *pt_metadata_value(struct pt_arena *arena, const char *text, const char *key);
const char *pt_metadata_license(struct pt_arena *arena, const char *text);
/* The project's name that starts `text`, normalised: "Foo_Bar>=1" gives "foo-bar". */
const char *pt_project_name(struct pt_arena *arena, const char *text);
/* False if a requirement is an extra's, or its marker rules out Linux or this Python ("3.12"). */
bool pt_requirement_applies(const char *requirement, const char *python);
