/* What a library's name tells of where it comes from. */
#pragma once

#include <stdbool.h>

#include "ptpack/platform/glibc.h"

/* libstdc++ or libgcc_s. */
bool pt_is_compiler_runtime(const char *soname);
/* Part of a GPU driver, which must match the host's kernel module. */
bool pt_is_driver_library(const char *soname);
/* Part of a GPU's driver or runtime: CUDA, ROCm, Level Zero or OpenCL. */
bool pt_is_gpu_library(const char *soname);
/* One for drawing on a screen: X11, Wayland, OpenGL or Tcl/Tk. */
bool pt_is_display_library(const char *soname);
/* One that manylinux wheels may expect of any system. */
bool pt_is_manylinux_library(const char *soname);
/* musl's libc or loader, by SONAME or path. */
bool pt_is_musl(const char *name);
/* The number in a version of a family, "2.17" for ("GLIBC_2.17", "GLIBC_"); else NULL. */
const char *pt_version_number(const char *version, const char *family);

/* Where clusters keep their GPU driver and NSS modules. */
#define PT_CLUSTER_LIBRARY_FOLDER "/usr/lib64"
