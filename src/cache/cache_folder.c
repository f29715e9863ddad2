#include "cache_folder.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

const char *pt_cache_folder(struct pt_arena *arena, const char *folder)
{
    return pt_absolute_path(
        arena, folder ?: pt_format(arena, "%s/ptpack-%u", pt_temp_folder(), (unsigned)geteuid()));
}

bool pt_cache_check_private(const char *folder, struct pt_error *err)
{
    struct stat link, status;
    if (lstat(folder, &link) < 0 || stat(folder, &status) < 0)
        return pt_fail_errno(err, "%s", folder);
    bool ours = status.st_uid == geteuid() && (link.st_uid == geteuid() || link.st_uid == 0);
    if (ours && !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return true;
    pt_error_set(err, PT_FAILED, "refusing the cache folder %s: %s", folder,
                 ours ? "other users can write in it" : "another user owns it");
    return pt_hint(err, "Name a folder of your own with --dir; a new one is made private.");
}

bool pt_cache_is_tree_name(const char *name)
{
    if (strspn(name, "0123456789abcdef") != PT_CACHE_KEY_LENGTH)
        return false;
    const char *rest = name + PT_CACHE_KEY_LENGTH;
    return !*rest || (*rest == '-' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")]);
}

const char *pt_cache_first_tree(struct pt_arena *arena, const char *tree)
{
    return pt_memdup(arena, tree, (size_t)(pt_path_name(tree) - tree) + PT_CACHE_KEY_LENGTH);
}

const char *pt_cache_lock_path(struct pt_arena *arena, const char *tree)
{
    return pt_format(arena, "%s.lock", pt_cache_first_tree(arena, tree));
}
