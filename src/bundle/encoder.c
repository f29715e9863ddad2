#define ZSTD_STATIC_LINKING_ONLY /* for the estimate of memory */

#include "encoder.h"

#include <zstd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/pool.h"

enum {
    FRAME_LOG = 23,
    FRAME_SIZE = 1 << FRAME_LOG,
    /* Each slot holds a frame, and one reader cannot feed more than this. */
    MAX_WORKERS = 32,
    SPARE_SLOTS = 2,
};

struct slot {
    struct pt_task task;
    int level;
    ZSTD_CCtx *context;
    struct pt_buffer plain;
    struct pt_buffer compressed;
    struct pt_digest sha256;
};

struct pt_encoder {
    struct pt_arena *arena;
    int fd;
    struct pt_pool *pool;
    struct slot *slots; /* a ring: frame n is in slot n modulo the count */
    size_t slot_count;
    size_t submitted;
    pt_frames written;
    bool in_last_frame;
};

static void set_parameters(ZSTD_CCtx *context, int level)
{
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
    /* For those who open the bundle with plain tar, and so check no hash. */
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    /* The whole frame is in memory anyway, so matches may reach across all of it. */
    ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, FRAME_LOG);
    /* Half the usual table keeps zstd's two in the L2 cache: 7% less time for 0.7% more bytes. */
    if (level == ZSTD_CLEVEL_DEFAULT)
        ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, 16);
}

static bool compress_slot(struct pt_task *task, struct pt_error *err)
{
    struct slot *slot = (struct slot *)task;
    if (!slot->context)
        slot->context = pt_allocated(ZSTD_createCCtx());
    set_parameters(slot->context, slot->level);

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

/* High levels take 100 MB for a slot, so the ring is kept to half of what we may have. */
static size_t count_workers(int level)
{
    ZSTD_compressionParameters parameters = ZSTD_getCParams(level, FRAME_SIZE, 0);
    size_t slot_size = ZSTD_estimateCCtxSize_usingCParams(parameters) + 3 * (size_t)FRAME_SIZE;
    size_t slots = PT_MAX(pt_memory_limit() / 2 / slot_size, SPARE_SLOTS + 1);
    return PT_MIN(PT_MIN(pt_threads(), MAX_WORKERS), slots - SPARE_SLOTS);
}

struct pt_encoder *pt_encoder_new(int fd, int level)
{
    struct pt_arena *arena = pt_arena_new();
    size_t workers = count_workers(level);
    struct pt_encoder *encoder = pt_new(arena, struct pt_encoder);
    *encoder = (struct pt_encoder){
        .arena = arena, .fd = fd, .pool = pt_pool_new(workers), .slot_count = workers + SPARE_SLOTS
    };
    encoder->slots = pt_alloc(arena, encoder->slot_count * sizeof *encoder->slots);
    for (size_t i = 0; i < encoder->slot_count; i++)
        encoder->slots[i] = (struct slot){ .task.run = compress_slot, .level = level };
    return encoder;
}

static struct slot *filling_slot(const struct pt_encoder *encoder)
{
    return &encoder->slots[encoder->submitted % encoder->slot_count];
}

/* Writes frames in order until at most `max_pending` are still with the workers. */
static bool write_frames(struct pt_encoder *encoder, size_t max_pending, struct pt_error *err)
{
    while (encoder->submitted - encoder->written.count > max_pending) {
        struct slot *slot = &encoder->slots[encoder->written.count % encoder->slot_count];
        if (!pt_pool_wait(encoder->pool, &slot->task, err) ||
            !pt_write(encoder->fd, slot->compressed.bytes, slot->compressed.size, err))
            return false;
        /* Starts the disk early, so that the final flush has little to do. Pipes refuse it. */
        sync_file_range(encoder->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
        pt_push(encoder->arena, &encoder->written,
                (struct pt_frame){ slot->compressed.size, slot->plain.size, slot->sha256 });
        slot->plain.size = 0;
    }
    return true;
}

bool pt_encoder_end_frame(struct pt_encoder *encoder, struct pt_error *err)
{
    if (filling_slot(encoder)->plain.size == 0)
        return true;
    pt_pool_submit(encoder->pool, &filling_slot(encoder)->task);
    encoder->submitted++;
    return write_frames(encoder, encoder->slot_count - 1, err);
}

bool pt_encoder_write(struct pt_encoder *encoder, const void *bytes, size_t size,
                      struct pt_error *err)
{
    for (size_t done = 0; done < size;) {
        struct pt_buffer *plain = &filling_slot(encoder)->plain;
        size_t space = encoder->in_last_frame ? size : FRAME_SIZE - plain->size;
        size_t taken = PT_MIN(size - done, space);
        pt_buffer_reserve(plain, space);
        pt_buffer_append(plain, (const char *)bytes + done, taken);
        done += taken;
        if (taken == space && !encoder->in_last_frame && !pt_encoder_end_frame(encoder, err))
            return false;
    }
    return true;
}

static bool flush(struct pt_encoder *encoder, struct pt_error *err)
{
    return pt_encoder_end_frame(encoder, err) && write_frames(encoder, 0, err);
}

bool pt_encoder_begin_last(struct pt_encoder *encoder, struct pt_arena *arena, pt_frames *frames,
                           struct pt_error *err)
{
    if (!flush(encoder, err))
        return false;
    encoder->in_last_frame = true;
    pt_each(frame, &encoder->written)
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
    pt_each(frame, &encoder->written) {
        trailer.bundle_size += frame->compressed_size;
        trailer.last_frame_size = frame->compressed_size;
        trailer.last_frame_sha256 = frame->sha256;
    }
    uint8_t bytes[PT_TRAILER_SIZE];
    return pt_trailer_encode(&trailer, key, bytes, err) &&
           pt_write(encoder->fd, bytes, sizeof bytes, err);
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
