/* The loop that answers each stop of each tracee, and passes signals on. */
#include "ptpack/trace/tracer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "calls.h"
#include "files.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/process.h"
#include "start.h"

enum {
    STOPS_PER_ROUND = 64, /* then our own signals get their turn */
    GRACE_SECONDS = 2,    /* for processes that outlive the command */
    CANNOT_EXECUTE = 126, /* a shell's status */
    CALL_STOP = SIGTRAP | 0x80,
};

static const int passed_on[] = { SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1,
                                 SIGUSR2, SIGALRM, SIGTSTP, SIGTTIN, SIGTTOU };

struct tracer {
    const struct pt_tracer_options *options;
    struct pt_notes notes;
    struct pt_notes helper_notes;
    struct pt_first_process first;
    PT_VEC(struct pt_tracee *) tracees; /* one whose id is 0 is free */
    sigset_t awaited;
    int passing;          /* the signal that we are about to pass on, or 0 */
    bool is_shared[NSIG]; /* the first process got the one that we have yet to pass on */
    int passed_stop;      /* the stop signal that we passed on and it has yet to take, or 0 */
    size_t stops;
    double ended_at; /* when the first process did, or 0 */
    bool is_first_stopped;
    bool should_stop; /* as soon as the first process has */
    bool should_end;
    bool has_said_waiting;
    bool is_kernel_too_old;
};

static struct pt_tracee *find_tracee(const struct tracer *tracer, pid_t id)
{
    pt_each(tracee, &tracer->tracees)
        if ((*tracee)->id == id)
            return *tracee;
    return NULL;
}

static struct pt_tracee *add_tracee(struct tracer *tracer, pid_t id)
{
    struct pt_tracee *tracee = find_tracee(tracer, 0);
    if (!tracee) {
        tracee = pt_new(tracer->notes.arena, struct pt_tracee);
        pt_push(tracer->notes.arena, &tracer->tracees, tracee);
    }
    *tracee = (struct pt_tracee){ .id = id };
    return tracee;
}

static bool is_noted(const struct tracer *tracer, const struct pt_tracee *tracee)
{
    return tracee->programs > tracer->options->launchers && !tracee->is_helper;
}

static struct pt_notes *notes_of(struct tracer *tracer, const struct pt_tracee *tracee)
{
    return tracee->is_helper ? &tracer->helper_notes : &tracer->notes;
}

static void inherit(const struct tracer *tracer, struct pt_tracee *tracee,
                    const struct pt_tracee *maker)
{
    tracee->programs = maker ? maker->programs : tracer->options->launchers + 1;
    tracee->is_helper = maker && tracer->options->env && !is_noted(tracer, maker);
    if (maker)
        memcpy(tracee->started_as, maker->started_as, sizeof tracee->started_as);
}

static pid_t event_tracee(const struct pt_tracee *tracee)
{
    unsigned long id = 0;
    ptrace(PTRACE_GETEVENTMSG, tracee->id, 0L, &id);
    return (pid_t)id;
}

