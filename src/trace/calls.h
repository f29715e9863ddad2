/* The system calls that are watched: the filter that stops them, and reading their arguments. */
#pragma once

#include <linux/filter.h>
#include <sys/ptrace.h>

#include "notes.h"
#include "tracee.h"

typedef struct __ptrace_syscall_info pt_call_info;

struct sock_fprog pt_calls_filter(struct pt_arena *arena, bool notes_missing);
/* Whether the filter knows the calls of a tracee with that AUDIT_ARCH. */
bool pt_calls_know_arch(uint32_t arch);

/* For a stop by the filter. Sets tracee->pending.call if the result is wanted. */
void pt_call_begin(struct pt_notes *notes, struct pt_tracee *tracee, const pt_call_info *info);
void pt_call_end(struct pt_notes *notes, struct pt_tracee *tracee, const pt_call_info *info);
/* For the start of any call while tracee->request.calls_left. */
void pt_call_await_request(struct pt_notes *notes, struct pt_tracee *tracee,
                           const pt_call_info *info);
/* Whether it starts a program. */
bool pt_call_is_exec(const pt_call_info *info);
