/* What a library's name tells of where it comes from. */
#pragma once

#include <stdbool.h>

/* A piece of glibc, its loader included, which must match the rest build for build. */
bool pt_is_glibc_library(const char *soname);
/* glibc's own loader, by SONAME. */
bool pt_is_loader_name(const char *soname);
/* libstdc++ or libgcc_s. */
bool pt_is_compiler_runtime(const char *soname);
/* Part of a GPU driver, which must match the host's kernel module. */
bool pt_is_driver_library(const char *soname);
/* One that manylinux wheels may expect of any system. */
bool pt_is_manylinux_library(const char *soname);
/* musl's libc or loader, by SONAME or path. */
bool pt_is_musl(const char *name);
/* The path of glibc's loader on an architecture; NULL for one that we do not know. */
const char *pt_standard_loader(const char *arch);
/* The number in a version of a family, "2.17" for ("GLIBC_2.17", "GLIBC_"); else NULL. */
const char *pt_version_number(const char *version, const char *family);
