#include "filter.h"

#include <stdatomic.h>
#include <string.h>

#include "ptpack/format/layout.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

struct pattern {
    struct pt_filter typed;
    const char *glob; /* without "./" before it or "/" after it */
    atomic_bool used;
};

struct pt_filters {
    PT_VEC(struct pattern) patterns;
    pt_filter_match last_include;
};

struct pt_filters *pt_filters_new(struct pt_arena *arena, const struct pt_env_options *options)
{
    struct pt_filters *filters = pt_new(arena, struct pt_filters);
    pt_each(filter, &options->filters) {
        struct pattern *pattern = pt_append(arena, &filters->patterns);
        pattern->typed = *filter;
        pattern->glob = pt_path_fold(arena, filter->glob);
        if (filter->include)
            filters->last_include = filters->patterns.count;
    }
    return filters;
}

static bool glob_matches(const char *glob, const struct pt_file *file)
{
    if (*glob == '/')
        return file->source && pt_glob_match(glob, file->source);
    const char *path = file->entry.path, *in_root = pt_path_below(path, file->root->place);
    if (in_root && *in_root && in_root != path && pt_glob_match(glob, in_root))
        return true;
    /* ".*" means the user's hidden files, not every root under our own hidden folder. */
    if (*glob == '.' && pt_path_below(path, PT_META_FOLDER) &&
        !pt_starts_with(glob, PT_META_FOLDER))
        return false;
    return *path && pt_glob_match(glob, path);
}

static bool matches(struct pattern *pattern, const struct pt_file *file)
{
    if (!glob_matches(pattern->glob, file))
        return false;
    pattern->used = true;
    return true;
}

pt_filter_match pt_filters_match(struct pt_filters *filters, const struct pt_file *file,
                                 pt_filter_match folder)
{
    pt_filter_match match = folder;
    for (size_t i = 0; i < filters->patterns.count; i++)
        if (matches(&filters->patterns.items[i], file))
            match = PT_MAX(match, i + 1);
    return match;
}

pt_filter_match pt_filters_match_from_root(struct pt_filters *filters, const struct pt_file *file)
{
    if (!filters->patterns.count)
        return 0;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_filter_match match = pt_filters_match(filters, file, 0);
    struct pt_file folder = { .root = file->root, .entry.path = file->entry.path };
    while (strlen(folder.entry.path) > strlen(file->root->place)) {
        folder.entry.path = pt_path_parent(arena, folder.entry.path);
        match = pt_filters_match(filters, &folder, match);
    }
    return match;
}

bool pt_filters_exclude(const struct pt_filters *filters, pt_filter_match match)
{
    return match && !filters->patterns.items[match - 1].typed.include;
}

bool pt_filters_may_include_below(const struct pt_filters *filters, pt_filter_match match)
{
    return filters->last_include > match;
}

bool pt_filters_ask_for(struct pt_filters *filters, const struct pt_file *file)
{
    pt_each(pattern, &filters->patterns)
        if (pattern->typed.include &&
            pt_equal(pt_path_name(pattern->glob), pt_path_name(file->entry.path)) &&
            matches(pattern, file))
            return true;
    return false;
}

void pt_filters_warn_of_unused(const struct pt_filters *filters)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_each(pattern, &filters->patterns)
        if (!pattern->used)
            pt_warn("--%s %s matches nothing", pattern->typed.include ? "include" : "exclude",
                    pt_shell_quote(arena, pattern->typed.glob));
}
