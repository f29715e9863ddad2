#include "ptpack/format/manager.h"

static const char *const names[] = {
    [PT_MANAGER_CONDA] = "conda",
    [PT_MANAGER_MAMBA] = "mamba",
    [PT_MANAGER_MICROMAMBA] = "micromamba",
    [PT_MANAGER_PIXI] = "pixi",
};

const char *pt_manager_name(enum pt_manager_kind kind)
{
    return names[kind];
}

enum pt_manager_kind pt_manager_named(const char *name)
{
    for (size_t kind = 0; kind < PT_COUNT(names); kind++)
        if (pt_equal(name, names[kind]))
            return (enum pt_manager_kind)kind;
    return PT_MANAGER_UNKNOWN;
}

json_t *pt_manager_to_json(const struct pt_manager *manager)
{
    json_t *json = json_object();
    pt_json_set_text(json, "name", pt_manager_name(manager->kind));
    pt_json_set_text(json, "program", manager->program);
    pt_json_set_texts(json, "channels", &manager->channels);
    pt_json_set_texts(json, "specs", &manager->specs);
    pt_json_set_text(json, "project", manager->project);
    pt_json_set_text(json, "environment", manager->environment);
    pt_json_set_text(json, "feature", manager->feature);
    if (manager->uses_uv)
        json_object_set_new(json, "uv", json_true());
    pt_json_set_text(json, "python", manager->python);
    return json;
}

struct pt_manager pt_manager_from_json(struct pt_arena *arena, const json_t *json)
{
    return (struct pt_manager){
        .kind = pt_manager_named(pt_json_get_text(arena, json, "name")),
        .program = pt_json_get_text(arena, json, "program"),
        .channels = pt_json_get_texts(arena, json, "channels"),
        .specs = pt_json_get_texts(arena, json, "specs"),
        .project = pt_json_get_text(arena, json, "project"),
        .environment = pt_json_get_text(arena, json, "environment"),
        .feature = pt_json_get_text(arena, json, "feature"),
        .uses_uv = json_is_true(json_object_get(json, "uv")),
        .python = pt_json_get_text(arena, json, "python"),
    };
}
