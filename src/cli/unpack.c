#include "ptpack/unpack/unpack.h"

#include <inttypes.h>

#include "commands.h"
#include "ptpack/format/module.h"
#include "ptpack/format/project.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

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
    putchar('\n');
    if (pt_project_root(&unpacked->manifest->roots))
        printf("  The project:     %s\n",
               pt_shown_word(arena, pt_path_join(arena, prefix, PT_PROJECT_PLACE)));
    printf("  Activate it:     . %s\n",
           pt_shown_word(arena, pt_path_join(arena, prefix, "bin/activate")));
    printf("  Or as a module:  module use %s; module load %s\n",
           pt_shown_word(arena, pt_path_join(arena, prefix, PT_MODULES_FOLDER)),
           pt_module_name(arena, header->name));
}

bool pt_command_unpack(const struct pt_args *args, struct pt_error *err)
{
    const struct pt_unpack_options options = {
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
    double started = pt_seconds();
    struct pt_unpacked unpacked;
    if (!pt_unpack(args->arena, &options, &unpacked, err))
        return false;
    if (!args->quiet)
        print_summary(args->arena, &unpacked, pt_seconds() - started);
    return true;
}
