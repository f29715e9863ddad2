#include "ptpack/format/root.h"

static const char *const kind_names[] = {
    [PT_ROOT_ENV] = "env",           [PT_ROOT_BASE_PYTHON] = "base-python",
    [PT_ROOT_EDITABLE] = "editable", [PT_ROOT_ADDED] = "added",
    [PT_ROOT_VENDORED] = "vendored", [PT_ROOT_GLIBC] = "glibc",
};

const char *pt_root_kind_name(enum pt_root_kind kind)
{
    return kind_names[kind];
}

json_t *pt_root_to_json(const struct pt_root *root)
{
    json_t *json = json_object();
    pt_json_set_text(json, "kind", pt_root_kind_name(root->kind));
    pt_json_set_text(json, "source", root->source);
    pt_json_set_text(json, "place", root->place);
    pt_json_set_texts(json, "old_prefixes", &root->old_prefixes);
    json_object_set_new(json, "size", json_integer((json_int_t)root->size));
    return json;
}

struct pt_root *pt_root_from_json(struct pt_arena *arena, const json_t *json)
{
    struct pt_root *root = pt_new(arena, struct pt_root);
    root->source = pt_json_get_text(arena, json, "source");
    root->place = pt_json_get_text(arena, json, "place");
    root->old_prefixes = pt_json_get_texts(arena, json, "old_prefixes");
    if (!root->source || !root->place || !pt_json_get_size(json, "size", &root->size))
        return NULL;
    for (size_t kind = 0; kind < PT_COUNT(kind_names); kind++) {
        if (pt_equal(json_string_value(json_object_get(json, "kind")), kind_names[kind])) {
            root->kind = (enum pt_root_kind)kind;
            return root;
        }
    }
    return NULL;
}
