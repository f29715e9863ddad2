#include "supervise.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"

static const int passed_on[] = { SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM, SIGUSR1,
                                 SIGUSR2, SIGALRM, SIGWINCH, SIGTSTP };

/* The kernel adds the sender's PID, as we see it. 0 if the socket was closed first. */
static pid_t await_command(int socket)
{
    char byte;
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(struct ucred))];
    } control;
    struct msghdr message = { .msg_iov = &(struct iovec){ &byte, 1 },
                              .msg_iovlen = 1,
                              .msg_control = &control,
                              .msg_controllen = sizeof control };
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &message, 0)) <= 0 || !CMSG_FIRSTHDR(&message))
        return 0;
    struct ucred sender;
    memcpy(&sender, CMSG_DATA(&control.header), sizeof sender);
    return sender.pid;
}

static void pass_on(const siginfo_t *signal, pid_t command)
{
    pid_t group = getpgid(command);
    if (group <= 1)
        return;
    if (signal->si_signo == SIGTSTP) {
        /* A group without a terminal would ignore SIGTSTP. */
        kill(-group, SIGSTOP);
        kill(getpid(), SIGSTOP);
        kill(-group, SIGCONT);
        return;
    }
    /* A terminal signals the command's children too, and a shell waits for them on SIGINT. */
    int number = signal->si_signo;
    bool is_for_all = signal->si_code == SI_KERNEL || number == SIGINT || number == SIGQUIT;
    kill(is_for_all ? -group : command, number);
}

static bool wait_passing_on(pid_t child, pid_t command, const sigset_t *signals, int *wait_status,
                            struct pt_error *err)
{
    sigset_t sent;
    sigemptyset(&sent);
    pid_t ended;
    while ((ended = waitpid(child, wait_status, WNOHANG)) == 0) {
        siginfo_t signal;
        if (sigwaitinfo(signals, &signal) < 0 || signal.si_signo == SIGCHLD || !command)
            continue;
        sigaddset(&sent, signal.si_signo);
        pass_on(&signal, command);
    }
    if (ended < 0)
        return pt_fail_errno(err, "waiting for the sandbox");
    /* bubblewrap gives a death as a shell does; a shell's loop stops only for the real thing. */
    int number = WIFEXITED(*wait_status) ? WEXITSTATUS(*wait_status) - 128 : 0;
    if (number > 0 && number < NSIG && sigismember(&sent, number) == 1)
        *wait_status = W_EXITCODE(0, number);
    return true;
}

int pt_choose_announce_fd(struct pt_error *err)
{
    /* dash takes only one digit. */
    for (int fd = 9; fd > STDERR_FILENO; fd--) {
        int flags = fcntl(fd, F_GETFD);
        if (flags < 0 || flags & FD_CLOEXEC)
            return fd;
    }
    pt_error_set(err, PT_FAILED, "try needs one of the descriptors 3 to 9, and all are open");
    pt_error_set_hint(err, "Close one for it, as with 9>&-.");
    return -1;
}

/* A folder's descriptor would lead to all of the laptop's files. */
static void withhold_folders(void)
{
    struct pt_arena *arena = pt_arena_new();
    pt_strings names = pt_list_folder(arena, AT_FDCWD, "/proc/self/fd");
    pt_each(name, &names) {
        int fd = (int)strtol(*name, NULL, 10);
        struct stat status;
        if (fd > STDERR_FILENO && fstat(fd, &status) == 0 && S_ISDIR(status.st_mode))
            fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    pt_arena_drop(&arena);
}

static bool prepare_child(pid_t parent, int socket, int announce_fd, const sigset_t *mask)
{
    withhold_folders();
    return setsid() >= 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
           dup2(socket, announce_fd) >= 0 && fcntl(announce_fd, F_SETFD, 0) == 0 &&
           sigprocmask(SIG_SETMASK, mask, NULL) == 0;
}

bool pt_supervise(pt_supervised_fn *start, const void *context, int announce_fd, int *wait_status,
                  struct pt_error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return pt_fail_errno(err, "making a socket");
    pt_auto(fd) int ours = ends[0];
    pt_auto(fd) int theirs = ends[1];
    if (setsockopt(ours, SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int)) < 0)
        return pt_fail_errno(err, "making a socket");

    sigset_t signals, old_mask;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < PT_COUNT(passed_on); i++)
        sigaddset(&signals, passed_on[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &old_mask);
    if (!pt_not_interrupted(err)) {
        sigprocmask(SIG_SETMASK, &old_mask, NULL);
        return false;
    }

    fflush(stdout);
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        return pt_fail_errno(err, "starting the sandbox");
    if (child == 0)
        _exit(prepare_child(parent, theirs, announce_fd, &old_mask) ? start(context) : PT_FAILED);
    pt_fd_drop(&theirs);
    pid_t command = await_command(ours);
    return wait_passing_on(child, command, &signals, wait_status, err) &&
           (command || pt_fail(err, PT_FAILED, "the sandbox did not start"));
}
