/* An env's members, in the order that the format gives them. */
#pragma once

#include "patches.h"
#include "ptpack/bundle/delta.h"
#include "ptpack/bundle/sink.h"
#include "ptpack/pack/inspect.h"

struct pt_members {
    struct pt_inspection *inspection; /* completed */
    pt_entries entries;
    const struct pt_base *base; /* whose files are left out, or NULL */
    struct pt_patches *patches; /* of an update, or NULL */
    const char *scratch;
    bool has_hard_links; /* whether the format does */
};

/* Writes the header, the list, the tree (relocated as the header says) and the manifest. */
bool pt_members_write(const struct pt_members *members, struct pt_sink *sink, struct pt_error *err);
