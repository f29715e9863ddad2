#include "commands.h"
#include "ptpack/tree/generations.h"
#include "ptpack/tree/move.h"
#include "ptpack/tree/share.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

bool pt_command_relocate(const struct pt_args *args, struct pt_error *err)
{
    /* A generation is relocated for its own path, not for the symlink that leads to it now. */
    const char *path = pt_generation_resolve(args->arena, args->operands.items[0]);
    pt_auto(tree) struct pt_tree *tree = pt_tree_open(args->arena, path, args->trusted, err);
    struct pt_moved moved;
    if (!tree || !pt_relocate_tree(tree, &args->placement, &moved, err))
        return false;
    if (args->share && !pt_share_tree(tree->path, &tree->entries, err))
        return pt_wrap(err, "%s", tree->path);
    if (args->share && pt_generation_number(tree->path) &&
        !pt_share_folders(tree->path, pt_path_parent(args->arena, tree->path), err))
        return false;
    const char *name = tree->manifest.header.name, *prefix = moved.placement.prefix;
    if (moved.was_in_place)
        pt_say("%s is already relocated for %s", name, prefix);
    else
        pt_say("Relocated %s for %s: %zu file%s rewritten", name, prefix, moved.rewritten,
               pt_plural(moved.rewritten));
    pt_each(map, &moved.placement.maps)
        pt_say("  %s is mapped to %s", map->from, map->to);
    return true;
}
