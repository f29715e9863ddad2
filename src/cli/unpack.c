#include "unpack.h"

#include <inttypes.h>

#include "commands.h"
#include "how_to_use.h"
#include "ptpack/util/log.h"

static void print_summary(struct pt_arena *arena, const struct pt_unpacked *unpacked,
                          double seconds)
{
    const struct pt_header *header = &unpacked->manifest->header;
    const char *prefix = unpacked->prefix;
    printf("Unpacked %s in %s: %" PRIu64 " files, %s, %.1f s\n", pt_printable(arena, header->name),
           pt_printable(arena, unpacked->destination), header->entry_count,
           pt_human_size(arena, header->size), seconds);
    if (!pt_equal(prefix, unpacked->destination))
        printf("It works once it is seen at %s.\n", pt_printable(arena, prefix));
    pt_print_how_to_use(arena, unpacked->manifest, prefix);
}

struct pt_unpack_options pt_unpack_options_of(const struct pt_args *args)
{
    return (struct pt_unpack_options){
        .bundle = args->operands.items[0],
        .destination = args->operands.count > 1 ? args->operands.items[1] : NULL,
        .base = args->base,
        .trusted = args->trusted,
        .placement = args->placement,
        .policy = args->policy,
        .audience = args->share ? PT_FOR_GROUP : PT_FOR_WHOM_MODES_ALLOW,
        .force = args->force,
        .touch = args->touch,
    };
}

bool pt_command_unpack(const struct pt_args *args, struct pt_error *err)
{
    const struct pt_unpack_options options = pt_unpack_options_of(args);
    double started = pt_seconds();
    struct pt_unpacked unpacked;
    if (!pt_unpack(args->arena, &options, &unpacked, err))
        return false;
    if (!args->quiet)
        print_summary(args->arena, &unpacked, pt_seconds() - started);
    return true;
}
