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

static int spawn(pid_t *pid, const char *const *argv, int input, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    /* Workers block every signal, and the tool would inherit that. */
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int result = posix_spawn(pid, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return result;
}

bool pt_tool_start(struct pt_tool *tool, const char *const *argv, struct pt_error *err)
{
    *tool = (struct pt_tool){ .name = pt_path_name(argv[0]), .input = -1 };
    /* While it is ignored, as a parent may have left it, exit statuses are thrown away. */
    signal(SIGCHLD, SIG_DFL);
    int ends[2];
    tool->output = memfd_create("output", MFD_CLOEXEC);
    if (tool->output >= 0 && pipe2(ends, O_CLOEXEC) == 0) {
        pt_auto(fd) int read_end = ends[0];
        tool->input = ends[1];
        errno = spawn(&tool->pid, argv, read_end, tool->output);
        if (errno == 0)
            return true;
    }
    pt_fd_drop(&tool->input);
    pt_fd_drop(&tool->output);
    return pt_fail_errno(err, "starting %s", argv[0]);
}

bool pt_tool_finish(struct pt_tool *tool, struct pt_error *err)
{
    pt_auto(fd) int output = tool->output;
    pt_fd_drop(&tool->input);
    int status = 0;
    pid_t ended;
    do {
        if (!pt_not_interrupted(err))
            kill(tool->pid, SIGKILL);
        ended = waitpid(tool->pid, &status, 0);
    } while (ended < 0 && errno == EINTR);
    if (ended < 0)
        return pt_fail_errno(err, "waiting for %s", tool->name);
    if (WIFSIGNALED(status))
        return pt_fail(err, PT_FAILED, "%s died of signal %d", tool->name, WTERMSIG(status));
    if (WEXITSTATUS(status) == 0)
        return true;

    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    char printed[1024] = "";
    if (pread(output, printed, sizeof printed - 1, 0) < 0)
        return pt_fail_errno(err, "%s failed; reading its output", tool->name);
    pt_strings lines = pt_split(arena, pt_trim(arena, printed), '\n');
    return pt_fail(err, PT_FAILED, "%s failed: %s", tool->name, pt_join(arena, &lines, " "));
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
