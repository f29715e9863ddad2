/* From a bundle's members to folders and files, written on all cores. */
#pragma once

#include "ptpack/bundle/reader.h"

/*
 * Reads the bundle to its end. Members must match the list one to one, apart from what a delta
 * leaves out: those files are put in `omitted`. Makes no links.
 */
bool pt_extract(struct pt_arena *arena, struct pt_reader *reader, const struct pt_key *trusted,
                int tree, pt_entries *omitted, struct pt_error *err);
