#include "ptpack/tree/verify.h"

#include <string.h>

#include "commands.h"
#include "ptpack/format/layout.h"
#include "ptpack/tree/generations.h"
#include "ptpack/util/log.h"

enum {
    ADDED_SHOWN = 20,
};

static const char *const details[] = {
    [PT_DAMAGE_MISSING] = "",
    [PT_DAMAGE_CONTENT] = "",
    [PT_DAMAGE_TYPE] = " (another type of file)",
    [PT_DAMAGE_TARGET] = " (the symlink's target)",
    [PT_DAMAGE_EXECUTABLE] = " (the executable bit)",
};

static void print_notes(const struct pt_verification *result, bool is_trusted)
{
    for (size_t i = 0; i < PT_MIN(result->added.count, ADDED_SHOWN); i++)
        pt_note("added: %s", result->added.items[i]);
    if (result->added.count > ADDED_SHOWN)
        pt_note("added: %zu more", result->added.count - ADDED_SHOWN);
    if (result->new_bytecode || result->lost_bytecode)
        pt_note("bytecode in __pycache__, which Python regenerates: %zu file%s new, %zu gone",
                result->new_bytecode, pt_plural(result->new_bytecode), result->lost_bytecode);
    if (is_trusted && (result->added.count || result->new_bytecode))
        pt_warn("the signature does not cover added files or new bytecode");
}

static void print_placement(const struct pt_tree *tree, const struct pt_placement *placement)
{
    pt_each(map, &placement->maps)
        pt_note("%s is mapped to %s", map->from, map->to);
    pt_warn_if_elsewhere(tree, placement);
}

/* The state is not signed, yet its paths are written into scripts. */
static bool check_unsigned_paths(const struct pt_tree *tree, const struct pt_placement *placement,
                                 struct pt_error *err)
{
    pt_strings paths = { 0 };
    if (placement->prefix && !pt_equal(placement->prefix, tree->path))
        pt_push(tree->arena, &paths, placement->prefix);
    pt_each(map, &placement->maps)
        pt_push(tree->arena, &paths, map->to);
    pt_each(path, &paths)
        if (strpbrk(*path, "$&();<>|#{} \t\v\f"))
            return pt_fail(err, PT_DAMAGED,
                           "%s: untrusted: its files hold the unsigned path %s, which a script "
                           "could take for commands",
                           tree->path, *path);
    if (placement->maps.count)
        pt_warn("the signature does not cover where outside folders are mapped to");
    return true;
}

static bool fail_for_damage(const struct pt_tree *tree, const struct pt_verification *result,
                            struct pt_error *err)
{
    size_t missing = 0;
    pt_each(damage, &result->damage) {
        missing += damage->kind == PT_DAMAGE_MISSING;
        printf("%s: %s%s\n", damage->kind == PT_DAMAGE_MISSING ? "missing" : "changed",
               pt_printable(tree->arena, damage->entry->path), details[damage->kind]);
    }
    fflush(stdout);
    pt_error_set(err, PT_DAMAGED, "%s is not as it was unpacked: %zu changed, %zu missing",
                 tree->path, result->damage.count - missing, missing);
    return pt_hint(err, "Unless that is your own doing, unpack its bundle again.");
}

bool pt_command_verify(const struct pt_args *args, struct pt_error *err)
{
    const char *path = pt_generation_resolve(args->arena, args->operands.items[0]);
    pt_auto(tree) struct pt_tree *tree = pt_tree_open(args->arena, path, args->trusted, err);
    struct pt_verification result;
    if (!tree || !pt_verify_tree(tree, &result, err))
        return false;
    print_notes(&result, args->trusted != NULL);
    /* Stale digits look like forged ones, and no signature covers either. */
    if (args->trusted || !result.state.may_have_stale_claims) {
        pt_each(stale, &result.stale)
            pt_push(args->arena, &result.damage, *stale);
    } else if (result.stale.count) {
        pt_note("conda's hashes are stale in %zu record%s after an older ptunpack's move; to "
                "repair them, run: ptunpack relocate %s",
                result.stale.count, pt_plural(result.stale.count),
                pt_shell_quote(args->arena, tree->path));
    }
    if (result.damage.count)
        return fail_for_damage(tree, &result, err);
    if (result.state.unfinished.count) {
        pt_error_set(err, PT_DAMAGED, "%s: a move was begun and not finished", tree->path);
        return pt_hint(err, "To finish it, run: ptunpack relocate %s",
                       pt_shell_quote(args->arena, tree->path));
    }
    if (args->trusted && !check_unsigned_paths(tree, &result.state.current, err))
        return false;
    if (!pt_tree_has_trailer(tree->path))
        pt_note("it has no " PT_TRAILER_PATH
                ", as after plain tar, so nothing vouches for its manifest");
    print_placement(tree, &result.state.current);
    if (!pt_is_quiet())
        printf("%s: all %zu entries are as unpacked%s\n", pt_printable(args->arena, tree->path),
               tree->entries.count, args->trusted ? ", and signed by the trusted key" : "");
    return true;
}
