/* What an export has that a bundle lacks: it is used where it is opened, with no further step. */
#pragma once

#include <stdbool.h>

struct pt_export {
    bool copies_links; /* each symlink gives way to what it leads to */
    bool is_portable;  /* no absolute prefix is named, so scripts must find the tree themselves */
    const char *relative_prefix; /* for the paths that cannot, such as "./environment"; or NULL */
};
