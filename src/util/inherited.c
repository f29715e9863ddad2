#include "ptpack/util/inherited.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "ptpack/util/file.h"

static bool was_closed[STDERR_FILENO + 1];
static sigset_t parents_mask;

static ssize_t write_waiting(void *cookie, const char *bytes, size_t size)
{
    struct pollfd output = { .fd = *(const int *)cookie, .events = POLLOUT };
    size_t done = 0;
    while (done < size) {
        ssize_t put = write(output.fd, bytes + done, size - done);
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EAGAIN || poll(&output, 1, -1) < 0)
            break;
    }
    return (ssize_t)done;
}

/*
 * stdio drops what a full non-blocking pipe refuses. The flag is shared with other processes, so we
 * may not clear it, and one of them, such as ssh, may set it at any time.
 */
static void make_stream_wait(FILE **stream, int *fd, int buffering)
{
    FILE *waiting = fopencookie(fd, "w", (cookie_io_functions_t){ .write = write_waiting });
    if (!waiting)
        return;
    setvbuf(waiting, NULL, buffering, BUFSIZ);
    *stream = waiting;
}

void pt_inherited_reset(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        /* open() takes the lowest free number. Unlike /dev/null, this swallows no bundle. */
        if (fcntl(fd, F_GETFD) < 0)
            // cppcheck-suppress leakReturnValNotUsed ; it stays open to hold the number
            was_closed[fd] = open("/", O_PATH | O_CLOEXEC) == fd;
    }

    static int output = STDOUT_FILENO, errors = STDERR_FILENO;
    make_stream_wait(&stdout, &output, isatty(output) ? _IOLBF : _IOFBF);
    make_stream_wait(&stderr, &errors, _IONBF);

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, &parents_mask);
}

bool pt_was_closed(int standard_fd)
{
    return was_closed[standard_fd];
}

void pt_inherited_pass_on(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        pt_auto(fd) int null = was_closed[fd] ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;
        if (null >= 0)
            dup2(null, fd);
    }
    sigprocmask(SIG_SETMASK, &parents_mask, NULL);
}
