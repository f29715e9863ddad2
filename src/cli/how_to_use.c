#include "how_to_use.h"

#include <stdio.h>

#include "ptpack/format/module.h"
#include "ptpack/format/project.h"
#include "ptpack/util/path.h"

void pt_print_how_to_use(struct pt_arena *arena, const struct pt_manifest *manifest,
                         const char *prefix)
{
    putchar('\n');
    if (pt_project_root(&manifest->roots))
        printf("  The project:     %s\n",
               pt_shown_word(arena, pt_path_join(arena, prefix, PT_PROJECT_PLACE)));
    printf("  Activate it:     . %s\n",
           pt_shown_word(arena, pt_path_join(arena, prefix, "bin/activate")));
    printf("  Or as a module:  module use %s; module load %s\n",
           pt_shown_word(arena, pt_path_join(arena, prefix, PT_MODULES_FOLDER)),
           pt_module_name(arena, manifest->header.name));
}
