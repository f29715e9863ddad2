#include "conda_record.h"

#include <string.h>

#include "credentials.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

#define RECORD_LIMIT (512 * PT_MIB)

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/*
 * Only the hash in the package shows that a file had no placeholder: micromamba names none, and
 * has no such hash for a package without a paths.json.
 */
static bool read_claim(const json_t *row, struct pt_claim *claim)
{
    /* The installer wrote the other types. pixi gives their hashes as if they were packaged. */
    const char *type = text_at(row, "path_type");
    if (type && !pt_equal(type, "hardlink"))
        return false;
    const char *packaged = text_at(row, "sha256"), *installed = text_at(row, "sha256_in_prefix");
    const char *placeholder = text_at(row, "prefix_placeholder");
    claim->had_placeholder =
        (placeholder && *placeholder) || (installed && !pt_equal(packaged, installed));
    if (!installed && !claim->had_placeholder)
        installed = packaged;
    return pt_digest_from_hex(installed, &claim->sha256_in_prefix);
}

/* conda names a noarch package's files as they are in the package, not as they are installed. */
static const char *installed_path(struct pt_arena *arena, const char *path,
                                  const char *python_folder)
{
    if (!python_folder)
        return pt_strdup(arena, path);
    const char *script = pt_path_below(path, "python-scripts");
    if (script)
        return pt_path_join(arena, "bin", script);
    return pt_path_join(arena, pt_path_below(path, "site-packages") ? python_folder : "", path);
}

/* "lib/python3.12" for a noarch package, "" if it has only scripts, NULL for any other package. */
static const char *noarch_python_folder(struct pt_arena *arena, const json_t *json)
{
    if (!json_is_string(json_object_get(json, "noarch")) &&
        !json_is_object(json_object_get(json, "noarch")))
        return NULL;
    const json_t *names = json_object_get(json, "files");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *path = json_string_value(json_array_get(names, i));
        const char *end = path ? strstr(path, "/site-packages/") : NULL;
        if (end)
            return pt_memdup(arena, path, (size_t)(end - path));
    }
    return "";
}

static void read_row(struct pt_arena *arena, const json_t *row, const char *python_folder,
                     struct pt_conda_record *record)
{
    const char *path = json_is_string(row) ? json_string_value(row) : text_at(row, "_path");
    if (!path)
        return;
    struct pt_listed_file *file = pt_append(arena, &record->files);
    const char *type = text_at(row, "path_type");
    file->path = installed_path(arena, path, python_folder);
    if (!type)
        file->type = PT_LISTED_UNKNOWN;
    else if (pt_equal(type, "softlink"))
        file->type = PT_LISTED_SYMLINK;
    else
        file->type = PT_LISTED_FILE;
    file->has_claim = read_claim(row, &file->claim);
}

static void read_files(struct pt_arena *arena, const json_t *json, struct pt_conda_record *record)
{
    const json_t *rows = json_object_get(json_object_get(json, "paths_data"), "paths");
    const char *python_folder = noarch_python_folder(arena, json);
    for (size_t i = 0; i < json_array_size(rows); i++)
        read_row(arena, json_array_get(rows, i), python_folder, record);
    const json_t *names = json_object_get(json, "files");
    if (json_array_size(names) <= json_array_size(rows))
        return;

    /* `files` names more than `paths_data` describes, or the record is too old to have that. */
    pt_auto(arena) struct pt_arena *scratch = pt_arena_new();
    struct pt_table described = { 0 };
    pt_each(file, &record->files)
        pt_table_put(scratch, &described, file->path, file->path);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *name = json_array_get(names, i);
        if (!json_is_string(name) || !pt_table_get(&described, json_string_value(name)))
            read_row(arena, name, NULL, record);
    }
}

static bool read_record(struct pt_arena *arena, const json_t *json, struct pt_conda_record *record,
                        struct pt_error *err)
{
    record->package = (struct pt_package){
        .kind = PT_PACKAGE_CONDA,
        .name = pt_json_get_text(arena, json, "name"),
        .version = pt_json_get_text(arena, json, "version"),
        .build = pt_json_get_text(arena, json, "build"),
        .channel = pt_json_get_text(arena, json, "channel"),
        .subdir = pt_json_get_text(arena, json, "subdir"),
        .license = pt_json_get_text(arena, json, "license"),
    };
    if (!record->package.name || !record->package.version)
        return pt_fail(err, PT_FAILED, "the record lacks a name or a version");
    record->package.depends = pt_json_get_texts(arena, json, "depends");
    record->depends = pt_json_get_texts(arena, json, "depends");
    pt_each(spec, &record->depends)
        *spec = pt_memdup(arena, *spec, strcspn(*spec, " <>=!~["));
    read_files(arena, json, record);
    return true;
}

bool pt_conda_record_parse(struct pt_arena *arena, const char *text, struct pt_conda_record *record,
                           struct pt_error *err)
{
    record->clean_text = pt_cut_credentials(arena, text);
    if (record->clean_text)
        text = record->clean_text;
    pt_auto(json) json_t *json = pt_json_parse(text, strlen(text), PT_FAILED, err);
    return json && read_record(arena, json, record, err);
}

struct reading {
    struct pt_arena *arena;
    const char *prefix;
    pt_conda_records *records;
};

static bool read_one(void *context, size_t index, struct pt_error *err)
{
    const struct reading *reading = context;
    struct pt_conda_record *record = &reading->records->items[index];
    const char *path = pt_path_join(reading->arena, reading->prefix, record->path);
    pt_auto(buffer) struct pt_buffer text = { 0 };
    if (!pt_read_file(AT_FDCWD, path, RECORD_LIMIT, &text, err))
        return false;
    if (pt_conda_record_parse(reading->arena, text.bytes, record, err))
        return true;
    pt_error_prepend(err, "%s", path);
    return pt_hint(err, "Reinstall that package, or remove the file if it is no package's record.");
}

struct pt_loop *pt_conda_records_start(struct pt_arena *arena, const char *prefix,
                                       pt_conda_records *records, struct pt_error *err)
{
    pt_strings names;
    if (!pt_read_folder(arena, AT_FDCWD, pt_path_join(arena, prefix, "conda-meta"), &names, err))
        return NULL;
    pt_each(name, &names)
        if (**name != '.' && pt_ends_with(*name, ".json"))
            pt_append(arena, records)->path = pt_path_join(arena, "conda-meta", *name);
    struct reading *reading = pt_new(arena, struct reading);
    *reading = (struct reading){ arena, prefix, records };
    return pt_loop_start(records->count, read_one, reading);
}
