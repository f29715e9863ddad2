/* What a run read, loaded, started and connected to, and the file that keeps it. */
#pragma once

#include "ptpack/util/json.h"

#define PT_TRACE_FORMAT 1
#define PT_TRACE_LIMIT (256 * PT_MIB)

/* Both are absolute. */
struct pt_traced_path {
    const char *path; /* as the run spelt it, without "." and ".." */
    const char *real; /* with symlinks resolved */
};

/* A file that was mapped as code, whether a DT_NEEDED entry or dlopen() asked for it. */
struct pt_traced_library {
    const char *path; /* where the loader opened it */
    const char *real;
    const char *program; /* the real path of the process's executable */
    bool by_name;        /* the loader searched for path's last component; else it was given path */
};

struct pt_traced_program {
    const char *path;
    const char *real;
    bool is_interpreter; /* a script's first line named it */
};

enum pt_contact_kind {
    PT_CONTACT_CONNECTION, /* or a datagram */
    PT_CONTACT_LOOKUP,     /* of a name; the address is the resolver's */
    PT_CONTACT_PROXY,
};

/* An attempt to reach beyond this machine, whether or not it succeeded. */
struct pt_traced_contact {
    enum pt_contact_kind kind;
    const char *address; /* 192.0.2.1:443, [2001:db8::1]:443, or the path of a resolver's socket */
    const char *program; /* a real path */
};

typedef PT_VEC(struct pt_traced_path) pt_traced_paths;

/* Each list is in the order of first use, and has no item twice. */
struct pt_trace {
    const char *env;           /* its real path */
    struct pt_digest packages; /* pt_env_fingerprint() before the run */
    const char *folder;        /* the real path of the folder where the run started */
    int status;                /* the command's, as a shell gives it */
    bool cut_short;            /* by a signal */
    bool used_gpu;
    /* Regular files that were there before the run, libraries and scripts too. None of /proc. */
    pt_traced_paths read;
    pt_traced_paths listed; /* folders, likewise */
    pt_strings written;     /* real paths of the files and folders that the run made or wrote */
    /* These two include what the run itself made, which is then in `written`. */
    PT_VEC(struct pt_traced_library) libraries;
    PT_VEC(struct pt_traced_program) programs;
    PT_VEC(struct pt_traced_contact) contacts;
    pt_strings unseen; /* programs whose calls could not be read, so that the lists lack them */
};

/* "connection", "lookup" or "proxy" */
const char *pt_contact_kind_name(enum pt_contact_kind kind);

/* Its "sha256" is that of the other keys as compact JSON with sorted keys, so edits are noticed. */
void pt_trace_format(const struct pt_trace *trace, struct pt_buffer *text);
/* These two give NULL and PT_USAGE for a bad trace. The second names the file. */
struct pt_trace *pt_trace_parse(struct pt_arena *arena, const char *text, size_t size,
                                struct pt_error *err);
struct pt_trace *pt_trace_read(struct pt_arena *arena, const char *path, struct pt_error *err);
