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

static bool check_combination(const struct pt_args *args, const struct pt_format *format,
                              struct pt_error *err)
{
    bool is_export = pt_format_is_export(format);
    if (is_export && (args->sign || args->base))
        return pt_fail(err, PT_USAGE, "%s needs a bundle (tar.zst or run), and %s is an export",
                       args->sign ? "--sign" : "--base", format->name);
    if (!is_export && args->arcroot && *args->arcroot)
        return pt_fail(err, PT_USAGE, "--arcroot is for exports; a bundle has the env at its top");
    if (args->base && args->dest_prefix)
        return pt_fail(err, PT_USAGE, "give a delta its --dest-prefix when you unpack it");
    if (args->trust && !args->base)
        return pt_fail(err, PT_USAGE, "when packing, --trust checks --base; to sign, use --sign");
    if (format->container == PT_CONTAINER_SQUASHFS && !args->dest_prefix)
        pt_warn("an image is read-only and cannot be relocated once mounted: "
                "name its mount point with --dest-prefix");
    return true;
}

static bool choose_sink(const struct pt_args *args, struct pt_sink_options *sink,
                        struct pt_error *err)
{
    sink->format = pt_format_choose(args->format, args->output, err);
    if (!sink->format || !check_combination(args, sink->format, err))
        return false;
    long level = DEFAULT_LEVEL;
    if (args->compress_level && !pt_parse_number("--compress-level", args->compress_level, 0,
                                                 sink->format->highest_level, &level, err))
        return false;
    sink->level = PT_MAX((int)level, sink->format->lowest_level);
    sink->arcroot = pt_path_fold(args->arena, args->arcroot ?: "");
    sink->arcroot += *sink->arcroot == '/';
    return !*sink->arcroot || pt_path_is_plain(sink->arcroot) ||
           pt_fail(err, PT_USAGE, "--arcroot %s would leave the archive", args->arcroot);
}

/* What to type on the cluster, where the file lies in the current folder. */
static const char *next_command(const struct pt_args *args, const struct pt_sink_options *sink,
                                const struct pt_packed *packed)
{
    struct pt_arena *arena = args->arena;
    const char *file = pt_shown_word(arena, pt_format(arena, "./%s", pt_path_name(packed->output)));
    const char *base = args->base ? " --base OLD" : "";
    const char *place = args->dest_prefix ? pt_shown_word(arena, args->placement.prefix) : "DEST";
    const char *relocate =
        args->dest_prefix
            ? ""
            : pt_format(arena, " && %s",
                        pt_shown_word(
                            arena, pt_path_join(arena, pt_path_join(arena, "DEST", sink->arcroot),
                                                "bin/conda-unpack")));
    switch (sink->format->container) {
    case PT_CONTAINER_BUNDLE:
        return pt_format(arena, "./ptunpack %s %s%s", file, place, base);
    case PT_CONTAINER_RUN:
        return pt_format(arena, "%s %s%s", file, place, base);
    case PT_CONTAINER_TAR:
        return pt_format(arena, "mkdir -p %s && tar -xf %s -C %s%s", place, file, place, relocate);
    case PT_CONTAINER_ZIP:
        return pt_format(arena, "unzip -q %s -d %s%s", file, place, relocate);
    case PT_CONTAINER_SQUASHFS:
        break;
    }
    return pt_format(arena, "apptainer exec --bind %s:%s:image-src=/ CONTAINER ...", file, place);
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
    if (packed->unpacker && !pt_format_is_export(sink->format))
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
    pt_auto(key) struct pt_key *key = args->sign ? pt_key_load_private(args->sign, err) : NULL;
    options.sink.key = key;
    double started = pt_seconds();
    struct pt_packed packed;
    if ((args->sign && !key) || !pt_pack(args->arena, &options, &packed, err))
        return false;
    if (!args->quiet)
        print_summary(args, &options.sink, &packed, pt_seconds() - started);
    return true;
}
