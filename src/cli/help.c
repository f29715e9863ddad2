#include "help.h"

#include <stdio.h>

static void print_options(struct pt_arena *arena, unsigned commands)
{
    puts("\nOptions:");
    for (const struct pt_option *option = pt_options; option->name; option++) {
        if (!(option->commands & commands))
            continue;
        const char *value = option->value ? pt_format(arena, " %s", option->value) : "";
        if (option->kind == PT_OPTION_VENDOR || option->kind == PT_OPTION_CARRY_GLIBC)
            value = pt_format(arena, "[=%s]", option->value);
        printf("  %-3s %-26s %s\n", option->letter ? pt_format(arena, "-%c,", option->letter) : "",
               pt_format(arena, "--%s%s", option->name, value), option->help);
    }
}

void pt_print_help(const struct pt_program *program, const struct pt_invocation *invocation)
{
    unsigned shown =
        invocation->is_command_named ? invocation->command->id : pt_commands_of(program);
    printf("%s\n\nUsage:\n", program->purpose);
    for (size_t i = 0; i < program->command_count; i++)
        if (!invocation->is_command_named || &program->commands[i] == invocation->command)
            printf("  %s %s\n      %s\n", program->name, program->commands[i].synopsis,
                   program->commands[i].summary);
    if (program->own_bundle)
        puts("\nThis file holds its bundle: leave BUNDLE out.");
    print_options(invocation->args.arena, shown);
    printf("\nExamples:\n%s\n"
           "Exit status: 0 done; 1 the target cannot run the env; 2 wrong usage;\n"
           "3 damaged, untrusted or not ours; 4 any other failure. On the laptop: man %s.\n",
           program->examples, program->name);
}
