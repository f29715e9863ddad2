/*
 * What each kind of output does in its own way. libarchive lays the members out for all of them;
 * a writer sets it up, and says where its bytes go.
 */
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "ptpack/bundle/sink.h"

struct pt_sink {
    struct pt_arena *arena;
    struct pt_sink_options options;
    const struct pt_output *output;
    const struct pt_writer *writer;
    void *state; /* the writer's own */
    struct archive *archive;
    struct archive_entry *member;
    bool discards;               /* what libarchive writes stands for deferred bytes */
    struct pt_error write_error; /* libarchive cannot carry our errors, so they wait here */
};

/* Only `open` is required. The sink adds the output's name to every error. */
struct pt_writer {
    /* Sets the format and options of sink->archive, which the sink then opens. */
    bool (*open)(struct pt_sink *sink, struct pt_error *err);
    /* Writes the header of sink->member, in place of archive_write_header() and with its result. */
    int (*member)(struct pt_sink *sink, const struct pt_entry *entry);
    /* Takes the archive's bytes, which otherwise go straight to the output. */
    bool (*write)(struct pt_sink *sink, const void *bytes, size_t size, struct pt_error *err);
    /* Takes a file's bytes in libarchive's place, to be read later. */
    bool (*defer)(struct pt_sink *sink, const struct pt_source *source, struct pt_error *err);
    /* Follows the header, and the file list. */
    bool (*after_metadata)(struct pt_sink *sink, struct pt_error *err);
    /* Follows the tree, and may add to the manifest before that is written. */
    bool (*before_manifest)(struct pt_sink *sink, struct pt_manifest *manifest,
                            struct pt_error *err);
    /* Ends the file, once the archive is closed. */
    bool (*finish)(struct pt_sink *sink, const struct pt_digest *manifest_sha256,
                   struct pt_error *err);
    /* Releases sink->state, unless that is NULL, whether or not the output was finished. */
    void (*drop)(struct pt_sink *sink);
};

extern const struct pt_writer pt_bundle_writer;
extern const struct pt_writer pt_squashfs_writer;
extern const struct pt_writer pt_tar_writer;
extern const struct pt_writer pt_zip_writer;

/* Whether a call on sink->archive that returned `result` succeeded; if not, says why. */
bool pt_writer_check(const struct pt_sink *sink, la_ssize_t result, struct pt_error *err);
/* Chooses the dialect of tar that all outputs use. */
bool pt_writer_use_tar(struct pt_sink *sink, struct pt_error *err);
/* Passes --compress-level on to the archive's format or filter. */
bool pt_writer_set_level(struct pt_sink *sink, struct pt_error *err);
