#include <stdio.h>

#include "commands.h"
#include "ptpack/platform/gpu_models.h"
#include "ptpack/platform/presets.h"

static json_t *presets_to_json(struct pt_arena *arena)
{
    json_t *all = json_array();
    for (const struct pt_preset *preset = pt_presets; preset->name; preset++) {
        json_t *json = pt_target_to_json(pt_preset_target(arena, preset));
        pt_strings aliases = pt_split(arena, preset->aliases, ' ');
        pt_json_set_texts(json, "aliases", &aliases);
        json_array_append_new(all, json);
    }
    return all;
}

static const char *marked(struct pt_arena *arena, const char *text, bool is_unverified)
{
    return is_unverified ? pt_format(arena, "%s?", text) : text;
}

static void print_presets(struct pt_arena *arena)
{
#define ROW "%-15s %-22s %-6s %-8s %s\n"
    printf(ROW, "--target", "Distribution", "glibc", "GLIBCXX", "Also");
    for (const struct pt_preset *preset = pt_presets; preset->name; preset++)
        printf(ROW, preset->name, preset->title,
               marked(arena, preset->glibc, preset->unverified & PT_FIGURE_GLIBC),
               marked(arena, preset->glibcxx, preset->unverified & PT_FIGURE_GLIBCXX),
               preset->aliases);
#undef ROW
}

static void print_gpus(struct pt_arena *arena)
{
    printf("\n%-15s %s\n", "--target-gpu", "Also");
    for (const struct pt_gpu_family *family = pt_gpu_families; family->arch; family++)
        printf("%-15s %s\n", marked(arena, family->arch, family->unverified),
               pt_gpu_family_names(arena, family));
}

bool pt_command_targets(const struct pt_args *args, struct pt_error *err)
{
    (void)err;
    if (args->json) {
        pt_auto(json) json_t *json = presets_to_json(args->arena);
        pt_json_print(json);
        return true;
    }
    print_presets(args->arena);
    print_gpus(args->arena);
    puts(
        "\nA figure with a ? is unverified, and gives a warning at most. For the exact truth, run\n"
        "`ptunpack probe >cluster.json` on a compute node and use --target cluster.json.");
    return true;
}
