#include "ptpack/pack/pack.h"

#include <inttypes.h>
#include <unistd.h>

#include "commands.h"
#include "parse.h"
#include "project_summary.h"
#include "ptpack/format/project.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "recorded.h"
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
        pt_warn("an image is read-only and cannot be relocated once mounted: for more than "
                "Python and scripts to work, name its mount point with --dest-prefix");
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
    sink->forbids_zip64 = args->no_zip64;
    sink->arcroot = pt_path_fold(args->arena, args->arcroot ?: "");
    if (*sink->arcroot == '/')
        sink->arcroot++;
    if (*sink->arcroot && !pt_path_is_plain(sink->arcroot))
        return pt_fail(err, PT_USAGE, "--arcroot %s would leave the archive", args->arcroot);
    return true;
}

static bool choose_export(const struct pt_args *args, struct pt_pack_options *options,
                          struct pt_error *err)
{
    const struct pt_output_format *format = options->sink.format;
    const char *prefix = args->placement.prefix;
    bool is_relative = prefix && *prefix != '/' && *prefix != '$';
    if (format->is_bundle)
        return true;
    options->inspect.export = (struct pt_export){
        .copies_links = format->may_lose_symlinks && !args->zip_symlinks,
        .is_portable = !prefix || is_relative,
    };
    if (!is_relative)
        return true;
    const char *culprit = *args->dest_prefix ? pt_forbidden_in(prefix, false) : "nothing";
    if (culprit)
        return pt_fail(err, PT_USAGE,
                       "the prefix '%s' holds %s, which cannot be written into scripts",
                       args->dest_prefix, culprit);
    options->inspect.export.relative_prefix = pt_path_join(args->arena, ".", prefix);
    options->placement.prefix = NULL;
    return true;
}

static bool carries_glibc(const struct pt_manifest *manifest)
{
    pt_each(root, &manifest->roots)
        if ((*root)->kind == PT_ROOT_GLIBC)
            return true;
    return false;
}

/* The folders that -f has to make for the output, innermost first. None is made in the env. */
static pt_strings missing_folders(const struct pt_args *args, const char *env_path)
{
    struct pt_arena *arena = args->arena;
    pt_strings missing = { 0 };
    const char *env = pt_real_path(arena, env_path);
    if (!args->force || !args->output || pt_ends_with(args->output, "/") || !env)
        return missing;
    const char *folder = pt_path_parent(arena, pt_absolute_path(arena, args->output));
    for (; access(folder, F_OK) < 0 && !pt_equal(folder, "/");
         folder = pt_path_parent(arena, folder))
        pt_push(arena, &missing, folder);
    const char *real = pt_real_path(arena, folder);
    return real && !pt_path_below(real, env) ? missing : (pt_strings){ 0 };
}

static bool pack_in_new_folders(const struct pt_args *args, const struct pt_pack_options *options,
                                struct pt_packed *packed, struct pt_error *err)
{
    pt_strings missing = missing_folders(args, options->env_path);
    if ((!missing.count || pt_make_folders(missing.items[0], 0777, err)) &&
        pt_pack(args->arena, options, packed, err))
        return true;
    pt_each(folder, &missing)
        rmdir(*folder);
    return false;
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
    if (args->is_update && sink->format->is_self_extracting)
        return pt_format(arena, "%s update ENV", words.file);
    if (args->is_update)
        return pt_format(arena, "./ptunpack update %s ENV", words.file);
    if (args->dest_prefix) {
        words.destination =
            pt_shown_word(arena, *args->placement.prefix ? args->placement.prefix : ".");
        words.relocate_step = "";
    } else {
        const char *top = pt_path_join(arena, "DEST", sink->arcroot);
        const char *script = pt_path_join(arena, top, "bin/conda-unpack");
        words.destination = "DEST";
        words.relocate_step = pt_format(arena, " && %s", pt_shown_word(arena, script));
    }
    const char *command = sink->format->unpack_command(arena, &words);
    // cppcheck-suppress returnDanglingLifetime ; the command lies in the arena
    return command;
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
                    pt_root_title(*root), pt_printable(arena, (*root)->source));
    pt_print_left_out(packed, stream);
    if (!packed->output)
        return;
    printf("\n  Copy to the cluster:  %s (%s)", pt_shown_word(arena, packed->output),
           pt_human_size(arena, packed->output_size));
    if (packed->unpacker && sink->format->is_bundle)
        printf(" and %s", pt_shown_word(arena, packed->unpacker));
    printf("\n  And type there:       %s\n", next_command(args, sink, packed));
}

/* Not even -f is meant to cost the user a key or a profile. */
static bool check_output_is_no_input(const struct pt_args *args, struct pt_error *err)
{
    const struct {
        const char *option, *path;
    } inputs[] = {
        { "--sign", args->sign },
        { "--trust", args->trust },
        { "--target", args->target.target },
    };
    const char *output = args->output ? pt_real_path(args->arena, args->output) : NULL;
    for (size_t i = 0; output && i < PT_COUNT(inputs); i++)
        if (inputs[i].path && pt_equal(output, pt_real_path(args->arena, inputs[i].path)))
            return pt_fail(err, PT_USAGE, "the output would replace %s, the file of %s",
                           inputs[i].path, inputs[i].option);
    return true;
}

bool pt_command_pack(const struct pt_args *args, struct pt_error *err)
{
    args = pt_source_imply_project(args);
    struct pt_pack_options options = {
        .env_path = pt_source_path(args, err),
        .output = args->output,
        .force = args->force,
        .share = args->share,
        .inspect = pt_source_options(args),
        .base = args->base,
        .chain = args->chain,
        .trusted = args->trusted,
        .placement = args->placement,
    };
    if (!options.env_path || !check_output_is_no_input(args, err) ||
        !choose_sink(args, &options.sink, err) || !choose_export(args, &options, err) ||
        !pt_target_choose(args->arena, &args->target, NULL, &options.target, err))
        return false;
    if (options.sink.format->is_bundle)
        options.recorded = pt_record_options(args, options.env_path);
    if (args->base && !args->chain)
        pt_compare_with_base(args, &options.recorded);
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
    if (!pack_in_new_folders(args, &options, &packed, err))
        return false;
    /* The kernel finds a program's loader only by a path that is written into the program. */
    if (!options.sink.format->is_bundle && !args->dest_prefix && carries_glibc(packed.manifest))
        pt_warn("with a carried glibc, no program starts where the export is opened: %spack with "
                "-d (--dest-prefix)",
                options.sink.format->is_image ? "" : "run bin/conda-unpack there first, or ");
    else if (args->dest_prefix && options.inspect.export.relative_prefix &&
             carries_glibc(packed.manifest))
        pt_warn("with a carried glibc and a relative -d, programs start only while the job is in "
                "the folder that holds %s",
                args->dest_prefix);
    if (!args->output && *packed.output == '.')
        pt_note("%s is a hidden file, which ls and * pass over; --as NAME gives it another name",
                packed.output);
    if (!args->quiet)
        print_summary(args, &options.sink, &packed, pt_seconds() - started);
    return true;
}
