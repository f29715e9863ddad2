/* The needs of a bundle are untrusted: every value is checked for its type, and every position. */
#include <string.h>

#include "needs_fields.h"
#include "ptpack/format/needs.h"

struct reader {
    struct pt_arena *arena;
    struct pt_needs *needs;
    pt_packages packages;
    const char *bad_key; /* the innermost whose value was refused */
};

static bool read_struct(struct reader *reader, const struct pt_field *fields, const json_t *json,
                        void *base);

/* SIZE_MAX, which no list reaches, for anything but a whole number from zero up. */
static size_t position_in(const json_t *json)
{
    return json_is_integer(json) && json_integer_value(json) >= 0 ? (size_t)json_integer_value(json)
                                                                  : SIZE_MAX;
}

static const struct pt_object *object_at(const struct reader *reader, size_t position)
{
    return position < reader->needs->objects.count ? reader->needs->objects.items[position] : NULL;
}

static const struct pt_package *package_at(const struct reader *reader, size_t position)
{
    return position < reader->packages.count ? reader->packages.items[position] : NULL;
}

static bool read_texts(struct pt_arena *arena, const json_t *json, pt_strings *texts)
{
    size_t i;
    const json_t *item;
    json_array_foreach(json, i, item) {
        const char *text = pt_json_as_text(arena, item);
        if (!text)
            return false;
        pt_push(arena, texts, text);
    }
    return json_is_array(json);
}

static bool read_scopes(struct pt_arena *arena, const json_t *json, pt_scopes *scopes)
{
    size_t i;
    const json_t *item;
    json_array_foreach(json, i, item)
        if (!read_texts(arena, item, pt_append(arena, scopes)))
            return false;
    return json_is_array(json);
}

static bool read_choice(const json_t *json, const char *const *choices, unsigned *choice)
{
    for (*choice = 0; choices[*choice]; ++*choice)
        if (pt_equal(json_string_value(json), choices[*choice]))
            return true;
    return false;
}

static bool read_structs(struct reader *reader, const struct pt_field *field, const json_t *json,
                         void *member)
{
    size_t count = json_array_size(json);
    /* A struct takes far more memory than a number does. */
    for (size_t i = 0; i < count; i++)
        if (!json_is_object(json_array_get(json, i)))
            return false;
    pt_any_vector vector = { pt_alloc(reader->arena, count * field->item_size), count, count };
    memcpy(member, &vector, sizeof vector);
    for (size_t i = 0; i < count; i++)
        if (!read_struct(reader, field->fields, json_array_get(json, i),
                         vector.items + i * field->item_size))
            return false;
    return json_is_array(json);
}

static bool read_member(struct reader *reader, const struct pt_field *field, const json_t *json,
                        void *member)
{
    switch (field->kind) {
    case PT_FIELD_TEXT:
    case PT_FIELD_REQUIRED_TEXT:
        *(const char **)member = pt_json_as_text(reader->arena, json);
        return *(const char **)member;
    case PT_FIELD_TEXTS:
        return read_texts(reader->arena, json, member);
    case PT_FIELD_FLAG:
        *(bool *)member = json_is_true(json);
        return json_is_boolean(json);
    case PT_FIELD_NUMBER:
        *(uint64_t *)member = (uint64_t)json_integer_value(json);
        return json_is_integer(json) && json_integer_value(json) >= 0;
    case PT_FIELD_CHOICE:
        return read_choice(json, field->choices, member);
    case PT_FIELD_OBJECT:
        *(const struct pt_object **)member = object_at(reader, position_in(json));
        return *(const struct pt_object **)member;
    case PT_FIELD_PACKAGE:
        *(const struct pt_package **)member = package_at(reader, position_in(json));
        return *(const struct pt_package **)member;
    case PT_FIELD_SCOPES:
        return read_scopes(reader->arena, json, member);
    case PT_FIELD_STRUCT:
        return read_struct(reader, field->fields, json, member);
    case PT_FIELD_STRUCTS:
        return read_structs(reader, field, json, member);
    }
    return false;
}

