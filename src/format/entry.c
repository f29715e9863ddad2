#include "ptpack/format/entry.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "ptpack/format/layout.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"
#include "ptpack/util/table.h"

enum {
    LINES_PER_TASK = 1024,
    /* Parsing takes up to 80 times a line's size, so longer lines are read one at a time. */
    LONGEST_SHORT_LINE = 64 * 1024,
};

static const char *const type_names[] = {
    [PT_ENTRY_FILE] = "file",
    [PT_ENTRY_FOLDER] = "folder",
    [PT_ENTRY_SYMLINK] = "symlink",
    [PT_ENTRY_HARDLINK] = "hardlink",
};

bool pt_entry_has_content(const struct pt_entry *entry)
{
    return entry->type == PT_ENTRY_FILE || entry->type == PT_ENTRY_HARDLINK;
}

bool pt_entry_is_relocated(const struct pt_entry *entry)
{
    return entry->records.count || entry->claim_fields.count;
}

bool pt_entry_is_bytecode(const struct pt_entry *entry)
{
    return pt_ends_with(entry->path, ".pyc") && strstr(entry->path, "__pycache__/");
}

uint64_t pt_entries_size(const pt_entries *entries)
{
    uint64_t size = 0;
    pt_each(entry, entries)
        if ((*entry)->type == PT_ENTRY_FILE)
            size += (*entry)->size;
    return size;
}

uint64_t pt_entries_format(const pt_entries *entries)
{
    pt_each(entry, entries)
        pt_each(record, &(*entry)->records)
            if (record->kind == PT_RECORD_JSON || record->kind == PT_RECORD_SERIES)
                return 2;
    return 1;
}

static int compare_path(const void *path, const void *entry)
{
    return strcmp(path, (*(struct pt_entry *const *)entry)->path);
}

struct pt_entry *pt_entries_find(const pt_entries *entries, const char *path)
{
    if (!entries->count)
        return NULL;
    struct pt_entry **found =
        bsearch(path, entries->items, entries->count, sizeof *entries->items, compare_path);
    return found ? *found : NULL;
}

void pt_entry_write(const struct pt_entry *entry, struct pt_buffer *lines)
{
    pt_auto(json) json_t *json = json_pack("{so ss si sI}", "path", pt_json_text(entry->path),
                                           "type", type_names[entry->type], "mode",
                                           (int)entry->mode, "mtime", (json_int_t)entry->mtime);
    if (pt_entry_has_content(entry)) {
        json_object_set_new(json, "size", json_integer((json_int_t)entry->size));
        json_object_set_new(json, "sha256", pt_json_digest(&entry->sha256));
    }
    pt_json_set_text(json, "link", entry->link);
    pt_json_set_text(json, "package", entry->package);
    if (entry->records.count)
        json_object_set_new(json, "records", pt_records_to_json(&entry->records));
    if (entry->claim_fields.count)
        json_object_set_new(json, "claims", pt_claim_fields_to_json(&entry->claim_fields));
    pt_json_append_line(lines, json);
}

struct list_writing {
    const pt_entries *entries;
    struct pt_buffer *parts; /* one for each task */
};

static bool write_lines(void *context, size_t task, struct pt_error *err)
{
    (void)err;
    const struct list_writing *writing = context;
    size_t first = task * LINES_PER_TASK;
    for (size_t i = first; i < PT_MIN(first + LINES_PER_TASK, writing->entries->count); i++)
        pt_entry_write(writing->entries->items[i], &writing->parts[task]);
    return true;
}

bool pt_entries_write(const pt_entries *entries, struct pt_buffer *lines, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    size_t tasks = (entries->count + LINES_PER_TASK - 1) / LINES_PER_TASK;
    struct list_writing writing = { entries, pt_alloc(work, tasks * sizeof *writing.parts) };
    bool ok = pt_parallel(tasks, write_lines, &writing, err);
    for (size_t i = 0; i < tasks; i++) {
        pt_buffer_append(lines, writing.parts[i].bytes, writing.parts[i].size);
        pt_buffer_drop(&writing.parts[i]);
    }
    return ok;
}

static bool read_type(const json_t *json, enum pt_entry_type *type)
{
    for (size_t i = 0; i < PT_COUNT(type_names); i++) {
        if (pt_equal(json_string_value(json_object_get(json, "type")), type_names[i])) {
            *type = (enum pt_entry_type)i;
            return true;
        }
    }
    return false;
}

