#include "ptpack/cache/inventory.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "cache_folder.h"
#include "ptpack/bundle/tree.h"
#include "ptpack/format/layout.h"
#include "ptpack/tree/generations.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "spot_check.h"

/* The trailer is the last file that an unpack writes. */
static int64_t unpacked_at(struct pt_arena *arena, const char *tree)
{
    struct stat status = { 0 };
    if (stat(pt_path_join(arena, tree, PT_TRAILER_PATH), &status) < 0)
        stat(tree, &status);
    return status.st_mtime;
}

static struct pt_stored_tree read_tree(struct pt_arena *arena, const char *path)
{
    return (struct pt_stored_tree){ .path = path,
                                    .header = pt_tree_header_unverified(arena, path),
                                    .unpacked = unpacked_at(arena, path) };
}

static void take_use(const struct pt_generations *generations, struct pt_stored_tree *tree)
{
    const struct pt_generation *generation = pt_generations_find(generations, tree->generation);
    if (generation) {
        tree->is_current = generation == generations->current;
        tree->last_used = generation->last_used;
    }
}

static bool check_env(const struct pt_generations *generations, const char *env,
                      struct pt_error *err)
{
    if (generations->kind == PT_ENV_ABSENT)
        return pt_fail(err, PT_FAILED, "%s does not exist", env);
    if (generations->kind == PT_ENV_GENERATIONS || pt_is_tree(generations->env))
        return true;
    pt_error_set(err, PT_DAMAGED, "%s is not an env that ptunpack unpacked", env);
    return pt_hint(err, "A folder in which run keeps trees is named with --dir.");
}

bool pt_inventory_of_env(struct pt_arena *arena, const char *env, struct pt_inventory *inventory,
                         struct pt_error *err)
{
    struct pt_generations generations;
    if (!pt_generations_read(arena, env, &generations, err) || !check_env(&generations, env, err))
        return false;
    *inventory = (struct pt_inventory){ arena, generations.env, generations.folder, { 0 } };
    pt_each(generation, &generations.all) {
        struct pt_stored_tree tree = read_tree(arena, generation->path);
        tree.generation = generation->number;
        tree.unpacked = generation->created;
        take_use(&generations, &tree);
        pt_push(arena, &inventory->trees, tree);
    }
    if (generations.kind == PT_ENV_PLAIN) {
        struct pt_stored_tree tree = read_tree(arena, generations.env);
        tree.is_current = true;
        tree.last_used = time(NULL);
        pt_push(arena, &inventory->trees, tree);
    }
    return true;
}

static void read_last_start(struct pt_stored_tree *tree)
{
    int64_t started = pt_spot_check_last_start(tree->path);
    tree->last_used = PT_MAX(started, tree->unpacked);
}

static int oldest_first(const void *a, const void *b)
{
    const struct pt_stored_tree *left = a, *right = b;
    if (left->unpacked != right->unpacked)
        return left->unpacked < right->unpacked ? -1 : 1;
    return strcmp(left->path, right->path);
}

bool pt_inventory_of_cache(struct pt_arena *arena, const char *folder,
                           struct pt_inventory *inventory, struct pt_error *err)
{
    *inventory = (struct pt_inventory){ .arena = arena, .folder = pt_cache_folder(arena, folder) };
    pt_strings names;
    if (!pt_read_folder(arena, AT_FDCWD, inventory->folder, &names, err))
        return err->errnum == ENOENT;
    pt_each(name, &names) {
        const char *path = pt_path_join(arena, inventory->folder, *name);
        struct stat status;
        if (!pt_cache_is_tree_name(*name) || lstat(path, &status) < 0 || !S_ISDIR(status.st_mode))
            continue;
        struct pt_stored_tree tree = read_tree(arena, path);
        read_last_start(&tree);
        pt_push(arena, &inventory->trees, tree);
    }
    pt_sort(&inventory->trees, oldest_first);
    return true;
}

bool pt_inventory_refresh(const struct pt_inventory *inventory, struct pt_stored_tree *tree,
                          struct pt_error *err)
{
    if (!inventory->env) {
        read_last_start(tree);
        return true;
    }
    struct pt_generations generations;
    if (!pt_generations_read(inventory->arena, inventory->env, &generations, err))
        return false;
    take_use(&generations, tree);
    return true;
}
