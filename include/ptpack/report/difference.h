/* What differs between two envs. */
#pragma once

#include "ptpack/format/entry.h"
#include "ptpack/format/finding.h"

/* What is compared of an env or a bundle. */
struct pt_snapshot {
    const char *env_path; /* on the laptop */
    pt_packages packages;
    pt_entries files; /* without folders */
    struct pt_verdict verdict;
    pt_strings variables;
};

/* In each change, `before` is NULL for what was added, and `after` for what was removed. */
struct pt_package_change {
    const struct pt_package *before;
    const struct pt_package *after;
};

struct pt_file_change {
    const struct pt_entry *before;
    const struct pt_entry *after;
};

/* Of a part of the floor, or of a variable. */
struct pt_value_change {
    const char *key;
    const char *before;
    const char *after;
    pt_strings set_by; /* the packages behind the new floor */
};

typedef PT_VEC(struct pt_value_change) pt_value_changes;

struct pt_difference {
    PT_VEC(struct pt_package_change) packages; /* by name */
    PT_VEC(struct pt_file_change) files;       /* by path */
    pt_value_changes floor;
    pt_value_changes variables;
};

enum pt_change {
    PT_ADDED,
    PT_REMOVED,
    PT_CHANGED,
    PT_CHANGE_KINDS,
};

enum pt_change pt_change_between(const void *before, const void *after);
#define pt_change_of(change) pt_change_between((change)->before, (change)->after)
/* What is there now, or else what was. */
#define pt_latest(change) ((change)->after ? (change)->after : (change)->before)

/* Files differ by their bytes, link targets and being executable; not by times or hard links. */
struct pt_difference pt_compare(struct pt_arena *arena, const struct pt_snapshot *before,
                                const struct pt_snapshot *after);
bool pt_difference_is_empty(const struct pt_difference *difference);
/* "added", "removed" or "changed" */
const char *pt_change_name(enum pt_change change);
/* The bytes of the files with that change, as they are now or, if removed, as they were. */
uint64_t pt_difference_bytes(const struct pt_difference *difference, enum pt_change kind);
json_t *pt_difference_to_json(const struct pt_difference *difference);
/* As text, on standard output. */
void pt_difference_print(struct pt_arena *arena, const struct pt_snapshot *before,
                         const struct pt_snapshot *after, const struct pt_difference *difference,
                         bool lists_all_files);
