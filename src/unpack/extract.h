/* From a bundle's members to folders and files, written on all cores. */
#pragma once

#include "ptpack/bundle/reader.h"
#include "ptpack/util/table.h"

/*
 * Reads the bundle to its end. Members must match the list one to one, apart from what a delta
 * leaves out: those files are put in `omitted`. Makes no links, and passes over the paths in
 * `present`.
 */
bool pt_extract(struct pt_arena *arena, struct pt_reader *reader, const struct pt_key *trusted,
                int tree, const struct pt_table *present, pt_entries *omitted,
                struct pt_error *err);