/* The new tracee may have stopped, or even ended, before its maker tells of it. */
static void on_new_tracee(struct tracer *tracer, const struct pt_tracee *maker)
{
    pid_t id = event_tracee(maker);
    siginfo_t unused;
    if (id && !find_tracee(tracer, id) &&
        waitid(P_PID, (id_t)id, &unused, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0)
        inherit(tracer, add_tracee(tracer, id), maker);
}

static bool get_call(struct tracer *tracer, const struct pt_tracee *tracee, pt_call_info *info)
{
    *info = (pt_call_info){ 0 };
    if (ptrace(PTRACE_GET_SYSCALL_INFO, tracee->id, sizeof *info, info) >= 0)
        return true;
    tracer->is_kernel_too_old |= errno == EIO;
    return false;
}

static void on_exec(struct tracer *tracer, struct pt_tracee *tracee)
{
    /* A thread that starts a program takes over the main thread's id. */
    pid_t caller_id = event_tracee(tracee);
    struct pt_tracee *caller = caller_id ? find_tracee(tracer, caller_id) : NULL;
    if (caller && caller != tracee) {
        tracee->pending = caller->pending;
        caller->id = 0;
    }
    if (!tracee->pending.call)
        *tracee->pending.path = '\0';
    memcpy(tracee->started_as, tracee->pending.path, sizeof tracee->started_as);
    tracee->programs++;
    pt_call_info info;
    if (get_call(tracer, tracee, &info) && (is_noted(tracer, tracee) || tracee->is_helper)) {
        struct pt_notes *notes = notes_of(tracer, tracee);
        notes->run->has_started = true;
        pt_saw_exec(notes, tracee);
        if (!pt_calls_know_arch(info.arch))
            pt_note_unseen(notes, pt_tracee_program(notes->scratch, tracee));
    }
    tracee->pending.call = NULL;
    tracee->request.calls_left = 0;
}

static void on_call(struct tracer *tracer, struct pt_tracee *tracee)
{
    pt_call_info info;
    if (!get_call(tracer, tracee, &info))
        return;
    struct pt_notes *notes = notes_of(tracer, tracee);
    bool is_last_launcher = tracee->programs == tracer->options->launchers && !tracee->is_helper;
    if (info.op == PTRACE_SYSCALL_INFO_SECCOMP) {
        if (is_noted(tracer, tracee) || tracee->is_helper ||
            (is_last_launcher && pt_call_is_exec(&info)))
            pt_call_begin(notes, tracee, &info);
    } else if (info.op == PTRACE_SYSCALL_INFO_ENTRY && tracee->request.calls_left) {
        pt_call_await_request(notes, tracee, &info);
    } else if (info.op == PTRACE_SYSCALL_INFO_EXIT && tracee->pending.call) {
        pt_call_end(notes, tracee, &info);
        tracee->pending.call = NULL;
        /* A shell runs a script without a first line itself, and so becomes the command. */
        if (is_last_launcher && info.exit.rval == -ENOEXEC) {
            tracee->programs++;
            tracer->notes.run->has_started = true;
        }
    }
}

static bool is_stop_signal(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU || number == SIGSTOP;
}

/* Whoever signals a whole job reaches its processes one after the other. */
static void let_sender_finish(void)
{
    nanosleep(&(struct timespec){ .tv_nsec = 20L * 1000 * 1000 }, NULL);
}

static bool has_reached_us(const struct tracer *tracer, int number)
{
    if (tracer->passing == number)
        return true;
    if (sigismember(&tracer->awaited, number) != 1)
        return false;
    let_sender_finish();
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, number) == 1;
}

/* Any of its threads may take a process's signal. */
static bool is_thread_of_first(const struct tracer *tracer, const struct pt_tracee *tracee)
{
    return !tracer->ended_at && tgkill(tracer->first.pid, tracee->id, 0) == 0;
}

static void on_delivery(struct tracer *tracer, const struct pt_tracee *tracee, int number)
{
    siginfo_t info;
    if (!is_thread_of_first(tracer, tracee) || ptrace(PTRACE_GETSIGINFO, tracee->id, 0L, &info) < 0)
        return;
    /* If the job's own signal was still pending, ours merged with it and bears its sender. */
    bool is_passed_stop = number == tracer->passed_stop;
    if (is_passed_stop || number == SIGCONT) /* which discards a pending stop */
        tracer->passed_stop = 0;
    if ((info.si_code != SI_USER && info.si_code != SI_QUEUE) || info.si_pid == getpid())
        return;
    tracer->is_shared[number] = has_reached_us(tracer, number);
    /* Whoever stops the command alone will wake it alone. A handler of Ctrl-Z may stop it itself.
     */
    if (is_stop_signal(number) && !tracer->is_shared[number] && !is_passed_stop &&
        info.si_pid != tracer->first.pid)
        tracer->should_stop = false;
}

