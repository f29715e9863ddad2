#include "decoder.h"

#include "frame.h"
#include "ptpack/util/pool.h"

enum {
    /* Each slot holds a frame, and login nodes with a hundred cores cap a user's memory. */
    MAX_WORKERS = 16,
    SPARE_SLOTS = 2,
    MAX_SLOTS = MAX_WORKERS + SPARE_SLOTS,
};

/* Its task delivers the pieces of the frame that it holds, and then loads its next frame. */
struct slot {
    struct pt_task task;
    const struct pt_bundle *bundle;
    PT_VEC(struct pt_piece) pieces;
    bool has_frame;
    bool is_last;
    uint64_t offset;
    struct pt_frame frame;
    struct pt_buffer compressed;
    struct pt_buffer plain;
};

struct pt_decoder {
    struct pt_arena *arena;
    const struct pt_bundle *bundle;
    struct pt_pipe *pipe;
    struct pt_pool *pool;
    struct slot slots[MAX_SLOTS];
    size_t slot_count;            /* of those in use */
    struct slot *ring[MAX_SLOTS]; /* frame n's slot is at n modulo MAX_SLOTS */
    struct slot *current;
    size_t submitted;
    uint64_t next_offset;
    pt_frames returned;
};

static bool load_from_file(struct slot *slot, struct pt_error *err)
{
    if (!pt_frame_load(slot->bundle->fd, slot->offset, &slot->frame, &slot->compressed, err) ||
        !pt_frame_decompress(&slot->compressed, true, &slot->plain, err))
        return false;
    return slot->is_last || slot->plain.size == slot->frame.plain_size ||
           pt_fail(err, PT_DAMAGED, "damaged: a frame's size is not that in the manifest");
}

static bool load_from_pipe(struct slot *slot, struct pt_error *err)
{
    if (!pt_frame_decompress(&slot->compressed, false, &slot->plain, err))
        return false;
    slot->frame = (struct pt_frame){ slot->compressed.size, slot->plain.size,
                                     pt_sha256(slot->compressed.bytes, slot->compressed.size) };
    return true;
}

static bool run_slot(struct pt_task *task, struct pt_error *err)
{
    struct slot *slot = (struct slot *)task;
    pt_each(piece, &slot->pieces)
        if (!piece->deliver(piece, err))
            return false;
    slot->pieces.count = 0;
    if (!slot->has_frame)
        return true;
    return slot->bundle ? load_from_file(slot, err) : load_from_pipe(slot, err);
}

static bool refill(struct pt_decoder *decoder, struct slot *slot, struct pt_error *err)
{
    size_t index = decoder->submitted++;
    decoder->ring[index % MAX_SLOTS] = slot;
    if (decoder->bundle) {
        size_t last = decoder->bundle->manifest.frames.count;
        slot->has_frame = index <= last;
        slot->is_last = index == last;
        if (slot->has_frame) {
            slot->frame = pt_bundle_frame(decoder->bundle, index);
            slot->offset = decoder->next_offset;
            decoder->next_offset += slot->frame.compressed_size;
        }
    } else {
        if (!pt_pipe_next(decoder->pipe, &slot->compressed, err))
            return false;
        slot->has_frame = slot->compressed.size > 0;
    }
    pt_pool_submit(decoder->pool, &slot->task);
    return true;
}

struct pt_decoder *pt_decoder_new(const struct pt_bundle *bundle, struct pt_pipe *pipe)
{
    struct pt_arena *arena = pt_arena_new();
    struct pt_decoder *decoder = pt_new(arena, struct pt_decoder);
    *decoder = (struct pt_decoder){
        .arena = arena,
        .bundle = bundle,
        .pipe = pipe,
        .pool = pt_pool_new(0),
        .next_offset = bundle ? bundle->start : 0,
    };
    return decoder;
}

/* Asked at each frame, as a rank that unpacks gains CPUs when others come to wait for it. */
static bool add_workers(struct pt_decoder *decoder, struct pt_error *err)
{
    size_t workers = pt_threads();
    workers = PT_MIN(workers, MAX_WORKERS);
    if (decoder->slot_count < workers + SPARE_SLOTS)
        pt_pool_grow(decoder->pool, workers);
    while (decoder->slot_count < workers + SPARE_SLOTS) {
        struct slot *slot = &decoder->slots[decoder->slot_count++];
        *slot = (struct slot){ .task.run = run_slot, .bundle = decoder->bundle };
        if (!refill(decoder, slot, err))
            return false;
    }
    return true;
}

bool pt_decoder_next(struct pt_decoder *decoder, const struct pt_buffer **plain,
                     struct pt_error *err)
{
    struct slot *finished = decoder->current;
    decoder->current = NULL;
    if ((finished && !refill(decoder, finished, err)) || !add_workers(decoder, err))
        return false;
    struct slot *slot = decoder->ring[decoder->returned.count % MAX_SLOTS];
    if (!pt_pool_wait(decoder->pool, &slot->task, err))
        return false;
    if (slot->has_frame) {
        decoder->current = slot;
        pt_push(decoder->arena, &decoder->returned, slot->frame);
    }
    *plain = slot->has_frame ? &slot->plain : NULL;
    return true;
}

bool pt_decoder_defer(struct pt_decoder *decoder, const struct pt_piece *piece,
                      struct pt_error *err)
{
    struct slot *slot = decoder->current;
    if (!slot)
        return piece->deliver(piece, err);
    /* Bytes in libarchive's own buffer do not outlast its next call. */
    bool is_in_frame = (uintptr_t)piece->bytes - (uintptr_t)slot->plain.bytes < slot->plain.size;
    if (piece->size && !is_in_frame)
        return piece->deliver(piece, err);
    pt_push(decoder->arena, &slot->pieces, *piece);
    return true;
}

bool pt_decoder_finish(struct pt_decoder *decoder, struct pt_error *err)
{
    const struct pt_buffer *left_over;
    if (!pt_decoder_next(decoder, &left_over, err))
        return false;
    if (left_over)
        return pt_fail(err, PT_DAMAGED, "damaged: a frame follows the manifest");
    for (size_t i = 0; i < decoder->slot_count; i++)
        if (!pt_pool_wait(decoder->pool, &decoder->slots[i].task, err))
            return false;
    return true;
}

const pt_frames *pt_decoder_frames(const struct pt_decoder *decoder)
{
    return &decoder->returned;
}

void pt_decoder_drop(struct pt_decoder **decoder)
{
    if (!*decoder)
        return;
    pt_pool_drop(&(*decoder)->pool);
    for (size_t i = 0; i < (*decoder)->slot_count; i++) {
        pt_buffer_drop(&(*decoder)->slots[i].compressed);
        pt_buffer_drop(&(*decoder)->slots[i].plain);
    }
    struct pt_arena *arena = (*decoder)->arena;
    pt_arena_drop(&arena);
    *decoder = NULL;
}
