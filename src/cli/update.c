/* ptpack update: pack again as a bundle was packed, as patches against it. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "ptpack/bundle/chain.h"
#include "ptpack/bundle/output_format.h"
#include "ptpack/format/project.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"
#include "repeat.h"
#include "source.h"

#define NUMBER_MARK ".update"

enum {
    /* Each holds frames of its own, and an update has too few bytes to keep more at work. */
    DEFAULT_THREAD_LIMIT = 6,
    HEAP_PAD = 256 * 1024,
    LONGEST_NUMBER = 9,
};

/* torch.tar.zst, torch.update1.tar.zst, torch.update2.tar.zst: beside it, where chains are found.
 */
static const char *next_name(struct pt_arena *arena, const char *old, const char *suffix)
{
    char *stem = pt_bundle_stem(arena, pt_path_name(old));
    unsigned long number = 0;
    char *mark = strrchr(stem, '.');
    if (mark && pt_starts_with(mark, NUMBER_MARK)) {
        const char *digits = mark + strlen(NUMBER_MARK);
        size_t count = strspn(digits, "0123456789");
        if (count > 0 && count <= LONGEST_NUMBER && !digits[count]) {
            number = strtoul(digits, NULL, 10);
            *mark = '\0';
        }
    }
    return pt_path_join(arena, pt_path_parent(arena, old),
                        pt_format(arena, "%s" NUMBER_MARK "%lu.%s", stem, number + 1, suffix));
}

static bool choose_output(struct pt_args *args, const struct pt_bundle *old, struct pt_error *err)
{
    if (!args->format && !args->output && old->start)
        args->format = "run";
    const struct pt_output_format *format =
        pt_output_format_choose(args->format, args->output, err);
    if (!format)
        return false;
    if (!format->is_bundle)
        return pt_fail(err, PT_USAGE, "an update is a bundle (tar.zst or run), and %s is an export",
                       format->name);
    if (args->output)
        return true;
    args->output = next_name(args->arena, old->path, format->name);
    if (args->force || !pt_is_file(args->output))
        return true;
    /* Most likely last week's command again, and replacing last week's update breaks the chain. */
    pt_error_set(err, PT_FAILED, "%s already exists", args->output);
    if (args->full)
        return pt_hint(
            err,
            "If the cluster refused it, add -f to replace it; if not, type ptpack update %s --full",
            pt_shown_word(args->arena, args->output));
    return pt_hint(err,
                   "If the cluster has it, type ptpack update %s; if not, add -f to replace it.",
                   pt_shown_word(args->arena, args->output));
}

static bool check_chain_survives(const struct pt_args *args, const struct pt_chain *chain,
                                 struct pt_error *err)
{
    const char *output = pt_real_path(args->arena, args->output);
    pt_each(path, &chain->paths) {
        if (output && pt_equal(output, pt_real_path(args->arena, *path))) {
            pt_error_set(err, PT_USAGE, "the update would replace %s, which it builds on", *path);
            return pt_hint(err, "Name another file with -o.");
        }
    }
    return true;
}

static const char *folder_of(struct pt_arena *arena, const char *path)
{
    return pt_real_path(arena, pt_path_parent(arena, pt_absolute_path(arena, path)));
}

/* Then another --project means another env too. */
static bool is_env_of_project(const struct pt_manifest *manifest)
{
    const struct pt_root *project = pt_project_root(&manifest->roots);
    return project && pt_path_below(manifest->roots.items[0]->source, project->source);
}

bool pt_command_update(const struct pt_args *given, struct pt_error *err)
{
    if (!given->threads)
        pt_set_threads(PT_MIN(pt_threads(), DEFAULT_THREAD_LIMIT));
    /* Padded heaps would keep the frames of the old bundles while the largest files are patched. */
    mallopt(M_TOP_PAD, HEAP_PAD);
    pt_auto(bundle) struct pt_bundle *old =
        pt_bundle_open(given->arena, given->operands.items[0], given->trusted, err);
    struct pt_args args = *given;
    args.operands = (pt_strings){ 0 };
    args.trust = NULL;
    args.is_update = true;
    if (!old || !choose_output(&args, old, err))
        return false;
    const char *env_path = NULL;
    if (args.env_path || args.env_name || (args.env.project && is_env_of_project(&old->manifest))) {
        env_path = pt_source_path(&args, err);
        if (!env_path)
            return false;
    }
    if (!pt_repeat_options(&args, old, env_path, err))
        return false;

    const char *prefix = old->manifest.header.placement.prefix;
    if (prefix)
        pt_warn("cannot repeat --dest-prefix %s: an update gets it from ptunpack", prefix);
    if (args.full)
        return pt_command_pack(&args, err);
    pt_auto(chain) struct pt_chain *chain = pt_chain_open(old, err);
    if (!chain && err->status != PT_USAGE)
        return false;
    if (!chain) {
        pt_warn("%s; writing a full bundle", err->message);
        return pt_command_pack(&args, err);
    }
    args.base = old->path;
    args.chain = chain;
    if (!check_chain_survives(&args, chain, err) || !pt_command_pack(&args, err))
        return false;
    if (!pt_equal(args.output, "-") &&
        !pt_equal(folder_of(args.arena, args.output), folder_of(args.arena, old->path)))
        pt_note("to update %s in its turn, keep it in one folder with %s and the bundles before it",
                args.output, old->path);
    return true;
}
