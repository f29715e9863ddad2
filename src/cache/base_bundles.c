#include "base_bundles.h"

#include "ptpack/bundle/chain.h"
#include "ptpack/bundle/tree.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/stage.h"

struct source {
    const char *path;
    bool is_tree;
    struct pt_header header;
};

typedef PT_VEC(struct source) sources;

struct building {
    struct pt_arena *arena;
    const struct pt_unpack_options *options;
    const struct pt_bases *bases;
    struct source delta;
    sources named;
    sources chain; /* the delta's base first; only the last may be a tree */
};

/* The delta's list has the hash of every file that it takes, so its bases need no trust. */
static bool read_source(struct pt_arena *arena, const char *path, const struct pt_key *trusted,
                        struct source *source, struct pt_error *err)
{
    *source = (struct source){ .path = path, .is_tree = pt_is_folder(path) };
    if (source->is_tree) {
        pt_auto(tree) struct pt_tree *tree = pt_tree_open_folder(arena, path, err);
        if (!tree || !pt_tree_read_manifest_unverified(tree, err))
            return false;
        source->header = tree->manifest.header;
        return true;
    }
    pt_auto(bundle) struct pt_bundle *bundle = pt_bundle_open(arena, path, trusted, err);
    if (bundle)
        source->header = bundle->manifest.header;
    return bundle != NULL;
}

static const char *describe(struct pt_arena *arena, const char *name, const struct pt_digest *id)
{
    return pt_format(arena, "%s (ID %.12s)", name, pt_digest_to_hex(id).text);
}

static bool fail_missing(const struct building *building, const struct source *delta,
                         struct pt_error *err)
{
    const struct pt_header *header = &delta->header;
    pt_error_set(err, PT_USAGE, "%s is a delta bundle, which needs its base: %s", delta->path,
                 describe(building->arena, header->base_name, &header->base_sha256));
    return pt_hint(err, "Add --base with that bundle, or with the folder where it is unpacked.");
}

static bool fail_wrong(const struct building *building, struct pt_error *err)
{
    const struct source *named = &building->named.items[0];
    const struct pt_header *header = &building->delta.header;
    pt_error_set(err, PT_DAMAGED, "wrong base: %s holds %s, and the delta needs %s", named->path,
                 describe(building->arena, named->header.name, &named->header.list_sha256),
                 describe(building->arena, header->base_name, &header->base_sha256));
    return pt_hint(err, "ptunpack info shows the ID of a bundle or a folder.");
}

static const struct source *named_tree_for(const struct building *building,
                                           const struct source *delta)
{
    pt_each(named, &building->named)
        if (named->is_tree &&
            pt_digest_equal(&named->header.list_sha256, &delta->header.base_sha256))
            return named;
    return NULL;
}

static bool has_named_bundle(const struct building *building)
{
    pt_each(bundle, &building->chain)
        pt_each(named, &building->named)
            if (pt_digest_equal(&bundle->header.list_sha256, &named->header.list_sha256))
                return true;
    return false;
}

static pt_strings find_bundles(const struct building *building)
{
    pt_strings near = { 0 };
    pt_each(named, &building->named)
        if (!named->is_tree)
            pt_push(building->arena, &near, named->path);
    pt_push(building->arena, &near, building->delta.path);
    return pt_chain_paths_to(building->arena, &building->delta.header.base_sha256, &near);
}

static bool find_chain(struct building *building, struct pt_error *err)
{
    struct pt_arena *arena = building->arena;
    if (!building->named.count)
        return fail_missing(building, &building->delta, err);
    struct source last = building->delta;
    pt_strings paths = { 0 };
    if (!named_tree_for(building, &last))
        paths = find_bundles(building);
    while (last.header.is_delta && !last.is_tree) {
        const struct source *tree = named_tree_for(building, &last);
        if (tree)
            last = *tree;
        else if (!paths.count)
            return has_named_bundle(building) ? fail_missing(building, &last, err)
                                              : fail_wrong(building, err);
        else if (!read_source(arena, paths.items[--paths.count], NULL, &last, err))
            return false;
        pt_push(arena, &building->chain, last);
    }
    return has_named_bundle(building) || fail_wrong(building, err);
}

/* Nothing runs from it, so any prefix will do, and this host need not suit it. */
static bool unpack_one(const struct source *bundle, const char *base, const char *destination,
                       struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    const struct pt_unpack_options options = { .bundle = bundle->path,
                                               .destination = destination,
                                               .base = base,
                                               .placement.prefix = "/base",
                                               .audience = PT_FOR_OWNER,
                                               .skips_host = true };
    struct pt_unpacked unpacked;
    return pt_unpack(work, &options, &unpacked, err) || pt_wrap(err, "the delta's base");
}

/* Unpacks the chain's first `count` bundles on `base`, which may be NULL, and then the delta. */
static bool unpack_from(const struct building *building, size_t count, const char *base,
                        struct pt_error *err)
{
    pt_auto(stage) struct pt_stage *stage = NULL;
    if (count && !(stage = pt_stage_begin(building->bases->stage_for, err)))
        return false;
    for (size_t i = count; i > 0; i--) {
        const char *tree = pt_format(building->arena, "%s/%zu", pt_stage_path(stage), i);
        if (!unpack_one(&building->chain.items[i - 1], base, tree, err) ||
            (i < count && !pt_remove_tree(AT_FDCWD, base, err)))
            return false;
        base = tree;
    }
    struct pt_unpack_options options = *building->options;
    options.base = base;
    struct pt_unpacked unpacked;
    return pt_unpack(building->arena, &options, &unpacked, err);
}

static bool unpack_chain(const struct building *building, struct pt_error *err)
{
    const struct source *oldest = &building->chain.items[building->chain.count - 1];
    size_t bundles = building->chain.count - oldest->is_tree;
    for (size_t i = 0; i < bundles; i++) {
        const char *tree;
        pt_auto(fd) int held = building->bases->find_tree(building->bases->context,
                                                          building->chain.items[i].path, &tree);
        if (held < 0)
            continue;
        if (unpack_from(building, i, tree, err))
            return true;
        if (err->status != PT_DAMAGED)
            return false;
        /* A job may have edited that tree. */
        pt_note("trying again without %s: %s", tree, err->message);
        break;
    }
    return unpack_from(building, bundles, oldest->is_tree ? oldest->path : NULL, err);
}

bool pt_unpack_on_bases(struct pt_arena *arena, const struct pt_unpack_options *options,
                        const struct pt_bases *bases, struct pt_error *err)
{
    struct building building = { .arena = arena, .options = options, .bases = bases };
    if (!read_source(arena, options->bundle, options->trusted, &building.delta, err))
        return false;
    if (!building.delta.header.is_delta)
        return unpack_from(&building, 0, bases->named->count ? bases->named->items[0] : NULL, err);
    pt_each(path, bases->named)
        if (!read_source(arena, *path, NULL, pt_append(arena, &building.named), err))
            return pt_wrap(err, "looking for the base");
    return find_chain(&building, err) && unpack_chain(&building, err);
}
