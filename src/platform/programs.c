#include "ptpack/platform/programs.h"

#include "ptpack/util/text.h"

bool pt_is_standard_program(const char *name)
{
    static const char *const names[] = {
        "[",         "awk",    "base64",  "basename", "cat",     "chgrp",   "chmod",
        "chown",     "cksum",  "comm",    "cp",       "csplit",  "cut",     "date",
        "dd",        "df",     "dirname", "du",       "echo",    "egrep",   "env",
        "expand",    "expr",   "false",   "fgrep",    "find",    "fmt",     "fold",
        "getconf",   "grep",   "gunzip",  "gzip",     "head",    "id",      "install",
        "join",      "kill",   "ln",      "locale",   "logname", "ls",      "md5sum",
        "mkdir",     "mkfifo", "mktemp",  "mv",       "nice",    "nl",      "nohup",
        "nproc",     "od",     "paste",   "printenv", "printf",  "pwd",     "readlink",
        "realpath",  "rm",     "rmdir",   "sed",      "seq",     "sha1sum", "sha256sum",
        "sha512sum", "shuf",   "sleep",   "sort",     "split",   "stat",    "stdbuf",
        "stty",      "sync",   "tac",     "tail",     "tee",     "test",    "timeout",
        "touch",     "tr",     "true",    "truncate", "tty",     "uname",   "uniq",
        "unlink",    "wc",     "whoami",  "xargs",    "yes",     "zcat",
    };
    for (size_t i = 0; i < PT_COUNT(names); i++)
        if (pt_equal(name, names[i]))
            return true;
    return false;
}
