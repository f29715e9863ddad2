#include "pipe.h"

#include <elf.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "ptpack/bundle/recognize.h"
#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"

enum {
    READ_CHUNK = 256 * 1024,
};

static bool read_more(struct pt_pipe *pipe, struct pt_error *err)
{
    ssize_t got = pt_read(pipe->fd, pt_buffer_reserve(&pipe->unread, READ_CHUNK), READ_CHUNK, err);
    if (got < 0)
        return false;
    pipe->unread.size += (size_t)got;
    pipe->at_end = got < READ_CHUNK;
    return true;
}

static bool check_start(const struct pt_buffer *start, struct pt_error *err)
{
    if (pt_check_bundle_start(start->bytes, start->size, err))
        return true;
    if (start->size >= SELFMAG && memcmp(start->bytes, ELFMAG, SELFMAG) == 0)
        pt_error_set_hint(err, "A .run file cannot come through a pipe: save it and run it.");
    return false;
}

static bool take_trailer(struct pt_pipe *pipe, struct pt_error *err)
{
    if (pipe->unread.size > PT_TRAILER_SIZE)
        return pt_fail(err, PT_DAMAGED, "damaged: other bytes follow its trailer");
    memcpy(pipe->trailer_bytes, pipe->unread.bytes, PT_TRAILER_SIZE);
    pipe->has_trailer = true;
    return true;
}

static bool find_frame_size(struct pt_pipe *pipe, size_t *size, struct pt_error *err)
{
    for (;;) {
        *size = ZSTD_findFrameCompressedSize(pipe->unread.bytes, pipe->unread.size);
        if (!ZSTD_isError(*size))
            return true;
        if (ZSTD_getErrorCode(*size) != ZSTD_error_srcSize_wrong)
            return pt_fail(err, PT_DAMAGED, "damaged: %s", ZSTD_getErrorName(*size));
        if (pipe->at_end) {
            pt_error_set(err, PT_DAMAGED, "truncated: the stream ends before the bundle does");
            return pt_hint(err, "The pipe broke, or the program that fed it failed.");
        }
        if (pipe->unread.size > PT_FRAME_LIMIT)
            return pt_fail(err, PT_DAMAGED, "a frame is over the limit of 64 MiB");
        if (!read_more(pipe, err))
            return false;
    }
}

bool pt_pipe_next(struct pt_pipe *pipe, struct pt_buffer *compressed, struct pt_error *err)
{
    struct pt_buffer *unread = &pipe->unread;
    compressed->size = 0;
    if (pipe->has_trailer)
        return true;
    if (unread->size <= PT_TRAILER_SIZE && !pipe->at_end && !read_more(pipe, err))
        return false;
    if (pipe->size == 0 && !check_start(unread, err))
        return false;
    if (unread->size >= PT_TRAILER_SIZE && pt_trailer_has_magic((uint8_t *)unread->bytes))
        return take_trailer(pipe, err);

    size_t size;
    if (!find_frame_size(pipe, &size, err))
        return false;
    pt_buffer_append(compressed, unread->bytes, size);
    unread->size -= size;
    memmove(unread->bytes, unread->bytes + size, unread->size);
    pipe->size += size;
    return true;
}

void pt_pipe_drop(struct pt_pipe *pipe)
{
    pt_buffer_drop(&pipe->unread);
}
