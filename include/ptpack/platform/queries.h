/* What a target has: by its own lists if it was probed, else by the tables of releases. */
#pragma once

#include "ptpack/format/target.h"

/* From the loader's cache and default folders. */
enum pt_answer pt_target_has_library(const struct pt_target *target, const char *soname);
/* By the library's own list if probed, else by glibc's and GCC's tables of names. */
enum pt_answer pt_target_has_version(const struct pt_target *target, const char *soname,
                                     const char *version);
/* Known for glibc in a profile, and for any system library on the host itself. A NULL version
 * accepts any. */
enum pt_answer pt_target_has_symbol(const struct pt_target *target, const char *soname,
                                    const char *symbol, const char *version);
/* Whether it keeps its libraries in lib/ARCH-linux-gnu, as Debian does, and not in lib64. */
enum pt_answer pt_target_is_multiarch(const struct pt_target *target);
/* By absolute path (an ELF interpreter, /bin/bash), or by bare name as `env` would find it. */
enum pt_answer pt_target_has_program(const struct pt_target *target, const char *program);
