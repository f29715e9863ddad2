/* A bundle: tar in zstd frames, and a trailer. */
#include "encoder.h"
#include "writer.h"

static bool open_bundle(struct pt_sink *sink, struct pt_error *err)
{
    sink->state = pt_encoder_new(sink->output->fd, !sink->output->path, sink->options.level);
    /* Frames end between members, so libarchive may hold no bytes back. */
    archive_write_set_bytes_per_block(sink->archive, 0);
    return pt_writer_use_tar(sink, err);
}

static bool write_to_encoder(struct pt_sink *sink, const void *bytes, size_t size,
                             struct pt_error *err)
{
    return pt_encoder_write(sink->state, bytes, size, err);
}

static bool defer_to_encoder(struct pt_sink *sink, const struct pt_source *source,
                             struct pt_error *err)
{
    return pt_encoder_defer(sink->state, source, err);
}

static bool end_frame(struct pt_sink *sink, struct pt_error *err)
{
    return pt_encoder_end_frame(sink->state, err);
}

static bool list_frames(struct pt_sink *sink, struct pt_manifest *manifest, struct pt_error *err)
{
    return pt_encoder_begin_last(sink->state, sink->arena, &manifest->frames, err);
}

static bool write_trailer(struct pt_sink *sink, const struct pt_digest *manifest_sha256,
                          struct pt_error *err)
{
    return pt_encoder_finish(sink->state, manifest_sha256, sink->options.key, err);
}

static void drop_encoder(struct pt_sink *sink)
{
    struct pt_encoder *encoder = sink->state;
    pt_encoder_drop(&encoder);
}

const struct pt_writer pt_bundle_writer = {
    .open = open_bundle,
    .write = write_to_encoder,
    .defer = defer_to_encoder,
    .after_metadata = end_frame,
    .before_manifest = list_frames,
    .finish = write_trailer,
    .drop = drop_encoder,
};
