#define ZSTD_STATIC_LINKING_ONLY /* for the estimate of memory */

#include "encoder.h"

#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/pool.h"

enum {
    FRAME_LOG = 23,
    FRAME_SIZE = 1 << FRAME_LOG,
    /* Each holds a frame, and the work that stays on one thread leaves no use for more. */
    MAX_WORKERS = 32,
};

/* A part of a frame that is still to be read. */
struct gap {
    struct pt_source source;
    uint64_t source_offset;
    size_t frame_offset;
    size_t size;
};

/* Its task writes the frame that it compressed last, and then reads and compresses its next. */
struct slot {
    struct pt_task task;
    const struct pt_encoder *encoder;
    ZSTD_CCtx *context;
    struct pt_buffer plain;
    PT_VEC(struct gap) gaps;
    struct pt_buffer compressed;
    struct pt_digest sha256;
    bool must_write;
    uint64_t file_offset;
};

struct pt_encoder {
    struct pt_arena *arena;
    int fd;
    bool is_stream;
    int level;
    struct pt_pool *pool;
    struct slot *slots; /* a ring: frame n is in slot n modulo the count */
    size_t slot_count;
    size_t submitted;
    pt_frames placed;
    uint64_t next_offset;
    bool in_last_frame;
};

static bool is_mostly_machine_code(const struct slot *slot)
{
    size_t size = 0;
    pt_each(gap, &slot->gaps)
        size += gap->source.is_machine_code ? gap->size : 0;
    return size > slot->plain.size / 2;
}

static void set_parameters(const struct slot *slot)
{
    ZSTD_CCtx *context = slot->context;
    ZSTD_CCtx_reset(context, ZSTD_reset_session_and_parameters);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, slot->encoder->level);
    /* For those who open the bundle with plain tar, and so check no hash. */
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    /* The whole frame is in memory anyway, so matches may reach across all of it. */
    ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, FRAME_LOG);
    if (slot->encoder->level != ZSTD_CLEVEL_DEFAULT)
        return;
    /*
     * Smaller tables stay in the L2 cache. Halving either takes a tenth less time for a hundredth
     * more bytes; machine code, which is most of the bytes, can afford only one of the two.
     */
    ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, 16);
    ZSTD_CCtx_setParameter(context, ZSTD_c_chainLog, is_mostly_machine_code(slot) ? 16 : 15);
}

static bool compress_frame(struct slot *slot, struct pt_error *err)
{
    pt_each(gap, &slot->gaps)
        if (!gap->source.read(gap->source.owner, slot->plain.bytes + gap->frame_offset, gap->size,
                              gap->source_offset, err))
            return false;
    if (!slot->context)
        slot->context = pt_allocated(ZSTD_createCCtx());
    set_parameters(slot);

    size_t bound = ZSTD_compressBound(slot->plain.size);
    slot->compressed.size = 0;
    size_t size = ZSTD_compress2(slot->context, pt_buffer_reserve(&slot->compressed, bound), bound,
                                 slot->plain.bytes, slot->plain.size);
    if (ZSTD_isError(size))
        return pt_fail(err, PT_FAILED, "compressing: %s", ZSTD_getErrorName(size));
    slot->compressed.size = size;
    slot->sha256 = pt_sha256(slot->compressed.bytes, size);
    return true;
}

static bool put(const struct pt_encoder *encoder, const void *bytes, size_t size, uint64_t offset,
                struct pt_error *err)
{
    if (encoder->is_stream)
        return pt_write(encoder->fd, bytes, size, err);
    if (!pt_write_at(encoder->fd, bytes, size, offset, err))
        return false;
    /* Starts the disk early, so that the final flush has little to do. */
    sync_file_range(encoder->fd, (off_t)offset, (off_t)size, SYNC_FILE_RANGE_WRITE);
    return true;
}

static bool write_frame(struct slot *slot, struct pt_error *err)
{
    slot->must_write = false;
    return put(slot->encoder, slot->compressed.bytes, slot->compressed.size, slot->file_offset,
               err);
}

static bool run_slot(struct pt_task *task, struct pt_error *err)
{
    struct slot *slot = (struct slot *)task;
    if (slot->must_write && !write_frame(slot, err))
        return false;
    return slot->plain.size == 0 || compress_frame(slot, err);
}

/* Some frames take ten times as long as others, and the spare slots keep the workers busy. */
static size_t slots_for(size_t workers)
{
    return workers + workers / 2 + 1;
}

/* High levels take 100 MB for a slot, so the ring is kept to half of what we may have. */
static size_t count_workers(int level)
{
    ZSTD_compressionParameters parameters = ZSTD_getCParams(level, FRAME_SIZE, 0);
    size_t slot_size = ZSTD_estimateCCtxSize_usingCParams(parameters) + 3 * (size_t)FRAME_SIZE;
    size_t workers = PT_MIN(pt_threads(), MAX_WORKERS);
    while (workers > 1 && slots_for(workers) > pt_memory_limit() / 2 / slot_size)
        workers--;
    return workers;
}

struct pt_encoder *pt_encoder_new(int fd, bool is_stream, int level)
{
    struct pt_arena *arena = pt_arena_new();
    size_t workers = count_workers(level);
    struct pt_encoder *encoder = pt_new(arena, struct pt_encoder);
    *encoder = (struct pt_encoder){
        .arena = arena,
        .fd = fd,
        .is_stream = is_stream,
        .level = level,
        .pool = pt_pool_new(workers),
        .slot_count = slots_for(workers),
        .next_offset = is_stream ? 0 : (uint64_t)lseek(fd, 0, SEEK_CUR),
    };
    encoder->slots = pt_alloc(arena, encoder->slot_count * sizeof *encoder->slots);
    for (size_t i = 0; i < encoder->slot_count; i++)
        encoder->slots[i] = (struct slot){ .task.run = run_slot, .encoder = encoder };
    return encoder;
}

