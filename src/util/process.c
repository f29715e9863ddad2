#include "ptpack/util/process.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/path.h"

const char *pt_find_tool(struct pt_arena *arena, const char *name)
{
    const char *search = getenv("PATH");
    pt_strings folders = pt_split(arena, search ? search : "/usr/bin:/bin", ':');
    pt_each(folder, &folders) {
        const char *path = pt_path_join(arena, **folder ? *folder : ".", name);
        if (pt_is_file(path) && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

static int spawn(pid_t *pid, const char *const *argv, char *const *variables, int input, int output,
                 int errors)
{
    /* While it is ignored, as a parent may have left it, exit statuses are thrown away. */
    signal(SIGCHLD, SIG_DFL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    /* Workers block every signal, and the tool would inherit that. */
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int result = posix_spawn(pid, argv[0], &actions, &attributes, (char *const *)argv, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return result;
}

bool pt_tool_start(struct pt_tool *tool, const char *const *argv, struct pt_error *err)
{
    *tool = (struct pt_tool){ .name = pt_path_name(argv[0]), .input = -1 };
    int ends[2];
    tool->output = memfd_create("output", MFD_CLOEXEC);
    if (tool->output >= 0 && pipe2(ends, O_CLOEXEC) == 0) {
        pt_auto(fd) int read_end = ends[0];
        tool->input = ends[1];
        errno = spawn(&tool->pid, argv, environ, read_end, tool->output, tool->output);
        if (errno == 0)
            return true;
    }
    pt_fd_drop(&tool->input);
    pt_fd_drop(&tool->output);
    return pt_fail_errno(err, "starting %s", argv[0]);
}

static bool wait_for(pid_t pid, const char *name, int *status, struct pt_error *err)
{
    pid_t ended;
    do {
        if (!pt_not_interrupted(err))
            kill(pid, SIGKILL);
        ended = waitpid(pid, status, 0);
    } while (ended < 0 && errno == EINTR);
    if (ended < 0)
        return pt_fail_errno(err, "waiting for %s", name);
    if (WIFSIGNALED(*status))
        return pt_fail(err, PT_FAILED, "%s died of signal %d", name, WTERMSIG(*status));
    return true;
}

/* The start of what a tool printed, on one line; NULL, with errno set, if it cannot be read. */
static const char *read_complaint(struct pt_arena *arena, int fd)
{
    char printed[1024] = "";
    if (pread(fd, printed, sizeof printed - 1, 0) < 0)
        return NULL;
    pt_strings lines = pt_split(arena, pt_trim(arena, printed), '\n');
    return pt_join(arena, &lines, " ");
}

bool pt_tool_finish(struct pt_tool *tool, struct pt_error *err)
{
    pt_auto(fd) int output = tool->output;
    pt_fd_drop(&tool->input);
    int status = 0;
    if (!wait_for(tool->pid, tool->name, &status, err))
        return false;
    if (WEXITSTATUS(status) == 0)
        return true;

    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *complaint = read_complaint(arena, output);
    if (!complaint)
        return pt_fail_errno(err, "%s failed; reading its output", tool->name);
    return pt_fail(err, PT_FAILED, "%s failed: %s", tool->name, complaint);
}

static char *const *changed_variables(struct pt_arena *arena, const char *const *changes)
{
    pt_strings variables = { 0 };
    for (char **variable = environ; *variable; variable++) {
        const char *name = pt_memdup(arena, *variable, strcspn(*variable, "="));
        const char *const *change = changes;
        while (*change && !pt_glob_match(pt_memdup(arena, *change, strcspn(*change, "=")), name))
            change++;
        if (!*change)
            pt_push(arena, &variables, *variable);
    }
    for (; *changes; changes++)
        if (strchr(*changes, '='))
            pt_push(arena, &variables, *changes);
    pt_push(arena, &variables, NULL);
    return (char *const *)variables.items;
}

bool pt_capture(struct pt_arena *arena, const char *const *argv, const char *const *changes,
                struct pt_captured *result, struct pt_error *err)
{
    const char *name = pt_path_name(argv[0]);
    pt_auto(fd) int input = memfd_create("input", MFD_CLOEXEC);
    pt_auto(fd) int output = memfd_create("output", MFD_CLOEXEC);
    pt_auto(fd) int errors = memfd_create("errors", MFD_CLOEXEC);
    if (input < 0 || output < 0 || errors < 0)
        return pt_fail_errno(err, "starting %s", argv[0]);
    pid_t pid;
    errno = spawn(&pid, argv, changed_variables(arena, changes), input, output, errors);
    if (errno)
        return pt_fail_errno(err, "starting %s", argv[0]);
    int status = 0;
    if (!wait_for(pid, name, &status, err))
        return false;
    off_t size = lseek(output, 0, SEEK_END);
    const char *complaint = size < 0 ? NULL : read_complaint(arena, errors);
    if (!complaint)
        return pt_fail_errno(err, "reading the output of %s", name);
    char *bytes = pt_alloc(arena, (size_t)size + 1);
    *result = (struct pt_captured){ WEXITSTATUS(status), bytes, (size_t)size, complaint };
    return pt_read_at(output, bytes, (size_t)size, 0, err) ||
           pt_wrap(err, "reading the output of %s", name);
}

bool pt_run_tool(const char *const *argv, struct pt_error *err)
{
    struct pt_tool tool;
    return pt_tool_start(&tool, argv, err) && pt_tool_finish(&tool, err);
}

int pt_exit_code(int wait_status)
{
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}
