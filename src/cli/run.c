/* ptunpack run: unpack once on each node, activate, exec. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "ptpack/bundle/tree.h"
#include "ptpack/cache/cache.h"
#include "ptpack/format/layout.h"
#include "ptpack/format/module.h"
#include "ptpack/tree/generations.h"
#include "ptpack/util/file.h"
#include "ptpack/util/inherited.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/path.h"
#include "ptpack/util/process.h"

static bool check_ours(const struct pt_args *args, const char *path, struct pt_error *err)
{
    static const char *const needed[] = { PT_LIST_PATH, PT_LAUNCH_PATH, PT_FUNCTIONS_PATH,
                                          PT_VARIABLES_PATH };
    if (!pt_is_folder(pt_path_join(args->arena, path, PT_META_FOLDER)))
        return pt_fail(err, PT_DAMAGED, "%s is not an env that ptunpack unpacked", path);
    for (size_t i = 0; i < PT_COUNT(needed); i++) {
        if (access(pt_path_join(args->arena, path, needed[i]), R_OK) < 0) {
            pt_error_set_errno(err, "%s: %s", path, needed[i]);
            return pt_hint(err, "If the folder was purged, unpack the bundle again.");
        }
    }
    if (!args->trusted)
        return true;
    pt_auto(tree) struct pt_tree *tree = pt_tree_open(args->arena, path, args->trusted, err);
    return tree != NULL;
}

/* An update and a clean may take away the generation that an env has just led to. */
static const char *hold_folder(struct pt_arena *arena, const char *named, int *held)
{
    const char *path = pt_generation_resolve(arena, named), *tried;
    do {
        tried = path;
        *held = pt_hold_for_start(path);
        if (*held < 0)
            path = pt_generation_resolve(arena, named);
    } while (!pt_equal(path, tried));
    return path;
}

/* The prefix of an unpacked folder, which must be relocated for where it is. */
static bool find_prefix(const struct pt_args *args, const char **prefix, int *held,
                        struct pt_error *err)
{
    const char *path = pt_absolute_path(args->arena, args->operands.items[0]);
    if (args->maps.count || args->base || args->touch)
        return pt_fail(err, PT_USAGE, "--map, --base and --touch are for a bundle; %s is a folder",
                       path);
    path = hold_folder(args->arena, path, held);
    if (!check_ours(args, path, err))
        return false;
    pt_auto(tree) struct pt_tree *tree = pt_tree_open_folder(args->arena, path, err);
    if (!tree)
        return false;
    struct pt_state state;
    if (!pt_tree_read_state(tree, &state, err))
        return pt_wrap(err, "%s", path);

    *prefix = state.current.prefix;
    /* A --dest-prefix with a variable in it names no one folder. */
    if (*prefix && strchr(*prefix, '$'))
        *prefix = path;
    if (state.unfinished.count)
        pt_error_set(err, PT_FAILED, "the relocation of %s is not finished", path);
    else if (!*prefix)
        pt_error_set(err, PT_FAILED, "%s is not yet relocated", path);
    else if (!pt_is_same_file(tree->fd, *prefix))
        pt_error_set(err, PT_FAILED, "%s is relocated for another place, %s", path, *prefix);
    else
        return true;
    return pt_hint(err, "Run: ptunpack relocate %s", pt_shell_quote(args->arena, path));
}

static bool unpack_once(const struct pt_args *args, const char **prefix, int *held,
                        struct pt_error *err)
{
    const struct pt_unpack_options options = {
        .bundle = args->operands.items[0],
        .trusted = args->trusted,
        .placement = args->placement,
        .policy = args->policy,
        .audience = PT_FOR_OWNER,
        .touch = args->touch,
    };
    if (pt_equal(options.bundle, "-"))
        return pt_fail(err, PT_USAGE, "run needs a file or a folder: ranks cannot share a pipe");
    *prefix = pt_cache_tree(args->arena, args->dir, &options, &args->bases, held, err);
    return *prefix != NULL;
}

/* Returns only on failure. The command's words are the script's arguments, never its text. */
static bool launch(const struct pt_args *args, const char *prefix, struct pt_error *err)
{
    struct pt_arena *arena = args->arena;
    pt_strings words = { 0 };
    pt_push_launch_shell(arena, &words, access("/bin/bash", X_OK) == 0);
    pt_push(arena, &words, pt_path_join(arena, prefix, PT_LAUNCH_PATH));
    pt_push(arena, &words, prefix);
    pt_push(arena, &words, args->no_hooks ? "no-hooks" : "hooks");
    for (char **word = args->command; *word; word++)
        pt_push(arena, &words, *word);
    pt_push(arena, &words, NULL);
    /* `srun --export=NONE` sets none, and bash would make one up that holds the current folder. */
    if (setenv("PATH", PT_USUAL_PATH, false) < 0)
        return pt_fail_errno(err, "setting PATH");
    pt_inherited_pass_on();
    execv(words.items[0], (char *const *)words.items);
    return pt_fail_errno(err, "starting %s", words.items[0]);
}

bool pt_command_run(const struct pt_args *args, struct pt_error *err)
{
    const char *prefix = NULL;
    pt_auto(fd) int held = -1;
    bool found = pt_is_folder(args->operands.items[0]) ? find_prefix(args, &prefix, &held, err)
                                                       : unpack_once(args, &prefix, &held, err);
    return found && pt_not_interrupted(err) && launch(args, prefix, err);
}
