/* Cutting a bundle that arrives through a pipe into its frames and trailer. */
#pragma once

#include "ptpack/bundle/trailer.h"

/* Set `fd` and zero the rest. */
struct pt_pipe {
    int fd;
    struct pt_buffer unread;
    uint64_t size; /* of the frames so far */
    bool at_end;
    bool has_trailer;
    uint8_t trailer_bytes[PT_TRAILER_SIZE];
};

/* Replaces `compressed` with the next frame, or empties it once the trailer has come. */
bool pt_pipe_next(struct pt_pipe *pipe, struct pt_buffer *compressed, struct pt_error *err);
void pt_pipe_drop(struct pt_pipe *pipe);
