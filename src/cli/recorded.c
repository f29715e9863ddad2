#include "recorded.h"

#include <string.h>
#include <unistd.h>

#include "options.h"
#include "parse.h"
#include "ptpack/bundle/bundle.h"
#include "ptpack/env/addition.h"
#include "ptpack/format/layout.h"
#include "ptpack/target/flags.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

/*
 * All other options of pack are recorded. These concern one run or one output; or the bundle shows
 * them anyway; or they are waivers, which the policy records for just the errors that they met.
 */
static const char *const unrecorded[] = {
    "name",  "output", "format",      "arcroot", "zip-symlinks",   "no-zip-64",
    "base",  "sign",   "trust",       "allow",   "allow-unloaded", "force",
    "quiet", "help",   "dest-prefix", "version", "n-threads",
};

static bool is_recorded(const struct pt_option *option)
{
    for (size_t i = 0; i < PT_COUNT(unrecorded); i++)
        if (pt_equal(option->name, unrecorded[i]))
            return false;
    return option->commands & PT_CMD_PACK && option->kind != PT_OPTION_IGNORED;
}

const char *pt_word_name(struct pt_arena *arena, const char *word)
{
    word += strspn(word, "-");
    return pt_memdup(arena, word, strcspn(word, "="));
}

const char *pt_word_value(const char *word)
{
    const char *sign = strchr(word, '=');
    return sign ? sign + 1 : NULL;
}

bool pt_has_option(struct pt_arena *arena, const pt_strings *words, const char *name)
{
    pt_each(word, words)
        if (pt_equal(pt_word_name(arena, *word), name))
            return true;
    return false;
}

const char *pt_show_words(struct pt_arena *arena, const pt_strings *words)
{
    pt_strings shown = { 0 };
    pt_each(word, words)
        pt_push(arena, &shown, pt_shown_word(arena, *word));
    return pt_join(arena, &shown, " ");
}

static const struct pt_option *option_of(struct pt_arena *arena, const char *word)
{
    const char *name = pt_word_name(arena, word), *value = pt_word_value(word);
    for (const struct pt_option *option = pt_options; option->name; option++) {
        if (!is_recorded(option) || !pt_equal(option->name, name))
            continue;
        bool may_lack_value = !option->value || option->kind == PT_OPTION_VENDOR ||
                              option->kind == PT_OPTION_CARRY_GLIBC;
        return (value ? option->value && *value : may_lack_value) ? option : NULL;
    }
    return NULL;
}

bool pt_is_recorded_option(struct pt_arena *arena, const char *word)
{
    return option_of(arena, word) != NULL;
}

/* The value as it holds in any folder. Its name in the table says whether it is a path. */
static const char *make_absolute(struct pt_arena *arena, const char *kind, const char *value)
{
    if (pt_equal(kind, "PATH[=PLACE]")) {
        const struct pt_addition addition = pt_addition_parse(arena, value);
        return pt_format(arena, "%s=%s", addition.path, addition.place);
    }
    bool is_path = pt_equal(kind, "PATH") || pt_equal(kind, "DIR") || pt_equal(kind, "FILE") ||
                   pt_equal(kind, "ROOT") ||
                   (pt_equal(kind, "TARGET") && pt_target_names_path(arena, value));
    return is_path ? pt_absolute_path(arena, value) : value;
}

static void add_word(struct pt_arena *arena, pt_strings *words, const struct pt_option *option,
                     const char *value)
{
    pt_push(arena, words,
            value ? pt_format(arena, "--%s=%s", option->name,
                              make_absolute(arena, option->value, value))
                  : pt_format(arena, "--%s", option->name));
}

static void record(const struct pt_args *args, const struct pt_option *option, pt_strings *words)
{
    struct pt_arena *arena = args->arena;
    const void *field = (const char *)args + option->field;
    switch (option->kind) {
    case PT_OPTION_FLAG:
        if (*(const bool *)field)
            add_word(arena, words, option, NULL);
        break;
    case PT_OPTION_TEXT:
        if (*(const char *const *)field)
            add_word(arena, words, option, *(const char *const *)field);
        break;
    case PT_OPTION_LIST:
        pt_each(value, (const pt_strings *)field)
            add_word(arena, words, option, *value);
        break;
    case PT_OPTION_EXCLUDE:
        pt_each(filter, &args->env.filters)
            pt_push(
                arena, words,
                pt_format(arena, "--%s=%s", filter->include ? "include" : "exclude", filter->glob));
        break;
    case PT_OPTION_VENDOR:
        if (args->vendor && !args->vendor_globs.count)
            add_word(arena, words, option, NULL);
        pt_each(glob, &args->vendor_globs)
            add_word(arena, words, option, *glob);
        break;
    case PT_OPTION_CARRY_GLIBC:
        if (args->carry_glibc)
            add_word(arena, words, option, args->glibc_root);
        break;
    case PT_OPTION_INCLUDE: /* it comes with --exclude, as their order matters */
    case PT_OPTION_IGNORED:
        break;
    }
}

