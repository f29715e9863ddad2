/* The files that traced runs read outside the roots, by folder, and what would bring them along. */
#pragma once

#include "traced_files.h"

pt_outside_folders pt_outside_data_of(const struct pt_traced_files *files,
                                      const struct pt_traces *traces);
