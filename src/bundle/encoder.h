/* Cuts a stream into zstd frames and compresses them, to the same bytes on any number of cores. */
#pragma once

#include "ptpack/bundle/source.h"
#include "ptpack/bundle/trailer.h"

struct pt_encoder;

/* Writes from the descriptor's current position on. Unless it is a stream, workers do that too. */
struct pt_encoder *pt_encoder_new(int fd, bool is_stream, int level);
bool pt_encoder_write(struct pt_encoder *encoder, const void *bytes, size_t size,
                      struct pt_error *err);
/* Adds the source's bytes, and leaves the reading of them to the workers. */
bool pt_encoder_defer(struct pt_encoder *encoder, const struct pt_source *source,
                      struct pt_error *err);
/* Makes the next byte start a frame. */
bool pt_encoder_end_frame(struct pt_encoder *encoder, struct pt_error *err);
/* Writes out all so far and lists those frames, in the arena. What follows is the last frame. */
bool pt_encoder_begin_last(struct pt_encoder *encoder, struct pt_arena *arena, pt_frames *frames,
                           struct pt_error *err);
/* Writes the last frame and the trailer, which is signed if there is a key. */
bool pt_encoder_finish(struct pt_encoder *encoder, const struct pt_digest *manifest_sha256,
                       const struct pt_key *key, struct pt_error *err);
void pt_encoder_drop(struct pt_encoder **encoder);
