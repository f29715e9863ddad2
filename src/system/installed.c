#include "ptpack/system/installed.h"

#include "ptpack/util/path.h"
#include "ptpack/util/text.h"
#include "ptpack/util/tools.h"

const char *pt_installed_beside(struct pt_arena *arena, const char *name)
{
    return pt_path_join(arena, pt_program_folder(arena) ?: "", name);
}

const char *pt_installed_for_arch(struct pt_arena *arena, const char *arch, const char *name)
{
    const char *way = pt_format(arena, "../libexec/ptpack/%s/%s", arch, name);
    return pt_path_fold(arena, pt_installed_beside(arena, way));
}
