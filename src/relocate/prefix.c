#include "ptpack/relocate/prefix.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "ptpack/relocate/render.h"
#include "ptpack/relocate/shebang.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

#define LONGEST_PATH (PATH_MAX - 1)

static uint64_t longest_in_record(const struct pt_record *record)
{
    if (!pt_record_is_padded(record) || record->parts.count < 2)
        return LONGEST_PATH;
    uint64_t fixed = 0;
    pt_each(part, &record->parts)
        fixed += strlen(*part);
    return (record->max_length - PT_MIN(fixed, record->max_length)) / (record->parts.count - 1);
}

/* Also gives the file that sets the limit, if one does. */
static uint64_t longest_prefix(const pt_entries *entries, const char **tightest)
{
    uint64_t longest = LONGEST_PATH;
    pt_each(entry, entries) {
        pt_each(record, &(*entry)->records) {
            if (longest_in_record(record) < longest) {
                longest = longest_in_record(record);
                *tightest = (*entry)->path;
            }
        }
    }
    return longest;
}

uint64_t pt_longest_prefix(const pt_entries *entries)
{
    const char *tightest;
    return longest_prefix(entries, &tightest);
}

static bool check_prefix(const char *prefix, bool is_dest_prefix, const pt_entries *entries,
                         struct pt_error *err)
{
    if (*prefix != '/' && *prefix != '$')
        return pt_fail(err, PT_USAGE, "the prefix must be an absolute path, not '%s'", prefix);
    const char *culprit = pt_forbidden_in(prefix, is_dest_prefix), *tightest = "the system";
    if (culprit) {
        pt_error_set(err, is_dest_prefix ? PT_USAGE : PT_FAILED,
                     "the prefix %s holds %s, which cannot be written into scripts", prefix,
                     culprit);
        return pt_hint(err, "Choose a path without it.");
    }
    size_t longest = longest_prefix(entries, &tightest);
    if (strlen(prefix) <= longest)
        return true;
    pt_error_set(err, PT_FAILED, "the prefix is too long: %s has room for %zu bytes, not %zu: %s",
                 tightest, longest, strlen(prefix), prefix);
    return pt_hint(err, "Choose a shorter path, or name a short symlink to it with --dest-prefix.");
}

/* Those of ELF files come first: they are the ones that people map. */
static pt_strings mappable_paths(struct pt_arena *arena, const pt_entries *entries)
{
    static const enum pt_record_kind kinds[] = { PT_RECORD_SEARCH_PATH, PT_RECORD_OUTSIDE };
    pt_strings paths = { 0 };
    for (size_t i = 0; i < PT_COUNT(kinds); i++)
        pt_each(entry, entries)
            pt_each(record, &(*entry)->records)
                if (record->kind == kinds[i])
                    pt_mapped_parts(arena, record, &pt_as_packed, &paths);
    return paths;
}

bool pt_can_map(const char *folder, const pt_entries *entries)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_strings paths = mappable_paths(arena, entries);
    pt_each(path, &paths)
        if (pt_path_below(*path, folder) || pt_path_below(pt_path_fold(arena, *path), folder))
            return true;
    return false;
}

static bool check_map(const struct pt_map *map, const pt_entries *entries, struct pt_error *err)
{
    const char *culprit = pt_forbidden_in(map->to, false);
    if (culprit)
        return pt_fail(err, PT_USAGE, "--map: %s holds %s, which cannot be written into scripts",
                       map->to, culprit);
    if (pt_can_map(map->from, entries))
        return true;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_strings paths = mappable_paths(arena, entries), distinct = { 0 };
    pt_each(path, &paths)
        pt_strings_add(arena, &distinct, *path);
    pt_error_set(err, PT_USAGE, "--map %s=%s matches nothing", map->from, map->to);
    if (!distinct.count)
        return pt_hint(err, "The env names no outside folder that could be mapped.");
    return pt_hint(err, "These, or folders above them, can be mapped: %s",
                   pt_name_some(arena, &distinct));
}

