/* ptunpack update and rollback. */
#include <inttypes.h>

#include "commands.h"
#include "how_to_use.h"
#include "ptpack/update/update.h"
#include "ptpack/util/log.h"
#include "unpack.h"

static void print_summary(struct pt_arena *arena, const struct pt_updated *updated, double seconds)
{
    const struct pt_header *header = &updated->manifest->header;
    const char *env = pt_printable(arena, updated->env);
    if (updated->was_current) {
        printf("%s has this update already, as generation %u\n", env, updated->generation);
        return;
    }
    printf("Updated %s to generation %u: %" PRIu64 " files (%zu shared), %s, %.1f s\n", env,
           updated->generation, header->entry_count, updated->linked,
           pt_human_size(arena, header->size), seconds);
    pt_print_how_to_use(arena, updated->manifest, updated->env);
    if (updated->previous)
        printf("  To go back:      ptunpack rollback %s\n", pt_shown_word(arena, updated->env));
}

bool pt_command_update_env(const struct pt_args *args, struct pt_error *err)
{
    const struct pt_unpack_options options = pt_unpack_options_of(args);
    double started = pt_seconds();
    struct pt_updated updated;
    if (!pt_update(args->arena, &options, &updated, err))
        return false;
    if (!args->quiet)
        print_summary(args->arena, &updated, pt_seconds() - started);
    return true;
}

bool pt_command_rollback(const struct pt_args *args, struct pt_error *err)
{
    struct pt_updated updated;
    if (!pt_rollback(args->arena, args->operands.items[0], args->trusted, args->force, &updated,
                     err))
        return false;
    const struct pt_header *header = &updated.manifest->header;
    if (!args->quiet)
        printf("Rolled %s back to generation %u: %s, ID %.12s\n",
               pt_printable(args->arena, updated.env), updated.generation,
               pt_printable(args->arena, header->name),
               pt_digest_to_hex(&header->list_sha256).text);
    return true;
}