static struct slot *filling_slot(const struct pt_encoder *encoder)
{
    return &encoder->slots[encoder->submitted % encoder->slot_count];
}

/* Gives frames their places, in order, until at most `max_pending` are still with the workers. */
static bool place_frames(struct pt_encoder *encoder, size_t max_pending, struct pt_error *err)
{
    while (encoder->submitted - encoder->placed.count > max_pending) {
        struct slot *slot = &encoder->slots[encoder->placed.count % encoder->slot_count];
        if (!pt_pool_wait(encoder->pool, &slot->task, err))
            return false;
        pt_push(encoder->arena, &encoder->placed,
                (struct pt_frame){ slot->compressed.size, slot->plain.size, slot->sha256 });
        slot->plain.size = 0;
        slot->gaps.count = 0;
        slot->must_write = true;
        slot->file_offset = encoder->next_offset;
        encoder->next_offset += slot->compressed.size;
        /* A stream needs its frames in order, and Ctrl-C reaches only this thread. */
        if (encoder->is_stream && !write_frame(slot, err))
            return false;
    }
    return true;
}

bool pt_encoder_end_frame(struct pt_encoder *encoder, struct pt_error *err)
{
    if (filling_slot(encoder)->plain.size == 0)
        return true;
    pt_pool_submit(encoder->pool, &filling_slot(encoder)->task);
    encoder->submitted++;
    return place_frames(encoder, encoder->slot_count - 1, err);
}

/* Adds room for up to `wanted` bytes to the frame that is being filled, and says for how many. */
static size_t extend_frame(struct pt_encoder *encoder, uint64_t wanted)
{
    struct pt_buffer *plain = &filling_slot(encoder)->plain;
    size_t space = encoder->in_last_frame ? wanted : FRAME_SIZE - plain->size;
    size_t taken = PT_MIN(wanted, space);
    pt_buffer_reserve(plain, space);
    plain->size += taken;
    return taken;
}

static bool end_frame_if_full(struct pt_encoder *encoder, struct pt_error *err)
{
    if (encoder->in_last_frame || filling_slot(encoder)->plain.size < FRAME_SIZE)
        return true;
    return pt_encoder_end_frame(encoder, err);
}

bool pt_encoder_write(struct pt_encoder *encoder, const void *bytes, size_t size,
                      struct pt_error *err)
{
    for (size_t done = 0; done < size;) {
        const struct pt_buffer *plain = &filling_slot(encoder)->plain;
        size_t taken = extend_frame(encoder, size - done);
        memcpy(plain->bytes + plain->size - taken, (const char *)bytes + done, taken);
        done += taken;
        if (!end_frame_if_full(encoder, err))
            return false;
    }
    return true;
}

bool pt_encoder_defer(struct pt_encoder *encoder, const struct pt_source *source,
                      struct pt_error *err)
{
    for (uint64_t done = 0; done < source->size;) {
        struct slot *slot = filling_slot(encoder);
        size_t taken = extend_frame(encoder, source->size - done);
        pt_push(encoder->arena, &slot->gaps,
                (struct gap){ *source, done, slot->plain.size - taken, taken });
        done += taken;
        if (!end_frame_if_full(encoder, err))
            return false;
    }
    return true;
}

static bool flush(struct pt_encoder *encoder, struct pt_error *err)
{
    if (!pt_encoder_end_frame(encoder, err) || !place_frames(encoder, 0, err))
        return false;
    for (size_t i = 0; i < encoder->slot_count; i++)
        if (encoder->slots[i].must_write && !write_frame(&encoder->slots[i], err))
            return false;
    return true;
}

bool pt_encoder_begin_last(struct pt_encoder *encoder, struct pt_arena *arena, pt_frames *frames,
                           struct pt_error *err)
{
    if (!flush(encoder, err))
        return false;
    encoder->in_last_frame = true;
    pt_each(frame, &encoder->placed)
        pt_push(arena, frames, *frame);
    return true;
}

bool pt_encoder_finish(struct pt_encoder *encoder, const struct pt_digest *manifest_sha256,
                       const struct pt_key *key, struct pt_error *err)
{
    if (!flush(encoder, err))
        return false;
    struct pt_trailer trailer = { .bundle_size = PT_TRAILER_SIZE,
                                  .manifest_sha256 = *manifest_sha256 };
    pt_each(frame, &encoder->placed) {
        trailer.bundle_size += frame->compressed_size;
        trailer.last_frame_size = frame->compressed_size;
        trailer.last_frame_sha256 = frame->sha256;
    }
    uint8_t bytes[PT_TRAILER_SIZE];
    return pt_trailer_encode(&trailer, key, bytes, err) &&
           put(encoder, bytes, sizeof bytes, encoder->next_offset, err);
}

void pt_encoder_drop(struct pt_encoder **encoder)
{
    if (!*encoder)
        return;
    pt_pool_drop(&(*encoder)->pool);
    for (size_t i = 0; i < (*encoder)->slot_count; i++) {
        struct slot *slot = &(*encoder)->slots[i];
        ZSTD_freeCCtx(slot->context);
        pt_buffer_drop(&slot->plain);
        pt_buffer_drop(&slot->compressed);
    }
    struct pt_arena *arena = (*encoder)->arena;
    pt_arena_drop(&arena);
    *encoder = NULL;
}
