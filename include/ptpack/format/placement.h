/* Where a tree has been, or is to be, relocated for. */
#pragma once

#include "ptpack/util/json.h"

/* An outside folder's place on this machine. */
struct pt_map {
    const char *from;
    const char *to;
};

/* All zeros means "as packed". */
struct pt_placement {
    const char *prefix;
    PT_VEC(struct pt_map) maps;
};

/* The name of a character in `path` that no prefix or map may hold, or NULL. */
const char *pt_forbidden_in(const char *path, bool may_hold_dollar);

/* Adds the map that the user wrote as OLD=NEW; PT_USAGE if it is not one. */
bool pt_placement_add_map(struct pt_arena *arena, struct pt_placement *placement, const char *text,
                          struct pt_error *err);
/* Keeps the maps in order of `from`. It replaces any other for that folder. */
void pt_placement_set_map(struct pt_arena *arena, struct pt_placement *placement,
                          struct pt_map map);
/* Where the most specific map puts an absolute path; the path itself if none holds it. */
const char *pt_placement_map_path(struct pt_arena *arena, const struct pt_placement *placement,
                                  const char *path);
bool pt_placement_equal(const struct pt_placement *a, const struct pt_placement *b);
json_t *pt_placement_to_json(const struct pt_placement *placement);
bool pt_placement_from_json(struct pt_arena *arena, const json_t *json,
                            struct pt_placement *placement, struct pt_error *err);
