#include "ptpack/sandbox/sandbox.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "layout.h"
#include "missed.h"
#include "ptpack/format/module.h"
#include "ptpack/util/inherited.h"
#include "ptpack/util/log.h"
#include "ptpack/util/process.h"
#include "ptpack/util/tools.h"
#include "supervise.h"

struct pt_sandbox {
    struct pt_layout layout;
    const char *bwrap;
};

struct job {
    const struct pt_sandbox *sandbox;
    pt_strings argv;
};

static const char *const environment[] = {
    "PATH=" PT_USUAL_PATH,
    "HOME=" PT_SANDBOX_HOME,
    "USER=" PT_SANDBOX_USER,
    "LOGNAME=" PT_SANDBOX_USER,
    NULL,
};

static void push_words(struct pt_arena *arena, pt_strings *words, const char *text)
{
    pt_strings more = pt_split(arena, text, ' ');
    pt_each(word, &more)
        pt_push(arena, words, *word);
}

/* Not yet ended by NULL, so that the script's arguments can follow. */
static pt_strings words_to_run(const struct pt_sandbox *sandbox, const char *script)
{
    struct pt_arena *arena = sandbox->layout.arena;
    pt_strings words = { 0 };
    pt_push(arena, &words, sandbox->bwrap);
    push_words(arena, &words,
               "--unshare-all --die-with-parent --new-session --hostname " PT_SANDBOX_HOST);
    /* Only root would keep any, and a setuid bubblewrap may refuse the option. */
    if (getuid() == 0)
        push_words(arena, &words, "--cap-drop ALL");
    pt_mounts_to_words(&sandbox->layout.mounts, &words);
    pt_push(arena, &words, "--chdir");
    pt_push(arena, &words, sandbox->layout.work);
    push_words(arena, &words, "/bin/sh -c");
    pt_push(arena, &words, script);
    return words;
}

static bool check_start(const struct pt_sandbox *sandbox, struct pt_error *err)
{
    pt_strings words = words_to_run(sandbox, ":");
    pt_push(sandbox->layout.arena, &words, NULL);
    if (pt_run_tool(words.items, err))
        return true;
    if (strstr(err->message, "mount proc")) {
        pt_error_set_hint(err, "A container must leave /proc unmasked: for Docker, --privileged or "
                               "--security-opt systempaths=unconfined.");
    } else if (strstr(err->message, "namespace") || strstr(err->message, "id map") ||
               strstr(err->message, "loopback") || strstr(err->message, "make / slave")) {
        pt_error_set_hint(
            err,
            "try needs user namespaces. Allow them with `sudo sysctl -w` and whichever this system "
            "has of user.max_user_namespaces=15000, kernel.unprivileged_userns_clone=1 and "
            "kernel.apparmor_restrict_unprivileged_userns=0; start a Docker container with "
            "--privileged.");
    }
    return pt_wrap(err, "cannot make the sandbox");
}

static bool check_scratch(const char *scratch, struct pt_error *err)
{
    struct statvfs disk;
    if (statvfs(scratch, &disk) < 0 || !(disk.f_flag & ST_NOEXEC))
        return true;
    pt_error_set(err, PT_FAILED, "no program can run in %s, which is mounted noexec", scratch);
    return pt_hint(err, "Set TMPDIR to another folder.");
}

struct pt_sandbox *pt_sandbox_new(struct pt_arena *arena, const struct pt_sandbox_options *options,
                                  struct pt_error *err)
{
    struct pt_sandbox *sandbox = pt_new(arena, struct pt_sandbox);
    sandbox->layout = (struct pt_layout){ .arena = arena, .options = *options };
    sandbox->bwrap = pt_find_needed_tool(arena, &pt_bubblewrap);
    if (!sandbox->bwrap) {
        pt_error_set(err, PT_FAILED, "try needs bubblewrap, and there is no bwrap on the PATH");
        pt_hint_install(err, &pt_bubblewrap);
        return NULL;
    }
    bool ok = check_scratch(options->scratch, err) && pt_layout_make(&sandbox->layout, err) &&
              check_start(sandbox, err);
    return ok ? sandbox : NULL;
}

const char *pt_sandbox_tree(const struct pt_sandbox *sandbox)
{
    return sandbox->layout.tree;
}

/* Asked of a program that does nothing, so that the user's is never started twice. */
static bool can_trace(const struct pt_sandbox *sandbox, struct pt_error *err)
{
    struct stat status;
    if (getuid() != 0 && stat(sandbox->bwrap, &status) == 0 && status.st_mode & S_ISUID)
        return pt_fail(err, PT_FAILED, "%s is setuid, and cannot be traced", sandbox->bwrap);
    static const char *const argv[] = { "/bin/sh", "-c", ":", NULL };
    const struct pt_tracer_options options = { .argv = argv, .environment = environment };
    struct pt_traced_run run;
    return pt_tracer_run(sandbox->layout.arena, &options, &run, err);
}

static int run_untraced(const struct job *job, struct pt_error *err)
{
    pt_warn("if the command fails, the paths that it missed cannot be named: %s", err->message);
    if (*err->hint)
        pt_say("%s", err->hint);
    pt_inherited_pass_on();
    execve(job->argv.items[0], (char *const *)job->argv.items, (char *const *)environment);
    pt_error_set_errno(err, "starting %s", job->argv.items[0]);
    pt_log_error(err);
    return PT_RUN_FAILED;
}

static int run_job(const void *context)
{
    const struct job *job = context;
    const struct pt_layout *layout = &job->sandbox->layout;
    struct pt_error err = { 0 };
    if (!can_trace(job->sandbox, &err))
        return run_untraced(job, &err);

    const struct pt_tracer_options options = {
        .argv = job->argv.items, .environment = environment, .launchers = 1, .notes_missing = true
    };
    struct pt_traced_run run;
    if (!pt_tracer_run(layout->arena, &options, &run, &err)) {
        pt_log_error(&err);
        return PT_RUN_FAILED;
    }
    int status = run.trace.status;
    if (status != 0 && status != 128 + SIGINT)
        pt_print_missed(layout, &run);
    return status;
}

bool pt_sandbox_run(const struct pt_sandbox *sandbox, char *const *command, bool no_hooks,
                    int *wait_status, struct pt_error *err)
{
    const struct pt_layout *layout = &sandbox->layout;
    struct pt_arena *arena = layout->arena;
    int announce_fd = pt_choose_announce_fd(err);
    if (announce_fd < 0)
        return false;
    /* As `ptunpack run` starts it. The command's words are arguments, never the script's text. */
    const char *script = pt_format(arena, "echo >&%d; exec \"$@\" %d>&-", announce_fd, announce_fd);
    struct job job = { sandbox, words_to_run(sandbox, script) };
    pt_push(arena, &job.argv, "sh");
    pt_push_launch_shell(arena, &job.argv, pt_system_has_file(layout->options.system, "/bin/bash"));
    push_words(arena, &job.argv, PT_SANDBOX_PREFIX "/" PT_LAUNCH_PATH " " PT_SANDBOX_PREFIX);
    pt_push(arena, &job.argv, no_hooks ? "no-hooks" : "hooks");
    for (char *const *word = command; *word; word++)
        pt_push(arena, &job.argv, *word);
    pt_push(arena, &job.argv, NULL);
    if (!pt_supervise(run_job, &job, announce_fd, wait_status, err))
        return false;
    if (WIFEXITED(*wait_status) && WEXITSTATUS(*wait_status) != 0 && layout->blocked.count)
        pt_note("what travels in the bundle cannot be opened at its old place: %s",
                pt_name_some(arena, &layout->blocked));
    return true;
}
