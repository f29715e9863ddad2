#include "ptpack/format/state.h"

#include "ptpack/util/file.h"
#include "ptpack/util/json.h"
#include "ptpack/util/path.h"

bool pt_state_parse(struct pt_arena *arena, const struct pt_buffer *text, struct pt_state *state,
                    struct pt_error *err)
{
    *state = (struct pt_state){ 0 };
    pt_auto(json) json_t *json = pt_json_parse(text->bytes, text->size, PT_DAMAGED, err);
    if (!json || !pt_placement_from_json(arena, json, &state->current, err))
        return false;
    const json_t *unfinished = json_object_get(json, "unfinished"), *item;
    size_t i;
    json_array_foreach(unfinished, i, item)
        if (!pt_placement_from_json(arena, item, pt_append(arena, &state->unfinished), err))
            return false;
    const json_t *past = json_object_get(json, "former");
    json_array_foreach(past, i, item)
        if (!pt_placement_from_json(arena, item, pt_append(arena, &state->past), err))
            return false;
    state->left = pt_json_get_texts(arena, json, "left");
    state->other_names = pt_json_get_texts(arena, json, "other_names");
    state->may_have_stale_claims = !json_is_true(json_object_get(json, "claims"));
    state->touched = json_integer_value(json_object_get(json, "touched"));
    return true;
}

void pt_state_format(const struct pt_state *state, struct pt_buffer *text)
{
    pt_auto(json) json_t *json = pt_placement_to_json(&state->current);
    pt_auto(json) json_t *unfinished = json_array();
    pt_each(placement, &state->unfinished)
        json_array_append_new(unfinished, pt_placement_to_json(placement));
    if (state->unfinished.count)
        json_object_set(json, "unfinished", unfinished);
    pt_json_set_texts(json, "other_names", &state->other_names);
    pt_auto(json) json_t *past = json_array();
    pt_each(placement, &state->past)
        json_array_append_new(past, pt_placement_to_json(placement));
    if (state->past.count)
        json_object_set(json, "former", past);
    pt_json_set_texts(json, "left", &state->left);
    if (state->touched)
        json_object_set_new(json, "touched", json_integer(state->touched));
    json_object_set_new(json, "claims", json_true());
    pt_json_append_line(text, json);
}

const struct pt_placement *pt_state_placement(const struct pt_state *state, size_t index)
{
    if (index == 0)
        return &state->current;
    return index <= state->unfinished.count ? &state->unfinished.items[index - 1] : NULL;
}

void pt_state_add_real_name(struct pt_arena *arena, struct pt_state *state, const char *prefix)
{
    if (*prefix != '/')
        return;
    const char *real = pt_real_path(arena, prefix);
    const char *parent = real ? NULL : pt_real_path(arena, pt_path_parent(arena, prefix));
    if (parent)
        real = pt_path_join(arena, parent, pt_path_name(prefix));
    if (real && !pt_equal(real, prefix))
        pt_strings_add(arena, &state->other_names, real);
}
