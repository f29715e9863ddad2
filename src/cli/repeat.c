#include "repeat.h"

#include <string.h>
#include <unistd.h>

#include "ptpack/env/addition.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "recorded.h"

static bool is_any(struct pt_arena *arena, const char *name, const char *names)
{
    const pt_strings all = pt_split(arena, names, ' ');
    return pt_strings_contain(&all, name);
}

/* Whether a word that is given now takes the place of one that is recorded. */
static bool overrides(struct pt_arena *arena, const char *given, const char *recorded)
{
    const char *name = pt_word_name(arena, given), *old_name = pt_word_name(arena, recorded);
    const char *value = pt_word_value(given), *old_value = pt_word_value(recorded);
    /* These were corrections to the old target. A preset says nothing of GPUs, so those stay. */
    if (pt_equal(name, "target") &&
        is_any(arena, old_name, "target-glibc target-glibcxx target-arch"))
        return true;
    if (!pt_equal(name, old_name))
        return false;
    if (pt_equal(name, "env"))
        return strncmp(value, old_value, strcspn(value, "=") + 1) == 0;
    if (pt_equal(name, "add")) {
        const struct pt_addition now = pt_addition_parse(arena, value);
        const struct pt_addition then = pt_addition_parse(arena, old_value);
        return pt_equal(now.path, then.path) || pt_equal(now.place, then.place);
    }
    /* One more --exclude must not bring back all that the others left out. */
    return !is_any(arena, name, "exclude include provided") || pt_equal(value, old_value);
}

static bool is_overridden(struct pt_arena *arena, const pt_strings *given, const char *recorded)
{
    pt_each(word, given)
        if (overrides(arena, *word, recorded))
            return true;
    return false;
}

/* /dev/stdin and /dev/fd/63 are there, but do not give again what they gave. */
static bool is_gone(const char *path)
{
    return *path == '/' && (access(path, F_OK) < 0 || pt_equal(path, "/dev/stdin") ||
                            pt_path_below(path, "/dev/fd") || pt_path_below(path, "/proc"));
}

static bool can_repeat(struct pt_arena *arena, const char *word)
{
    const char *name = pt_word_name(arena, word), *value = pt_word_value(word);
    const char *path = is_any(arena, name, "trace target") ? value : NULL;
    if (pt_equal(name, "add"))
        path = pt_addition_parse(arena, value).path;
    if (!path || !is_gone(path))
        return true;
    if (pt_equal(name, "target"))
        pt_note("%s is gone, so the target is the bundle's copy of it", path);
    else
        pt_warn("cannot repeat --%s: %s is gone", name, path);
    return false;
}

/* Whether the flags for single figures give all of its target. Else it had that from a bundle. */
static bool is_target_of(struct pt_arena *arena, const pt_strings *words,
                         const struct pt_manifest *manifest)
{
    struct pt_args args = { .arena = arena };
    pt_set_recorded_options(&args, words);
    struct pt_target *target;
    struct pt_error ignored;
    return pt_target_choose(arena, &args.target, NULL, &target, &ignored) && target &&
           manifest->target && pt_equal(target->label, manifest->target->label);
}

static pt_strings choose_words(struct pt_args *args, const struct pt_bundle *old,
                               const pt_strings *given)
{
    struct pt_arena *arena = args->arena;
    const pt_strings recorded = pt_recorded_options(arena, &old->manifest);
    pt_strings repeated = { 0 };
    pt_each(word, &recorded) {
        if (!pt_is_recorded_option(arena, *word))
            pt_warn("cannot repeat %s, which this version does not know", *word);
        else if (!is_overridden(arena, given, *word) && can_repeat(arena, *word))
            pt_push(arena, &repeated, *word);
    }
    if (!pt_has_option(arena, &repeated, "target") && !pt_has_option(arena, given, "target") &&
        (pt_has_option(arena, &recorded, "target") ||
         !is_target_of(arena, &recorded, &old->manifest)))
        args->target.inherited = old->manifest.target;
    return repeated;
}

static void say_what_is_unknown(struct pt_arena *arena, const struct pt_bundle *old,
                                const pt_strings *repeated)
{
    pt_warn(
        "%s does not record its options, so give again any --exclude, --include or --strict%s%s",
        old->path, old->manifest.needs.traced.loaded.count ? ", and its --trace" : "",
        pt_has_option(arena, repeated, "vendor") ? ", and the patterns of --vendor" : "");
}

static void say_what_is_repeated(const struct pt_args *args, const struct pt_bundle *old,
                                 const pt_strings *repeated)
{
    struct pt_arena *arena = args->arena;
    pt_strings parts = { 0 };
    if (repeated->count)
        pt_push(arena, &parts, pt_show_words(arena, repeated));
    if (args->target.inherited)
        pt_push(arena, &parts,
                pt_format(arena, "its target (%s)", args->target.inherited->label ?: "a profile"));
    size_t waivers = old->manifest.policy.waivers.count;
    if (waivers)
        pt_push(arena, &parts, pt_format(arena, "%zu waiver%s", waivers, pt_plural(waivers)));
    if (parts.count)
        pt_say("As for %s: %s", old->path, pt_join(arena, &parts, ", "));
}

static void set_options(struct pt_args *args, pt_strings *repeated, const pt_strings *given)
{
    pt_each(word, given)
        pt_push(args->arena, repeated, *word);
    pt_set_recorded_options(args, repeated);
}

void pt_repeat_reading(struct pt_args *args, const struct pt_bundle *old, const char *env_path)
{
    const pt_strings given = pt_record_options(args, env_path);
    pt_strings words = choose_words(args, old, &given);
    if (words.count)
        pt_note("reading the env as for %s: %s", old->path, pt_show_words(args->arena, &words));
    args->policy.waivers = old->manifest.policy.waivers;
    set_options(args, &words, &given);
}

bool pt_repeat_options(struct pt_args *args, const struct pt_bundle *old, const char *env_path,
                       struct pt_error *err)
{
    struct pt_arena *arena = args->arena;
    const pt_strings given = pt_record_options(args, env_path);
    pt_strings words = choose_words(args, old, &given);
    args->policy.waivers = old->manifest.policy.waivers;
    say_what_is_repeated(args, old, &words);
    if (!old->manifest.options.count)
        say_what_is_unknown(arena, old, &words);
    if (pt_signature_present(&old->trailer.signature) && !args->sign)
        pt_warn("%s is signed, and the update is not: to sign it, add --sign KEY", old->path);

    set_options(args, &words, &given);
    args->env_name = NULL;
    if (env_path || (args->env_path && pt_is_folder(args->env_path)))
        return true;
    pt_error_set(err, PT_FAILED, "%s was packed from %s, which is gone", old->path,
                 args->env_path ?: old->manifest.roots.items[0]->source);
    if (args->env.project && !pt_is_folder(args->env.project))
        return pt_hint(err, "Name the project with --project.");
    return pt_hint(err, "Name the env with -p or -n.");
}
