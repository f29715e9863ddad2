/* A bundle in a file, or appended to an unpacker. Errors name the file. */
#pragma once

#include "ptpack/bundle/trailer.h"
#include "ptpack/format/entry.h"
#include "ptpack/format/manifest.h"

struct pt_bundle {
    struct pt_arena *arena;
    const char *path;
    int fd;
    uint64_t start; /* of the first frame */
    uint8_t trailer_bytes[PT_TRAILER_SIZE];
    struct pt_trailer trailer;
    struct pt_manifest manifest;
};

/* Reads the trailer alone, which is enough to tell bundles apart. `trusted` may be NULL. */
bool pt_bundle_identify(const char *path, const struct pt_key *trusted, struct pt_trailer *trailer,
                        struct pt_error *err);
/* Reads and checks the trailer and the manifest, which stays in the arena after the drop. */
struct pt_bundle *pt_bundle_open(struct pt_arena *arena, const char *path,
                                 const struct pt_key *trusted, struct pt_error *err);
void pt_bundle_drop(struct pt_bundle **bundle);
/* One of the manifest's frames or, after those, the last, whose plain size is not known. */
struct pt_frame pt_bundle_frame(const struct pt_bundle *bundle, size_t index);
/* Checks every frame's hash, on all cores. */
bool pt_bundle_verify(const struct pt_bundle *bundle, struct pt_error *err);
/* Reads and checks the file list. One that is a patch takes the earlier bundles beside it. */
bool pt_bundle_entries(const struct pt_bundle *bundle, pt_entries *entries, struct pt_error *err);
