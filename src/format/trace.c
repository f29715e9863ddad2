#include "ptpack/format/trace.h"

#include <stdlib.h>
#include <string.h>

#include "ptpack/util/file.h"

static const char *const contact_kinds[] = {
    [PT_CONTACT_CONNECTION] = "connection",
    [PT_CONTACT_LOOKUP] = "lookup",
    [PT_CONTACT_PROXY] = "proxy",
};

const char *pt_contact_kind_name(enum pt_contact_kind kind)
{
    return contact_kinds[kind];
}

static struct pt_digest checksum(const json_t *json)
{
    pt_auto(heap) char *text = pt_allocated(json_dumps(json, JSON_COMPACT | JSON_SORT_KEYS));
    return pt_sha256(text, strlen(text));
}

static json_t *add_list(json_t *json, const char *key)
{
    json_t *list = json_array();
    json_object_set_new(json, key, list);
    return list;
}

static json_t *add_path(json_t *list, const char *path, const char *real)
{
    json_t *item = json_object();
    pt_json_set_text(item, "path", path);
    if (!pt_equal(path, real))
        pt_json_set_text(item, "real", real);
    json_array_append_new(list, item);
    return item;
}

static json_t *to_json(const struct pt_trace *trace)
{
    json_t *json = json_pack("{si so so so si sb sb}", "trace_format", PT_TRACE_FORMAT, "env",
                             pt_json_text(trace->env), "packages", pt_json_digest(&trace->packages),
                             "folder", pt_json_text(trace->folder), "status", trace->status,
                             "cut_short", trace->cut_short, "used_gpu", trace->used_gpu);
    json_t *list = add_list(json, "programs");
    pt_each(program, &trace->programs) {
        json_t *item = add_path(list, program->path, program->real);
        json_object_set_new(item, "interpreter", json_boolean(program->is_interpreter));
    }
    list = add_list(json, "libraries");
    pt_each(library, &trace->libraries) {
        json_t *item = add_path(list, library->path, library->real);
        pt_json_set_text(item, "program", library->program);
        json_object_set_new(item, "by_name", json_boolean(library->by_name));
    }
    list = add_list(json, "contacts");
    pt_each(contact, &trace->contacts)
        json_array_append_new(list, json_pack("{ss so so}", "kind", contact_kinds[contact->kind],
                                              "address", pt_json_text(contact->address), "program",
                                              pt_json_text(contact->program)));
    list = add_list(json, "read");
    pt_each(file, &trace->read)
        add_path(list, file->path, file->real);
    list = add_list(json, "listed");
    pt_each(folder, &trace->listed)
        add_path(list, folder->path, folder->real);
    json_object_set_new(json, "written", pt_json_texts(&trace->written));
    json_object_set_new(json, "unseen", pt_json_texts(&trace->unseen));
    return json;
}

static void write_value(struct pt_buffer *text, const char *before, const json_t *value)
{
    pt_auto(heap) char *line = pt_allocated(json_dumps(value, JSON_ENCODE_ANY));
    pt_buffer_printf(text, "%s%s", before, line);
}

/* An item to a line, for grep and diff. */
void pt_trace_format(const struct pt_trace *trace, struct pt_buffer *text)
{
    pt_auto(json) json_t *json = to_json(trace);
    const char *key;
    const json_t *value;
    pt_buffer_printf(text, "{\n");
    json_object_foreach(json, key, value) {
        pt_buffer_printf(text, "  \"%s\": ", key);
        for (size_t i = 0; i < json_array_size(value); i++)
            write_value(text, i ? ",\n    " : "[\n    ", json_array_get(value, i));
        if (json_array_size(value))
            pt_buffer_printf(text, "\n  ]");
        else
            write_value(text, "", value);
        pt_buffer_printf(text, ",\n");
    }
    struct pt_digest digest = checksum(json);
    pt_buffer_printf(text, "  \"sha256\": \"%s\"\n}\n", pt_digest_to_hex(&digest).text);
}

