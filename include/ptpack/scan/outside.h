/* The libraries that an env takes from outside its roots, as this laptop's loader finds them. */
#pragma once

#include "ptpack/env/env.h"

struct pt_outside_need {
    struct pt_file *file; /* the file whose DT_NEEDED it is */
    const char *soname;
    const char *laptop_path; /* NULL if the laptop lacks it too */
    bool is_private;         /* found in no system folder: ~/mpich/lib, /opt/OpenBLAS */
    bool is_vital;           /* its absence on the target would be an error */
};

typedef PT_VEC(struct pt_outside_need) pt_outside_needs;

/* One for each file and SONAME, glibc's too. Call pt_scan_read() first. */
bool pt_scan_outside(struct pt_env *env, pt_outside_needs *needs, struct pt_error *err);
/* False for sysroots, stubs, debug files, objects and stray files of other architectures. */
bool pt_scan_is_loadable(const struct pt_env *env, const struct pt_file *file);
/* That of the env's Python, else of its packages or of most of its files; NULL if it has none. */
const char *pt_scan_arch(const struct pt_env *env);
