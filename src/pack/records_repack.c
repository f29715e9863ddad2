#include "records_repack.h"

#include <string.h>

#include "ptpack/bundle/tree.h"
#include "ptpack/relocate/plan.h"
#include "ptpack/relocate/render.h"
#include "ptpack/relocate/rewrite.h"
#include "ptpack/relocate/temp_name.h"
#include "ptpack/util/file.h"

bool pt_repack_read_records(const struct pt_env *env, struct pt_repack *repack,
                            struct pt_matcher *matcher, struct pt_error *err)
{
    *repack = (struct pt_repack){ 0 };
    if (!env->unpacked_from)
        return true;
    pt_auto(tree) struct pt_tree *tree = pt_tree_open(env->arena, env->prefix, NULL, err);
    if (!tree)
        return false;
    if (!pt_tree_read_state(tree, &repack->state, err))
        return pt_wrap(err, "%s", env->prefix);
    bool has_temp_files = false;
    pt_each(file, &env->files)
        has_temp_files |= pt_is_temp_name((*file)->entry.path);
    if (has_temp_files || repack->state.unfinished.count) {
        pt_error_set(err, PT_FAILED, "%s: a move was begun and not finished", env->prefix);
        return pt_hint(err, "To finish it, run: ptunpack relocate %s",
                       pt_shell_quote(env->arena, env->prefix));
    }
    repack->entries = tree->entries;
    pt_matcher_add_state(env->arena, matcher, &repack->state, &tree->manifest.roots);
    return true;
}

/* The records of a file that is relocated for `placement`, as if it had been packed like that. */
static pt_records rebase(struct pt_arena *arena, const pt_records *records,
                         const struct pt_placement *placement)
{
    pt_auto(buffer) struct pt_buffer string = { 0 };
    pt_records rebased = { 0 };
    uint64_t old_end = 0, new_end = 0;
    const char *packed = NULL;
    pt_each(record, records) {
        pt_render_string(record, placement, &string);
        if (!pt_equal(packed, string.bytes))
            packed = pt_strdup(arena, string.bytes);
        struct pt_record *now = pt_append(arena, &rebased);
        *now = *record;
        now->offset = new_end + (record->offset - old_end);
        now->packed = packed;
        now->parts = pt_mapped_parts(arena, record, placement, NULL);
        old_end = pt_record_end(record);
        new_end = pt_record_end(now);
    }
    return rebased;
}

/* Editing an ELF file may have moved its padded strings. */
static pt_records find_in_copy(struct pt_arena *arena, const pt_records *records,
                               const struct pt_file_search *copy)
{
    pt_records found = { 0 };
    uint64_t end = 0;
    pt_each(hit, &copy->hits) {
        pt_each(record, records) {
            struct pt_record moved = *record;
            size_t lead = strlen(record->parts.items[0]);
            moved.offset = hit->offset - lead;
            if (record->kind == PT_RECORD_PADDED && hit->offset >= end + lead &&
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

bool pt_repack_reuse_records(struct pt_arena *arena, const struct pt_repack *repack,
                             struct pt_file *file, const struct pt_file_search *search,
                             bool *is_intact, struct pt_error *err)
{
    const struct pt_entry *old = pt_entries_find(&repack->entries, file->entry.path);
    *is_intact = false;
    if (!old || !pt_entry_has_content(old) || file->content || !file->source)
        return true;
    /* Claim fields may have shifted the records, and a conda record is plain text anyway. */
    if (old->claim_fields.count)
        return true;
    if (!old->records.count) {
        *is_intact = pt_digest_equal(&old->sha256, &search->sha256);
        return true;
    }
    const struct pt_placement *placement;
    if (!find_source_placement(repack, old, file, &placement, err))
        return false;
    *is_intact = placement != NULL;
    if (*is_intact) {
        pt_records records = rebase(arena, &old->records, placement);
        if (file->copy)
            records = find_in_copy(arena, &records, search);
        pt_plan_merge(arena, &file->entry.records, &records);
    }
    return true;
}
