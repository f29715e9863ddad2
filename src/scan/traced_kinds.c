#include "traced_kinds.h"

#include <fnmatch.h>
#include <string.h>

#include "ptpack/env/personal.h"
#include "ptpack/util/path.h"

static bool matches_any(const char *text, const char *const *globs, size_t count)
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

bool pt_is_found_anywhere(const char *home, const char *path)
{
    static const char *const remade[] = {
        "*/.locks/*",
        "*/.cache/*.lock",
        "*/.cache/fontconfig/*",
        "*/.cache/matplotlib/*",
        "*/.nv/ComputeCache/*",
        "*/.python_history",
    };
    static const char *const users[] = { "/usr/local/*", "/run/media/*", "/dev/shm/*",
                                         "*/nltk_data/*" };
    static const char *const systems[] = {
        "/bin/*", "/boot/*", "/dev/*", "/etc/*",     "/lib/*",       "/lib[36][24]/*", "/proc/*",
        "/run/*", "/sbin/*", "/sys/*", "/var/lib/*", "/var/cache/*", "/var/db/*",      "/usr/*",
    };
    if (matches_any(path, remade, PT_COUNT(remade)))
        return true;
    return !below_home(home, path) && !matches_any(path, users, PT_COUNT(users)) &&
           matches_any(path, systems, PT_COUNT(systems));
}

bool pt_is_mixed_folder(const char *home, const char *path)
{
    static const char *const in_home[] = { "Desktop", "Documents", "Downloads", ".cache",
                                           ".local/share" };
    const char *below = below_home(home, path);
    if (below && matches_any(below, in_home, PT_COUNT(in_home)))
        return true;
    const char *user = pt_path_below(path, "/home");
    return pt_is_shared_folder(path) || (user && !strchr(user, '/')) || pt_equal(path, "/dev/shm");
}
