#include "ptpack/relocate/plan.h"

#include <string.h>

#include "ptpack/format/series.h"
#include "ptpack/relocate/render.h"
#include "ptpack/relocate/shebang.h"

enum {
    PLACEHOLDER_SIZE = 255,
    USUAL_STRING_SIZE = 4096,
    RECORDS_BEFORE_SERIES = 32,
};

/* Whether the hit is a path to rewrite, and no piece of something else. */
static bool should_rewrite(const struct pt_hit *hit, const char *installed_at)
{
    bool is_whole = hit->starts_path && hit->ends_name;
    if (hit->spelling == PT_SPELLING_JSON)
        return is_whole && hit->prefix->use == PT_PREFIX_REWRITTEN;
    if (!pt_hit_is_plain(hit))
        return false;
    if (!installed_at)
        return is_whole;
    const char *place = hit->prefix->parts.items[1];
    return pt_equal(*place ? place + 1 : place, installed_at) &&
           (is_whole || !hit->prefix->is_top_level);
}

void pt_plan_merge(struct pt_arena *arena, pt_records *records, const pt_records *more)
{
    if (!records->count) {
        *records = *more;
        return;
    }
    pt_records merged = { 0 };
    pt_each(record, records)
        pt_push(arena, &merged, *record);
    pt_each(record, more)
        if (!pt_records_overlap(records, record->offset, pt_record_end(record)))
            pt_push(arena, &merged, *record);
    pt_records_sort(&merged);
    *records = merged;
}

static bool plan_shebang(struct pt_arena *arena, const struct pt_file_search *search,
                         bool keep_form, pt_records *records, struct pt_error *err)
{
    if (!search->hits.count || search->hits.items[0].offset >= PT_SCRIPT_HEAD_SIZE)
        return true;
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    const char *head = pt_search_read(work, search, 0, PT_SCRIPT_HEAD_SIZE, err);
    struct pt_record record;
    if (head && pt_shebang_plan(arena, search->matcher, head, keep_form, &record))
        pt_push(arena, records, record);
    return head != NULL;
}

struct text_plan {
    struct pt_arena *arena;
    const char *installed_at;
    pt_records found;
    uint64_t end; /* of the last record */
    struct pt_series_writer *series;
};

static void pt_text_plan_drop(struct text_plan *plan)
{
    pt_series_writer_drop(&plan->series);
}

static bool plan_hit(void *context, const struct pt_hit *hit)
{
    struct text_plan *plan = context;
    if (hit->offset < plan->end || !should_rewrite(hit, plan->installed_at))
        return true;
    struct pt_record record = {
        .kind = hit->spelling == PT_SPELLING_JSON ? PT_RECORD_JSON : PT_RECORD_TEXT,
        .offset = hit->offset,
        .packed = hit->text,
        .parts = hit->prefix->parts,
    };
    plan->end = pt_record_end(&record);
    if (plan->found.count < RECORDS_BEFORE_SERIES) {
        if (record.kind == PT_RECORD_JSON)
            record.packed = pt_strdup(plan->arena, hit->text);
        pt_push(plan->arena, &plan->found, record);
        return true;
    }
    if (!plan->series)
        plan->series = pt_series_writer_new(plan->arena);
    pt_series_add(plan->series, &record);
    return true;
}

bool pt_plan_text(struct pt_arena *arena, const struct pt_file_search *search,
                  const char *installed_at, pt_records *records, struct pt_error *err)
{
    pt_auto(text_plan) struct text_plan plan = { .arena = arena, .installed_at = installed_at };
    /* A package's own trampoline stays, as it would in a fresh install. */
    if (!plan_shebang(arena, search, installed_at != NULL, &plan.found, err))
        return false;
    plan.end = plan.found.count ? pt_record_end(plan.found.items) : 0;
    if (!pt_search_each_hit(search, plan_hit, &plan, err))
        return false;
    if (plan.series)
        pt_push(arena, &plan.found, pt_series_finish(plan.series));
    pt_plan_merge(arena, records, &plan.found);
    return true;
}

/* The string at `offset`, cut at the limit for a padded record. */
static const char *read_string(struct pt_arena *arena, const struct pt_file_search *search,
                               uint64_t offset, struct pt_error *err)
{
    for (size_t limit = USUAL_STRING_SIZE;; limit *= 8) {
        pt_auto(arena) struct pt_arena *work = pt_arena_new();
        const char *string = pt_search_read(work, search, offset, limit, err);
        if (!string)
            return NULL;
        if (strlen(string) < limit || limit >= PT_PADDED_LENGTH_LIMIT)
            return pt_strdup(arena, string);
    }
}

/* The record for the string that starts at `first`, if each prefix in it was a placeholder. */
static struct pt_record describe_string(struct pt_arena *arena, const struct pt_file_search *search,
                                        const struct pt_hit *first, const char *installed_at,
                                        const char *string)
{
    struct pt_record record = { .kind = PT_RECORD_PADDED,
                                .offset = first->offset,
                                .max_length = strlen(string),
                                .packed = string };
    const struct pt_hit *last = search->hits.items + search->hits.count - 1;
    uint64_t end = first->offset + record.max_length;
    size_t uncut = 0;
    const char *place = "";
    for (const struct pt_hit *hit = first; hit <= last && hit->offset < end; hit++) {
        size_t at = hit->offset - first->offset;
        if (at < uncut || !pt_hit_is_plain(hit) || !should_rewrite(hit, installed_at))
            continue;
        pt_push(arena, &record.parts,
                pt_format(arena, "%s%.*s", place, (int)(at - uncut), string + uncut));
        record.max_length += PLACEHOLDER_SIZE - PT_MIN(hit->prefix->size, PLACEHOLDER_SIZE);
        place = hit->prefix->parts.items[1];
        uncut = PT_MIN(at + hit->prefix->size, end - first->offset);
    }
    pt_push(arena, &record.parts, pt_format(arena, "%s%s", place, string + uncut));
    return record;
}

bool pt_plan_padded(struct pt_arena *arena, const struct pt_file_search *search,
                    const char *installed_at, pt_records *records, struct pt_error *err)
{
    pt_records found = { 0 };
    uint64_t end = 0;
    pt_each(hit, &search->hits) {
        if (hit->offset < end || !pt_hit_is_plain(hit) || !should_rewrite(hit, installed_at))
            continue;
        const char *string = read_string(arena, search, hit->offset, err);
        if (!string)
            return false;
        struct pt_record record = describe_string(arena, search, hit, installed_at, string);
        if (record.max_length <= PT_PADDED_LENGTH_LIMIT &&
            pt_record_is_at(&record, &pt_as_packed, search->fd, record.offset))
            pt_push(arena, &found, record);
        end = hit->offset + strlen(string);
    }
    pt_plan_merge(arena, records, &found);
    return true;
}
