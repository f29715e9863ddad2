#include "project_summary.h"

#include "ptpack/env/left_out.h"
#include "ptpack/util/file.h"

enum {
    MOST_NAMED = 5,
};

static void print_row(struct pt_arena *arena, const struct pt_left_out *item, FILE *stream)
{
    const char *size = pt_human_size(arena, item->size);
    fprintf(stream, "  %8s  %s%s\n", size, pt_printable(arena, item->path),
            item->is_partly_counted ? " (or more: not all was counted)" : "");
}

void pt_print_left_out(const struct pt_packed *packed, FILE *stream)
{
    struct pt_arena *arena = packed->env->arena;
    const char *const outputs[] = { packed->output, packed->unpacker };
    pt_strings written = { 0 };
    for (size_t i = 0; i < PT_COUNT(outputs); i++)
        if (outputs[i])
            pt_push(arena, &written, pt_real_path(arena, outputs[i]));
    const pt_left_outs all = pt_project_left_out(packed->env, &written);
    if (!all.count)
        return;
    fprintf(stream, "Left out of the project (--include PATH brings one along):\n");
    struct pt_left_out rest = { 0 };
    for (size_t i = 0; i < all.count; i++) {
        if (i < MOST_NAMED) {
            print_row(arena, &all.items[i], stream);
        } else {
            rest.size += all.items[i].size;
            rest.is_partly_counted |= all.items[i].is_partly_counted;
        }
    }
    if (all.count > MOST_NAMED) {
        rest.path = pt_format(arena, "in %zu more", all.count - MOST_NAMED);
        print_row(arena, &rest, stream);
    }
}
