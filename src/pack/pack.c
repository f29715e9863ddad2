#include "ptpack/pack/pack.h"

#include <string.h>
#include <sys/stat.h>

#include "members.h"
#include "ptpack/bundle/bundle.h"
#include "ptpack/format/layout.h"
#include "ptpack/locate/locate.h"
#include "ptpack/relocate/prefix.h"
#include "ptpack/report/report.h"
#include "ptpack/tree/share.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "unpacker.h"

struct packing {
    struct pt_arena *arena;
    const struct pt_pack_options *options;
    struct pt_output *output;
    struct pt_members members;
    const struct pt_header *base_header;
};

static const char *beside(struct pt_arena *arena, const char *path, const char *name)
{
    return pt_path_join(arena, pt_path_parent(arena, path), name);
}

static bool check_output(const struct packing *packing, const char *prefix, struct pt_error *err)
{
    const struct pt_output *output = packing->output;
    const struct pt_output_format *format = packing->options->sink.format;
    if (!output->path && format->is_image)
        return pt_fail(err, PT_USAGE, "a %s image cannot be written to %s", format->title,
                       output->name);
    if (!output->path)
        return true;
    if (pt_equal(pt_path_name(output->path), "ptunpack"))
        return pt_fail(err, PT_USAGE, "the name ptunpack is kept for the unpacker");
    if (!pt_path_below(output->path, prefix))
        return true;
    pt_error_set(err, PT_USAGE, "%s would lie inside the env, which packing never changes",
                 output->name);
    return pt_hint(err, "Name a file outside it with -o.");
}

static bool load_base(struct packing *packing, struct pt_error *err)
{
    const struct pt_pack_options *options = packing->options;
    if (!options->base)
        return true;
    pt_auto(bundle) struct pt_bundle *bundle =
        pt_bundle_open(packing->arena, options->base, options->trusted, err);
    pt_entries entries = options->chain ? options->chain->entries : (pt_entries){ 0 };
    if (!bundle || (!options->chain && !pt_bundle_entries(bundle, &entries, err)))
        return pt_wrap(err, "--base");
    packing->members.base = pt_base_new(packing->arena, &entries);
    if (bundle->manifest.target && !options->target)
        pt_warn("%s was packed for %s, and no target is named for the delta", options->base,
                bundle->manifest.target->label ?: "a target");
    packing->base_header = &bundle->manifest.header;
    return true;
}

static bool inspect(struct packing *packing, struct pt_error *err)
{
    struct pt_arena *arena = packing->arena;
    struct pt_inspect_options options = packing->options->inspect;
    const char *output = packing->output->path;
    /* The output often lies in a project's folder, which may travel as an editable root. */
    if (output) {
        pt_stage_sweep(output);
        pt_push(arena, &options.env.skipped, output);
        const char *unpacker = beside(arena, output, "ptunpack");
        if (packing->options->force || pt_unpacker_may_replace(unpacker))
            pt_push(arena, &options.env.skipped, unpacker);
    }
    const char *base = packing->options->base ? pt_real_path(arena, packing->options->base) : NULL;
    if (base)
        pt_push(arena, &options.env.skipped, base);
    packing->members.inspection = pt_inspect(arena, packing->options->env_path, &options, err);
    return packing->members.inspection != NULL;
}

static bool judge(const struct packing *packing, struct pt_error *err)
{
    struct pt_manifest *manifest = &packing->members.inspection->manifest;
    manifest->target = packing->options->target;
    manifest->options = packing->options->recorded;
    const struct pt_report *report = pt_report_new(packing->arena, manifest, manifest->target);
    bool ok = pt_verdict_ok(&report->verdict);
    pt_report_print(report, ok && pt_is_quiet() ? PT_REPORT_PROBLEMS : PT_REPORT_BRIEF, stderr);
    return ok || pt_fail_quietly(err, PT_INCOMPATIBLE);
}

static bool prepare_members(struct packing *packing, struct pt_error *err)
{
    const struct pt_pack_options *options = packing->options;
    struct pt_members *members = &packing->members;
    members->scratch = pt_stage_path(packing->output->stage);
    members->has_hard_links = !options->sink.format->lacks_hard_links;
    struct pt_header *header = &members->inspection->manifest.header;
    header->placement = options->placement;
    if (!pt_inspection_complete(members->inspection, members->scratch, &members->entries, err))
        return false;
    pt_unpacker_warn_if_unfit(members->inspection->env,
                              pt_unpacker_arch(&members->inspection->manifest));
    members->inspection->manifest.is_shared = options->share;
    if (options->share)
        pt_each(entry, &members->entries)
            (*entry)->mode = pt_shared_mode((*entry)->mode);
    /* For a bundle, ptunpack sees whether it matters. An image is readable by all. */
    if (!options->sink.format->is_bundle && !options->sink.format->is_image)
        pt_warn_if_private(&members->entries, "to share the env, pack it with --share");

    if (packing->base_header) {
        header->is_delta = true;
        header->base_name = packing->base_header->name;
        header->base_sha256 = packing->base_header->list_sha256;
    }
    return !header->placement.prefix ||
           pt_placement_check(&header->placement, true, &members->entries, err);
}

