/* The programs that ptpack needs on the laptop: where they are, and how to get them. */
#pragma once

#include "ptpack/util/error.h"
#include "ptpack/util/memory.h"

/* A program, and its package for each kind of manager; NULL where there is none. */
struct pt_needed_tool {
    const char *program;
    const char *system_package;
    const char *static_package; /* for the distributions whose usual one is not static */
    const char *conda_package;
    const char *python_package;
};

extern const struct pt_needed_tool pt_patchelf, pt_bubblewrap, pt_mksquashfs, pt_static_busybox;

/* The folder that holds this program, or NULL. */
const char *pt_program_folder(struct pt_arena *arena);

/*
 * In $PATH; else beside ptpack, where its conda package's dependencies are; else in the env that
 * the hint's conda command makes. NULL if absent.
 */
const char *pt_find_needed_tool(struct pt_arena *arena, const struct pt_needed_tool *tool);

/* Sets the hint to the command that installs the tool with the user's managers, and is false. */
bool pt_hint_install(struct pt_error *err, const struct pt_needed_tool *tool);
