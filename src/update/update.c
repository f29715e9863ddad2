#include "ptpack/update/update.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "conversion.h"
#include "ptpack/bundle/bundle.h"
#include "ptpack/format/layout.h"
#include "ptpack/tree/share.h"
#include "ptpack/unpack/previous.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "switch.h"

struct update {
    struct pt_arena *arena;
    struct pt_unpack_options options;
    struct pt_generations generations;
    const char *made_parent; /* the outermost folder that we created above ENV, or NULL */
    struct pt_lock *lock;
    struct pt_previous previous;    /* its tree is NULL if there is none */
    struct pt_generation converted; /* what a plain tree becomes; else its number is 0 */
    struct pt_generation next;
    bool is_published;
    bool is_switched;
};

static void take_back(const struct update *update)
{
    struct pt_error err;
    /* No job uses the new generation yet, so it is removed in place, which needs no free space. */
    if (update->is_published && !pt_remove_tree(AT_FDCWD, update->next.path, &err))
        pt_warn("cannot clean up: %s", err.message);
    if (update->converted.number)
        pt_generation_forget(update->converted.path);
    if (update->next.number)
        pt_generation_forget(update->next.path);
    rmdir(update->generations.folder);
}

static void pt_update_drop(struct update *update)
{
    if (update->lock && !update->is_switched)
        take_back(update);
    pt_tree_drop(&update->previous.tree);
    pt_lock_drop(&update->lock);
    if (update->made_parent) {
        const char *folder = pt_path_parent(update->arena, update->generations.env);
        while (pt_path_below(folder, update->made_parent) && rmdir(folder) == 0)
            folder = pt_path_parent(update->arena, folder);
    }
}

static bool lock_env(struct update *update, struct pt_error *err)
{
    struct pt_arena *arena = update->arena;
    if (!pt_generations_read(arena, update->options.destination, &update->generations, err))
        return false;
    const char *env = update->generations.env, *parent = pt_path_parent(arena, env);
    if (pt_generation_number(env))
        return pt_fail(err, PT_USAGE, "%s is one generation; name the env, %s", env,
                       pt_generation_env(arena, env));
    for (const char *folder = parent; access(folder, F_OK) < 0 && errno == ENOENT;
         folder = pt_path_parent(arena, folder))
        update->made_parent = folder;
    if (!pt_make_folders(parent, 0777, err))
        return false;
    if (access(parent, W_OK) < 0)
        return pt_fail_errno(err, "cannot write in %s, where the generations would lie", parent);
    update->lock = pt_switch_begin(&update->generations, err);
    return update->lock != NULL;
}

static bool open_previous(struct update *update, const char *path, struct pt_error *err)
{
    struct pt_previous *previous = &update->previous;
    const struct pt_generations *generations = &update->generations;
    for (size_t i = generations->all.count; i > 0; i--)
        pt_push(update->arena, &previous->others, generations->all.items[i - 1].path);
    /* All that is taken from it is held to the new bundle's hashes, so it needs no trust. */
    previous->tree = pt_tree_open(update->arena, path, NULL, err);
    if (previous->tree && pt_tree_read_state(previous->tree, &previous->state, err))
        return true;
    if (previous->tree)
        pt_error_prepend(err, "%s", path);
    pt_tree_drop(&previous->tree);
    if (!update->options.force)
        return pt_hint(err, "With -f and a full bundle, the update takes nothing from this tree.");
    pt_warn("no added files or maps come along: %s", err->message);
    return true;
}

static struct pt_generation new_generation(const struct update *update, unsigned number,
                                           unsigned previous)
{
    return (struct pt_generation){ .number = number,
                                   .path = pt_generation_path(&update->generations, number),
                                   .previous = previous,
                                   .created = time(NULL) };
}

static bool number_generations(struct update *update, struct pt_error *err)
{
    const struct pt_generations *generations = &update->generations;
    const struct pt_generation *current = generations->current;
    unsigned last =
        generations->all.count ? generations->all.items[generations->all.count - 1].number : 0;
    bool is_tree = false;
    if (generations->kind == PT_ENV_PLAIN && !pt_conversion_check(generations->env, &is_tree, err))
        return false;
    if (!is_tree) {
        update->next = new_generation(update, last + 1, current ? current->number : 0);
        return !current || open_previous(update, current->path, err);
    }
    update->converted = new_generation(update, last + 1, 0);
    update->next = new_generation(update, last + 2, last + 1);
    struct stat status;
    if (stat(pt_path_join(update->arena, generations->env, PT_HEADER_PATH), &status) == 0)
        update->converted.created = status.st_mtime;
    return open_previous(update, generations->env, err);
}

