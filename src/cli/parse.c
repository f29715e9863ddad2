#include "parse.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ptpack/util/edit_distance.h"
#include "ptpack/util/path.h"

enum {
    OPERAND = 1,      /* what getopt_long() gives for one, with a leading '-' in its letters */
    FIRST_ROW = 1000, /* an option without a letter is this plus its row */
};

struct parser {
    const struct pt_program *program;
    struct pt_invocation *invocation;
    struct pt_args *args;
    PT_VEC(struct option) long_options;
    const char *letters;
    PT_VEC(const struct pt_option *) given;
};

unsigned pt_commands_of(const struct pt_program *program)
{
    unsigned ids = 0;
    for (size_t i = 0; i < program->command_count; i++)
        ids |= program->commands[i].id;
    return ids;
}

bool pt_parse_number(const char *option, const char *text, long lowest, long highest, long *number,
                     struct pt_error *err)
{
    char *end;
    *number = strtol(text, &end, 10);
    if (end == text || *end || *number < lowest || *number > highest)
        return pt_fail(err, PT_USAGE, "%s takes a number from %ld to %ld, not '%s'", option, lowest,
                       highest, text);
    return true;
}

static int code_of(const struct pt_option *option)
{
    return option->letter ? option->letter : FIRST_ROW + (int)(option - pt_options);
}

/* An option has a row for each of its meanings. */
static bool is_described(const struct parser *parser, const char *name)
{
    pt_each(option, &parser->long_options)
        if (pt_equal(option->name, name))
            return true;
    return false;
}

static bool has_option(const struct pt_command *command, const char *name)
{
    for (const struct pt_option *option = pt_options; option->name; option++)
        if (option->commands & command->id && pt_equal(option->name, name))
            return true;
    return false;
}

static void describe_options(struct parser *parser)
{
    struct pt_arena *arena = parser->args->arena;
    parser->letters = "-:";
    for (const struct pt_option *option = pt_options; option->name; option++) {
        if (!(option->commands & pt_commands_of(parser->program)) ||
            is_described(parser, option->name))
            continue;
        int has_value = option->value ? required_argument : no_argument;
        if (option->kind == PT_OPTION_VENDOR || option->kind == PT_OPTION_CARRY_GLIBC)
            has_value = optional_argument;
        pt_push(arena, &parser->long_options,
                (struct option){ option->name, has_value, NULL, code_of(option) });
        if (option->letter)
            parser->letters =
                pt_format(arena, "%s%c%s", parser->letters, option->letter, has_value ? ":" : "");
    }
    pt_append(arena, &parser->long_options);
}

void pt_store_option(struct pt_args *args, const struct pt_option *option, const char *value)
{
    void *field = (char *)args + option->field;
    switch (option->kind) {
    case PT_OPTION_FLAG:
        *(bool *)field = true;
        break;
    case PT_OPTION_TEXT:
        *(const char **)field = value;
        break;
    case PT_OPTION_LIST:
        pt_push(args->arena, (pt_strings *)field, value);
        break;
    case PT_OPTION_EXCLUDE:
    case PT_OPTION_INCLUDE:
        pt_push(args->arena, &args->env.filters,
                (struct pt_filter){ option->kind == PT_OPTION_INCLUDE, value });
        break;
    case PT_OPTION_VENDOR:
        args->vendor = true;
        if (value)
            pt_push(args->arena, &args->vendor_globs, value);
        break;
    case PT_OPTION_CARRY_GLIBC:
        args->carry_glibc = true;
        args->glibc_root = value;
        break;
    case PT_OPTION_IGNORED:
        break;
    }
}

static bool take_option(struct parser *parser, int code, struct pt_error *err)
{
    const struct pt_option *option = pt_options;
    while (code_of(option) != code || !(option->commands & pt_commands_of(parser->program)))
        option++;
    /* An empty value is nearly always a shell variable that was not set. */
    if (optarg && !*optarg && !pt_equal(option->name, "arcroot"))
        return pt_fail(err, PT_USAGE, "--%s has an empty value", option->name);
    pt_store_option(parser->args, option, optarg);
    pt_push(parser->args->arena, &parser->given, option);
    return true;
}

static void take_operand(struct parser *parser, const char *word)
{
    struct pt_invocation *invocation = parser->invocation;
    if (!invocation->is_command_named && !parser->args->operands.count) {
        for (size_t i = 0; i < parser->program->command_count; i++) {
            if (pt_equal(word, parser->program->commands[i].name)) {
                invocation->command = &parser->program->commands[i];
                invocation->is_command_named = true;
                return;
            }
        }
    }
    pt_push(parser->args->arena, &parser->args->operands, word);
}

/* The long options that the word starts, or else the one that is spelt most like it. */
static pt_strings likely_options(const struct parser *parser, const char *word)
{
    struct pt_arena *arena = parser->args->arena;
    word += strspn(word, "-");
    const char *name = pt_memdup(arena, word, strcspn(word, "="));
    pt_strings started = { 0 }, nearest = { 0 };
    size_t least = strlen(name) > 4 ? 3 : 2;
    for (const struct option *option = parser->long_options.items; option->name; option++) {
        const char *spelt = pt_format(arena, "--%s", option->name);
        /* --glibc is --target-glibc. */
        if (pt_starts_with(option->name, name) ||
            pt_ends_with(option->name, pt_format(arena, "-%s", name)))
            pt_push(arena, &started, spelt);
        size_t distance = pt_edit_distance(name, option->name);
        if (distance < least) {
            least = distance;
            nearest.count = 0;
            pt_push(arena, &nearest, spelt);
        }
    }
    if (strlen(name) < 3)
        return (pt_strings){ 0 };
    return started.count && least > 0 ? started : nearest;
}