static bool read_fields(struct pt_arena *arena, const json_t *json, struct pt_entry *entry)
{
    uint64_t mode;
    if (!read_type(json, &entry->type) || !pt_json_get_size(json, "mode", &mode))
        return false;
    entry->mode = mode & 0777;
    entry->mtime = json_integer_value(json_object_get(json, "mtime"));
    entry->link = pt_json_get_text(arena, json, "link");
    entry->package = pt_json_get_text(arena, json, "package");
    bool is_link = entry->type == PT_ENTRY_SYMLINK || entry->type == PT_ENTRY_HARDLINK;
    if (is_link != (entry->link && *entry->link))
        return false;
    if (!pt_entry_has_content(entry))
        return true;
    return pt_json_get_size(json, "size", &entry->size) &&
           pt_json_get_digest(json, "sha256", &entry->sha256);
}

static bool read_entry(struct pt_arena *arena, const char *line, size_t size,
                       struct pt_entry *entry, struct pt_error *err)
{
    pt_auto(json) json_t *json = pt_json_parse(line, size, PT_DAMAGED, err);
    if (!json)
        return false;
    entry->path = pt_json_get_text(arena, json, "path");
    if (!entry->path || !read_fields(arena, json, entry))
        return pt_fail(err, PT_DAMAGED, "malformed entry");
    const json_t *records = json_object_get(json, "records");
    const json_t *claims = json_object_get(json, "claims");
    if (!records && !claims)
        return true;
    if (entry->type != PT_ENTRY_FILE && entry->type != PT_ENTRY_SYMLINK)
        return pt_fail(err, PT_DAMAGED, "%s cannot have records", entry->path);
    uint64_t extent = entry->link ? strlen(entry->link) : entry->size;
    return (pt_records_from_json(arena, records, extent, &entry->records, err) &&
            pt_claim_fields_from_json(arena, claims, entry->size, &entry->records,
                                      &entry->claim_fields, err)) ||
           pt_wrap(err, "%s", entry->path);
}

struct list_reading {
    struct pt_arena *arena;
    PT_VEC(const char *) task_starts;
    const char *end;
    pt_entries *entries;
    bool takes_long_lines; /* else only the short ones */
};

static bool read_lines(void *context, size_t task, struct pt_error *err)
{
    const struct list_reading *reading = context;
    const char *line = reading->task_starts.items[task];
    size_t first = task * LINES_PER_TASK;
    for (size_t i = first; i < PT_MIN(first + LINES_PER_TASK, reading->entries->count); i++) {
        const char *newline = memchr(line, '\n', (size_t)(reading->end - line));
        size_t size = (size_t)(newline - line);
        if (!reading->entries->items[i] &&
            (size > LONGEST_SHORT_LINE) == reading->takes_long_lines) {
            reading->entries->items[i] = pt_new(reading->arena, struct pt_entry);
            if (!read_entry(reading->arena, line, size, reading->entries->items[i], err))
                return pt_wrap(err, "line %zu", i + 1);
        }
        line = newline + 1;
    }
    return true;
}

static bool read_long_lines(struct list_reading *reading, struct pt_error *err)
{
    reading->takes_long_lines = true;
    for (size_t task = 0; task < reading->task_starts.count; task++)
        if (!read_lines(reading, task, err))
            return false;
    return true;
}

static const char *next_line(const char *line)
{
    return (const char *)rawmemchr(line, '\n') + 1;
}

static int compare_lines(const char *a, const char *b)
{
    return memcmp(a, b, (size_t)PT_MIN(next_line(a) - a, next_line(b) - b));
}

static struct pt_entry *copy_plain_entry(struct pt_arena *arena, const struct pt_entry *entry)
{
    struct pt_entry *copy = pt_new(arena, struct pt_entry);
    *copy = *entry;
    copy->path = pt_strdup(arena, entry->path);
    copy->link = entry->link ? pt_strdup(arena, entry->link) : NULL;
    copy->package = entry->package ? pt_strdup(arena, entry->package) : NULL;
    return copy;
}

