#include "records_repack.h"

#include <string.h>

#include "ptpack/bundle/tree.h"
#include "ptpack/format/layout.h"
#include "ptpack/relocate/plan.h"
#include "ptpack/relocate/render.h"
#include "ptpack/relocate/rewrite.h"
#include "ptpack/relocate/temp_name.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

static struct pt_repack *read_tree(const struct pt_env *env, const char *path, struct pt_error *err)
{
    pt_auto(tree) struct pt_tree *tree = pt_tree_open(env->arena, path, NULL, err);
    if (!tree)
        return NULL;
    struct pt_repack *repack = pt_new(env->arena, struct pt_repack);
    *repack = (struct pt_repack){
        .place = "", .old_place = "", .entries = tree->entries, .roots = tree->manifest.roots
    };
    if (pt_tree_read_state(tree, &repack->state, err))
        return repack;
    pt_error_prepend(err, "%s", path);
    return NULL;
}

static bool read_own_tree(const struct pt_env *env, pt_repacks *repacks, struct pt_matcher *matcher,
                          struct pt_error *err)
{
    struct pt_repack *repack = read_tree(env, env->prefix, err);
    if (!repack)
        return false;
    bool has_temp_files = false;
    pt_each(file, &env->files)
        has_temp_files |= pt_is_temp_name((*file)->entry.path);
    if (has_temp_files || repack->state.unfinished.count) {
        pt_error_set(err, PT_FAILED, "%s: a move was begun and not finished", env->prefix);
        return pt_hint(err, "To finish it, run: ptunpack relocate %s",
                       pt_shell_quote(env->arena, env->prefix));
    }
    pt_matcher_add_state(env->arena, matcher, &repack->state, &repack->roots);
    pt_each(past, &repack->state.past)
        if (past->prefix)
            pt_matcher_add_past_prefix(env->arena, matcher, past->prefix);
    pt_push(env->arena, repacks, repack);
    return true;
}

/* A venv's base, for one, may be another tree, or the base that travelled in another tree. */
static void read_other_tree(const struct pt_env *env, const struct pt_root *root,
                            pt_repacks *repacks, struct pt_matcher *matcher)
{
    struct pt_arena *arena = env->arena;
    const char *inner = strstr(root->source, "/" PT_ROOTS_FOLDER "/");
    const char *path =
        inner ? pt_memdup(arena, root->source, (size_t)(inner - root->source)) : root->source;
    if (pt_equal(path, env->prefix) || !pt_is_tree(path))
        return;
    struct pt_error ignored; /* without its records, its files are searched and named as any are */
    struct pt_repack *repack = read_tree(env, path, &ignored);
    if (!repack)
        return;
    repack->place = root->place;
    repack->old_place = inner ? inner + 1 : "";
    if (repack->state.current.prefix)
        pt_matcher_add(arena, matcher,
                       pt_path_join(arena, repack->state.current.prefix, repack->old_place),
                       root->place);
    pt_push(arena, repacks, repack);
}

bool pt_repack_read_records(const struct pt_env *env, pt_repacks *repacks,
                            struct pt_matcher *matcher, struct pt_error *err)
{
    *repacks = (pt_repacks){ 0 };
    for (size_t i = 1; i < env->roots.count; i++)
        read_other_tree(env, env->roots.items[i], repacks, matcher);
    if (env->unpacked_from && !read_own_tree(env, repacks, matcher, err))
        return false;
    pt_each(repack, repacks)
        pt_each(root, &(*repack)->roots)
            pt_each(name, &(*root)->old_prefixes)
                pt_matcher_add_past_prefix(env->arena, matcher, *name);
    return true;
}

/* Makes parts that lead into the root lead to its new place; false if any leads elsewhere. */
static bool move_parts(struct pt_arena *arena, const struct pt_repack *repack, pt_strings *parts)
{
    if (!*repack->place)
        return true;
    const char *old = *repack->old_place ? pt_format(arena, "/%s", repack->old_place) : "";
    pt_strings moved = { 0 };
    pt_push(arena, &moved, parts->items[0]);
    for (size_t i = 1; i < parts->count; i++) {
        if (!pt_starts_with(parts->items[i], old))
            return false;
        pt_push(arena, &moved,
                pt_format(arena, "/%s%s", repack->place, parts->items[i] + strlen(old)));
    }
    *parts = moved;
    return true;
}

