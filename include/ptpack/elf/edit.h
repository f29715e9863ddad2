/* Making a copy of an ELF file that names other folders, libraries or another interpreter. */
#pragma once

#include "ptpack/elf/facts.h"

/*
 * `after` may differ from `before` in its interpreter, its search path, and the libraries that it
 * needs: new ones come first, in strcmp() order, and the old ones keep their order.
 */
struct pt_elf_edit {
    const struct pt_elf_facts *before;
    const struct pt_elf_facts *after;
    /* The longest strings that must fit there later; 0 if they will never change. */
    uint64_t max_search_length;
    uint64_t max_interpreter_length;
};

/* The one that the loader heeds: RUNPATH if there is one, else RPATH. */
const struct pt_elf_string *pt_elf_search_path(const struct pt_elf_facts *facts);

/*
 * Writes the edited file to `copy`, a new path, with NULs up to each maximum length. It runs
 * patchelf only for what does not fit in place. Gives the facts that it read back and checked.
 * Threads may call it at once.
 */
struct pt_elf_facts *pt_elf_edit_copy(struct pt_arena *arena, const struct pt_elf_edit *edit,
                                      int source, const char *copy, struct pt_error *err);
