/* ptpack trace: run a command in the env, and write down what it uses. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "ptpack/activation/launcher.h"
#include "ptpack/bundle/output.h"
#include "ptpack/elf/read.h"
#include "ptpack/env/glance.h"
#include "ptpack/system/system.h"
#include "ptpack/trace/tracer.h"
#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "source.h"

/* An earlier trace, or a file such as mktemp makes. */
static bool is_replaceable(const char *path)
{
    char start[256] = { 0 };
    pt_auto(fd) int fd = pt_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = fd < 0 ? -1 : read(fd, start, sizeof start - 1);
    return size == 0 || (size > 0 && strstr(start, "\"trace_format\""));
}

static bool check_not_stream(const char *name, struct pt_error *err)
{
    struct stat status;
    if (pt_equal(name, "-") || pt_equal(name, "/dev/stdout"))
        return pt_fail(err, PT_USAGE, "standard output is the command's; -o takes a file's name");
    if (stat(name, &status) == 0 && !S_ISREG(status.st_mode))
        return pt_fail(err, PT_USAGE, "%s is not a plain file; -o takes a file's name", name);
    return true;
}

/* The file's absolute path. It is tried now and begun anew later, so the command sees no stage. */
static const char *choose_output(const struct pt_args *args, const char *name, struct pt_error *err)
{
    if (!check_not_stream(name, err))
        return NULL;
    pt_auto(output) struct pt_output *output =
        pt_output_new(args->arena, name, args->force || is_replaceable(name), err);
    if (!output)
        return NULL;
    if (!pt_output_begin(output, 0666, err)) {
        pt_error_prepend(err, "cannot write %s", name);
        return NULL;
    }
    return output->path;
}

static bool write_trace(struct pt_arena *arena, const struct pt_trace *trace, const char *path,
                        struct pt_error *err)
{
    pt_auto(buffer) struct pt_buffer text = { 0 };
    pt_trace_format(trace, &text);
    pt_auto(output) struct pt_output *output = pt_output_new(arena, path, true, err);
    if (!output || !pt_output_begin(output, 0666, err) ||
        !pt_write(output->fd, text.bytes, text.size, err))
        return pt_wrap(err, "cannot write %s", path);
    return pt_output_publish(output, err);
}

static bool run_traced(const struct pt_args *args, const struct pt_env *env,
                       struct pt_traced_run *run, struct pt_error *err)
{
    struct pt_arena *arena = args->arena;
    pt_auto(stage) struct pt_stage *scripts =
        pt_stage_begin(pt_path_join(arena, pt_temp_folder(), "trace"), err);
    pt_strings words = { 0 };
    if (!scripts || !pt_launcher_prepare(env, pt_absolute_path(arena, pt_stage_path(scripts)),
                                         !args->no_hooks, &words, err))
        return false;
    for (char **word = args->command; *word; word++)
        pt_push(arena, &words, *word);
    pt_push(arena, &words, NULL);
    const struct pt_tracer_options options = { .argv = words.items,
                                               .launchers = 1,
                                               .env = env->prefix };
    return pt_not_interrupted(err) && pt_tracer_run(arena, &options, run, err);
}

static void summarize(const struct pt_trace *trace, const char *name)
{
    pt_warn_of_each("the trace lacks what this program did, as its calls could not be read",
                    &trace->unseen);
    if (trace->cut_short)
        pt_note("the run was cut short; the trace holds what it did until then");
    else if (trace->status)
        pt_note("the command failed; the trace holds what it did until then");
    pt_say("Wrote %s, for --trace: %zu file%s read, %zu program%s, %zu address%s contacted", name,
           trace->read.count, pt_plural(trace->read.count), trace->programs.count,
           pt_plural(trace->programs.count), trace->contacts.count,
           trace->contacts.count == 1 ? "" : "es");
}

/* The shell says only "Exec format error". We do not refuse beforehand, as qemu may run it. */
static void explain_foreign_python(struct pt_arena *arena, const struct pt_env *env)
{
    const char *path = pt_path_join(arena, env->prefix, "bin/python");
    pt_auto(fd) int fd = pt_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    const struct pt_elf_facts *facts = fd < 0 ? NULL : pt_elf_read_outline(arena, fd);
    const char *ours = pt_system_open(arena, "/")->arch;
    if (facts && pt_elf_is_foreign(facts, ours))
        pt_warn("%s is for %s, and this machine is %s: trace it on one of its own architecture",
                env->prefix, pt_elf_arch(facts), ours);
}

bool pt_command_trace(const struct pt_args *args, struct pt_error *err)
{
    struct pt_arena *arena = args->arena;
    args = pt_source_imply_project(args);
    const char *source = pt_source_path(args, err);
    const struct pt_env *env =
        source ? pt_env_open_for_activation(arena, source, args->env.project, err) : NULL;
    if (!env)
        return false;
    const char *name = args->output ?: pt_format(arena, "%s.trace.json", env->name);
    const char *path = choose_output(args, name, err);
    const struct pt_digest packages = pt_env_fingerprint(env);
    struct pt_traced_run run;
    if (!path || !run_traced(args, env, &run, err))
        return false;
    /* The shell has said why, and an earlier trace is worth more than an empty one. */
    if (!run.has_started) {
        explain_foreign_python(arena, env);
        pt_exit_as(run.wait_status);
    }

    run.trace.env = env->prefix;
    run.trace.packages = packages;
    if (!write_trace(arena, &run.trace, path, err))
        return false;
    summarize(&run.trace, name);
    pt_exit_as(run.wait_status);
}