static bool make_patches(struct packing *packing, struct pt_error *err)
{
    struct pt_members *members = &packing->members;
    members->patches = pt_new(packing->arena, struct pt_patches);
    *members->patches = (struct pt_patches){ .env = members->inspection->env,
                                             .entries = &members->entries,
                                             .chain = packing->options->chain,
                                             .base = members->base,
                                             .scratch = members->scratch,
                                             .level = packing->options->sink.level };
    return pt_patches_make(members->patches, err);
}

static bool write_output(struct packing *packing, struct pt_error *err)
{
    const struct pt_sink_options *options = &packing->options->sink;
    struct pt_output *output = packing->output;
    bool is_self_extracting = options->format->is_self_extracting;
    const char *arch = pt_unpacker_arch(&packing->members.inspection->manifest);
    if (is_self_extracting && !pt_unpacker_require(packing->arena, arch, err))
        return false;
    if (!pt_output_begin(output, is_self_extracting ? 0777 : 0666, err))
        return false;
    if (!prepare_members(packing, err))
        return false;
    if (packing->options->chain && !make_patches(packing, err))
        return false;
    if (is_self_extracting && !pt_unpacker_copy(packing->members.inspection->env, output->fd, err))
        return pt_wrap(err, "%s", output->name);
    pt_auto(sink) struct pt_sink *sink = pt_sink_open(packing->arena, options, output, err);
    return sink && pt_members_write(&packing->members, sink, err);
}

/* The cluster's tar cannot open zstd, so the unpacker must travel outside the bundle too. */
static bool copy_unpacker(const struct packing *packing, struct pt_packed *result,
                          struct pt_error *err)
{
    const char *path = beside(packing->arena, result->output, "ptunpack");
    const struct pt_inspection *inspection = packing->members.inspection;
    return pt_unpacker_put_beside(inspection->env, pt_unpacker_arch(&inspection->manifest), path,
                                  packing->options->force, &result->unpacker, err);
}

bool pt_pack(struct pt_arena *arena, const struct pt_pack_options *options,
             struct pt_packed *result, struct pt_error *err)
{
    const struct pt_output_format *format = options->sink.format;
    const char *prefix = pt_real_path(arena, options->env_path);
    if (!prefix) {
        pt_error_set_errno(err, "%s", options->env_path);
        if (!strchr(options->env_path, '/'))
            pt_error_set_hint(err, "A conda env's name follows -n.");
        return false;
    }
    const struct pt_env_options *env = &options->inspect.env;
    const char *stem = env->name ?: pt_default_name(arena, prefix, env->project);
    const char *name = options->output ?: pt_format(arena, "%s.%s", stem, format->name);
    const char *base = options->base ? pt_real_path(arena, options->base) : NULL;
    if (base && pt_equal(base, pt_real_path(arena, name))) {
        pt_error_set(err, PT_USAGE, "the delta would replace its own base, %s", options->base);
        return pt_hint(err, "Name another file with -o.");
    }
    pt_auto(output) struct pt_output *output = pt_output_new(arena, name, options->force, err);
    if (!output && !options->output && !options->base && format->is_bundle && pt_is_file(name))
        return pt_hint(err,
                       "Add -f to replace it or, to send only the changes, type ptpack update %s",
                       pt_shown_word(arena, name));
    if (!output || !pt_output_format_check_tool(format, err))
        return false;

    struct packing packing = { .arena = arena, .options = options, .output = output };
    if (!load_base(&packing, err))
        return false;
    if (!inspect(&packing, err))
        return false;
    if (!check_output(&packing, prefix, err))
        return false;
    if (!judge(&packing, err))
        return false;
    if (!write_output(&packing, err))
        return false;

    *result = (struct pt_packed){ .manifest = &packing.members.inspection->manifest,
                                  .env = packing.members.inspection->env };
    struct stat status;
    if (output->path) {
        result->output = name;
        if (fstat(output->fd, &status) == 0)
            result->output_size = (uint64_t)status.st_size;
        if (!format->is_self_extracting && !copy_unpacker(&packing, result, err))
            return false;
    }
    return pt_output_publish(output, err);
}
