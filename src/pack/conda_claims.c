#include "conda_claims.h"

#include <string.h>

#include "conda_rows.h"
#include "ptpack/env/content.h"
#include "ptpack/relocate/render.h"
#include "ptpack/relocate/rewrite.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"

struct updating {
    const struct pt_env *env;
    const struct pt_placement *placement;
    pt_files conda_records;
    struct pt_table movable_by_sha256;
    bool *is_edited; /* for each of the conda records */
};

/* A value that is to be kept true. */
struct claim {
    struct pt_row_value value;
    enum pt_claim_kind kind;
    const char *digits;
    const struct pt_entry *follows; /* NULL if relocation never changes the value */
};

/* The work on one conda record. */
struct visit {
    const struct updating *updating;
    struct pt_arena *work;
    const char *text;
    const char *place;  /* of the folder that holds its conda-meta/ */
    const char *source; /* that folder on the laptop */
    PT_VEC(struct claim) claims;
};

struct measure {
    struct pt_digest sha256;
    uint64_t size;
};

static const char *raw_text(const struct visit *visit, struct pt_row_value value)
{
    return pt_memdup(visit->work, visit->text + value.offset, value.size);
}

static const char *path_of(const struct visit *visit, const struct pt_conda_row *row)
{
    const char *raw = raw_text(visit, row->path);
    if (!strchr(raw, '\\'))
        return raw;
    pt_auto(json) json_t *json =
        json_loads(pt_format(visit->work, "\"%s\"", raw), JSON_DECODE_ANY, NULL);
    return json ? pt_strdup(visit->work, json_string_value(json)) : raw;
}

static bool states_hash(const struct visit *visit, struct pt_row_value value,
                        const struct measure *measure)
{
    struct pt_digest stated;
    return pt_digest_from_hex(raw_text(visit, value), &stated) &&
           pt_digest_equal(&stated, &measure->sha256);
}

static bool states_size(const struct visit *visit, struct pt_row_value value,
                        const struct measure *measure)
{
    return pt_equal(raw_text(visit, value),
                    pt_claim_digits(visit->work, PT_CLAIM_SIZE, NULL, measure->size));
}

/* "sha256" is that of the file in the package, but an entry point is made when it is installed. */
static bool is_entry_point(const struct visit *visit, const struct pt_conda_row *row)
{
    return pt_ends_with(raw_text(visit, row->path_type), "_entry_point");
}

static struct pt_row_value installed_hash(const struct visit *visit, const struct pt_conda_row *row)
{
    if (!row->sha256_in_prefix.size && is_entry_point(visit, row))
        return row->sha256;
    return row->sha256_in_prefix;
}

static bool describes(const struct visit *visit, const struct pt_conda_row *row,
                      const struct measure *measure)
{
    struct pt_row_value hash = installed_hash(visit, row);
    return hash.size ? states_hash(visit, hash, measure)
                     : states_size(visit, row->size_in_bytes, measure);
}

/* Whether the row is about the file as it was installed, rather than as it is in the package. */
static bool is_about_installed(const struct visit *visit, const struct pt_conda_row *row)
{
    return row->sha256_in_prefix.size || is_entry_point(visit, row);
}

static bool is_conda_record(const struct pt_file *file)
{
    if (!file->root || file->entry.type != PT_ENTRY_FILE ||
        !pt_ends_with(file->entry.path, ".json"))
        return false;
    const char *place = file->root->place;
    const char *path = *place ? pt_path_below(file->entry.path, place) : file->entry.path;
    const char *name = path ? pt_path_below(path, "conda-meta") : NULL;
    return name && !strchr(name, '/');
}

static const struct pt_file *find_file(const struct visit *visit, const struct pt_conda_row *row,
                                       const char *path)
{
    const struct pt_env *env = visit->updating->env;
    const char *place = pt_path_join(visit->work, visit->place, path);
    const struct pt_file *file = pt_env_find(env, place);
    if (!file || file->entry.type == PT_ENTRY_SYMLINK)
        file = pt_env_resolve(env, visit->work, place, NULL);
    /* conda names a noarch package's files as they are in the package. */
    if (!file)
        file = pt_table_get(&visit->updating->movable_by_sha256,
                            raw_text(visit, installed_hash(visit, row)));
    return file && file->entry.type == PT_ENTRY_FILE && !is_conda_record(file) ? file : NULL;
}

/* Leaves a measure that no row describes if there is no such file. */
static bool measure_on_laptop(const char *path, struct measure *measure, struct pt_error *err)
{
    *measure = (struct measure){ .size = UINT64_MAX };
    pt_auto(fd) int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        return true;
    measure->size = (uint64_t)status.st_size;
    return pt_sha256_fd(fd, &measure->sha256, err) || pt_wrap(err, "%s", path);
}

static bool measure_in_archive(const struct pt_file *file, const struct pt_placement *placement,
                               struct measure *measure, struct pt_error *err)
{
    const struct pt_entry *entry = &file->entry;
    *measure = (struct measure){ entry->sha256, pt_relocated_size(entry, placement) };
    if (!pt_relocation_differs(entry, &pt_as_packed, placement))
        return true;
    pt_auto(fd) int fd = pt_file_open(file, err);
    if (fd < 0)
        return false;
    if (pt_relocated_digest(entry, fd, &pt_as_packed, placement, &measure->sha256, err))
        return true;
    err->status = PT_FAILED;
    return pt_wrap(err, "relocating %s", entry->path);
}

