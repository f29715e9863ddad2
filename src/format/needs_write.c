#include <string.h>

#include "needs_fields.h"
#include "ptpack/format/needs.h"
#include "ptpack/util/table.h"

struct writer {
    struct pt_arena *work;
    json_t *packages;
    struct pt_table package_positions; /* by kind and name */
    struct pt_table object_positions;  /* by path */
};

static json_t *write_struct(struct writer *writer, const struct pt_field *fields, const void *base);

static void set_position(struct writer *writer, struct pt_table *positions, const char *key,
                         size_t position)
{
    size_t *kept = pt_new(writer->work, size_t);
    *kept = position;
    pt_table_put(writer->work, positions, key, kept);
}

static json_t *write_position(const struct pt_table *positions, const char *key)
{
    const size_t *position = pt_table_get(positions, key);
    return position ? json_integer((json_int_t)*position) : NULL;
}

static json_t *write_object(const struct writer *writer, const struct pt_object *object)
{
    return object ? write_position(&writer->object_positions, object->path) : NULL;
}

static json_t *write_package(struct writer *writer, const struct pt_package *package)
{
    if (!package)
        return NULL;
    const char *key = pt_format(writer->work, "%d %s", package->kind, package->name);
    if (!pt_table_get(&writer->package_positions, key)) {
        set_position(writer, &writer->package_positions, key, json_array_size(writer->packages));
        json_array_append_new(writer->packages, pt_package_to_json(package));
    }
    return write_position(&writer->package_positions, key);
}

static json_t *write_scopes(const pt_scopes *scopes)
{
    json_t *json = json_array();
    pt_each(scope, scopes)
        json_array_append_new(json, pt_json_texts(scope));
    return json;
}

static json_t *write_structs(struct writer *writer, const struct pt_field *field,
                             const void *member)
{
    pt_any_vector vector;
    memcpy(&vector, member, sizeof vector);
    json_t *json = json_array();
    for (size_t i = 0; i < vector.count; i++)
        json_array_append_new(
            json, write_struct(writer, field->fields, vector.items + i * field->item_size));
    return json;
}

static json_t *write_member(struct writer *writer, const struct pt_field *field, const void *member)
{
    switch (field->kind) {
    case PT_FIELD_TEXT:
    case PT_FIELD_REQUIRED_TEXT:
        return pt_json_text(*(const char *const *)member);
    case PT_FIELD_TEXTS:
        return pt_json_texts(member);
    case PT_FIELD_FLAG:
        return *(const bool *)member ? json_true() : NULL;
    case PT_FIELD_NUMBER: {
        uint64_t number = PT_MIN(*(const uint64_t *)member, (uint64_t)INT64_MAX);
        return number ? json_integer((json_int_t)number) : NULL;
    }
    case PT_FIELD_CHOICE: {
        unsigned choice = *(const unsigned *)member;
        return choice ? json_string(field->choices[choice]) : NULL;
    }
    case PT_FIELD_OBJECT:
        return write_object(writer, *(const struct pt_object *const *)member);
    case PT_FIELD_PACKAGE:
        return write_package(writer, *(const struct pt_package *const *)member);
    case PT_FIELD_SCOPES:
        return write_scopes(member);
    case PT_FIELD_STRUCT:
        return write_struct(writer, field->fields, member);
    case PT_FIELD_STRUCTS:
        return write_structs(writer, field, member);
    }
    return NULL;
}

static void set_unless_empty(json_t *json, const char *key, json_t *value)
{
    if (!value || json_is_null(value) || (json_is_array(value) && !json_array_size(value)) ||
        (json_is_object(value) && !json_object_size(value)))
        json_decref(value);
    else
        json_object_set_new(json, key, value);
}

static json_t *write_struct(struct writer *writer, const struct pt_field *fields, const void *base)
{
    json_t *json = json_object();
    for (const struct pt_field *field = fields; field->key; field++)
        set_unless_empty(json, field->key,
                         write_member(writer, field, (const char *)base + field->offset));
    return json;
}

json_t *pt_needs_to_json(const struct pt_needs *needs)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct writer writer = { .work = work, .packages = json_array() };
    for (size_t i = 0; i < needs->objects.count; i++)
        set_position(&writer, &writer.object_positions, needs->objects.items[i]->path, i);

    json_t *json = write_struct(&writer, pt_needs_fields, needs);
    json_t *objects = json_array(), *observations = json_array(), *findings = json_array();
    pt_each(object, &needs->objects)
        json_array_append_new(objects, write_struct(&writer, pt_object_fields, *object));
    pt_each(observation, &needs->observations)
        json_array_append_new(observations, pt_observation_to_json(observation));
    pt_each(finding, &needs->stored_findings)
        json_array_append_new(findings, pt_finding_to_json(finding));
    set_unless_empty(json, "packages", writer.packages);
    set_unless_empty(json, "objects", objects);
    /* Older readers refuse a bundle in which one of the "observations" has no severity. */
    set_unless_empty(json, "observed", observations);
    set_unless_empty(json, "observations", findings);
    json_object_set_new(json, "gpu", pt_gpu_stack_to_json(&needs->gpu));
    return json;
}