pt_strings pt_record_options(const struct pt_args *args, const char *env_path)
{
    struct pt_args named = *args;
    named.env_path = env_path;
    pt_strings words = { 0 };
    for (const struct pt_option *option = pt_options; option->name; option++)
        if (is_recorded(option))
            record(&named, option, &words);
    return words;
}

pt_strings pt_recorded_options(struct pt_arena *arena, const struct pt_manifest *manifest)
{
    if (manifest->options.count)
        return manifest->options;
    struct pt_args args = { .arena = arena,
                            .variables = manifest->variables,
                            .policy.provided = manifest->policy.provided,
                            .share = manifest->is_shared };
    const char *env = manifest->roots.items[0]->source;
    pt_each(each, &manifest->roots) {
        const struct pt_root *root = *each;
        /* An env that was unpacked and packed again holds its other roots. */
        if (pt_equal(root->source, pt_path_join(arena, env, root->place)))
            continue;
        args.vendor = args.vendor || root->kind == PT_ROOT_VENDORED;
        args.carry_glibc = args.carry_glibc || root->kind == PT_ROOT_GLIBC;
        if (root->kind == PT_ROOT_ADDED && !pt_path_below(root->place, PT_META_FOLDER))
            pt_push(arena, &args.env.added, pt_format(arena, "%s=%s", root->source, root->place));
    }
    return pt_record_options(&args, env);
}

static void clear(struct pt_args *args, const struct pt_option *option)
{
    void *field = (char *)args + option->field;
    switch (option->kind) {
    case PT_OPTION_FLAG:
        *(bool *)field = false;
        break;
    case PT_OPTION_TEXT:
        *(const char **)field = NULL;
        break;
    case PT_OPTION_LIST:
        *(pt_strings *)field = (pt_strings){ 0 };
        break;
    case PT_OPTION_EXCLUDE:
    case PT_OPTION_INCLUDE:
        memset(&args->env.filters, 0, sizeof args->env.filters);
        break;
    case PT_OPTION_VENDOR:
        args->vendor = false;
        args->vendor_globs = (pt_strings){ 0 };
        break;
    case PT_OPTION_CARRY_GLIBC:
        args->carry_glibc = false;
        args->glibc_root = NULL;
        break;
    case PT_OPTION_IGNORED:
        break;
    }
}

void pt_set_recorded_options(struct pt_args *args, const pt_strings *words)
{
    for (const struct pt_option *option = pt_options; option->name; option++)
        if (is_recorded(option))
            clear(args, option);
    pt_each(word, words) {
        const struct pt_option *option = option_of(args->arena, *word);
        if (option)
            pt_store_option(args, option, pt_word_value(*word));
    }
}

/* Whether a difference in this option says something: not the env's path, nor what is unknown. */
static bool is_compared(const char *name, const struct pt_manifest *base)
{
    if (!base->options.count)
        return pt_equal(name, "env") || pt_equal(name, "provided") || pt_equal(name, "share") ||
               pt_equal(name, "add") || pt_equal(name, "carry-glibc") || pt_equal(name, "vendor");
    return !pt_equal(name, "prefix") && !pt_equal(name, "compress-level");
}

static pt_strings only_in(struct pt_arena *arena, const pt_strings *words, const pt_strings *others,
                          const struct pt_manifest *base)
{
    pt_strings found = { 0 };
    pt_each(word, words) {
        const char *name = pt_word_name(arena, *word);
        /* A manifest shows that libraries were vendored, and not by which patterns. */
        bool is_vague = !base->options.count && pt_equal(name, "vendor");
        bool is_in_both =
            is_vague ? pt_has_option(arena, others, name) : pt_strings_contain(others, *word);
        if (!is_in_both && is_compared(name, base))
            pt_push(arena, &found, *word);
    }
    return found;
}

void pt_compare_with_base(const struct pt_args *args, const pt_strings *options)
{
    struct pt_arena *arena = args->arena;
    struct pt_error ignored; /* packing reports it */
    pt_auto(bundle) struct pt_bundle *base =
        pt_bundle_open(arena, args->base, args->trusted, &ignored);
    if (!base)
        return;
    const pt_strings recorded = pt_recorded_options(arena, &base->manifest);
    const pt_strings dropped = only_in(arena, &recorded, options, &base->manifest);
    const pt_strings added = only_in(arena, options, &recorded, &base->manifest);
    if (dropped.count)
        pt_warn("%s was packed with %s, and the delta is not; ptpack update would repeat that",
                args->base, pt_show_words(arena, &dropped));
    if (added.count)
        pt_warn("the delta is packed with %s, and %s was not", pt_show_words(arena, &added),
                args->base);
}
