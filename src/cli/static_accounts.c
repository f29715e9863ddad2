/*
 * In a static program, glibc looks accounts up by loading the host's NSS modules, which crash
 * beside any glibc but their own. The linker's --wrap sends the lookups here instead: to
 * /etc/passwd, and then to the host's getent, which knows the accounts of LDAP and the like.
 */
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/process.h"
#include "ptpack/util/text.h"

/* Finds by `name`, or by `uid` if that is NULL. Closes the stream, which may be NULL. */
static struct passwd *find_in(FILE *accounts, const char *name, uid_t uid)
{
    if (!accounts)
        return NULL;
    struct passwd *account;
    // cppcheck-suppress fgetpwentCalled ; as little reentrant as the calls that it stands for
    while ((account = fgetpwent(accounts))) {
        if (name ? pt_equal(account->pw_name, name) : account->pw_uid == uid)
            break;
    }
    fclose(accounts);
    return account;
}

/* What getent prints for the account, or NULL. */
static FILE *ask_getent(const char *name, uid_t uid)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *key = name ? name : pt_format(arena, "%u", uid);
    const char *argv[] = { pt_find_tool(arena, "getent"), "passwd", "--", key, NULL };
    struct pt_tool tool;
    struct pt_error ignored;
    if (!argv[0] || !pt_tool_start(&tool, argv, &ignored))
        return NULL;
    int printed = fcntl(tool.output, F_DUPFD_CLOEXEC, 0);
    bool is_found = pt_tool_finish(&tool, &ignored) && lseek(printed, 0, SEEK_SET) == 0;
    FILE *stream = is_found ? fdopen(printed, "r") : NULL;
    if (!stream)
        pt_fd_drop(&printed);
    return stream;
}

static struct passwd *find_account(const char *name, uid_t uid)
{
    struct passwd *account = find_in(fopen("/etc/passwd", "re"), name, uid);
    return account ? account : find_in(ask_getent(name, uid), name, uid);
}

// NOLINTBEGIN(bugprone-reserved-identifier): --wrap sets these
__typeof__(getpwnam) __wrap_getpwnam;
__typeof__(getpwuid) __wrap_getpwuid;

struct passwd *__wrap_getpwnam(const char *name)
{
    return find_account(name, 0);
}

struct passwd *__wrap_getpwuid(uid_t uid)
{
    return find_account(NULL, uid);
}
// NOLINTEND(bugprone-reserved-identifier)
