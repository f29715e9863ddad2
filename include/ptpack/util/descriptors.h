/* What other processes have open, as far as /proc shows it. */
#pragma once

#include <sys/stat.h>

#include "ptpack/util/text.h"

struct pt_descriptor {
    const char *number;
    bool also_reads;
    struct stat file;
};

typedef PT_VEC(struct pt_descriptor) pt_descriptors;

/* /proc/PID/fd, for each process. */
pt_strings pt_descriptor_folders(struct pt_arena *arena);
/* Those in such a folder that are open for writing. */
pt_descriptors pt_writing_descriptors(struct pt_arena *arena, const char *folder);
