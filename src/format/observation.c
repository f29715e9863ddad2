#include "ptpack/format/observation.h"

json_t *pt_observation_to_json(const struct pt_observation *observation)
{
    json_t *json = json_object();
    pt_json_set_text(json, "rule", observation->rule);
    pt_json_set_text(json, "cause", observation->cause);
    pt_json_set_text(json, "file", observation->file);
    if (observation->package)
        json_object_set_new(json, "package", pt_package_to_json(observation->package));
    pt_json_set_text(json, "subject", observation->subject);
    pt_json_set_text(json, "message", observation->message);
    pt_json_set_text(json, "detail", observation->detail);
    return json;
}

bool pt_observation_from_json(struct pt_arena *arena, const json_t *json,
                              struct pt_observation *observation)
{
    *observation = (struct pt_observation){
        .rule = pt_json_get_text(arena, json, "rule"),
        .cause = pt_json_get_text(arena, json, "cause"),
        .file = pt_json_get_text(arena, json, "file"),
        .package = pt_package_from_json(arena, json_object_get(json, "package")),
        .subject = pt_json_get_text(arena, json, "subject"),
        .message = pt_json_get_text(arena, json, "message"),
        .detail = pt_json_get_text(arena, json, "detail"),
    };
    return observation->rule && observation->message;
}