static bool refuse(struct reader *reader, const char *key)
{
    if (!reader->bad_key)
        reader->bad_key = key;
    return false;
}

static bool read_struct(struct reader *reader, const struct pt_field *fields, const json_t *json,
                        void *base)
{
    if (!json_is_object(json))
        return false;
    for (const struct pt_field *field = fields; field->key; field++) {
        const json_t *value = json_object_get(json, field->key);
        if (!value && field->kind == PT_FIELD_REQUIRED_TEXT)
            return refuse(reader, field->key);
        if (value && !read_member(reader, field, value, (char *)base + field->offset))
            return refuse(reader, field->key);
    }
    return true;
}

static bool read_packages(struct reader *reader, const json_t *list)
{
    size_t i;
    const json_t *item;
    json_array_foreach(list, i, item) {
        struct pt_package *package = pt_package_from_json(reader->arena, item);
        if (!package)
            return false;
        pt_push(reader->arena, &reader->packages, package);
    }
    return true;
}

static bool read_objects(struct reader *reader, const json_t *list)
{
    struct pt_needs *needs = reader->needs;
    /* Objects refer to later ones, so all must exist before any is read. */
    while (needs->objects.count < json_array_size(list)) {
        if (!json_is_object(json_array_get(list, needs->objects.count)))
            return false;
        if (!json_object_get(json_array_get(list, needs->objects.count), "path"))
            return refuse(reader, "path");
        pt_push(reader->arena, &needs->objects, pt_new(reader->arena, struct pt_object));
    }
    for (size_t i = 0; i < needs->objects.count; i++)
        if (!read_struct(reader, pt_object_fields, json_array_get(list, i),
                         needs->objects.items[i]))
            return false;
    return true;
}

static bool read_stored_findings(struct reader *reader, const json_t *list)
{
    size_t i;
    const json_t *item;
    json_array_foreach(list, i, item)
        if (!pt_finding_from_json(reader->arena, item,
                                  pt_append(reader->arena, &reader->needs->stored_findings)))
            return false;
    return true;
}

static bool read_observations(struct reader *reader, const json_t *list)
{
    size_t i;
    const json_t *item;
    json_array_foreach(list, i, item)
        if (!pt_observation_from_json(reader->arena, item,
                                      pt_append(reader->arena, &reader->needs->observations)))
            return false;
    return true;
}

static bool read_list(struct reader *reader, const json_t *json, const char *key,
                      bool (*read)(struct reader *, const json_t *))
{
    const json_t *list = json_object_get(json, key);
    if (!list)
        return true;
    if (!json_is_array(list) || !read(reader, list))
        return refuse(reader, key);
    return true;
}

bool pt_needs_from_json(struct pt_arena *arena, const json_t *json, struct pt_needs *needs,
                        struct pt_error *err)
{
    *needs = (struct pt_needs){ 0 };
    struct reader reader = { .arena = arena, .needs = needs };
    if (!read_list(&reader, json, "packages", read_packages) ||
        !read_list(&reader, json, "objects", read_objects) ||
        !read_list(&reader, json, "observed", read_observations) ||
        !read_list(&reader, json, "observations", read_stored_findings) ||
        !read_struct(&reader, pt_needs_fields, json, needs))
        return pt_fail(err, PT_DAMAGED, "the needs have a bad or missing \"%s\"",
                       reader.bad_key ? reader.bad_key : "needs");
    pt_each(opened, &needs->traced.opened)
        if (!opened->link.name || !opened->link.laptop_path)
            return pt_fail(err, PT_DAMAGED, "the needs have a bad \"opened\"");
    return pt_gpu_stack_from_json(arena, json_object_get(json, "gpu"), &needs->gpu, err);
}
