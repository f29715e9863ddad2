#include "ptpack/format/manifest.h"

#include <inttypes.h>
#include <string.h>

#include "ptpack/format/layout.h"
#include "ptpack/util/path.h"

const char *pt_env_kind_name(enum pt_env_kind kind)
{
    return kind == PT_ENV_CONDA ? "conda" : "venv";
}

bool pt_header_is_patched(const struct pt_header *header)
{
    return header->format == PT_PATCHED_FORMAT;
}

static json_t *header_to_json(const struct pt_header *header)
{
    json_t *json = json_pack(
        "{sI so sI sI so}", "format", (json_int_t)PT_MAX(header->format, PT_FORMAT_VERSION), "name",
        pt_json_text(header->name), "entries", (json_int_t)header->entry_count, "bytes",
        (json_int_t)header->size, "files_sha256", pt_json_digest(&header->list_sha256));
    if (header->is_delta)
        json_object_set_new(json, "base",
                            json_pack("{so so}", "name", pt_json_text(header->base_name),
                                      "files_sha256", pt_json_digest(&header->base_sha256)));
    if (pt_header_is_patched(header))
        json_object_set_new(json, "unpacker_sha256", pt_json_digest(&header->unpacker_sha256));
    if (header->placement.prefix)
        json_object_set_new(json, "placement", pt_placement_to_json(&header->placement));
    return json;
}

static bool format_is_known(uint64_t version, struct pt_error *err)
{
    if (version >= PT_FORMAT_VERSION && version <= PT_NEWEST_FORMAT)
        return true;
    pt_error_set(err, PT_DAMAGED,
                 "it is of format %" PRIu64 ", and this program reads format %d at most", version,
                 PT_NEWEST_FORMAT);
    return pt_hint(
        err,
        "A newer ptpack wrote it: use that release, whose ptunpack it left beside the bundle.");
}

static bool malformed(const char *key, struct pt_error *err)
{
    return pt_fail(err, PT_DAMAGED, "\"%s\" is missing or malformed", key);
}

static bool read_patched(const json_t *json, struct pt_header *header, struct pt_error *err)
{
    if (header->is_delta)
        return pt_json_get_digest(json, "unpacker_sha256", &header->unpacker_sha256) ||
               malformed("unpacker_sha256", err);
    pt_error_set(err, PT_DAMAGED,
                 "it is a full bundle of format %d, of which this program reads only deltas",
                 PT_PATCHED_FORMAT);
    return pt_hint(
        err,
        "A newer ptpack wrote it: use that release, whose ptunpack it left beside the bundle.");
}

static bool header_from_json(struct pt_arena *arena, const json_t *json, struct pt_header *header,
                             struct pt_error *err)
{
    uint64_t version;
    if (!pt_json_get_size(json, "format", &version))
        return malformed("format", err);
    if (!format_is_known(version, err))
        return false;
    /* The name becomes the default destination. */
    *header =
        (struct pt_header){ .format = version, .name = pt_json_get_text(arena, json, "name") };
    if (!header->name || !pt_path_is_plain(header->name) || strchr(header->name, '/'))
        return malformed("name", err);
    if (!pt_json_get_size(json, "entries", &header->entry_count) ||
        !pt_json_get_size(json, "bytes", &header->size) ||
        !pt_json_get_digest(json, "files_sha256", &header->list_sha256))
        return malformed("entries\", \"bytes\" or \"files_sha256", err);

    const json_t *base = json_object_get(json, "base");
    header->is_delta = base != NULL;
    header->base_name = pt_json_get_text(arena, base, "name");
    if (base &&
        !(header->base_name && pt_json_get_digest(base, "files_sha256", &header->base_sha256)))
        return malformed("base", err);
    if (pt_header_is_patched(header) && !read_patched(json, header, err))
        return false;
    const json_t *placement = json_object_get(json, "placement");
    if (placement && base)
        return malformed("placement", err);
    return !placement || pt_placement_from_json(arena, placement, &header->placement, err);
}

