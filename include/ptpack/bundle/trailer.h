/* The skippable zstd frame that ends a bundle and vouches for the rest. */
#pragma once

#include "ptpack/bundle/signature.h"
#include "ptpack/format/manifest.h"

#define PT_TRAILER_SIZE 228

struct pt_trailer {
    uint64_t bundle_size; /* from the first frame to the trailer's end */
    uint64_t last_frame_size;
    struct pt_digest last_frame_sha256;
    struct pt_digest manifest_sha256;
    struct pt_signature signature;
};

/* Signs it if there is a key. */
bool pt_trailer_encode(const struct pt_trailer *trailer, const struct pt_key *key,
                       uint8_t bytes[PT_TRAILER_SIZE], struct pt_error *err);
/* Whether the bytes start as a trailer does, give or take some damage. */
bool pt_trailer_has_magic(const uint8_t bytes[PT_TRAILER_SIZE]);
/* With a key, it must be signed by it. */
bool pt_trailer_decode(const uint8_t bytes[PT_TRAILER_SIZE], const struct pt_key *trusted,
                       struct pt_trailer *trailer, struct pt_error *err);
/* Reads the manifest that the trailer names by its hash. */
bool pt_trailer_read_manifest(struct pt_arena *arena, const struct pt_trailer *trailer,
                              const struct pt_buffer *text, struct pt_manifest *manifest,
                              struct pt_error *err);
