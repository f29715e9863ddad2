/* The kinds of file that pack can write: one row of a table each. */
#pragma once

#include <sys/types.h>

#include "ptpack/util/error.h"
#include "ptpack/util/memory.h"
#include "ptpack/util/tools.h"

/* The parts of the command that opens an output on the cluster, quoted for a shell. */
struct pt_unpack_words {
    const char *file;
    const char *destination;
    const char *base_option;   /* " --base OLD" for a delta, else "" */
    const char *relocate_step; /* " && .../conda-unpack" unless it is relocated already, else "" */
};

struct pt_writer;

struct pt_output_format {
    const char *name;  /* for --format, and the file's suffix */
    const char *alias; /* another of both */
    const struct pt_writer *writer;
    const char *(*unpack_command)(struct pt_arena *arena, const struct pt_unpack_words *words);
    int tar_filter; /* for the tar writer: libarchive's ARCHIVE_FILTER_* */
    int lowest_level;
    int highest_level;
    bool is_bundle;          /* else an export: the same tree, with no frames or trailer */
    bool is_self_extracting; /* it starts with ptunpack, and is executable */
    bool is_image;           /* mounted read-only, so never relocated; cannot go to a stream */
    bool lacks_hard_links;   /* each is then written as a copy */
    bool may_lose_symlinks;  /* some of its readers restore none */
    const char *title;       /* for an image: its name in messages */
    /* A program that writes it, or NULL. */
    const struct pt_needed_tool *tool;
};

/* By --format's `name`, else by the suffix of `output`, else the bundle. Either may be NULL. */
const struct pt_output_format *pt_output_format_choose(const char *name, const char *output,
                                                       struct pt_error *err);
/* A copy of a file's name without the suffix of a bundle, if it has one. */
char *pt_bundle_stem(struct pt_arena *arena, const char *name);
/* Fails if the format needs a tool that is missing; for asking before the work starts. */
bool pt_output_format_check_tool(const struct pt_output_format *format, struct pt_error *err);
