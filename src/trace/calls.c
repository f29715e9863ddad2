#include "calls.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "files.h"
#include "network.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

#if defined(__x86_64__)
#define OWN_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCH AUDIT_ARCH_AARCH64
#else
#define OWN_ARCH 0 /* no call is stopped, and each program is noted as unseen */
#endif

enum {
    NEAR_STACK_TOP = 16 * 1024,
    MAX_MESSAGES = 1024, /* the kernel's, for sendmmsg() */
};

enum call_kind {
    OPEN,
    OPEN_HOW,
    CREATE,
    EXEC,
    NEW_FOLDER,
    NEW_NAME,
    LOOKUP, /* watched only for what is missing */
    LIST,
    MAP,
    CONNECT,
    SEND_TO,
    SEND_MESSAGE,
    SEND_MESSAGES,
};

struct pt_call {
    unsigned number;
    enum call_kind kind;
    bool is_at; /* a folder's descriptor comes before each path */
};

static const struct pt_call calls[] = {
    { SYS_openat, OPEN, true },
    { SYS_openat2, OPEN_HOW, true },
    { SYS_execve, EXEC, false },
    { SYS_execveat, EXEC, true },
    { SYS_mkdirat, NEW_FOLDER, true },
    { SYS_renameat, NEW_NAME, true },
    { SYS_renameat2, NEW_NAME, true },
    { SYS_linkat, NEW_NAME, true },
    { SYS_newfstatat, LOOKUP, true },
    { SYS_statx, LOOKUP, true },
    { SYS_faccessat, LOOKUP, true },
    { SYS_faccessat2, LOOKUP, true },
    { SYS_readlinkat, LOOKUP, true },
    { SYS_chdir, LOOKUP, false },
    { SYS_getdents64, LIST, false },
    { SYS_mmap, MAP, false },
    { SYS_connect, CONNECT, false },
    { SYS_sendto, SEND_TO, false },
    { SYS_sendmsg, SEND_MESSAGE, false },
    { SYS_sendmmsg, SEND_MESSAGES, false },
#ifdef __x86_64__
    { SYS_open, OPEN, false },
    { SYS_creat, CREATE, false },
    { SYS_mkdir, NEW_FOLDER, false },
    { SYS_rename, NEW_NAME, false },
    { SYS_link, NEW_NAME, false },
    { SYS_stat, LOOKUP, false },
    { SYS_lstat, LOOKUP, false },
    { SYS_access, LOOKUP, false },
    { SYS_readlink, LOOKUP, false },
    { SYS_getdents, LIST, false },
#endif
};

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define LOAD_HIGH_HALF(field)                                                                      \
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field) + sizeof(uint32_t))
/* The two numbers say how many instructions to skip if it holds, and if not. */
#define IF_EQUAL(value, yes, no) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, yes, no)
#define IF_ANY_BIT(bits, yes, no) BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, bits, yes, no)
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)

static const struct sock_filter filter_start[] = {
    LOAD(arch),
    IF_EQUAL(OWN_ARCH, 1, 0),
    RETURN(SECCOMP_RET_ALLOW),
    LOAD(nr),

    /* A ring opens and connects unseen. Programs do without one, as on a cluster's old kernel. */
    IF_EQUAL(SYS_io_uring_setup, 0, 1),
    RETURN(SECCOMP_RET_ERRNO | ENOSYS),

    /* Only a file's mapping as code, or by the loader: libicudata has no code. */
    IF_EQUAL(SYS_mmap, 0, 7),
    LOAD(args[3]),
    IF_ANY_BIT(MAP_ANONYMOUS, 4, 0),
    IF_ANY_BIT(MAP_DENYWRITE, 2, 0),
    LOAD(args[2]),
    IF_ANY_BIT(PROT_EXEC, 0, 1),
    RETURN(SECCOMP_RET_TRACE),
    RETURN(SECCOMP_RET_ALLOW),

    /* Only with an address: send() is this call too. */
    IF_EQUAL(SYS_sendto, 0, 6),
    LOAD(args[4]),
    IF_EQUAL(0, 0, 2),
    LOAD_HIGH_HALF(args[4]),
    IF_EQUAL(0, 1, 0),
    RETURN(SECCOMP_RET_TRACE),
    RETURN(SECCOMP_RET_ALLOW),
};

struct sock_fprog pt_calls_filter(struct pt_arena *arena, bool notes_missing)
{
    PT_VEC(struct sock_filter) code = { 0 };
    for (size_t i = 0; i < PT_COUNT(filter_start); i++)
        pt_push(arena, &code, filter_start[i]);
    for (size_t i = 0; i < PT_COUNT(calls); i++) {
        if (calls[i].kind == LOOKUP && !notes_missing)
            continue;
        pt_push(arena, &code, (struct sock_filter)IF_EQUAL(calls[i].number, 0, 1));
        pt_push(arena, &code, (struct sock_filter)RETURN(SECCOMP_RET_TRACE));
    }
    pt_push(arena, &code, (struct sock_filter)RETURN(SECCOMP_RET_ALLOW));
    return (struct sock_fprog){ (unsigned short)code.count, code.items };
}

bool pt_calls_know_arch(uint32_t arch)
{
    return arch == OWN_ARCH;
}

static const struct pt_call *find_call(const pt_call_info *info)
{
    for (size_t i = 0; i < PT_COUNT(calls) && pt_calls_know_arch(info->arch); i++)
        if (calls[i].number == info->seccomp.nr)
            return &calls[i];
    return NULL;
}

bool pt_call_is_exec(const pt_call_info *info)
{
    const struct pt_call *call = find_call(info);
    return call && call->kind == EXEC;
}

