#pragma once

#include "ptpack/elf/image.h"

/* Sets the facts' gates, minimum kernel and loader flags. */
void pt_elf_read_gates(struct pt_arena *arena, const struct pt_elf_image *image,
                       struct pt_elf_facts *facts);
