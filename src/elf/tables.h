/* The last steps of opening an image. On failure, each has set the image's defect. */
#pragma once

#include "ptpack/elf/image.h"

bool pt_elf_load_versions(struct pt_elf_image *image);
/* Finds the symbol table and its hash table, and counts the symbols. */
bool pt_elf_load_symbols(struct pt_elf_image *image);