struct reader {
    struct pt_arena *arena;
    struct pt_trace *trace;
    struct pt_error *err;
};

static bool get_path(const struct reader *reader, const json_t *json, const char *key,
                     const char **path)
{
    *path = pt_json_get_text(reader->arena, json, key);
    if (!*path || **path != '/')
        return pt_fail(reader->err, PT_USAGE, "\"%s\" must be an absolute path", key);
    return true;
}

static bool get_paths(const struct reader *reader, const json_t *json, const char **path,
                      const char **real)
{
    return get_path(reader, json, "path", path) &&
           get_path(reader, json, json_object_get(json, "real") ? "real" : "path", real);
}

static bool get_flag(const struct reader *reader, const json_t *json, const char *key, bool *flag)
{
    const json_t *value = json_object_get(json, key);
    if (!json_is_boolean(value))
        return pt_fail(reader->err, PT_USAGE, "\"%s\" must be true or false", key);
    *flag = json_is_true(value);
    return true;
}

static bool take_program(const struct reader *reader, const json_t *item)
{
    struct pt_traced_program *program = pt_append(reader->arena, &reader->trace->programs);
    return get_paths(reader, item, &program->path, &program->real) &&
           get_flag(reader, item, "interpreter", &program->is_interpreter);
}

static bool take_library(const struct reader *reader, const json_t *item)
{
    struct pt_traced_library *library = pt_append(reader->arena, &reader->trace->libraries);
    return get_paths(reader, item, &library->path, &library->real) &&
           get_path(reader, item, "program", &library->program) &&
           get_flag(reader, item, "by_name", &library->by_name);
}

static bool take_contact(const struct reader *reader, const json_t *item)
{
    struct pt_traced_contact *contact = pt_append(reader->arena, &reader->trace->contacts);
    const char *name = json_string_value(json_object_get(item, "kind"));
    size_t kind = 0;
    while (kind < PT_COUNT(contact_kinds) && !pt_equal(name, contact_kinds[kind]))
        kind++;
    if (kind == PT_COUNT(contact_kinds))
        return pt_fail(reader->err, PT_USAGE, "\"kind\" must be connection, lookup or proxy");
    contact->kind = (enum pt_contact_kind)kind;
    contact->address = pt_json_get_text(reader->arena, item, "address");
    if (!contact->address)
        return pt_fail(reader->err, PT_USAGE, "\"address\" must be a string");
    return get_path(reader, item, "program", &contact->program);
}

static bool take_read(const struct reader *reader, const json_t *item)
{
    struct pt_traced_path *file = pt_append(reader->arena, &reader->trace->read);
    return get_paths(reader, item, &file->path, &file->real);
}

static bool take_listed(const struct reader *reader, const json_t *item)
{
    struct pt_traced_path *folder = pt_append(reader->arena, &reader->trace->listed);
    return get_paths(reader, item, &folder->path, &folder->real);
}

static bool take_plain_path(const struct reader *reader, const json_t *item, pt_strings *paths)
{
    const char *path = pt_json_as_text(reader->arena, item);
    if (!path || *path != '/')
        return pt_fail(reader->err, PT_USAGE, "it must be an absolute path");
    pt_push(reader->arena, paths, path);
    return true;
}

static bool take_written(const struct reader *reader, const json_t *item)
{
    return take_plain_path(reader, item, &reader->trace->written);
}

static bool take_unseen(const struct reader *reader, const json_t *item)
{
    return take_plain_path(reader, item, &reader->trace->unseen);
}

static bool take_list(const struct reader *reader, const json_t *json, const char *key,
                      bool (*take)(const struct reader *, const json_t *))
{
    const json_t *list = json_object_get(json, key), *item;
    if (!json_is_array(list))
        return pt_fail(reader->err, PT_USAGE, "\"%s\" must be a list", key);
    size_t i;
    json_array_foreach(list, i, item)
        if (!take(reader, item))
            return pt_wrap(reader->err, "item %zu of \"%s\"", i + 1, key);
    return true;
}

