#include "ptpack/locate/detect.h"

#include <stdlib.h>

#include "ptpack/system/folders.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

bool pt_is_conda_env(struct pt_arena *arena, const char *folder)
{
    return pt_is_folder(pt_path_join(arena, folder, "conda-meta"));
}

bool pt_is_venv(struct pt_arena *arena, const char *folder)
{
    return pt_is_file(pt_path_join(arena, folder, "pyvenv.cfg"));
}

static bool is_shared_in_home(struct pt_arena *arena, const char *path, const char *home)
{
    return home && *home == '/' &&
           (pt_path_below(home, path) || pt_equal(path, pt_path_join(arena, home, ".local")));
}

const char *pt_real_home(struct pt_arena *arena)
{
    const char *home = getenv("HOME");
    return home && *home == '/' ? pt_real_path(arena, home) : NULL;
}

bool pt_is_shared_folder(const char *path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_strings filled_by_users =
        pt_split(arena, "/home /media /mnt /opt /opt/local /srv /var", ' ');
    return pt_is_standard_folder(arena, path) || pt_strings_contain(&filled_by_users, path) ||
           is_shared_in_home(arena, path, getenv("HOME")) ||
           is_shared_in_home(arena, path, pt_real_home(arena));
}
