/*
 * The borrower listens on an abstract socket, and each lender connects and sends its CPUs. Unlike
 * files beside a lock, such a socket reaches no other host, leaves nothing behind, and hangs up
 * when a lender is killed.
 */
#include "ptpack/util/cpu_loan.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/log.h"

enum {
    MAX_LENDERS = 128,
    DESCRIPTORS_PER_LENDER = 16, /* under a low ulimit -n, the work needs them more */
    RETRY_MILLISECONDS = 10,
    REBIND_MILLISECONDS = 100,
};

struct lender {
    int socket;
    cpu_set_t cpus; /* none until they have arrived */
};

struct pt_cpu_loan {
    struct sockaddr_un address;
    cpu_set_t own;
    int ended; /* an eventfd, which stops the thread */
    pthread_t thread;
    /* The rest is the borrower's. */
    bool was_rebound;
    size_t lender_count;
    struct lender lenders[MAX_LENDERS];
};

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

/* Any user may take or call an abstract name. */
static bool is_own_user(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == geteuid();
}

/* Whether the loan goes on after a short pause. */
static bool may_retry(const struct pt_cpu_loan *loan)
{
    return poll(&(struct pollfd){ .fd = loan->ended, .events = POLLIN }, 1, RETRY_MILLISECONDS) ==
           0;
}

/* The borrower may not listen yet, or may be killed and followed by another. */
static void *lend(void *context)
{
    const struct pt_cpu_loan *loan = context;
    do {
        pt_auto(fd) int connection = new_socket();
        if (connection < 0)
            break;
        if (connect(connection, (const struct sockaddr *)&loan->address, sizeof loan->address) <
                0 ||
            !is_own_user(connection) ||
            send(connection, &loan->own, sizeof loan->own, MSG_NOSIGNAL) < 0)
            continue;
        struct pollfd ends[] = { { .fd = loan->ended, .events = POLLIN },
                                 { .fd = connection, .events = POLLIN } };
        poll(ends, PT_COUNT(ends), -1);
    } while (may_retry(loan));
    return NULL;
}

/*
 * The kernel leaves out the CPUs that our cgroup lacks. The main thread goes first, as new threads
 * take its binding. Tells whether that one could be bound.
 */
static bool bind_threads(const cpu_set_t *cpus)
{
    if (sched_setaffinity(getpid(), sizeof *cpus, cpus) < 0)
        return false;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_strings threads = pt_list_folder(arena, AT_FDCWD, "/proc/self/task");
    pt_each(thread, &threads) {
        /* The /proc of another PID namespace has other numbers. */
        pid_t id = (pid_t)strtol(*thread, NULL, 10);
        if (tgkill(getpid(), id, 0) == 0)
            sched_setaffinity(id, sizeof *cpus, cpus);
    }
    return true;
}

static void rebind(struct pt_cpu_loan *loan)
{
    cpu_set_t all = loan->own;
    for (size_t i = 0; i < loan->lender_count; i++)
        CPU_OR(&all, &all, &loan->lenders[i].cpus);
    /* Ranks that are not bound stay so, and go on following their cgroup. */
    if (loan->was_rebound || !CPU_EQUAL(&all, &loan->own))
        loan->was_rebound |= bind_threads(&all);
}

static size_t most_lenders(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) < 0)
        return MAX_LENDERS;
    return (size_t)PT_MIN(files.rlim_cur / DESCRIPTORS_PER_LENDER, MAX_LENDERS);
}

static bool admit_lender(struct pt_cpu_loan *loan, int listener)
{
    // cppcheck-suppress nullPointer ; the address is optional
    int connection = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (connection < 0)
        return errno == EAGAIN || errno == ECONNABORTED;
    if (is_own_user(connection))
        loan->lenders[loan->lender_count++] = (struct lender){ .socket = connection };
    else
        close(connection);
    return true;
}

