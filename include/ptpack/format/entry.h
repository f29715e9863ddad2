/* The entries of a tree, and their list: .ptpack/files.jsonl. */
#pragma once

#include "ptpack/format/claim_field.h"
#include "ptpack/format/record.h"

enum pt_entry_type {
    PT_ENTRY_FILE,
    PT_ENTRY_FOLDER,
    PT_ENTRY_SYMLINK,
    PT_ENTRY_HARDLINK,
};

struct pt_entry {
    const char *path; /* relative to the top of the tree */
    enum pt_entry_type type;
    uint32_t mode; /* the nine permission bits */
    uint64_t size; /* as packed; of files and hard links */
    int64_t mtime;
    struct pt_digest sha256; /* as packed; of files and hard links */
    const char *link;        /* a symlink's target, or the file, listed before, of a hard link */
    const char *package;     /* the owner's name, or NULL */
    pt_records records;      /* of files, and of symlinks, where they apply to the target */
    /* Of a conda record. */
    pt_claim_fields claim_fields;
};

/* In strcmp() order of paths, so folders come before what they hold. */
typedef PT_VEC(struct pt_entry *) pt_entries;

/* A file or a hard link. */
bool pt_entry_has_content(const struct pt_entry *entry);
/* Whether it has records or claim fields, so that its bytes may depend on where the tree lies. */
bool pt_entry_is_relocated(const struct pt_entry *entry);
/* Python's cached bytecode, which Python may rewrite or do without. */
bool pt_entry_is_bytecode(const struct pt_entry *entry);
/* The bytes of all files, each counted once. */
uint64_t pt_entries_size(const pt_entries *entries);
/* The oldest format that has all their kinds of record. */
uint64_t pt_entries_format(const pt_entries *entries);
struct pt_entry *pt_entries_find(const pt_entries *entries, const char *path);

/* Appends its line of the file list. */
void pt_entry_write(const struct pt_entry *entry, struct pt_buffer *lines);
bool pt_entries_write(const pt_entries *entries, struct pt_buffer *lines, struct pt_error *err);
/* PT_DAMAGED unless the lines describe a tree that is safe to create. */
bool pt_entries_read(struct pt_arena *arena, const char *lines, size_t size, pt_entries *entries,
                     struct pt_error *err);

/* A file list that has been read, with a line for each entry. */
struct pt_known_list {
    const struct pt_buffer *text;
    const pt_entries *entries;
};

/* The same, but lines that `known` has too are not parsed again. It may be NULL. */
bool pt_entries_read_after(struct pt_arena *arena, const char *lines, size_t size,
                           const struct pt_known_list *known, pt_entries *entries,
                           struct pt_error *err);
