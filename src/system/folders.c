#include "ptpack/system/folders.h"

#include <string.h>

#include "ptpack/util/path.h"
#include "ptpack/util/text.h"

static const char *const library_folders[] = { "/lib64", "/usr/lib64", "/lib", "/usr/lib" };

/* What follows the library folder that holds `path`; NULL if none does. */
static const char *below_library_folder(struct pt_arena *arena, const char *path)
{
    path = pt_path_fold(arena, path);
    for (size_t i = 0; i < PT_COUNT(library_folders); i++) {
        const char *rest = pt_path_below(path, library_folders[i]);
        if (rest)
            return rest;
    }
    return NULL;
}

bool pt_is_default_folder(struct pt_arena *arena, const char *folder)
{
    const char *rest = below_library_folder(arena, folder);
    if (!rest)
        return false;
    bool is_multiarch = !strchr(rest, '/') && (pt_glob_match("*-linux-gnu*", rest) ||
                                               pt_glob_match("*-linux-musl*", rest));
    return !*rest || is_multiarch;
}

bool pt_is_system_path(struct pt_arena *arena, const char *path)
{
    return below_library_folder(arena, path) != NULL;
}

bool pt_is_in_bin_folder(const char *path)
{
    return pt_starts_with(path, "/bin/") || pt_starts_with(path, "/usr/bin/");
}

bool pt_is_distribution_path(const char *path)
{
    static const char *const trees[] = { "/bin",   "/sbin",   "/lib", "/lib32",
                                         "/lib64", "/libx32", "/usr" };
    for (size_t i = 0; i < PT_COUNT(trees); i++)
        if (pt_path_below(path, trees[i]))
            return !pt_path_below(path, "/usr/local");
    return false;
}

bool pt_is_standard_folder(struct pt_arena *arena, const char *path)
{
    pt_strings folders = pt_split(arena,
                                  "/ /bin /etc /tmp /usr /usr/bin /usr/share /var/tmp "
                                  "/usr/local /usr/local/bin /usr/local/lib /usr/local/share",
                                  ' ');
    return pt_strings_contain(&folders, path) || pt_is_default_folder(arena, path);
}
