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

bool pt_is_personal_file(const char *home, const char *path)
{
    /* Not "*token*": models come with tokenizer.json and tokens.txt. */
    static const char *const names[] = {
        "token",        "token.*",      "*[._-]token", "*[._-]token.*", "stored_tokens",
        "*credential*", "*secret",      "*secrets",    "*secret.*",     "*secrets.*",
        "*password*",   "*api[_-]key*", "*apikey*",    "*.key",         "*.p12",
        "*.pfx",        "*.keytab",     "auth.json",   "*_history",
    };
    static const char *const folders[] = {
        "*/.ssh/*",    "*/.gnupg/*", "*/.aws/*",    "*/.azure/*",   "*/.kube/*",
        "*/.docker/*", "*/.pki/*",   "*/.config/*", "*/keyrings/*", "*/.password-store/*",
    };
    const char *in_home = below_home(home, path);
    if (in_home && *in_home == '.' && !strchr(in_home, '/'))
        return true;
    return matches_any(pt_path_name(path), names, PT_COUNT(names)) ||
           matches_any(path, folders, PT_COUNT(folders)) || pt_is_secret_file(path);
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
