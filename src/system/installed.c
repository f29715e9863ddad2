#include "ptpack/system/installed.h"

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

const char *pt_installed_beside(struct pt_arena *arena, const char *name)
{
    const char *self = pt_real_path(arena, "/proc/self/exe");
    return pt_path_join(arena, self ? pt_path_parent(arena, self) : "", name);
}

const char *pt_installed_for_arch(struct pt_arena *arena, const char *arch, const char *name)
{
    const char *way = pt_format(arena, "../libexec/ptpack/%s/%s", arch, name);
    return pt_path_fold(arena, pt_installed_beside(arena, way));
}
