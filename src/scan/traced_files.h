/* Where a path that a trace names lies: in the bundle, in the user's project, or elsewhere. */
#pragma once

#include "ptpack/scan/traced.h"

struct pt_traced_files {
    struct pt_env *env;
    struct pt_table by_source; /* the env's files */
};

struct pt_traced_files pt_traced_files_of(struct pt_env *env);
/* The file that travels for it, or NULL. */
struct pt_file *pt_traced_file(const struct pt_traced_files *files, const char *path,
                               const char *real);
/* Whether it lies in no root, nor in the env that was traced, which may be another. */
bool pt_traced_is_outside(const struct pt_traced_files *files, const struct pt_trace *trace,
                          const char *path, const char *real);
/* Whether it lies below the folder where the run started, unless that is home or above it. */
bool pt_traced_is_in_project(const struct pt_trace *trace, const char *real);
/* The real paths of what that run made or wrote. */
struct pt_table pt_written_by(struct pt_arena *arena, const struct pt_trace *trace);
/* Python reads a module's bytecode alone, but needs its source to be there. Others stay as is. */
const char *pt_traced_source(struct pt_arena *arena, const char *path);
/* Of a file on the laptop; NULL if it is gone, or no ELF file. */
const struct pt_elf_facts *pt_traced_elf_facts(struct pt_arena *arena, const char *path);
/* Whether one of --env's variables names the file's place, or a folder above it. */
bool pt_variables_lead_to(const pt_strings *variables, const struct pt_file *file);
