#include "portable.h"

#include <string.h>

#include "portable_text.h"
#include "ptpack/env/content.h"
#include "ptpack/relocate/render.h"
#include "ptpack/relocate/rewrite.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

/* Of a larger script, only the start is looked at. */
#define LONGEST_TEXT (4 * PT_MIB)

static int by_offset(const void *a, const void *b)
{
    const struct pt_respelling *left = a, *right = b;
    return (left->record.offset > right->record.offset) -
           (left->record.offset < right->record.offset);
}

static bool write_copy(const struct pt_entry *edits, const struct pt_file *file, const char *path,
                       struct pt_error *err)
{
    pt_auto(fd) int source = pt_file_open(file, err);
    if (source < 0)
        return false;
    pt_auto(fd) int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (copy < 0)
        return pt_fail_errno(err, "creating %s", path);
    if (pt_rewrite(edits, source, &pt_as_packed, copy, &(struct pt_placement){ .prefix = "/" },
                   err) &&
        pt_close(&copy, err))
        return true;
    err->status = PT_FAILED;
    return pt_wrap(err, "%s", file->entry.path);
}

/* Has the file packed with the new spellings, from a copy at `path`. */
static bool adopt(struct pt_arena *arena, struct pt_file *file, pt_respellings *respellings,
                  const char *path, struct pt_error *err)
{
    /* The record engine does the editing: an edit is a record with a single part. */
    struct pt_entry edits = file->entry;
    edits.records = (pt_records){ 0 };
    pt_records records = { 0 };
    uint64_t old_end = 0, new_end = 0;
    pt_sort(respellings, by_offset);
    pt_each(each, respellings) {
        struct pt_record record = each->record, edit = each->record;
        record.packed = each->packed ?: record.packed;
        record.offset = new_end + (record.offset - old_end);
        old_end = pt_record_end(&each->record);
        new_end = pt_record_end(&record);
        pt_push(arena, &records, record);
        edit.kind = pt_record_is_padded(&edit) ? PT_RECORD_PADDED : PT_RECORD_TEXT;
        edit.parts = (pt_strings){ 0 };
        pt_push(arena, &edit.parts, record.packed);
        pt_push(arena, &edits.records, edit);
    }
    if (!write_copy(&edits, file, path, err))
        return false;
    file->entry.size = new_end + (file->entry.size - old_end);
    file->entry.records = records;
    file->content = NULL;
    file->copy = path;
    file->hashed = false;
    return pt_file_hash(file, err);
}

static bool respell_text(const struct pt_env *env, const struct pt_file *file,
                         pt_respellings *respellings, struct pt_unportable *unportable,
                         struct pt_error *err)
{
    pt_auto(fd) int fd = pt_file_open(file, err);
    if (fd < 0)
        return false;
    const pt_records *records = &file->entry.records;
    uint64_t size = PT_MIN(file->entry.size, LONGEST_TEXT);
    if (records->count)
        size = PT_MAX(size, pt_record_end(&records->items[records->count - 1]));
    pt_auto(heap) char *text = pt_malloc(size + 1);
    if (!pt_read_at(fd, text, size, 0, err))
        return pt_wrap(err, "%s", file->entry.path);
    text[size] = '\0';
    pt_respell_portably(env, file, text, respellings, unportable);
    return true;
}

/* As conda-pack does: such a path is right for a job that stays in the folder where it starts. */
static bool spell_relatively(struct pt_arena *arena, const struct pt_file *file, const char *prefix,
                             pt_respellings *respellings, struct pt_error *err)
{
    pt_auto(buffer) struct pt_buffer string = { 0 };
    pt_each(each, respellings) {
        if (each->packed || each->record.parts.count < 2)
            continue;
        pt_render_string(&each->record, &(struct pt_placement){ .prefix = prefix }, &string);
        if (pt_record_is_padded(&each->record) && string.size > each->record.max_length)
            return pt_fail(err, PT_FAILED, "the prefix is too long for %s: %s", file->entry.path,
                           prefix);
        each->packed = pt_strdup(arena, string.bytes);
    }
    return true;
}

static bool can_respell(const struct pt_file *file)
{
    /* conda's records are planned again afterwards, and a series is data. */
    if (file->entry.type != PT_ENTRY_FILE || pt_glob_match("*conda-meta/*.json", file->entry.path))
        return false;
    pt_each(record, &file->entry.records)
        if (record->series)
            return false;
    return true;
}

static bool is_changed(const pt_respellings *respellings)
{
    pt_each(each, respellings)
        if (each->packed && !pt_equal(each->packed, each->record.packed))
            return true;
    return false;
}

bool pt_make_portable(struct pt_env *env, const struct pt_export *export, const char *scratch,
                      struct pt_error *err)
{
    struct pt_arena *arena = env->arena;
    struct pt_unportable unportable = { 0 };
    for (size_t i = 0; i < env->files.count; i++) {
        struct pt_file *file = env->files.items[i];
        if (!can_respell(file))
            continue;
        pt_respellings respellings = { 0 };
        pt_each(record, &file->entry.records)
            pt_push(arena, &respellings, (struct pt_respelling){ .record = *record });
        if (pt_may_be_portable(file) && !respell_text(env, file, &respellings, &unportable, err))
            return false;
        if (export->relative_prefix &&
            !spell_relatively(arena, file, export->relative_prefix, &respellings, err))
            return false;
        if (respellings.count && respellings.items[0].record.kind == PT_RECORD_SHEBANG &&
            !respellings.items[0].packed)
            pt_push(arena, &unportable.bound, file->entry.path);
        if (is_changed(&respellings) &&
            !adopt(arena, file, &respellings, pt_format(arena, "%s/portable-%zu", scratch, i), err))
            return false;
    }
    if (unportable.bound.count && !export->relative_prefix)
        pt_warn("%zu script%s will work only after bin/conda-unpack, or with --dest-prefix: %s",
                unportable.bound.count, pt_plural(unportable.bound.count),
                pt_name_some(arena, &unportable.bound));
    if (unportable.searching.count)
        pt_warn("%zu script%s will start the host's interpreter unless the env is activated: %s",
                unportable.searching.count, pt_plural(unportable.searching.count),
                pt_name_some(arena, &unportable.searching));
    return true;
}
