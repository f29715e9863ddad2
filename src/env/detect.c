#include "detect.h"

#include <stdlib.h>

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
    static const char *const shared[] = {
        "/",
        "/bin",
        "/etc",
        "/home",
        "/lib",
        "/lib64",
        "/mnt",
        "/media",
        "/opt",
        "/opt/local",
        "/srv",
        "/tmp",
        "/usr",
        "/usr/bin",
        "/usr/lib",
        "/usr/lib64",
        "/usr/share",
        "/usr/local",
        "/var",
        "/usr/local/bin",
        "/var/tmp",
        "/usr/local/lib",
        "/usr/local/share",
    };
    for (size_t i = 0; i < PT_COUNT(shared); i++)
        if (pt_equal(path, shared[i]))
            return true;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *home = getenv("HOME");
    return pt_glob_match("/usr/lib/*-linux-gnu", path) || is_shared_in_home(arena, path, home) ||
           is_shared_in_home(arena, path, pt_real_home(arena));
}
