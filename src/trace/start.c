#include "start.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "calls.h"
#include "ptpack/util/file.h"
#include "ptpack/util/inherited.h"

/* Without its tracer, each watched call of a process would fail, so they die together. */
static const unsigned long tracing = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD |
                                     PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                                     PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;

struct failure {
    int errnum;
    int has_filter;
};

static _Noreturn void become_command(const struct pt_tracer_options *options,
                                     const struct sock_fprog *filter, int channel)
{
    char go;
    if (read(channel, &go, 1) != 1)
        _exit(EXIT_FAILURE);
    pt_inherited_pass_on();
    /* Without the flag, older kernels slow a filtered process down against Spectre. */
    bool has_filter =
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, filter) == 0;
    if (has_filter)
        execve(options->argv[0], (char *const *)options->argv,
               options->environment ? (char *const *)options->environment : environ);
    const struct failure failure = { errno, has_filter };
    send(channel, &failure, sizeof failure, MSG_NOSIGNAL);
    _exit(EXIT_FAILURE);
}

static bool fail_to_attach(struct pt_arena *arena, struct pt_error *err)
{
    pt_error_set_errno(err, "ptrace is forbidden here");
    const char *scope = pt_read_text(arena, AT_FDCWD, "/proc/sys/kernel/yama/ptrace_scope") ?: "";
    if (*scope == '2')
        return pt_hint(err, "Allow it for your own children: "
                            "sudo sysctl kernel.yama.ptrace_scope=1");
    if (*scope == '3')
        return pt_hint(err, "Set kernel.yama.ptrace_scope=1 in /etc/sysctl.d, and reboot.");
    return pt_hint(err, "In a container, allow it with --cap-add SYS_PTRACE or --security-opt "
                        "seccomp=unconfined. Under a debugger or strace -f, run without it.");
}

/* In a PID namespace that kept the outer /proc, it would tell of other processes. */
static bool check_proc(struct pt_arena *arena, struct pt_error *err)
{
    if (pt_equal(pt_read_link(arena, AT_FDCWD, "/proc/self"), pt_format(arena, "%d", getpid())))
        return true;
    pt_error_set(err, PT_FAILED, "tracing needs a /proc that shows these processes");
    return pt_hint(err, "Mount one, as unshare --mount-proc does.");
}

bool pt_first_process_start(struct pt_arena *arena, const struct pt_tracer_options *options,
                            const struct sigaction *on_child, struct pt_first_process *first,
                            struct pt_error *err)
{
    const struct sock_fprog filter = pt_calls_filter(arena, options->notes_missing);
    int ends[2];
    if (!check_proc(arena, err))
        return false;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return pt_fail_errno(err, "starting %s", options->argv[0]);
    int ours = first->channel = ends[0];
    pt_auto(fd) int theirs = ends[1];
    pid_t pid = fork();
    if (pid < 0)
        return pt_fail_errno(err, "starting %s", options->argv[0]);
    if (pid == 0) {
        close(ours);
        sigaction(SIGCHLD, on_child, NULL);
        become_command(options, &filter, theirs);
    }
    if (ptrace(PTRACE_SEIZE, pid, 0L, tracing) < 0) {
        fail_to_attach(arena, err);
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
        return false;
    }
    send(ours, "", 1, MSG_NOSIGNAL);
    first->pid = pid;
    return true;
}

bool pt_first_process_check(const struct pt_first_process *first,
                            const struct pt_tracer_options *options, struct pt_error *err)
{
    struct failure failure;
    if (recv(first->channel, &failure, sizeof failure, MSG_DONTWAIT) != sizeof failure)
        return true;
    errno = failure.errnum;
    if (failure.has_filter)
        return pt_fail_errno(err, "starting %s", options->argv[0]);
    pt_error_set_errno(err, "seccomp filters are forbidden here");
    return pt_hint(err, "Tracing needs Linux 5.3 or later with CONFIG_SECCOMP_FILTER, and no "
                        "emulator. In a container, add --security-opt seccomp=unconfined.");
}
