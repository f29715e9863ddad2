/* One zstd frame of a bundle: reading it, checking it and opening it. */
#pragma once

#include "ptpack/format/manifest.h"

/* Replaces `compressed` with the frame at `offset`; PT_DAMAGED if its hash is wrong. */
bool pt_frame_load(int fd, uint64_t offset, const struct pt_frame *frame,
                   struct pt_buffer *compressed, struct pt_error *err);

/*
 * Replaces `plain` with the contents of exactly one frame. Bytes whose
 * hash has been checked are `verified`, which spares zstd's own checksum.
 */
bool pt_frame_decompress(const struct pt_buffer *compressed, bool verified, struct pt_buffer *plain,
                         struct pt_error *err);