void pt_header_write(const struct pt_header *header, struct pt_buffer *text)
{
    pt_auto(json) json_t *json = header_to_json(header);
    pt_json_append_line(text, json);
}

bool pt_header_read(struct pt_arena *arena, const char *text, size_t size, struct pt_header *header,
                    struct pt_error *err)
{
    pt_auto(json) json_t *json = pt_json_parse(text, size, PT_DAMAGED, err);
    return (json && header_from_json(arena, json, header, err)) || pt_wrap(err, PT_HEADER_PATH);
}

bool pt_header_equal(const struct pt_header *a, const struct pt_header *b)
{
    pt_auto(json) json_t *left = header_to_json(a);
    pt_auto(json) json_t *right = header_to_json(b);
    return json_equal(left, right);
}

bool pt_header_read_list(struct pt_arena *arena, const struct pt_header *header,
                         const struct pt_buffer *list, const struct pt_known_list *known,
                         pt_entries *entries, struct pt_error *err)
{
    struct pt_digest digest = pt_sha256(list->bytes, list->size);
    if (!pt_digest_equal(&digest, &header->list_sha256))
        return pt_fail(err, PT_DAMAGED, PT_LIST_PATH " is damaged: its checksum is wrong");
    return pt_entries_read_after(arena, list->bytes, list->size, known, entries, err);
}

static bool has_waiver(const struct pt_waiver *waivers, size_t count,
                       const struct pt_waiver *waiver)
{
    for (size_t i = 0; i < count; i++)
        if (pt_equal(waivers[i].file, waiver->file) && pt_equal(waivers[i].rule, waiver->rule) &&
            pt_equal(waivers[i].version, waiver->version) &&
            waivers[i].if_unloaded == waiver->if_unloaded)
            return true;
    return false;
}

void pt_manifest_add_policy(struct pt_arena *arena, struct pt_manifest *manifest,
                            const struct pt_policy *policy)
{
    pt_each(glob, &policy->provided)
        pt_strings_add(arena, &manifest->policy.provided, *glob);
    const size_t known = manifest->policy.waivers.count;
    pt_each(waiver, &policy->waivers)
        if (!has_waiver(manifest->policy.waivers.items, known, waiver))
            pt_push(arena, &manifest->policy.waivers, *waiver);
    manifest->policy.allow = policy->allow;
    manifest->policy.allow_unloaded = policy->allow_unloaded;
    manifest->policy.strict = policy->strict;
    manifest->policy.unpacking = policy->unpacking;
}

void pt_manifest_write(const struct pt_manifest *manifest, struct pt_buffer *text)
{
    json_t *roots = json_array(), *packages = json_array(), *frames = json_array();
    pt_each(root, &manifest->roots)
        json_array_append_new(roots, pt_root_to_json(*root));
    pt_each(package, &manifest->packages)
        json_array_append_new(packages, pt_package_to_json(*package));
    pt_each(frame, &manifest->frames)
        json_array_append_new(frames, json_pack("{sI sI so}", "compressed",
                                                (json_int_t)frame->compressed_size, "plain",
                                                (json_int_t)frame->plain_size, "sha256",
                                                pt_json_digest(&frame->sha256)));

    pt_auto(json) json_t *json = header_to_json(&manifest->header);
    pt_json_set_text(json, "kind", pt_env_kind_name(manifest->env_kind));
    json_object_set_new(json, "roots", roots);
    json_object_set_new(json, "packages", packages);
    json_object_set_new(json, "manager", pt_manager_to_json(&manifest->manager));
    json_object_set_new(json, "needs", pt_needs_to_json(&manifest->needs));
    if (manifest->target)
        json_object_set_new(json, "target", pt_target_to_json(manifest->target));
    json_object_set_new(json, "policy", pt_policy_to_json(&manifest->policy));
    pt_json_set_texts(json, "variables", &manifest->variables);
    pt_json_set_texts(json, "options", &manifest->options);
    json_object_set_new(json, "longest_prefix",
                        json_integer((json_int_t)PT_MIN(manifest->longest_prefix, INT64_MAX)));
    if (manifest->is_shared)
        json_object_set_new(json, "shared", json_true());
    json_object_set_new(json, "frames", frames);
    pt_json_append_line(text, json);
}

