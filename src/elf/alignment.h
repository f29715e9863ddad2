/* Mending the alignment of the segments that patchelf adds. */
#pragma once

#include "ptpack/elf/image.h"

/*
 * Lowers to one page the alignment of each PT_LOAD segment that the file at `copy` has and the
 * original lacks. A copy that is no sound ELF file is left as it is, for the comparison to refuse.
 */
bool pt_elf_mend_alignment(const struct pt_elf_image *original, const char *copy,
                           struct pt_error *err);
