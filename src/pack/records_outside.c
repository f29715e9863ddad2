#include "records_outside.h"

#include <string.h>

#include "ptpack/format/series.h"
#include "ptpack/relocate/plan.h"
#include "ptpack/util/path.h"

#define LONGEST_SCRIPT PT_MIB
#define PATH_ENDS "\t\n\r\"'`:;,()<>|&$\\{}*?["

bool pt_is_activation_file(const char *path)
{
    static const char *const places[] = {
        ".ptpack/shell/variables.sh", "conda-meta/state",     "etc/conda/activate.d",
        "etc/conda/deactivate.d",     "etc/conda/env_vars.d", "bin/activate.venv",
    };
    for (size_t i = 0; i < PT_COUNT(places); i++)
        if (pt_path_below(path, places[i]))
            return true;
    return false;
}

static void add_record(struct pt_arena *arena, pt_records *records, uint64_t offset,
                       const char *packed, const char *path)
{
    struct pt_record record = { .kind = PT_RECORD_OUTSIDE, .offset = offset, .packed = packed };
    pt_push(arena, &record.parts, path);
    pt_push(arena, records, record);
}

static bool follows_quote(const char *line, const char *at)
{
    return at > line && (at[-1] == '"' || at[-1] == '\'');
}

/* In "$PREFIX"/lib the path goes on after the quote. */
static bool starts_path(const char *line, const char *at)
{
    if (follows_quote(line, at) && at - line > 1 && !strchr(" \t=:([,", at[-2]) &&
        !pt_starts_path(line, at - 1, true))
        return false;
    return at[1] != '/' && pt_starts_path(line, at, true);
}

/* Spaces belong to a path only in quotes that hold nothing else. */
static size_t path_size(const char *line, const char *at)
{
    size_t size = strcspn(at, PATH_ENDS);
    bool is_alone = follows_quote(line, at) && at[size] == at[-1] && !memmem(at, size, " /", 2) &&
                    !memmem(at, size, " -", 2);
    return is_alone ? size : strcspn(at, " " PATH_ENDS);
}

static bool is_worth_mapping(const char *path)
{
    return path[1] && !pt_path_below(path, "/dev") && !pt_path_below(path, "/proc") &&
           !pt_path_below(path, "/sys");
}

static void plan_line(struct pt_arena *arena, const char *line, uint64_t offset, pt_records *found)
{
    if (line[strspn(line, " \t")] == '#')
        return;
    for (const char *at = line; (at = strchr(at, '/'));) {
        size_t size = starts_path(line, at) ? path_size(line, at) : 1;
        const char *path = size > 1 ? pt_memdup(arena, at, size) : "/";
        if (is_worth_mapping(path))
            add_record(arena, found, offset + (uint64_t)(at - line), path, path);
        at += size;
    }
}

bool pt_plan_outside_paths(struct pt_arena *arena, const struct pt_file_search *search,
                           pt_records *records, struct pt_error *err)
{
    if (!search->is_text || search->size > LONGEST_SCRIPT)
        return true;
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    const char *text = pt_search_read(work, search, 0, LONGEST_SCRIPT, err);
    if (!text)
        return false;
    pt_records found = { 0 };
    pt_strings lines = pt_split(work, text, '\n');
    uint64_t offset = 0;
    pt_each(line, &lines) {
        plan_line(arena, *line, offset, &found);
        offset += strlen(*line) + 1;
    }
    pt_records_expand(arena, records);
    pt_plan_merge(arena, records, &found);
    return true;
}

/* NULL if the link stays in the roots, or leaves them only through another link. */
static const char *outside_target(const struct pt_env *env, const struct pt_file *link)
{
    const char *target = link->entry.link, *outside = NULL;
    /* Those into a root are relative by now. */
    if (*target == '/')
        return target;
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    if (!link->source || pt_env_resolve(env, work, link->entry.path, &outside) || !outside)
        return NULL;
    target = pt_path_fold(work, pt_path_join(work, pt_path_parent(work, link->source), target));
    return pt_equal(target, pt_path_fold(work, outside)) ? pt_strdup(env->arena, target) : NULL;
}

void pt_plan_outside_link(const struct pt_env *env, struct pt_file *link)
{
    const char *target = outside_target(env, link);
    if (target && !link->entry.records.count)
        add_record(env->arena, &link->entry.records, 0, link->entry.link, target);
}
