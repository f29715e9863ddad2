#include "ptpack/util/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_cause(struct pt_error *err, const char *cause)
{
    size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, ": %s", cause);
}

void pt_error_set(struct pt_error *err, enum pt_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    err->status = status;
    err->errnum = 0;
    err->hint[0] = '\0';
}

void pt_error_set_errno(struct pt_error *err, const char *format, ...)
{
    err->errnum = errno;
    va_list args;
    va_start(args, format);
    /* Half the buffer, so that a very long path cannot push the cause out. */
    vsnprintf(err->message, sizeof err->message / 2, format, args);
    va_end(args);
    char text[128];
    append_cause(err, strerror_r(err->errnum, text, sizeof text));
    err->status = PT_FAILED;
    err->hint[0] = '\0';
}

void pt_error_prepend(struct pt_error *err, const char *format, ...)
{
    char cause[sizeof err->message];
    memcpy(cause, err->message, sizeof cause);
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message / 4, format, args);
    va_end(args);
    append_cause(err, cause);
}

void pt_error_set_hint(struct pt_error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->hint, sizeof err->hint, format, args);
    va_end(args);
}
