#include "ptpack/format/placement.h"

#include <string.h>

#include "ptpack/util/path.h"

/* Scripts and search paths give these a meaning, whatever quotes stand around the path. */
static const struct {
    char byte;
    const char *name;
} forbidden[] = {
    { '\'', "a quote" },    { '"', "a quote" },
    { '`', "a backquote" }, { '\\', "a backslash" },
    { ':', "a colon (:)" }, { '$', "a dollar sign ($)" },
    { '\n', "a newline" },  { '\r', "a carriage return" },
};

const char *pt_forbidden_in(const char *path, bool may_hold_dollar)
{
    for (size_t i = 0; i < PT_COUNT(forbidden); i++)
        if (strchr(path, forbidden[i].byte) && !(may_hold_dollar && forbidden[i].byte == '$'))
            return forbidden[i].name;
    return NULL;
}

static int compare_maps(const void *a, const void *b)
{
    return strcmp(((const struct pt_map *)a)->from, ((const struct pt_map *)b)->from);
}

void pt_placement_set_map(struct pt_arena *arena, struct pt_placement *placement, struct pt_map map)
{
    /* A new vector, since copies of a placement share the old one. */
    struct pt_placement changed = { .prefix = placement->prefix };
    pt_each(other, &placement->maps)
        if (!pt_equal(other->from, map.from))
            pt_push(arena, &changed.maps, *other);
    pt_push(arena, &changed.maps, map);
    pt_sort(&changed.maps, compare_maps);
    *placement = changed;
}

bool pt_placement_add_map(struct pt_arena *arena, struct pt_placement *placement, const char *text,
                          struct pt_error *err)
{
    const char *equals = strstr(text, "=/");
    if (*text != '/' || !equals)
        return pt_fail(err, PT_USAGE, "--map takes OLD=NEW, two absolute paths, not '%s'", text);
    struct pt_map map = { pt_path_fold(arena, pt_memdup(arena, text, (size_t)(equals - text))),
                          pt_path_fold(arena, equals + 1) };
    pt_each(other, &placement->maps)
        if (pt_equal(other->from, map.from) && !pt_equal(other->to, map.to))
            return pt_fail(err, PT_USAGE, "--map gives %s two places: %s and %s", map.from,
                           other->to, map.to);
    pt_placement_set_map(arena, placement, map);
    return true;
}

const char *pt_placement_map_path(struct pt_arena *arena, const struct pt_placement *placement,
                                  const char *path)
{
    const char *mapped = path, *folded = placement->maps.count ? pt_path_fold(arena, path) : path;
    /* A folder sorts before those in it, so the last match is the most specific. */
    pt_each(map, &placement->maps) {
        const char *rest = pt_path_below(path, map->from);
        if (!rest)
            rest = pt_path_below(folded, map->from);
        if (rest)
            mapped = pt_path_join(arena, map->to, rest);
    }
    return mapped;
}

bool pt_placement_equal(const struct pt_placement *a, const struct pt_placement *b)
{
    if (!pt_equal(a->prefix, b->prefix) || a->maps.count != b->maps.count)
        return false;
    for (size_t i = 0; i < a->maps.count; i++)
        if (!pt_equal(a->maps.items[i].from, b->maps.items[i].from) ||
            !pt_equal(a->maps.items[i].to, b->maps.items[i].to))
            return false;
    return true;
}

json_t *pt_placement_to_json(const struct pt_placement *placement)
{
    json_t *json = json_object(), *maps = json_array();
    pt_each(map, &placement->maps)
        json_array_append_new(maps, json_pack("{s:o,s:o}", "from", pt_json_text(map->from), "to",
                                              pt_json_text(map->to)));
    json_object_set_new(json, "prefix", pt_json_text(placement->prefix));
    json_object_set_new(json, "maps", maps);
    return json;
}

static bool is_absolute(const char *path)
{
    return path && *path == '/';
}

bool pt_placement_from_json(struct pt_arena *arena, const json_t *json,
                            struct pt_placement *placement, struct pt_error *err)
{
    *placement = (struct pt_placement){ .prefix = pt_json_get_text(arena, json, "prefix") };
    const char *prefix = placement->prefix;
    bool is_usable = prefix && (*prefix == '/' || *prefix == '$') && !pt_forbidden_in(prefix, true);
    if (!is_usable && !json_is_null(json_object_get(json, "prefix")))
        return pt_fail(err, PT_DAMAGED, "the placement lacks a usable prefix");
    const json_t *maps = json_object_get(json, "maps"), *item;
    size_t i;
    json_array_foreach(maps, i, item) {
        struct pt_map map = { pt_json_get_text(arena, item, "from"),
                              pt_json_get_text(arena, item, "to") };
        if (!is_absolute(map.from) || !is_absolute(map.to) || pt_forbidden_in(map.to, false))
            return pt_fail(err, PT_DAMAGED, "a map lacks a usable path");
        pt_push(arena, &placement->maps, map);
    }
    pt_sort(&placement->maps, compare_maps);
    return true;
}