/* A ptrace() here fails only if the tracee was killed meanwhile, which wait() then tells. */
static void on_stop(struct tracer *tracer, struct pt_tracee *tracee, int status)
{
    int event = status >> 16, number = WSTOPSIG(status);
    long delivered = 0;
    bool is_job_stop = event == PTRACE_EVENT_STOP && number != SIGTRAP;
    if (tracee->id == tracer->first.pid)
        tracer->is_first_stopped = is_job_stop;
    if (is_job_stop) {
        ptrace(PTRACE_LISTEN, tracee->id, 0L, 0L);
        return;
    }
    if (event == PTRACE_EVENT_SECCOMP || number == CALL_STOP) {
        on_call(tracer, tracee);
    } else if (event == PTRACE_EVENT_EXEC) {
        on_exec(tracer, tracee);
    } else if (event == 0) {
        on_delivery(tracer, tracee, number);
        delivered = number;
    } else if (event != PTRACE_EVENT_STOP) {
        on_new_tracee(tracer, tracee);
    }
    bool wants_more = tracee->pending.call || tracee->request.calls_left;
    ptrace(wants_more ? PTRACE_SYSCALL : PTRACE_CONT, tracee->id, 0L, delivered);
}

static void on_status(struct tracer *tracer, pid_t id, int status)
{
    if (++tracer->stops % STOPS_PER_ROUND == 0) {
        pt_arena_drop(&tracer->notes.scratch);
        tracer->notes.scratch = tracer->helper_notes.scratch = pt_arena_new();
    }
    struct pt_tracee *tracee = find_tracee(tracer, id);
    if (WIFSTOPPED(status)) {
        if (!tracee) {
            tracee = add_tracee(tracer, id);
            pid_t maker = pt_tracee_maker(tracer->notes.scratch, tracee);
            inherit(tracer, tracee, maker ? find_tracee(tracer, maker) : NULL);
        }
        on_stop(tracer, tracee, status);
        return;
    }
    if (tracee)
        tracee->id = 0;
    if (id == tracer->first.pid && !tracer->ended_at) {
        tracer->notes.run->wait_status = status;
        tracer->ended_at = pt_seconds();
        tracer->should_stop = false;
    }
}

/* False once no tracee is left. */
static bool answer_stops(struct tracer *tracer)
{
    for (size_t i = 0; i < STOPS_PER_ROUND; i++) {
        int status;
        pid_t id = waitpid(-1, &status, __WALL | WNOHANG);
        if (id <= 0)
            return id == 0;
        on_status(tracer, id, status);
    }
    /* So that the next round does not wait for stops that have come already. */
    kill(getpid(), SIGCHLD);
    return true;
}

static void kill_tracees(struct tracer *tracer)
{
    tracer->notes.run->trace.cut_short = true;
    pt_each(tracee, &tracer->tracees)
        if ((*tracee)->id)
            kill((*tracee)->id, SIGKILL);
}

/* The terminal, and whoever signals the whole group, have reached the command themselves. */
static void pass_on(struct tracer *tracer, const siginfo_t *info)
{
    int number = info->si_signo;
    bool is_hangup_for_us_alone = number == SIGHUP && getsid(0) == getpid();
    if (info->si_code == SI_KERNEL && number != SIGALRM && !is_hangup_for_us_alone)
        return;
    let_sender_finish();
    tracer->passing = number;
    answer_stops(tracer);
    tracer->passing = 0;
    if (!tracer->ended_at && !tracer->is_shared[number]) {
        kill(tracer->first.pid, number);
        if (is_stop_signal(number))
            tracer->passed_stop = number;
    }
    /* The last tracee may just have been reaped. */
    kill(getpid(), SIGCHLD);
}

static void on_own_signal(struct tracer *tracer, const siginfo_t *info)
{
    int number = info->si_signo;
    if (number == SIGCHLD)
        return;
    /* Lower signals are taken first, so the command may have handled this one and ended by now. */
    if (is_stop_signal(number) && !(tracer->is_shared[number] && tracer->ended_at))
        tracer->should_stop = true;
    if (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT)
        tracer->should_end = tracer->notes.run->trace.cut_short = true;
    pass_on(tracer, info);
    tracer->is_shared[number] = false;
}

/* The shell sees only us, so we stop when the command does, and wake it when we are woken. */
static void stop_with_command(struct tracer *tracer)
{
    if (!tracer->should_stop || (!tracer->is_first_stopped && !tracer->ended_at))
        return;
    tracer->should_stop = false;
    kill(getpid(), SIGSTOP);
    if (!tracer->ended_at)
        kill(tracer->first.pid, SIGCONT);
}

