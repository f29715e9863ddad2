#include "program.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "parse.h"
#include "ptpack/format/layout.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/log.h"
#include "ptpack/util/pool.h"

enum {
    RUN_FAILED = 125, /* as env and timeout have it, clear of the command's own statuses */
    MOST_THREADS = 1024,
};

static void print_options(struct pt_arena *arena, unsigned commands)
{
    puts("\nOptions:");
    for (const struct pt_option *option = pt_options; option->name; option++) {
        if (!(option->commands & commands))
            continue;
        const char *value = option->value ? pt_format(arena, " %s", option->value) : "";
        if (option->kind == PT_OPTION_VENDOR)
            value = pt_format(arena, "[=%s]", option->value);
        printf("  %-3s %-26s %s\n", option->letter ? pt_format(arena, "-%c,", option->letter) : "",
               pt_format(arena, "--%s%s", option->name, value), option->help);
    }
}

static void print_help(const struct pt_program *program, const struct pt_invocation *invocation)
{
    unsigned shown =
        invocation->is_command_named ? invocation->command->id : pt_commands_of(program);
    printf("%s\n\nUsage:\n", program->purpose);
    for (size_t i = 0; i < program->command_count; i++)
        if (program->commands[i].id & shown)
            printf("  %s %s\n      %s\n", program->name, program->commands[i].synopsis,
                   program->commands[i].summary);
    if (program->own_bundle)
        puts("\nThis file holds its bundle: leave BUNDLE out.");
    print_options(invocation->args.arena, shown);
    printf("\nExamples:\n%s\n"
           "Exit status: 0 done; 1 the target cannot run the env; 2 wrong usage;\n"
           "3 damaged, untrusted or not ours; 4 any other failure. See man %s.\n",
           program->examples, program->name);
}

static void do_nothing(int number)
{
    (void)number;
}

/* So that the write fails, and we explain and clean up. An ignored signal would outlast exec. */
static void survive(int number)
{
    if (signal(number, do_nothing) == SIG_IGN)
        signal(number, SIG_IGN);
}

static bool run_command(struct pt_invocation *invocation, struct pt_error *err)
{
    struct pt_args *args = &invocation->args;
    long threads = -1;
    if (args->threads && !pt_parse_number("-j", args->threads, -1, MOST_THREADS, &threads, err))
        return false;
    if (threads == 0)
        return pt_fail(err, PT_USAGE, "-j takes at least 1, or -1 for all CPUs");
    pt_set_threads((size_t)PT_MAX(threads, 0));
    survive(SIGXFSZ);
    if (invocation->command->id & (PT_CMD_PACK | PT_CMD_UNPACK | PT_CMD_RELOCATE))
        survive(SIGPIPE);

    pt_auto(key) struct pt_key *trusted = args->trust ? pt_key_load_public(args->trust, err) : NULL;
    args->trusted = trusted;
    bool ok = (trusted || !args->trust) && invocation->command->run(args, err);
    args->trusted = NULL;
    return ok;
}

static bool perform(const struct pt_program *program, int argc, char **argv,
                    struct pt_invocation *invocation, struct pt_error *err)
{
    bool parsed = pt_parse(program, argc, argv, invocation, err);
    pt_log_setup(program->name, invocation->args.quiet);
    if (!parsed)
        return *err->hint ? false : pt_hint(err, "See %s --help.", program->name);
    if (invocation->args.help)
        print_help(program, invocation);
    else if (invocation->args.version)
        printf("%s %s (bundle format %d)\n", program->name, PACKAGE_VERSION, PT_FORMAT_VERSION);
    else if (!run_command(invocation, err))
        return false;
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           pt_fail_errno(err, "writing to standard output");
}

int pt_program_main(const struct pt_program *program, int argc, char **argv)
{
    json_set_alloc_funcs(pt_malloc, free);
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct pt_invocation invocation = { .args.arena = arena };
    struct pt_error err = { .status = PT_FAILED };
    if (perform(program, argc, argv, &invocation, &err))
        return PT_OK;
    pt_progress_end();
    pt_interrupt_deliver();
    fflush(stdout);
    if (*err.message)
        pt_log_error(&err);
    return invocation.command->id == PT_CMD_RUN ? RUN_FAILED : (int)err.status;
}
