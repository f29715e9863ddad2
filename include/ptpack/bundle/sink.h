/* Takes an archive's members one by one, and writes them in any output format. */
#pragma once

#include "ptpack/bundle/output.h"
#include "ptpack/bundle/output_format.h"
#include "ptpack/bundle/signature.h"
#include "ptpack/bundle/source.h"
#include "ptpack/format/manifest.h"

struct pt_sink_options {
    const struct pt_output_format *format;
    int level;
    bool forbids_zip64;
    const char *arcroot; /* the folder that an export's members lie in, or "" */
    const struct pt_key *key;
};

struct pt_sink;

/* The output must outlast the sink. */
struct pt_sink *pt_sink_open(struct pt_arena *arena, const struct pt_sink_options *options,
                             const struct pt_output *output, struct pt_error *err);
/* Starts a member; a file's `size` bytes must follow. */
bool pt_sink_begin(struct pt_sink *sink, const struct pt_entry *entry, struct pt_error *err);
bool pt_sink_write(struct pt_sink *sink, const void *bytes, size_t size, struct pt_error *err);
/* Whether the format has workers, to which pt_sink_defer() can leave all of a member's bytes. */
bool pt_sink_can_defer(const struct pt_sink *sink);
bool pt_sink_defer(struct pt_sink *sink, const struct pt_source *source, struct pt_error *err);
/* Fails if `text` has a line of JSON that we would refuse to read. */
bool pt_sink_check_lines(const char *path, const struct pt_buffer *text, struct pt_error *err);
/* Writes the header or the file list, each of which ends a frame of a bundle. */
bool pt_sink_put_metadata(struct pt_sink *sink, const char *path, const struct pt_buffer *text,
                          int64_t mtime, struct pt_error *err);
/* Completes the manifest's frames, and writes it and all that ends the file. */
bool pt_sink_finish(struct pt_sink *sink, struct pt_manifest *manifest, int64_t mtime,
                    struct pt_error *err);
void pt_sink_drop(struct pt_sink **sink);