/* Lines start with their paths, so they sort nearly as those do. One that is missed gets parsed. */
static void take_known_lines(struct pt_arena *arena, const char *line,
                             const struct pt_known_list *known, pt_entries *entries)
{
    const char *old_line = known->text->bytes;
    for (size_t i = 0, old = 0; i < entries->count && old < known->entries->count;) {
        int order = compare_lines(line, old_line);
        if (order == 0 && !pt_entry_is_relocated(known->entries->items[old]))
            entries->items[i] = copy_plain_entry(arena, known->entries->items[old]);
        if (order <= 0) {
            line = next_line(line);
            i++;
        }
        if (order >= 0) {
            old_line = next_line(old_line);
            old++;
        }
    }
}

static bool is_reserved(const char *path)
{
    static const char *const reserved[] = { PT_HEADER_PATH, PT_LIST_PATH, PT_MANIFEST_PATH,
                                            PT_TRAILER_PATH, PT_STATE_PATH };
    for (size_t i = 0; i < PT_COUNT(reserved); i++)
        if (pt_equal(path, reserved[i]))
            return true;
    return false;
}

/* `preceding` holds the entries before this one. Gives what is wrong, or NULL. */
static const char *find_defect(const pt_entries *preceding, const struct pt_table *folders,
                               const struct pt_entry *entry)
{
    if (strlen(entry->path) >= PATH_MAX)
        return "has too long a name";
    if (!pt_path_is_plain(entry->path))
        return "is absolute or leaves the tree";
    if (is_reserved(entry->path))
        return "has a reserved name";
    if (preceding->count && strcmp(preceding->items[preceding->count - 1]->path, entry->path) >= 0)
        return "is a duplicate or out of order";

    size_t name_offset = (size_t)(pt_path_name(entry->path) - entry->path);
    if (name_offset) {
        char parent[PATH_MAX];
        *(char *)mempcpy(parent, entry->path, name_offset - 1) = '\0';
        if (!pt_table_get(folders, parent))
            return "lies behind a symlink or in no folder";
    }
    if (entry->type != PT_ENTRY_HARDLINK)
        return NULL;
    const struct pt_entry *shared = pt_entries_find(preceding, entry->link);
    bool is_same = shared && shared->type == PT_ENTRY_FILE && !pt_entry_is_relocated(shared) &&
                   shared->size == entry->size && pt_digest_equal(&shared->sha256, &entry->sha256);
    return is_same ? NULL : "is a hard link to no like file in the tree";
}

static bool check_tree(const pt_entries *entries, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct pt_table folders = { 0 };
    for (size_t i = 0; i < entries->count; i++) {
        const pt_entries preceding = { .items = entries->items, .count = i };
        const struct pt_entry *entry = entries->items[i];
        const char *defect = find_defect(&preceding, &folders, entry);
        if (defect)
            return pt_fail(err, PT_DAMAGED, "the entry %.500s %s", entry->path, defect);
        if (entry->type == PT_ENTRY_FOLDER)
            pt_table_put(work, &folders, entry->path, entry);
    }
    return pt_table_get(&folders, PT_META_FOLDER) ||
           pt_fail(err, PT_DAMAGED, "no entry for the folder " PT_META_FOLDER);
}

bool pt_entries_read(struct pt_arena *arena, const char *lines, size_t size, pt_entries *entries,
                     struct pt_error *err)
{
    return pt_entries_read_after(arena, lines, size, NULL, entries, err);
}

bool pt_entries_read_after(struct pt_arena *arena, const char *lines, size_t size,
                           const struct pt_known_list *known, pt_entries *entries,
                           struct pt_error *err)
{
    if (size == 0 || lines[size - 1] != '\n')
        return pt_fail(err, PT_DAMAGED, PT_LIST_PATH " is cut short");
    struct list_reading reading = { .arena = arena, .end = lines + size, .entries = entries };
    size_t count = 0;
    for (const char *line = lines; line < reading.end; count++) {
        if (count == PT_ENTRY_LIMIT)
            return pt_fail(err, PT_DAMAGED, PT_LIST_PATH " has over %d entries", PT_ENTRY_LIMIT);
        if (count % LINES_PER_TASK == 0)
            pt_push(arena, &reading.task_starts, line);
        line = next_line(line);
    }
    *entries = (pt_entries){ pt_alloc(arena, count * sizeof *entries->items), count, count };
    if (known)
        take_known_lines(arena, lines, known, entries);
    if (!pt_parallel(reading.task_starts.count, read_lines, &reading, err) ||
        !read_long_lines(&reading, err) || !check_tree(entries, err))
        return pt_wrap(err, PT_LIST_PATH);
    return true;
}