static void mind_survivors(struct tracer *tracer)
{
    if (!tracer->ended_at || pt_seconds() < tracer->ended_at + GRACE_SECONDS)
        return;
    if (tracer->should_end) {
        kill_tracees(tracer);
    } else if (!tracer->has_said_waiting) {
        pt_note("the command has ended, but not all that it started; Ctrl-C ends the rest");
        tracer->has_said_waiting = true;
    }
}

static void follow(struct tracer *tracer)
{
    const struct timespec tick = { .tv_nsec = 250L * 1000 * 1000 };
    while (answer_stops(tracer)) {
        if (tracer->is_kernel_too_old)
            kill_tracees(tracer);
        stop_with_command(tracer);
        mind_survivors(tracer);
        siginfo_t info;
        if (sigtimedwait(&tracer->awaited, &info, tracer->ended_at ? &tick : NULL) > 0)
            on_own_signal(tracer, &info);
    }
}

/* A signal that our parent had ignored, as nohup does, stays so. */
static void choose_signals(sigset_t *awaited)
{
    sigemptyset(awaited);
    sigaddset(awaited, SIGCHLD);
    for (size_t i = 0; i < PT_COUNT(passed_on); i++) {
        struct sigaction action;
        if (sigaction(passed_on[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(awaited, passed_on[i]);
    }
}

static bool start_and_follow(struct tracer *tracer, const struct sigaction *on_child,
                             struct pt_error *err)
{
    if (!pt_first_process_start(tracer->notes.arena, tracer->options, on_child, &tracer->first,
                                err))
        return false;
    add_tracee(tracer, tracer->first.pid);
    follow(tracer);
    /* A Ctrl-C that ended the command at once must not end us too. */
    siginfo_t info;
    while (sigtimedwait(&tracer->awaited, &info, &(struct timespec){ 0 }) > 0)
        on_own_signal(tracer, &info);
    if (tracer->is_kernel_too_old)
        return pt_fail(err, PT_FAILED, "tracing needs Linux 5.3 or later");
    return pt_first_process_check(&tracer->first, tracer->options, err);
}

bool pt_tracer_run(struct pt_arena *arena, const struct pt_tracer_options *options,
                   struct pt_traced_run *run, struct pt_error *err)
{
    *run = (struct pt_traced_run){ .trace.folder = pt_real_path(arena, ".") };
    if (!run->trace.folder)
        return pt_fail_errno(err, "the current folder");
    struct tracer tracer = {
        .options = options,
        .notes = { .arena = arena,
                   .scratch = pt_arena_new(),
                   .run = run,
                   .notes_missing = options->notes_missing },
        .first.channel = -1,
    };
    struct pt_traced_run helpers = { 0 };
    tracer.helper_notes =
        (struct pt_notes){ .arena = arena, .scratch = tracer.notes.scratch, .run = &helpers };
    struct sigaction on_child;
    sigset_t blocked_before;
    choose_signals(&tracer.awaited);
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &on_child);
    sigprocmask(SIG_BLOCK, &tracer.awaited, &blocked_before);
    bool ok = start_and_follow(&tracer, &on_child, err);
    sigprocmask(SIG_SETMASK, &blocked_before, NULL);
    sigaction(SIGCHLD, &on_child, NULL);

    int status = run->wait_status;
    run->trace.status = pt_exit_code(status);
    run->trace.cut_short |= WIFSIGNALED(status);
    if (!run->trace.programs.count && run->trace.status == CANNOT_EXECUTE)
        run->has_started = false;
    if (options->env)
        pt_notes_add_helpers(&tracer.notes, &helpers.trace, options->env);
    pt_notes_finish(&tracer.notes);
    pt_arena_drop(&tracer.notes.scratch);
    pt_fd_drop(&tracer.first.channel);
    return ok;
}

void pt_exit_as(int wait_status)
{
    fflush(NULL);
    if (!WIFSIGNALED(wait_status))
        _exit(WEXITSTATUS(wait_status));
    /* A core file of ours would take the place of the command's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(WTERMSIG(wait_status), SIG_DFL);
    kill(getpid(), WTERMSIG(wait_status));
    _exit(pt_exit_code(wait_status));
}
