/* The file that pack writes, which appears only once it is whole; or a stream. */
#pragma once

#include <sys/types.h>

#include "ptpack/util/memory.h"
#include "ptpack/util/stage.h"

struct pt_output {
    struct pt_arena *arena;
    const char *name; /* for messages */
    const char *path; /* absolute, in a folder without symlinks; NULL for a stream */
    bool force;
    /* From pt_output_begin() on: */
    struct pt_stage *stage; /* also scratch space */
    const char *staged_path;
    int fd;
};

/* Refuses what should not be written to. "-" is standard output. Creates nothing. */
struct pt_output *pt_output_new(struct pt_arena *arena, const char *name, bool force,
                                struct pt_error *err);
bool pt_output_begin(struct pt_output *output, mode_t mode, struct pt_error *err);
/* Flushes the file and gives it its name. */
bool pt_output_publish(struct pt_output *output, struct pt_error *err);
void pt_output_drop(struct pt_output **output);