static bool take_all(const struct reader *reader, const json_t *json)
{
    struct pt_trace *trace = reader->trace;
    uint64_t format, status;
    if (!json_object_get(json, "trace_format"))
        return pt_fail(reader->err, PT_USAGE, "not a trace: it has no \"trace_format\"");
    if (!pt_json_get_size(json, "trace_format", &format) || format == 0)
        return pt_fail(reader->err, PT_USAGE, "\"trace_format\" must be a whole number, as 1");
    if (format > PT_TRACE_FORMAT)
        return pt_fail(reader->err, PT_USAGE, "it has format %llu, which needs a newer ptpack",
                       (unsigned long long)format);
    if (!pt_json_get_digest(json, "packages", &trace->packages))
        return pt_fail(reader->err, PT_USAGE, "\"packages\" must be 64 hex digits");
    if (!pt_json_get_size(json, "status", &status) || status > UINT8_MAX)
        return pt_fail(reader->err, PT_USAGE, "\"status\" must be a number from 0 to 255");
    trace->status = (int)status;
    return get_path(reader, json, "env", &trace->env) &&
           get_path(reader, json, "folder", &trace->folder) &&
           get_flag(reader, json, "cut_short", &trace->cut_short) &&
           get_flag(reader, json, "used_gpu", &trace->used_gpu) &&
           take_list(reader, json, "programs", take_program) &&
           take_list(reader, json, "libraries", take_library) &&
           take_list(reader, json, "contacts", take_contact) &&
           take_list(reader, json, "read", take_read) &&
           take_list(reader, json, "listed", take_listed) &&
           take_list(reader, json, "written", take_written) &&
           take_list(reader, json, "unseen", take_unseen);
}

/* A library that was taken out of the list would have its errors waived. */
static bool check_unedited(json_t *json, struct pt_error *err)
{
    struct pt_digest stated;
    if (!pt_json_get_digest(json, "sha256", &stated))
        return pt_fail(err, PT_USAGE, "\"sha256\" must be 64 hex digits");
    json_object_del(json, "sha256");
    struct pt_digest actual = checksum(json);
    if (!pt_digest_equal(&stated, &actual))
        return pt_fail(err, PT_USAGE, "it was edited or damaged: it does not match its \"sha256\"");
    return true;
}

static json_t *parse_object(const char *text, size_t size, struct pt_error *err)
{
    static const char mark[] = "\xef\xbb\xbf";
    if (!size || memchr(text, '\0', size)) {
        pt_error_set(err, PT_USAGE, size ? "it is UTF-16 or not text at all" : "it is empty");
        return NULL;
    }
    size_t skipped =
        size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    return pt_json_parse(text + skipped, size - skipped, PT_USAGE, err);
}

struct pt_trace *pt_trace_parse(struct pt_arena *arena, const char *text, size_t size,
                                struct pt_error *err)
{
    const struct reader reader = { arena, pt_new(arena, struct pt_trace), err };
    pt_auto(json) json_t *json = parse_object(text, size, err);
    if (json && take_all(&reader, json) && check_unedited(json, err))
        return reader.trace;
    pt_error_set_hint(err, "Record it again: ptpack trace ENV -- COMMAND...");
    return NULL;
}

struct pt_trace *pt_trace_read(struct pt_arena *arena, const char *path, struct pt_error *err)
{
    pt_auto(buffer) struct pt_buffer text = { 0 };
    if (!pt_read_file(AT_FDCWD, path, PT_TRACE_LIMIT, &text, err)) {
        err->status = PT_USAGE;
        return NULL;
    }
    struct pt_trace *trace = pt_trace_parse(arena, text.bytes, text.size, err);
    if (!trace)
        pt_error_prepend(err, "trace %s", path);
    return trace;
}
