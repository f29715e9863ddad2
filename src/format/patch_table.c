#include "ptpack/format/patch_table.h"

#include <stdlib.h>
#include <string.h>

#include "ptpack/format/layout.h"

void pt_patch_table_write(const pt_patch_table *table, struct pt_buffer *lines)
{
    pt_each(patch, table) {
        pt_auto(json) json_t *json = json_pack("{so sI}", "path", pt_json_text(patch->path), "size",
                                               (json_int_t)patch->size);
        if (!pt_equal(patch->from, patch->path))
            pt_json_set_text(json, "from", patch->from);
        pt_json_append_line(lines, json);
    }
}

static bool read_line(struct pt_arena *arena, const char *line, size_t size, pt_patch_table *table,
                      struct pt_error *err)
{
    pt_auto(json) json_t *json = pt_json_parse(line, size, PT_DAMAGED, err);
    if (!json)
        return false;
    struct pt_patch patch = { .path = pt_json_get_text(arena, json, "path"),
                              .offset = pt_patch_table_size(table) };
    patch.from = json_object_get(json, "from") ? pt_json_get_text(arena, json, "from") : patch.path;
    if (!patch.path || !patch.from || !pt_json_get_size(json, "size", &patch.size) ||
        patch.size > PT_PATCHED_LIMIT)
        return pt_fail(err, PT_DAMAGED, "malformed patch");
    if (table->count && strcmp(table->items[table->count - 1].path, patch.path) >= 0)
        return pt_fail(err, PT_DAMAGED, "%.500s is a duplicate or out of order", patch.path);
    pt_push(arena, table, patch);
    return true;
}

bool pt_patch_table_read(struct pt_arena *arena, const char *lines, size_t size,
                         pt_patch_table *table, struct pt_error *err)
{
    *table = (pt_patch_table){ 0 };
    for (size_t done = 0; done < size;) {
        const char *line = lines + done, *newline = memchr(line, '\n', size - done);
        if (!newline)
            return pt_fail(err, PT_DAMAGED, PT_PATCH_TABLE_PATH " is cut short");
        if (table->count == PT_ENTRY_LIMIT)
            return pt_fail(err, PT_DAMAGED, PT_PATCH_TABLE_PATH " has over %d entries",
                           PT_ENTRY_LIMIT);
        if (!read_line(arena, line, (size_t)(newline - line), table, err))
            return pt_wrap(err, PT_PATCH_TABLE_PATH ": line %zu", table->count + 1);
        done = (size_t)(newline - lines) + 1;
    }
    return true;
}

bool pt_may_patch(const struct pt_entry *entry, const struct pt_entry *source)
{
    if (entry->type != PT_ENTRY_FILE || !pt_entry_has_content(source))
        return false;
    /* Python may rewrite bytecode, so only bytecode, which can be dropped, may rely on it. */
    if (pt_entry_is_bytecode(source) && !pt_entry_is_bytecode(entry))
        return false;
    return entry->size <= PT_PATCHED_LIMIT && source->size <= PT_PATCHED_LIMIT;
}

bool pt_patch_table_resolve(pt_patch_table *table, const pt_entries *entries,
                            const pt_entries *base, struct pt_error *err)
{
    pt_each(patch, table) {
        patch->entry = pt_entries_find(entries, patch->path);
        patch->source = pt_entries_find(base, patch->from);
        if (!patch->entry || !patch->source || !pt_may_patch(patch->entry, patch->source))
            return pt_fail(err, PT_DAMAGED, "damaged: %.500s cannot be a patch against %.500s",
                           patch->path, patch->from);
    }
    return true;
}

static int compare_path(const void *path, const void *patch)
{
    return strcmp(path, ((const struct pt_patch *)patch)->path);
}

const struct pt_patch *pt_patch_table_find(const pt_patch_table *table, const char *path)
{
    if (!table->count)
        return NULL;
    return bsearch(path, table->items, table->count, sizeof *table->items, compare_path);
}

uint64_t pt_patch_table_size(const pt_patch_table *table)
{
    if (!table->count)
        return 0;
    const struct pt_patch *last = &table->items[table->count - 1];
    return last->offset + last->size;
}