/* Makes a record that is relocated for `placement` as if it had been packed like that. */
static bool rebase_record(struct pt_arena *arena, const struct pt_repack *repack,
                          const struct pt_placement *placement, struct pt_record *record)
{
    if (record->series) {
        struct pt_series *series = pt_new(arena, struct pt_series);
        *series = *record->series;
        series->forms.items = (struct pt_form *)pt_memdup(
            arena, series->forms.items, series->forms.count * sizeof *series->forms.items);
        series->forms.capacity = series->forms.count;
        record->series = series;
        pt_each(form, &series->forms)
            if (!rebase_record(arena, repack, placement, &form->record))
                return false;
        return true;
    }
    pt_auto(buffer) struct pt_buffer string = { 0 };
    pt_render_string(record, placement, &string);
    record->parts = pt_mapped_parts(arena, record, placement, NULL);
    record->packed = pt_strdup(arena, string.bytes);
    return move_parts(arena, repack, &record->parts);
}

static bool rebase(struct pt_arena *arena, const struct pt_repack *repack,
                   const struct pt_placement *placement, const pt_records *records,
                   pt_records *rebased)
{
    uint64_t old_end = 0, new_end = 0;
    pt_each(record, records) {
        struct pt_record now = *record;
        if (!rebase_record(arena, repack, placement, &now))
            return false;
        now.offset = new_end + (record->offset - old_end);
        pt_push(arena, rebased, now);
        old_end = pt_record_end(record);
        new_end = pt_record_end(&now);
    }
    return true;
}

/* Editing an ELF file may have moved its padded strings. */
static pt_records find_in_copy(struct pt_arena *arena, const pt_records *records,
                               const struct pt_file_search *copy)
{
    pt_records found = { 0 };
    uint64_t end = 0;
    pt_each(hit, &copy->hits) {
        pt_each(record, records) {
            if (record->kind != PT_RECORD_PADDED)
                continue;
            struct pt_record moved = *record;
            size_t lead = strlen(record->parts.items[0]);
            moved.offset = hit->offset - lead;
            if (hit->offset >= end + lead &&
                pt_record_is_at(&moved, &pt_as_packed, copy->fd, moved.offset)) {
                pt_push(arena, &found, moved);
                end = pt_record_end(&moved);
            }
        }
    }
    return found;
}

static bool find_source_placement(const struct pt_repack *repack, const struct pt_entry *old,
                                  const struct pt_file *file, const struct pt_placement **placement,
                                  struct pt_error *err)
{
    pt_auto(fd) int fd = open(file->source, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return pt_fail_errno(err, "opening");
    return pt_find_placement(old, fd, &repack->state, placement, err);
}

/* The env's own tree comes last, as it holds all places. */
static const struct pt_repack *tree_of(const pt_repacks *repacks, const struct pt_file *file)
{
    pt_each(repack, repacks)
        if (!*(*repack)->place || pt_path_below(file->entry.path, (*repack)->place))
            return *repack;
    return NULL;
}

bool pt_repack_reuse_records(struct pt_arena *arena, const pt_repacks *repacks,
                             struct pt_file *file, const struct pt_file_search *search,
                             bool *reused, struct pt_error *err)
{
    *reused = false;
    const struct pt_repack *repack = tree_of(repacks, file);
    if (!repack || file->content || !file->source)
        return true;
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    const char *below =
        *repack->place ? pt_path_below(file->entry.path, repack->place) : file->entry.path;
    const struct pt_entry *old =
        pt_entries_find(&repack->entries, pt_path_join(work, repack->old_place, below));
    /* Claim fields may have shifted the records, and a conda record is plain text anyway. */
    if (!old || !pt_entry_has_content(old) || !old->records.count || old->claim_fields.count)
        return true;
    const struct pt_placement *placement;
    if (!find_source_placement(repack, old, file, &placement, err))
        return false;
    pt_records records = { 0 };
    if (!placement || !rebase(arena, repack, placement, &old->records, &records))
        return true;
    if (file->copy)
        records = find_in_copy(arena, &records, search);
    pt_plan_merge(arena, &file->entry.records, &records);
    *reused = true;
    return true;
}