static bool fail_unknown_option(const struct parser *parser, const char *word, struct pt_error *err)
{
    struct pt_arena *arena = parser->args->arena;
    pt_strings likely = likely_options(parser, word);
    const char *advice = "";
    if (likely.count)
        advice = pt_format(arena, "; did you mean %s?", pt_join(arena, &likely, " or "));
    if (parser->invocation->command->runs_command)
        advice = pt_format(arena, "; put -- before the command to run%s", advice);
    return pt_fail(err, PT_USAGE, "unknown option %s%s", word, advice);
}

static bool take_words(struct parser *parser, int argc, char **argv, struct pt_error *err)
{
    optind = 0;
    for (;;) {
        const char *word = argv[PT_MAX(optind, 1)];
        int code = getopt_long(argc, argv, parser->letters, parser->long_options.items, NULL);
        if (code == -1)
            break;
        if (code == ':')
            return pt_fail(err, PT_USAGE, "%s needs a value", word);
        if (code == '?')
            return fail_unknown_option(parser, word, err);
        if (code == OPERAND)
            take_operand(parser, optarg);
        else if (!take_option(parser, code, err))
            return false;
    }
    if (parser->invocation->command->runs_command)
        parser->args->command = argv + optind;
    else
        while (optind < argc)
            pt_push(parser->args->arena, &parser->args->operands, argv[optind++]);
    return true;
}

/* A .run file is its own bundle, wherever a command takes one and none is named. */
static void supply_own_bundle(const struct parser *parser)
{
    pt_strings *operands = &parser->args->operands, all = { 0 };
    enum pt_command_id id = parser->invocation->command->id;
    bool may_name_other = id & (PT_CMD_CHECK_HOST | PT_CMD_INFO | PT_CMD_RUN);
    bool takes_own =
        id & (PT_CMD_UNPACK | PT_CMD_UPDATE_ENV) || (may_name_other && operands->count == 0);
    if (!takes_own)
        return;
    pt_push(parser->args->arena, &all, parser->program->own_bundle);
    pt_each(operand, operands)
        pt_push(parser->args->arena, &all, *operand);
    *operands = all;
}

/* The default command would take the word for a path, and its complaint would mislead. */
static bool check_spelling(const struct parser *parser, struct pt_error *err)
{
    const struct pt_program *program = parser->program;
    const char *word = parser->args->operands.count ? parser->args->operands.items[0] : NULL;
    if (parser->invocation->is_command_named || !word || access(word, F_OK) == 0)
        return true;
    pt_strings elsewhere = pt_split(parser->args->arena, program->other_commands, ' ');
    if (pt_strings_contain(&elsewhere, word))
        return pt_fail(err, PT_USAGE, "%s is a command of %s", word, program->other_program);
    if (pt_equal(word, "help"))
        return pt_fail(err, PT_USAGE, "help is an option, not a command");
    /* A .run file's first operand is a folder yet to be made, so any name is likely. */
    for (size_t i = 0; i < program->command_count && !program->own_bundle; i++)
        if (strlen(word) > 3 && pt_edit_distance(word, program->commands[i].name) <= 2)
            return pt_fail(err, PT_USAGE, "there is no command or file '%s'; did you mean %s?",
                           word, program->commands[i].name);
    return true;
}

static bool check_options_and_operands(const struct parser *parser, struct pt_error *err)
{
    const struct pt_command *command = parser->invocation->command;
    const pt_strings *operands = &parser->args->operands;
    pt_each(option, &parser->given)
        if (!has_option(command, (*option)->name))
            return pt_fail(err, PT_USAGE, "%s has no option --%s", command->name, (*option)->name);
    if (pt_strings_contain(operands, ""))
        return pt_fail(err, PT_USAGE, "an operand is empty");
    if (command->runs_command && !*parser->args->command &&
        operands->count >= command->min_operands)
        pt_error_set(err, PT_USAGE, "%s needs a command after --", command->name);
    else if (operands->count > command->max_operands)
        pt_error_set(err, PT_USAGE, "'%s' is one operand too many",
                     operands->items[command->max_operands]);
    else if (operands->count < command->min_operands)
        pt_error_set(err, PT_USAGE, "an operand is missing");
    else
        return true;
    if (parser->args->carry_glibc && !parser->args->glibc_root &&
        operands->count > command->max_operands)
        return pt_hint(err, "A folder for --carry-glibc follows an equals sign.");
    return pt_hint(err, "Usage: %s %s", parser->program->name, command->synopsis);
}

static bool parse_placement(struct pt_args *args, struct pt_error *err)
{
    if (args->dest_prefix)
        args->placement.prefix = pt_path_fold(args->arena, args->dest_prefix);
    pt_each(map, &args->maps)
        if (!pt_placement_add_map(args->arena, &args->placement, *map, err))
            return false;
    return true;
}

bool pt_parse(const struct pt_program *program, int argc, char **argv,
              struct pt_invocation *invocation, struct pt_error *err)
{
    struct parser parser = { .program = program,
                             .invocation = invocation,
                             .args = &invocation->args };
    invocation->command = &program->commands[0];
    describe_options(&parser);
    if (!take_words(&parser, argc, argv, err))
        return false;
    if (parser.args->help || parser.args->version)
        return true;
    if (parser.args->bases.count)
        parser.args->base = parser.args->bases.items[parser.args->bases.count - 1];
    if (!check_spelling(&parser, err))
        return false;
    if (program->own_bundle)
        supply_own_bundle(&parser);
    return check_options_and_operands(&parser, err) && parse_placement(parser.args, err);
}