/* A lender says its CPUs, and then only hangs up. */
static void hear_lender(struct pt_cpu_loan *loan, struct lender *lender)
{
    if (recv(lender->socket, &lender->cpus, sizeof lender->cpus, 0) == sizeof lender->cpus)
        return;
    close(lender->socket);
    *lender = loan->lenders[--loan->lender_count];
}

/* Handles what happens next. Tells whether the loan goes on. */
static bool serve(struct pt_cpu_loan *loan, int listener)
{
    enum {
        ENDED,
        LISTENER,
        FIRST_LENDER
    };
    size_t count = loan->lender_count;
    struct pollfd watched[FIRST_LENDER + MAX_LENDERS] = {
        [ENDED] = { .fd = loan->ended, .events = POLLIN },
        [LISTENER] = { .fd = count < most_lenders() ? listener : -1, .events = POLLIN },
    };
    for (size_t i = 0; i < count; i++)
        watched[FIRST_LENDER + i] =
            (struct pollfd){ .fd = loan->lenders[i].socket, .events = POLLIN };
    /* The timeout is for a thread that was just being started when the binding last changed. */
    if (poll(watched, FIRST_LENDER + count, REBIND_MILLISECONDS) < 0 || watched[ENDED].revents)
        return false;
    for (size_t i = count; i > 0; i--)
        if (watched[FIRST_LENDER + i - 1].revents)
            hear_lender(loan, &loan->lenders[i - 1]);
    return !watched[LISTENER].revents || admit_lender(loan, listener);
}

static bool start_listening(const struct pt_cpu_loan *loan, int listener)
{
    /* A borrower that was killed may still be closing its own. */
    while (bind(listener, (const struct sockaddr *)&loan->address, sizeof loan->address) < 0)
        if (errno != EADDRINUSE || !may_retry(loan))
            return false;
    return listen(listener, MAX_LENDERS) == 0;
}

static void *borrow(void *context)
{
    struct pt_cpu_loan *loan = context;
    pt_auto(fd) int listener = new_socket();
    if (listener < 0 || !start_listening(loan, listener))
        return NULL;
    while (serve(loan, listener))
        rebind(loan);
    if (loan->was_rebound && !bind_threads(&loan->own))
        pt_warn("cannot return to the CPUs that this process was bound to: %s", strerror(errno));
    for (size_t i = 0; i < loan->lender_count; i++)
        close(loan->lenders[i].socket);
    return NULL;
}

static bool start_thread(struct pt_cpu_loan *loan, void *(*work)(void *))
{
    /* Signals are for the main thread, and batch systems count address space. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PT_MIB);
    int result = pthread_create(&loan->thread, &attributes, work, loan);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result == 0;
}

static struct pt_cpu_loan *start(const char *name, void *(*work)(void *))
{
    struct pt_cpu_loan *loan = pt_malloc(sizeof *loan);
    *loan = (struct pt_cpu_loan){ .address.sun_family = AF_UNIX, .ended = eventfd(0, EFD_CLOEXEC) };
    /* The NUL in front makes the name abstract. */
    snprintf(loan->address.sun_path + 1, sizeof loan->address.sun_path - 1, "ptpack-%u/%s",
             (unsigned)geteuid(), name);
    if (loan->ended >= 0 && sched_getaffinity(0, sizeof loan->own, &loan->own) == 0 &&
        start_thread(loan, work))
        return loan;
    pt_fd_drop(&loan->ended);
    free(loan);
    return NULL;
}

struct pt_cpu_loan *pt_cpus_lend(const char *name)
{
    return start(name, lend);
}

struct pt_cpu_loan *pt_cpus_borrow(const char *name)
{
    return start(name, borrow);
}

void pt_cpu_loan_drop(struct pt_cpu_loan **loan)
{
    if (!*loan)
        return;
    eventfd_write((*loan)->ended, 1);
    pthread_join((*loan)->thread, NULL);
    pt_fd_drop(&(*loan)->ended);
    free(*loan);
    *loan = NULL;
}
