#include "ptpack/pack/pack.h"

#include <inttypes.h>

#include "commands.h"
#include "parse.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "source.h"

enum {
    DEFAULT_LEVEL = 3,
};

static bool check_combination(const struct pt_args *args, const struct pt_output_format *format,
                              struct pt_error *err)
{
    bool is_export = !format->is_bundle;
    if (is_export && (args->sign || args->base))
        return pt_fail(err, PT_USAGE, "%s needs a bundle (tar.zst or run), and %s is an export",
                       args->sign ? "--sign" : "--base", format->name);
    if (!is_export && args->arcroot && *args->arcroot)
        return pt_fail(err, PT_USAGE, "--arcroot is for exports; a bundle has the env at its top");
    if (args->base && args->dest_prefix)
        return pt_fail(err, PT_USAGE, "give a delta its --dest-prefix when you unpack it");
    if (args->trust && !args->base)
        return pt_fail(err, PT_USAGE, "when packing, --trust checks --base; to sign, use --sign");
    if (format->is_image && !args->dest_prefix)
        pt_warn("an image is read-only and cannot be relocated once mounted: "
                "name its mount point with --dest-prefix");
    return true;
}

static bool choose_sink(const struct pt_args *args, struct pt_sink_options *sink,
                        struct pt_error *err)
{
    sink->format = pt_output_format_choose(args->format, args->output, err);
    if (!sink->format || !check_combination(args, sink->format, err))
        return false;
    long level = DEFAULT_LEVEL;
    if (args->compress_level && !pt_parse_number("--compress-level", args->compress_level, 0,
                                                 sink->format->highest_level, &level, err))
        return false;
    sink->level = PT_MAX((int)level, sink->format->lowest_level);
    sink->arcroot = pt_path_fold(args->arena, args->arcroot ?: "");
    if (*sink->arcroot == '/')
        sink->arcroot++;
    if (*sink->arcroot && !pt_path_is_plain(sink->arcroot))
        return pt_fail(err, PT_USAGE, "--arcroot %s would leave the archive", args->arcroot);
    return true;
}

/* What to type on the cluster, where the file lies in the current folder. */
static const char *next_command(const struct pt_args *args, const struct pt_sink_options *sink,
                                const struct pt_packed *packed)
{
    struct pt_arena *arena = args->arena;
    struct pt_unpack_words words = {
        .file = pt_shown_word(arena, pt_format(arena, "./%s", pt_path_name(packed->output))),
        .base_option = args->base ? " --base OLD" : "",
    };
    if (args->dest_prefix) {
        words.destination = pt_shown_word(arena, args->placement.prefix);
        words.relocate_step = "";
    } else {
        const char *top = pt_path_join(arena, "DEST", sink->arcroot);
        const char *script = pt_path_join(arena, top, "bin/conda-unpack");
        words.destination = "DEST";
        words.relocate_step = pt_format(arena, " && %s", pt_shown_word(arena, script));
    }
    return sink->format->unpack_command(arena, &words);
}

static void print_summary(const struct pt_args *args, const struct pt_sink_options *sink,
                          const struct pt_packed *packed, double seconds)
{
    struct pt_arena *arena = args->arena;
    const struct pt_manifest *manifest = packed->manifest;
    FILE *stream = packed->output ? stdout : stderr;
    fprintf(stream, "Packed %s%s: %" PRIu64 " files, %s, %.1f s\n",
            pt_printable(arena, manifest->header.name), args->base ? " as a delta" : "",
            manifest->header.entry_count, pt_human_size(arena, manifest->header.size), seconds);
    if (manifest->roots.count > 1)
        pt_each(root, &manifest->roots)
            fprintf(stream, "  %8s  %-11s  %s\n", pt_human_size(arena, (*root)->size),
                    pt_root_kind_name((*root)->kind), pt_printable(arena, (*root)->source));
    if (!packed->output)
        return;
    printf("\n  Copy to the cluster:  %s (%s)", pt_shown_word(arena, packed->output),
           pt_human_size(arena, packed->output_size));
    if (packed->unpacker && sink->format->is_bundle)
        printf(" and %s", pt_shown_word(arena, packed->unpacker));
    printf("\n  And type there:       %s\n", next_command(args, sink, packed));
}

bool pt_command_pack(const struct pt_args *args, struct pt_error *err)
{
    struct pt_pack_options options = {
        .env_path = pt_source_path(args, err),
        .output = args->output,
        .force = args->force,
        .inspect = pt_source_options(args),
        .base = args->base,
        .trusted = args->trusted,
        .placement = args->placement,
    };
    if (!options.env_path || !choose_sink(args, &options.sink, err) ||
        !pt_target_choose(args->arena, &args->target, NULL, &options.target, err))
        return false;
    pt_auto(key) struct pt_key *key = NULL;
    if (args->sign) {
        key = pt_key_load_private(args->sign, err);
        if (!key)
            return false;
    }
    options.sink.key = key;
    options.inspect.env.signing_key = key;
    double started = pt_seconds();
    struct pt_packed packed;
    if (!pt_pack(args->arena, &options, &packed, err))
        return false;
    if (!args->quiet)
        print_summary(args, &options.sink, &packed, pt_seconds() - started);
    return true;
}