/* A full bundle is unpacked again, which repairs the env. A delta could bring nothing. */
static bool is_applied_delta(const struct update *update)
{
    const struct pt_unpack_options *options = &update->options;
    const struct pt_tree *tree = update->previous.tree;
    struct pt_trailer trailer;
    struct pt_error ignored; /* unpacking meets it again */
    return tree && update->generations.current && tree->manifest.header.is_delta &&
           !options->placement.maps.count && !options->touch && !options->trusted &&
           options->audience != PT_FOR_GROUP && pt_is_file(options->bundle) &&
           pt_bundle_identify(options->bundle, NULL, &trailer, &ignored) &&
           pt_digest_equal(&trailer.manifest_sha256, &tree->trailer.manifest_sha256);
}

/* The new generation keeps the maps, --touch and --share of the previous one. */
static void inherit_options(struct update *update)
{
    struct pt_unpack_options *options = &update->options;
    const struct pt_previous *previous = &update->previous;
    struct pt_placement placement = { 0 };
    pt_each(old, &previous->state.current.maps)
        pt_placement_set_map(update->arena, &placement, *old);
    pt_each(given, &options->placement.maps) {
        struct pt_map map = *given;
        /* A user may name a mapped folder by the place that it has now. */
        pt_each(old, &previous->state.current.maps)
            if (pt_equal(old->to, given->from))
                map.from = old->from;
        pt_placement_set_map(update->arena, &placement, map);
    }
    options->placement = placement;
    options->touch |= previous->state.touched != 0;
    bool is_shared = pt_is_shared(previous->tree);
    update->previous.passes_on_sharing =
        options->audience != PT_FOR_GROUP && (is_shared || previous->tree->manifest.is_shared);
    if (is_shared)
        options->audience = PT_FOR_GROUP;
    options->previous = &update->previous;
}

static bool prepare_folder(const struct update *update, struct pt_error *err)
{
    const struct pt_generations *generations = &update->generations;
    bool is_new = mkdir(generations->folder, 0777) == 0;
    if (!is_new && errno != EEXIST)
        return pt_fail_errno(err, "creating %s", generations->folder);
    if (is_new && generations->kind == PT_ENV_PLAIN)
        pt_copy_access(generations->env, generations->folder);
    return (!update->converted.number || pt_generation_record(&update->converted, err)) &&
           pt_generation_record(&update->next, err);
}

static bool unpack_next(struct update *update, struct pt_unpacked *unpacked, struct pt_error *err)
{
    struct pt_unpack_options *options = &update->options;
    if (update->previous.tree)
        inherit_options(update);
    options->destination = update->next.path;
    options->force = false;
    options->is_update = true;
    /* A tree that was made under a wider umask looks shared too, so packed modes still hold. */
    mode_t mask = umask(0);
    umask(update->previous.tree ? pt_umask_after(update->previous.tree, mask) : mask);
    update->is_published =
        prepare_folder(update, err) && pt_unpack(update->arena, options, unpacked, err);
    umask(mask);
    if (!update->is_published)
        return false;
    if (update->previous.passes_on_sharing ||
        (options->audience != PT_FOR_GROUP && !unpacked->manifest->is_shared))
        return true;
    return pt_share_folders(update->generations.folder,
                            update->made_parent ?: update->generations.folder, err);
}

static void report(const struct update *update, const struct pt_header *header)
{
    const struct pt_previous *previous = &update->previous;
    const struct pt_generations *generations = &update->generations;
    if (generations->all.count && !update->next.previous)
        pt_warn("%s led to none of the generations in %s, so no added files or maps come along",
                generations->env, generations->folder);
    if (!previous->tree)
        return;
    /* Any full bundle fits any env, so nothing else tells of a slip in a path. */
    const char *name = previous->tree->manifest.header.name;
    if (!header->is_delta && !pt_equal(name, header->name))
        pt_warn("%s held %s, and now holds %s; ptunpack rollback undoes that", generations->env,
                name, header->name);
    pt_report_migrated(&previous->migrated, update->converted.path ?: previous->tree->path);
    if (update->options.trusted && previous->migrated.files.count)
        pt_warn("the signature does not cover the added files");
    if (update->options.trusted && previous->state.current.maps.count)
        pt_warn("the signature does not cover where outside folders are mapped to");
}

bool pt_update(struct pt_arena *arena, const struct pt_unpack_options *options,
               struct pt_updated *result, struct pt_error *err)
{
    pt_auto(update) struct update update = { .arena = arena, .options = *options };
    if (!lock_env(&update, err) || !number_generations(&update, err))
        return false;
    *result = (struct pt_updated){ .env = update.generations.env,
                                   .was_current = is_applied_delta(&update) };
    if (result->was_current) {
        result->generation = update.generations.current->number;
        result->manifest = &update.previous.tree->manifest;
        return true;
    }
    struct pt_unpacked unpacked;
    update.is_switched =
        unpack_next(&update, &unpacked, err) &&
        pt_switch_to(&update.generations, update.next.number, update.converted.number, err);
    if (!update.is_switched)
        return false;
    if (update.converted.number)
        pt_conversion_finish(&update.generations, &update.converted, &update.previous);
    report(&update, &unpacked.manifest->header);
    result->generation = update.next.number;
    result->previous = update.next.previous;
    result->manifest = unpacked.manifest;
    result->linked = update.previous.linked;
    return true;
}
