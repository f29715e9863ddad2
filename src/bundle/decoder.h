/*
 * A bundle's plain bytes, frame after frame, from a file or a pipe. Workers check and decompress
 * ahead of the caller, and behind it they deliver the pieces that it picked out, with no copy.
 */
#pragma once

#include "pipe.h"
#include "ptpack/bundle/bundle.h"
#include "ptpack/bundle/piece.h"

struct pt_decoder;

/* From the bundle, or from the pipe if that is NULL. */
struct pt_decoder *pt_decoder_new(const struct pt_bundle *bundle, struct pt_pipe *pipe);
/* Sets *plain, which lasts until the next call; to NULL after the last frame. */
bool pt_decoder_next(struct pt_decoder *decoder, const struct pt_buffer **plain,
                     struct pt_error *err);
/* Has a worker deliver the piece if its bytes lie in the current frame, else delivers it now. */
bool pt_decoder_defer(struct pt_decoder *decoder, const struct pt_piece *piece,
                      struct pt_error *err);
/* Waits for all deliveries. PT_DAMAGED if a frame is left over. */
bool pt_decoder_finish(struct pt_decoder *decoder, struct pt_error *err);
/* The frames given out so far, as they were found. */
const pt_frames *pt_decoder_frames(const struct pt_decoder *decoder);
/* Stops the workers. */
void pt_decoder_drop(struct pt_decoder **decoder);
