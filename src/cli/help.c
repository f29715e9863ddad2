#include "help.h"

#include <stdio.h>

static void print_option(struct pt_arena *arena, const struct pt_option *option)
{
    const char *value = option->value ? pt_format(arena, " %s", option->value) : "";
    if (option->kind == PT_OPTION_VENDOR || option->kind == PT_OPTION_CARRY_GLIBC)
        value = pt_format(arena, "[=%s]", option->value);
    printf("  %-3s %-26s %s\n", option->letter ? pt_format(arena, "-%c,", option->letter) : "",
           pt_format(arena, "--%s%s", option->name, value), option->help);
}

/* Prints the command's common options, or else all its others. */
static void print_options(struct pt_arena *arena, const struct pt_command *command, bool common)
{
    const pt_strings names = pt_split(arena, command->common_options, ' ');
    for (const struct pt_option *option = pt_options; option->name; option++)
        if (option->commands & command->id && pt_strings_contain(&names, option->name) == common)
            print_option(arena, option);
}

static void print_usage(const struct pt_program *program, const struct pt_command *commands,
                        size_t count)
{
    printf("%s\n\nUsage:\n", program->purpose);
    for (size_t i = 0; i < count; i++)
        printf("  %s %s\n      %s\n", program->name, commands[i].synopsis, commands[i].summary);
    if (program->own_bundle)
        puts("\nThis file holds its bundle: leave BUNDLE out.");
}

static void print_command_help(struct pt_arena *arena, const struct pt_program *program,
                               const struct pt_command *command)
{
    print_usage(program, command, 1);
    puts("\nOptions:");
    if (*command->common_options) {
        print_options(arena, command, true);
        puts("\nMore options:");
    }
    print_options(arena, command, false);
}

static void print_program_help(struct pt_arena *arena, const struct pt_program *program)
{
    const struct pt_command *default_command = &program->commands[0];
    print_usage(program, program->commands, program->command_count);
    puts("\nOptions:");
    print_options(arena, default_command, true);
    printf("These are the common ones of %s. For all of a command's: %s COMMAND --help\n",
           default_command->name, program->name);
    printf("\nExamples:\n%s", program->examples);
}

void pt_print_help(const struct pt_program *program, const struct pt_invocation *invocation)
{
    if (invocation->is_command_named)
        print_command_help(invocation->args.arena, program, invocation->command);
    else
        print_program_help(invocation->args.arena, program);
    printf("\nExit status: 0 done; 1 the target cannot run the env; 2 wrong usage;\n"
           "3 damaged, untrusted or not ours; 4 any other failure. On the laptop: man %s.\n",
           program->name);
}
