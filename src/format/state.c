#include "ptpack/format/state.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/format/layout.h"
#include "ptpack/format/manifest.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

#define DRAFT_PATH PT_STATE_PATH ".new"

static bool parse_state(struct pt_arena *arena, const struct pt_buffer *text,
                        struct pt_state *state, struct pt_error *err)
{
    pt_auto(json) json_t *json = pt_json_parse(text->bytes, text->size, PT_DAMAGED, err);
    if (!json || !pt_placement_from_json(arena, json, &state->current, err))
        return false;
    const json_t *unfinished = json_object_get(json, "unfinished"), *item;
    size_t i;
    json_array_foreach(unfinished, i, item)
        if (!pt_placement_from_json(arena, item, pt_append(arena, &state->unfinished), err))
            return false;
    state->other_names = pt_json_get_texts(arena, json, "other_names");
    state->touched = json_integer_value(json_object_get(json, "touched"));
    return true;
}

bool pt_state_read(struct pt_arena *arena, int tree, struct pt_state *state, struct pt_error *err)
{
    *state = (struct pt_state){ 0 };
    pt_auto(buffer) struct pt_buffer text = { 0 };
    if (pt_read_file(tree, PT_STATE_PATH, PT_HEADER_LIMIT, &text, err))
        return parse_state(arena, &text, state, err) || pt_wrap(err, PT_STATE_PATH);
    if (err->errnum != ENOENT)
        return false;
    /* Only a tree opened by plain tar goes without, and that has no trailer. */
    if (faccessat(tree, PT_TRAILER_PATH, F_OK, 0) == 0) {
        pt_error_set(err, PT_DAMAGED, PT_STATE_PATH " is missing, so the tree's prefix is unknown");
        return pt_hint(err, "Unpack its bundle again.");
    }
    if (!pt_read_file(tree, PT_HEADER_PATH, PT_HEADER_LIMIT, &text, err)) {
        err->status = err->errnum == ENOENT ? PT_DAMAGED : err->status;
        return false;
    }
    struct pt_header header;
    if (!pt_header_read(arena, text.bytes, text.size, &header, err))
        return false;
    state->current = header.placement;
    return true;
}

static void format_state(const struct pt_state *state, struct pt_buffer *text)
{
    pt_auto(json) json_t *json = pt_placement_to_json(&state->current);
    pt_auto(json) json_t *unfinished = json_array();
    pt_each(placement, &state->unfinished)
        json_array_append_new(unfinished, pt_placement_to_json(placement));
    if (state->unfinished.count)
        json_object_set(json, "unfinished", unfinished);
    pt_json_set_texts(json, "other_names", &state->other_names);
    if (state->touched)
        json_object_set_new(json, "touched", json_integer(state->touched));
    pt_json_append_line(text, json);
}

static bool write_draft(int tree, const struct pt_state *state, bool flush, struct pt_error *err)
{
    pt_auto(buffer) struct pt_buffer text = { 0 };
    format_state(state, &text);
    unlinkat(tree, DRAFT_PATH, 0);
    pt_auto(fd) int fd = openat(tree, DRAFT_PATH, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return pt_fail_errno(err, "creating");
    /* Whoever could read the tree must still be able to, whatever the mover's umask. */
    struct stat old;
    if (fstatat(tree, PT_STATE_PATH, &old, 0) == 0)
        fchmod(fd, old.st_mode & 0666);
    return pt_write(fd, text.bytes, text.size, err) && (!flush || pt_flush(fd, err)) &&
           pt_close(&fd, err);
}

static bool replace_state(int tree, const struct pt_state *state, bool flush, struct pt_error *err)
{
    if (write_draft(tree, state, flush, err) &&
        (renameat(tree, DRAFT_PATH, tree, PT_STATE_PATH) == 0 || pt_fail_errno(err, "renaming")))
        return true;
    unlinkat(tree, DRAFT_PATH, 0);
    return pt_wrap(err, PT_STATE_PATH);
}

bool pt_state_write(int tree, const struct pt_state *state, struct pt_error *err)
{
    return replace_state(tree, state, false, err);
}

bool pt_state_commit(int tree, const struct pt_state *state, struct pt_error *err)
{
    return replace_state(tree, state, true, err) && pt_flush_folder(tree, PT_META_FOLDER, err);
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