static bool read_frames(struct pt_arena *arena, const json_t *list, pt_frames *frames,
                        struct pt_error *err)
{
    size_t i;
    const json_t *json;
    json_array_foreach(list, i, json) {
        struct pt_frame *frame = pt_append(arena, frames);
        if (!pt_json_get_size(json, "compressed", &frame->compressed_size) ||
            !pt_json_get_size(json, "plain", &frame->plain_size) ||
            !pt_json_get_digest(json, "sha256", &frame->sha256))
            return malformed("frames", err);
        if (frame->plain_size > PT_FRAME_LIMIT || frame->compressed_size > PT_FRAME_LIMIT)
            return pt_fail(err, PT_DAMAGED, "frame %zu is over the limit of 64 MiB", i);
    }
    return true;
}

static bool read_contents(struct pt_arena *arena, const json_t *json, struct pt_manifest *manifest,
                          struct pt_error *err)
{
    size_t i;
    const json_t *item;
    json_array_foreach(json_object_get(json, "roots"), i, item) {
        pt_push(arena, &manifest->roots, pt_root_from_json(arena, item));
        if (!manifest->roots.items[i])
            return malformed("roots", err);
    }
    if (!manifest->roots.count || manifest->roots.items[0]->kind != PT_ROOT_ENV)
        return malformed("roots", err);
    json_array_foreach(json_object_get(json, "packages"), i, item) {
        pt_push(arena, &manifest->packages, pt_package_from_json(arena, item));
        if (!manifest->packages.items[i])
            return malformed("packages", err);
    }
    const char *kind = json_string_value(json_object_get(json, "kind"));
    manifest->env_kind = pt_equal(kind, "venv") ? PT_ENV_VENV : PT_ENV_CONDA;
    if (!pt_equal(kind, pt_env_kind_name(manifest->env_kind)))
        return malformed("kind", err);
    manifest->manager = pt_manager_from_json(arena, json_object_get(json, "manager"));
    manifest->variables = pt_json_get_texts(arena, json, "variables");
    manifest->options = pt_json_get_texts(arena, json, "options");
    manifest->is_shared = json_is_true(json_object_get(json, "shared"));
    return pt_json_get_size(json, "longest_prefix", &manifest->longest_prefix) ||
           malformed("longest_prefix", err);
}

static bool manifest_from_json(struct pt_arena *arena, const json_t *json,
                               struct pt_manifest *manifest, struct pt_error *err)
{
    const json_t *target = json_object_get(json, "target");
    *manifest = (struct pt_manifest){ .target = target ? pt_new(arena, struct pt_target) : NULL };
    if (!header_from_json(arena, json, &manifest->header, err))
        return false;
    if (!read_contents(arena, json, manifest, err))
        return false;
    if (!read_frames(arena, json_object_get(json, "frames"), &manifest->frames, err))
        return false;
    if (!pt_needs_from_json(arena, json_object_get(json, "needs"), &manifest->needs, err))
        return false;
    if (!pt_policy_from_json(arena, json_object_get(json, "policy"), &manifest->policy, err))
        return false;
    return !target || pt_target_from_json(arena, target, manifest->target, err);
}

bool pt_manifest_read(struct pt_arena *arena, const char *text, size_t size,
                      struct pt_manifest *manifest, struct pt_error *err)
{
    pt_auto(json) json_t *json = pt_json_parse(text, size, PT_DAMAGED, err);
    if (json && manifest_from_json(arena, json, manifest, err))
        return true;
    err->status = PT_DAMAGED;
    return pt_wrap(err, PT_MANIFEST_PATH);
}