/* Makes the path that starts at `arguments` absolute, or leaves `absolute` empty. */
static void take_path(struct pt_notes *notes, const struct pt_tracee *tracee,
                      const struct pt_call *call, const uint64_t *arguments,
                      char absolute[PATH_MAX])
{
    struct pt_arena *arena = notes->scratch;
    *absolute = '\0';
    const char *path = pt_tracee_read_path(arena, tracee, arguments[call->is_at]);
    if (!path && errno == EPERM)
        pt_note_unseen(notes, pt_tracee_program(arena, tracee));
    /* With an empty path, stat() is fstat(). */
    if (!path || (!*path && call->kind != EXEC))
        return;
    if (*path != '/') {
        const char *folder =
            pt_tracee_fd_path(arena, tracee, call->is_at ? (int)*arguments : AT_FDCWD);
        path = folder ? pt_path_join(arena, folder, path) : "";
    }
    if (snprintf(absolute, PATH_MAX, "%s", path) >= PATH_MAX)
        *absolute = '\0';
}

static void begin_path_call(struct pt_notes *notes, struct pt_tracee *tracee,
                            const struct pt_call *call, const pt_call_info *info)
{
    struct pt_pending_call *pending = &tracee->pending;
    const uint64_t *arguments = info->seccomp.args, *rest = arguments + call->is_at + 1;
    take_path(notes, tracee, call, arguments, pending->path);
    pending->call = call->kind == LOOKUP && !*pending->path ? NULL : call;
    pending->is_path_on_stack = arguments[call->is_at] - info->stack_pointer < NEAR_STACK_TOP;
    pending->flags = 0;
    if (call->kind == NEW_NAME)
        take_path(notes, tracee, call, rest, pending->new_path);
    else if (call->kind == OPEN)
        pending->flags = *rest;
    else if (call->kind == CREATE)
        pending->flags = O_CREAT | O_WRONLY | O_TRUNC;
    else if (call->kind == OPEN_HOW) /* struct open_how starts with them */
        pt_tracee_read(tracee, *rest, &pending->flags, sizeof pending->flags);
    pending->existed = pending->flags & O_CREAT && access(pending->path, F_OK) == 0;
}

static void take_messages(struct pt_notes *notes, const struct pt_tracee *tracee, uint64_t address,
                          size_t count)
{
    struct msghdr message;
    for (size_t i = 0; i < PT_MIN(count, MAX_MESSAGES); i++)
        if (pt_tracee_read(tracee, address + i * sizeof(struct mmsghdr), &message, sizeof message))
            pt_saw_datagram(notes, tracee, (uintptr_t)message.msg_name, message.msg_namelen);
}

void pt_call_begin(struct pt_notes *notes, struct pt_tracee *tracee, const pt_call_info *info)
{
    const struct pt_call *call = find_call(info);
    const uint64_t *arguments = info->seccomp.args;
    if (!call)
        return;
    switch (call->kind) {
    case LIST:
        pt_saw_listing(notes, tracee, (int)arguments[0]);
        break;
    case MAP:
        pt_saw_code_mapping(notes, tracee, (int)arguments[4]);
        break;
    case CONNECT:
        pt_saw_connect(notes, tracee, (int)arguments[0], arguments[1], (socklen_t)arguments[2]);
        break;
    case SEND_TO:
        pt_saw_datagram(notes, tracee, arguments[4], (socklen_t)arguments[5]);
        break;
    case SEND_MESSAGE:
        take_messages(notes, tracee, arguments[1], 1);
        break;
    case SEND_MESSAGES:
        take_messages(notes, tracee, arguments[1], (unsigned)arguments[2]);
        break;
    default:
        begin_path_call(notes, tracee, call, info);
    }
}

void pt_call_end(struct pt_notes *notes, struct pt_tracee *tracee, const pt_call_info *info)
{
    enum call_kind kind = tracee->pending.call->kind;
    if (info->exit.is_error) {
        if (info->exit.rval == -ENOENT || info->exit.rval == -ENOTDIR)
            pt_saw_failed_lookup(notes, tracee, kind == EXEC);
    } else if (kind == OPEN || kind == OPEN_HOW || kind == CREATE) {
        pt_saw_open(notes, tracee, (int)info->exit.rval);
    } else if (kind == NEW_FOLDER) {
        pt_saw_new_folder(notes, tracee);
    } else if (kind == NEW_NAME) {
        pt_saw_new_name(notes, tracee);
    }
}

/* The first piece of what a call sends. False for a call that does not. */
static bool find_sent(const struct pt_tracee *tracee, const pt_call_info *info, uint64_t *address,
                      size_t *size)
{
    uint64_t number = info->entry.nr;
    *address = info->entry.args[1];
    *size = info->entry.args[2];
    if (number == SYS_sendto || number == SYS_write)
        return true;
    struct msghdr message;
    struct iovec piece;
    if (number == SYS_sendmsg && pt_tracee_read(tracee, *address, &message, sizeof message))
        *address = (uintptr_t)message.msg_iov;
    else if (number != SYS_writev)
        return false;
    if (!pt_tracee_read(tracee, *address, &piece, sizeof piece))
        return false;
    *address = (uintptr_t)piece.iov_base;
    *size = piece.iov_len;
    return true;
}

void pt_call_await_request(struct pt_notes *notes, struct pt_tracee *tracee,
                           const pt_call_info *info)
{
    struct pt_awaited_request *request = &tracee->request;
    request->calls_left--;
    if ((int)info->entry.args[0] != request->fd)
        return;
    uint64_t address;
    size_t size;
    bool sends = find_sent(tracee, info, &address, &size);
    if (sends || info->entry.nr == SYS_close)
        request->calls_left = 0;
    if (sends)
        pt_saw_request(notes, tracee, address, size);
}
