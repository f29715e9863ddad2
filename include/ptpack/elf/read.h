/* Reads ELF files through their program headers, as the loader does. */
#pragma once

#include "ptpack/elf/facts.h"

/*
 * NULL if the file is not ELF. A broken one gives facts with a defect. The facts live in the
 * arena and outlast the descriptor. Threads may call it at once.
 */
struct pt_elf_facts *pt_elf_read(struct pt_arena *arena, int fd);
/* The same without reading any symbol: no imports, and never a Python extension. */
struct pt_elf_facts *pt_elf_read_outline(struct pt_arena *arena, int fd);

/* `version` is NULL for an unversioned symbol; both strings last only for the call. */
typedef void pt_export_fn(void *context, const char *name, const char *version, bool is_default);
/* Calls `visit` for each symbol that the file defines for others. False if it cannot be read. */
bool pt_elf_each_export(int fd, pt_export_fn *visit, void *context);
