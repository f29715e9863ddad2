/* .ptpack/header.json and .ptpack/manifest.json. */
#pragma once

#include "ptpack/format/entry.h"
#include "ptpack/format/manager.h"
#include "ptpack/format/needs.h"
#include "ptpack/format/placement.h"
#include "ptpack/format/policy.h"
#include "ptpack/format/root.h"
#include "ptpack/format/target.h"

enum pt_env_kind {
    PT_ENV_CONDA,
    PT_ENV_VENV,
};

/* What a reader of a pipe learns first. The manifest repeats it. */
struct pt_header {
    uint64_t format;
    const char *name;
    uint64_t entry_count;
    uint64_t size; /* of all files */
    struct pt_digest list_sha256;
    bool is_delta;
    struct pt_digest base_sha256; /* of the base's file list */
    const char *base_name;
    /* If the list is a patch: the hash that it gives the unpacker, to check a .run file alone. */
    struct pt_digest unpacker_sha256;
    struct pt_placement placement; /* what the bytes in the archive are relocated for */
};

struct pt_frame {
    uint64_t compressed_size;
    uint64_t plain_size;
    struct pt_digest sha256; /* of the compressed bytes */
};

typedef PT_VEC(struct pt_frame) pt_frames;

struct pt_manifest {
    struct pt_header header;
    enum pt_env_kind env_kind;
    pt_roots roots;
    pt_packages packages;
    struct pt_manager manager;
    struct pt_needs needs;
    struct pt_target *target; /* what it was packed for, or NULL */
    struct pt_policy policy;
    pt_strings variables;    /* --env's KEY=VALUE */
    pt_strings options;      /* that it was packed with, as --NAME[=VALUE]; none if unknown */
    uint64_t longest_prefix; /* in bytes */
    bool is_shared;          /* packed with --share */
    pt_frames frames;        /* all but the last; none in an export */
};

/* "conda" or "venv" */
const char *pt_env_kind_name(enum pt_env_kind kind);

void pt_header_write(const struct pt_header *header, struct pt_buffer *text);
bool pt_header_read(struct pt_arena *arena, const char *text, size_t size, struct pt_header *header,
                    struct pt_error *err);
/* Whether it is a delta whose list and changed files are patches. */
bool pt_header_is_patched(const struct pt_header *header);
bool pt_header_equal(const struct pt_header *a, const struct pt_header *b);
/* Reads the file list that the header names by its hash. `known` may be NULL. */
bool pt_header_read_list(struct pt_arena *arena, const struct pt_header *header,
                         const struct pt_buffer *list, const struct pt_known_list *known,
                         pt_entries *entries, struct pt_error *err);

/* Adds what the user says now to what the manifest records. */
void pt_manifest_add_policy(struct pt_arena *arena, struct pt_manifest *manifest,
                            const struct pt_policy *policy);

void pt_manifest_write(const struct pt_manifest *manifest, struct pt_buffer *text);
/* PT_DAMAGED if it is malformed or of a newer format. */
bool pt_manifest_read(struct pt_arena *arena, const char *text, size_t size,
                      struct pt_manifest *manifest, struct pt_error *err);
