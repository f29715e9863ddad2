/* The failing call states the cause, each caller adds what it was doing, and main prints. */
#pragma once

#include <stdbool.h>

#define PT_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* The values are the programs' exit statuses. */
enum pt_status {
    PT_OK = 0,
    PT_INCOMPATIBLE = 1,
    PT_USAGE = 2,
    PT_DAMAGED = 3,
    PT_FAILED = 4,
};

/* Both texts are single lines of raw bytes; they are escaped when printed. */
struct pt_error {
    enum pt_status status;
    int errnum; /* the errno behind the failure, or 0 */
    char message[4096];
    char hint[2048]; /* what to do about it, or empty */
};

void pt_error_set(struct pt_error *err, enum pt_status status, const char *format, ...)
    PT_PRINTF(3);
void pt_error_set_errno(struct pt_error *err, const char *format, ...) PT_PRINTF(2);
void pt_error_prepend(struct pt_error *err, const char *format, ...) PT_PRINTF(2);
void pt_error_set_hint(struct pt_error *err, const char *format, ...) PT_PRINTF(2);

static inline bool pt_false(void)
{
    return false;
}

/* Each is false, for `return pt_fail(...)`. As macros, they let analysers see that. */
#define pt_fail(err, status, ...) (pt_error_set(err, status, __VA_ARGS__), pt_false())
/* For a failure that has been explained already: it sets the exit status and prints nothing. */
#define pt_fail_quietly(err, status) pt_fail(err, status, "%s", "")
/* PT_FAILED, with errno's text appended. */
#define pt_fail_errno(err, ...) (pt_error_set_errno(err, __VA_ARGS__), pt_false())
#define pt_wrap(err, ...) (pt_error_prepend(err, __VA_ARGS__), pt_false())
#define pt_hint(err, ...) (pt_error_set_hint(err, __VA_ARGS__), pt_false())
