/* Every option of both programs: one row feeds the parser and --help. */
#pragma once

#include <stddef.h>

/* The commands, as bits. */
enum pt_command_id {
    PT_CMD_PACK = 1 << 0,
    PT_CMD_CHECK = 1 << 1,
    PT_CMD_INFO = 1 << 2,
    PT_CMD_DIFF = 1 << 3,
    PT_CMD_TARGETS = 1 << 4,
    PT_CMD_UNPACK = 1 << 5,
    PT_CMD_PROBE = 1 << 6,
    PT_CMD_CHECK_HOST = 1 << 7,
    PT_CMD_RELOCATE = 1 << 8,
    PT_CMD_VERIFY = 1 << 9,
    PT_CMD_RUN = 1 << 10,
    PT_CMD_TRACE = 1 << 11,
    PT_CMD_TRY = 1 << 12,
    PT_CMD_LIST = 1 << 13,
    PT_CMD_CLEAN = 1 << 14,
    PT_CMD_UPDATE_ENV = 1 << 15,
    PT_CMD_ROLLBACK = 1 << 16,
    PT_CMD_UPDATE = 1 << 17,
};

enum pt_option_kind {
    PT_OPTION_FLAG,    /* sets a bool */
    PT_OPTION_TEXT,    /* sets a string */
    PT_OPTION_LIST,    /* adds to a pt_strings */
    PT_OPTION_EXCLUDE, /* these two add to the filters, in order */
    PT_OPTION_INCLUDE,
    PT_OPTION_VENDOR, /* the value of these two is optional */
    PT_OPTION_CARRY_GLIBC,
    PT_OPTION_IGNORED,
};

struct pt_option {
    const char *name;
    char letter; /* or 0 */
    enum pt_option_kind kind;
    size_t field;      /* its offset in struct pt_args */
    const char *value; /* the value's name in --help, or NULL */
    unsigned commands;
    const char *help;
};

/* Ended by a row with no name. */
extern const struct pt_option pt_options[];
