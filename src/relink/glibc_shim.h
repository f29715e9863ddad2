/* The shared library that the build makes of src/carried/glibc_shim.c. */
#pragma once

#include <stdint.h>

extern const char pt_glibc_shim[];
extern const uint32_t pt_glibc_shim_size;
