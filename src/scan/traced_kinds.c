#include "traced_kinds.h"

#include <fnmatch.h>
#include <string.h>

#include "ptpack/locate/detect.h"
#include "ptpack/system/folders.h"
#include "ptpack/util/path.h"

static bool matches_in_any_case(const char *text, const char *const *globs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(globs[i], text, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static const char *below_home(const char *home, const char *path)
{
    return home && !pt_equal(home, "/") ? pt_path_below(path, home) : NULL;
}

bool pt_is_system_or_cache_file(const char *home, const char *path)
{
    static const char *const remade[] = {
        "*/.locks/*",
        "*/.cache/*.lock",
        "*/.cache/fontconfig/*",
        "*/.cache/matplotlib/*",
        "*/.nv/ComputeCache/*",
        "*/.python_history",
    };
    static const char *const users[] = { "/run/media/*", "/dev/shm/*", "*/nltk_data/*" };
    static const char *const systems[] = { "/boot/*",    "/dev/*",       "/etc/*",
                                           "/proc/*",    "/run/*",       "/sys/*",
                                           "/var/lib/*", "/var/cache/*", "/var/db/*" };
    if (matches_in_any_case(path, remade, PT_COUNT(remade)))
        return true;
    if (below_home(home, path) || matches_in_any_case(path, users, PT_COUNT(users)))
        return false;
    return pt_is_distribution_path(path) || pt_equal(path, "/usr/local") ||
           matches_in_any_case(path, systems, PT_COUNT(systems));
}

bool pt_is_mixed_folder(const char *home, const char *path)
{
    static const char *const in_home[] = { "Desktop", "Documents", "Downloads", ".cache",
                                           ".local/share" };
    const char *below = below_home(home, path);
    if (below && matches_in_any_case(below, in_home, PT_COUNT(in_home)))
        return true;
    const char *user = pt_path_below(path, "/home");
    return pt_is_shared_folder(path) || (user && !strchr(user, '/')) || pt_equal(path, "/dev/shm");
}