static void add_claim(struct visit *visit, struct pt_row_value value, enum pt_claim_kind kind,
                      const struct pt_entry *entry, const struct measure *measure)
{
    bool can_change = kind == PT_CLAIM_SIZE ? !pt_keeps_size(entry) : entry->records.count > 0;
    const char *digits = pt_claim_digits(visit->work, kind, &measure->sha256, measure->size);
    pt_push(visit->work, &visit->claims,
            (struct claim){ value, kind, digits, can_change ? entry : NULL });
}

static bool examine_row(struct visit *visit, const struct pt_conda_row *row, struct pt_error *err)
{
    if (!is_about_installed(visit, row))
        return true;
    const char *path = path_of(visit, row);
    const struct pt_file *file = find_file(visit, row, path);
    if (!file)
        return true;
    struct measure before = { file->entry.sha256, file->entry.size }, after;
    if (describes(visit, row, &before)) {
        if (!file->entry.records.count)
            return true;
    } else {
        /* Either we relinked or replaced it, or it was altered on the laptop and must stay so. */
        if (!measure_on_laptop(pt_path_join(visit->work, visit->source, path), &before, err))
            return false;
        if (!describes(visit, row, &before))
            return true;
    }

    if (!measure_in_archive(file, visit->updating->placement, &after, err))
        return false;
    if (states_hash(visit, row->sha256_in_prefix, &before))
        add_claim(visit, row->sha256_in_prefix, PT_CLAIM_SHA256, &file->entry, &after);
    if (is_entry_point(visit, row) && states_hash(visit, row->sha256, &before))
        add_claim(visit, row->sha256, PT_CLAIM_SHA256, &file->entry, &after);
    if (states_size(visit, row->size_in_bytes, &before))
        add_claim(visit, row->size_in_bytes, PT_CLAIM_SIZE, &file->entry, &after);
    return true;
}

static int by_offset(const void *a, const void *b)
{
    const struct claim *left = a, *right = b;
    return (left->value.offset > right->value.offset) - (left->value.offset < right->value.offset);
}

/* Returns whether the text has changed. */
static bool write_claims(struct visit *visit, struct pt_file *record)
{
    struct pt_arena *arena = visit->updating->env->arena;
    pt_auto(buffer) struct pt_buffer text = { 0 };
    size_t copied = 0;
    pt_sort(&visit->claims, by_offset);
    pt_each(claim, &visit->claims) {
        pt_buffer_append(&text, visit->text + copied, claim->value.offset - copied);
        if (claim->follows)
            pt_push(arena, &record->entry.claim_fields,
                    (struct pt_claim_field){ .kind = claim->kind,
                                             .offset = text.size,
                                             .packed = pt_strdup(arena, claim->digits),
                                             .path = claim->follows->path });
        pt_buffer_append(&text, claim->digits, strlen(claim->digits));
        copied = claim->value.offset + claim->value.size;
    }
    pt_buffer_append(&text, visit->text + copied, strlen(visit->text + copied));
    if (pt_equal(text.bytes, visit->text))
        return false;
    pt_file_set_text(record, pt_strdup(arena, text.bytes));
    record->entry.records = (pt_records){ 0 };
    return true;
}

static const char *read_text(struct pt_arena *arena, const struct pt_file *file,
                             struct pt_error *err)
{
    pt_auto(fd) int fd = pt_file_open(file, err);
    if (fd < 0)
        return NULL;
    char *text = pt_alloc(arena, file->entry.size + 1);
    bool is_read =
        pt_read_at(fd, text, file->entry.size, 0, err) || pt_wrap(err, "%s", file->entry.path);
    return pt_file_check_unchanged(file, fd, err) && is_read ? text : NULL;
}

static bool update_record(void *context, size_t index, struct pt_error *err)
{
    const struct updating *updating = context;
    struct pt_file *record = updating->conda_records.items[index];
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct visit visit = { .updating = updating,
                           .work = work,
                           .text = read_text(work, record, err),
                           .place = record->root->place,
                           .source = record->root->source };
    if (!visit.text)
        return false;
    pt_conda_rows rows = pt_conda_rows_find(work, visit.text);
    pt_each(row, &rows)
        if (!examine_row(&visit, row, err))
            return false;
    if (visit.claims.count && strlen(visit.text) == record->entry.size)
        updating->is_edited[index] = write_claims(&visit, record);
    return true;
}

bool pt_update_conda_claims(struct pt_env *env, const struct pt_placement *placement,
                            pt_files *edited, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct updating updating = { .env = env, .placement = placement };
    pt_each(item, &env->files) {
        struct pt_file *file = *item;
        if (is_conda_record(file))
            pt_push(work, &updating.conda_records, file);
        else if (file->entry.type == PT_ENTRY_FILE && file->entry.records.count && file->package)
            pt_table_put(work, &updating.movable_by_sha256,
                         pt_strdup(work, pt_digest_to_hex(&file->entry.sha256).text), file);
    }
    size_t count = updating.conda_records.count;
    updating.is_edited = pt_alloc(work, count * sizeof *updating.is_edited);
    if (!pt_parallel(count, update_record, &updating, err))
        return false;
    *edited = (pt_files){ 0 };
    for (size_t i = 0; i < count; i++)
        if (updating.is_edited[i])
            pt_push(env->arena, edited, updating.conda_records.items[i]);
    return true;
}
