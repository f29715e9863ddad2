#include "program.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "help.h"
#include "parse.h"
#include "ptpack/format/layout.h"
#include "ptpack/util/fatal.h"
#include "ptpack/util/inherited.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/log.h"
#include "ptpack/util/pool.h"
#include "ptpack/util/process.h"

enum {
    MAX_THREADS = 1024,
    SUMMARIZING = PT_CMD_PACK | PT_CMD_UPDATE | PT_CMD_UNPACK | PT_CMD_UPDATE_ENV | PT_CMD_ROLLBACK,
};

static void do_nothing(int number)
{
    (void)number;
}

/* So that the write fails, and we explain and clean up. An ignored signal would outlast exec. */
static void catch_signal(int number)
{
    if (signal(number, do_nothing) == SIG_IGN)
        signal(number, SIG_IGN);
}

static bool run_command(struct pt_invocation *invocation, struct pt_error *err)
{
    struct pt_args *args = &invocation->args;
    long threads = -1;
    if (args->threads && !pt_parse_number("-j", args->threads, -1, MAX_THREADS, &threads, err))
        return false;
    if (threads == 0)
        return pt_fail(err, PT_USAGE, "-j takes at least 1, or -1 for all CPUs");
    pt_set_threads((size_t)PT_MAX(threads, 0));
    if (invocation->command->runs_command)
        pt_fatal_set_status(PT_RUN_FAILED);
    catch_signal(SIGXFSZ);
    if (invocation->command->runs_command ||
        invocation->command->id & (SUMMARIZING | PT_CMD_RELOCATE))
        catch_signal(SIGPIPE);

    pt_auto(key) struct pt_key *trusted = NULL;
    if (args->trust) {
        trusted = pt_key_load_public(args->trust, err);
        if (!trusted)
            return false;
    }
    args->trusted = trusted;
    bool ok = invocation->command->run(args, err);
    args->trusted = NULL;
    return ok;
}

static bool parse_and_run(const struct pt_program *program, int argc, char **argv,
                          struct pt_invocation *invocation, struct pt_error *err)
{
    bool parsed = pt_parse(program, argc, argv, invocation, err);
    pt_log_setup(program->name, invocation->args.quiet);
    if (!parsed) {
        if (!*err->hint)
            pt_error_set_hint(err, "See %s --help.", program->name);
        return false;
    }
    if (invocation->args.help)
        pt_print_help(program, invocation);
    else if (invocation->args.version)
        printf("%s %s (bundle format %d)\n", program->name, PACKAGE_VERSION, PT_NEWEST_FORMAT);
    else if (!run_command(invocation, err))
        return false;
    /* These print only a summary, which whoever closed standard output does not want. */
    if (pt_was_closed(STDOUT_FILENO) && invocation->command->id & SUMMARIZING)
        return true;
    if (fflush(stdout) != 0 || ferror(stdout))
        return pt_fail_errno(err, "writing to standard output");
    return true;
}

int pt_program_main(const struct pt_program *program, int argc, char **argv)
{
    pt_inherited_reset();
    json_set_alloc_funcs(pt_malloc, free);
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct pt_invocation invocation = { .args.arena = arena };
    struct pt_error err = { .status = PT_FAILED };
    if (parse_and_run(program, argc, argv, &invocation, &err))
        return PT_OK;
    pt_progress_end();
    pt_interrupt_deliver();
    fflush(stdout);
    if (*err.message)
        pt_log_error(&err);
    return invocation.command->runs_command ? PT_RUN_FAILED : (int)err.status;
}
