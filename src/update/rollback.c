#include "ptpack/tree/user_files.h"
#include "ptpack/tree/verify.h"
#include "ptpack/update/update.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "switch.h"

/* The one that the current generation replaced or, if that was removed, the last before it. */
static const struct pt_generation *find_previous(const struct pt_generations *generations,
                                                 struct pt_error *err)
{
    const struct pt_generation *current = generations->current, *previous = NULL;
    if (pt_generation_number(generations->env)) {
        pt_error_set(err, PT_USAGE, "%s is one generation; name the env, %s", generations->env,
                     pt_generation_env(generations->arena, generations->env));
        return NULL;
    }
    if (generations->kind != PT_ENV_GENERATIONS) {
        pt_error_set(err, PT_FAILED, "%s has no generations: %s", generations->env,
                     generations->kind == PT_ENV_ABSENT ? "it does not exist"
                                                        : "ptunpack update did not make it");
        return NULL;
    }
    pt_each(generation, &generations->all)
        if (!current || generation->number <= current->previous)
            previous = generation;
    if (!previous)
        pt_error_set(err, PT_FAILED, "%s has no earlier generation", generations->env);
    return previous;
}

/* It may have lain for weeks on a disk that is purged, and shares files that may be edited. */
static bool check_whole(const struct pt_tree *tree, bool is_trusted, bool force,
                        struct pt_error *err)
{
    struct pt_verification found;
    if (!pt_verify_tree(tree, &found, err))
        return false;
    pt_strings missing = { 0 }, edited = { 0 };
    pt_each(damage, &found.damage)
        pt_push(tree->arena, damage->kind == PT_DAMAGE_MISSING ? &missing : &edited,
                damage->entry->path);
    pt_warn_of_each("missing in the earlier generation", &missing);
    pt_warn_of_each("edited in the earlier generation", &edited);
    if (is_trusted && found.damage.count)
        return pt_fail(err, PT_DAMAGED, "untrusted: %s is not as it was signed", tree->path);
    if (is_trusted && (found.added.count || found.new_bytecode))
        pt_warn("the signature does not cover added files or new bytecode");
    if (!missing.count || force)
        return true;
    pt_error_set(err, PT_DAMAGED, "%s has lost %zu file%s", tree->path, missing.count,
                 pt_plural(missing.count));
    return pt_hint(err, "Add -f to go back to it all the same, or update from a full bundle.");
}

/* A generation that cannot be read is a good reason to leave it. */
static void name_files_left(struct pt_arena *arena, const char *left, const char *previous)
{
    struct pt_error err;
    pt_auto(tree) struct pt_tree *tree = pt_tree_open(arena, left, NULL, &err);
    pt_strings others = { 0 }, paths;
    pt_push(arena, &others, previous);
    if (!tree || !pt_files_only_in(tree, &others, &paths, &err)) {
        pt_warn("cannot tell which of your files stay behind: %s", err.message);
        return;
    }
    if (paths.count)
        pt_warn("the earlier generation lacks %zu of your files, kept in %s", paths.count, left);
    pt_warn_of_each("added or edited", &paths);
}

bool pt_rollback(struct pt_arena *arena, const char *env, const struct pt_key *trusted, bool force,
                 struct pt_updated *result, struct pt_error *err)
{
    struct pt_generations generations;
    if (!pt_generations_read(arena, env, &generations, err))
        return false;
    if (!pt_is_folder(generations.folder) && !find_previous(&generations, err))
        return false;
    pt_auto(lock) struct pt_lock *lock = pt_switch_begin(&generations, err);
    const struct pt_generation *previous = lock ? find_previous(&generations, err) : NULL;
    if (!previous)
        return false;
    pt_auto(tree) struct pt_tree *tree = pt_tree_open(arena, previous->path, trusted, err);
    if (!tree || !check_whole(tree, trusted != NULL, force, err) ||
        !pt_relocate_generation(tree, err) || !pt_switch_to(&generations, previous->number, 0, err))
        return false;
    const struct pt_generation *left = generations.current;
    if (left)
        name_files_left(arena, left->path, previous->path);
    *result = (struct pt_updated){ .env = generations.env,
                                   .generation = previous->number,
                                   .previous = left ? left->number : 0,
                                   .manifest = &tree->manifest };
    return true;
}
