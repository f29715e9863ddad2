/* A patch is zstd frames that each have the old bytes as their prefix, as zstd --patch-from does.
 */
#pragma once

#include "ptpack/format/patch_table.h"

/* What all the files that are being patched at one time may take, unless one alone takes more. */
#define PT_PATCH_MEMORY (160 * PT_MIB)

struct pt_patch_input {
    const char *bytes; /* the old ones, and straight after them the new */
    size_t old_size;
    size_t new_size;
};

/* The memory that making a patch takes, besides its input and its output. */
size_t pt_patch_work_size(size_t old_size, size_t new_size, int level);
/* Appends a frame to `patch`, or empties that if it would then be over `limit` bytes. */
bool pt_patch_make(const struct pt_patch_input *input, int level, size_t limit,
                   struct pt_buffer *patch, struct pt_error *err);
/* Replaces `result`. PT_DAMAGED if the patch is malformed or would give over `limit` bytes. */
bool pt_patch_apply(const struct pt_buffer *old, const struct pt_buffer *patch, size_t limit,
                    struct pt_buffer *result, struct pt_error *err);

/* The memory that pt_patch_file() takes, with the old bytes. */
uint64_t pt_patch_file_size(const struct pt_patch *patch);
/*
 * Writes a patched file to `out`. `patches` holds .ptpack/patches. PT_DAMAGED unless the result is
 * what the patch's entry says.
 */
bool pt_patch_file(const struct pt_patch *patch, int patches, const struct pt_buffer *old, int out,
                   struct pt_error *err);
/* Reads the file into `bytes`, which has room for the entry's; false unless they are those. */
bool pt_load_if_packed(int dir, const char *path, const struct pt_entry *entry, char *bytes);