static bool check_maps_fit(const struct pt_placement *placement, const pt_entries *entries,
                           struct pt_error *err)
{
    pt_auto(buffer) struct pt_buffer string = { 0 };
    pt_each(entry, entries) {
        pt_each(record, &(*entry)->records) {
            if (record->kind != PT_RECORD_SEARCH_PATH)
                continue;
            pt_render_string(record, placement, &string);
            if (string.size <= record->max_length)
                continue;
            pt_error_set(err, PT_FAILED,
                         "--map makes the search path of %s too long: %zu bytes, with room for %zu",
                         (*entry)->path, string.size, (size_t)record->max_length);
            return pt_hint(err, "Map to a shorter path, such as a symlink to that folder.");
        }
    }
    return true;
}

static void warn_of_scripts(const char *prefix, const pt_entries *entries)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_strings scripts = { 0 };
    pt_each(entry, entries) {
        const struct pt_record *first = (*entry)->records.items;
        if ((*entry)->records.count && first->kind == PT_RECORD_SHEBANG &&
            !pt_shebang_works(first, prefix))
            pt_push(arena, &scripts, (*entry)->path);
    }
    if (scripts.count)
        pt_warn(
            "the shebang of %zu script%s cannot work at this prefix (over %d bytes, a space or a "
            "variable); start such a script through its interpreter: %s",
            scripts.count, pt_plural(scripts.count), PT_SHEBANG_LIMIT,
            pt_name_some(arena, &scripts));
}

/* A path that was written without escapes gets none, and JSON cannot take every byte like that. */
static void warn_of_json(const char *prefix, const pt_entries *entries)
{
    pt_auto(json) json_t *as_utf8 = json_string(prefix);
    bool is_fit = as_utf8 != NULL;
    for (const char *at = prefix; *at; at++)
        is_fit = is_fit && (unsigned char)*at >= ' ';
    if (is_fit)
        return;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_strings files = { 0 };
    pt_each(entry, entries) {
        bool has_plain_path = false;
        pt_each(record, &(*entry)->records)
            has_plain_path |= record->kind == PT_RECORD_TEXT;
        if (has_plain_path && pt_ends_with((*entry)->path, ".json"))
            pt_push(arena, &files, (*entry)->path);
    }
    if (files.count)
        pt_warn("the prefix holds a control character or is not UTF-8, which spoils %zu JSON "
                "file%s: %s",
                files.count, pt_plural(files.count), pt_name_some(arena, &files));
}

static void warn_of_characters(const char *prefix)
{
    if (strchr(prefix, '$'))
        pt_warn("the prefix holds a variable: shells will expand it, but binaries and data files "
                "take it as it is written");
    const char *kind = NULL;
    if (strpbrk(prefix, " \t\v\f"))
        kind = "whitespace";
    else if (strchr(prefix, ','))
        kind = "a comma";
    else if (strpbrk(prefix, "&();<>|#"))
        kind = "a character that shells and make take as syntax";
    if (kind)
        pt_warn("the prefix holds %s: the env will run, but compiling against it will not work",
                kind);
}

bool pt_placement_check(const struct pt_placement *placement, bool is_dest_prefix,
                        const pt_entries *entries, struct pt_error *err)
{
    if (placement->prefix && !check_prefix(placement->prefix, is_dest_prefix, entries, err))
        return false;
    pt_each(map, &placement->maps) {
        if (!check_map(map, entries, err))
            return false;
        if (!is_dest_prefix && access(map->to, F_OK) < 0)
            pt_warn("%s is mapped to %s, which does not exist on this machine", map->from, map->to);
    }
    if (!check_maps_fit(placement, entries, err))
        return false;
    if (placement->prefix) {
        warn_of_characters(placement->prefix);
        warn_of_scripts(placement->prefix, entries);
        warn_of_json(placement->prefix, entries);
    }
    return true;
}
