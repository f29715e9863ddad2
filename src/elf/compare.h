/* Whether an edited copy of an ELF file will still load and run as the original does. */
#pragma once

#include "ptpack/elf/image.h"

/*
 * Compares segments, code, data and symbols; the names that an edit is meant to change are the
 * caller's to check. Fails, saying what is wrong with the copy.
 */
bool pt_elf_compare(const struct pt_elf_image *original, const struct pt_elf_image *copy,
                    struct pt_error *err);
