/* Checking every frame of a bundle, without unpacking it. */
#include "frame.h"
#include "ptpack/bundle/reader.h"
#include "ptpack/util/log.h"
#include "ptpack/util/pool.h"

struct verification {
    const struct pt_bundle *bundle;
    const uint64_t *offsets;
};

static bool verify_frame(void *context, size_t index, struct pt_error *err)
{
    const struct verification *verification = context;
    const struct pt_frame *frame = &verification->bundle->manifest.frames.items[index];
    pt_auto(buffer) struct pt_buffer compressed = { 0 };
    pt_progress_add(frame->compressed_size);
    return pt_frame_load(verification->bundle->fd, verification->offsets[index], frame, &compressed,
                         err);
}

/* Reading the start of a .run file checks its program. */
static bool check_program(const struct pt_bundle *bundle, struct pt_error *err)
{
    pt_auto(reader) struct pt_reader *reader = pt_reader_open(bundle->arena, bundle, -1, err);
    return reader || pt_wrap(err, "%s", bundle->path);
}

bool pt_bundle_verify(const struct pt_bundle *bundle, struct pt_error *err)
{
    const pt_frames *frames = &bundle->manifest.frames;
    pt_auto(heap) uint64_t *offsets = pt_malloc(frames->count * sizeof *offsets);
    uint64_t offset = bundle->start;
    for (size_t i = 0; i < frames->count; i++) {
        offsets[i] = offset;
        offset += frames->items[i].compressed_size;
    }
    struct verification verification = { bundle, offsets };
    if (bundle->start && !check_program(bundle, err))
        return false;
    pt_progress_begin("Checking", bundle->trailer.bundle_size);
    bool ok = pt_parallel(frames->count, verify_frame, &verification, err);
    pt_progress_end();
    return ok || pt_wrap(err, "%s", bundle->path);
}
