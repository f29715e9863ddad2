/* What git ignores in a project, and the env cannot do without: the results of its builds. */
#pragma once

#include "project.h"
#include "site_paths.h"

/* Takes those, and observes the modules and links that suffer from what stays behind. */
bool pt_project_take_needs(struct pt_project *project, const pt_site_paths *site_paths,
                           struct pt_error *err);
