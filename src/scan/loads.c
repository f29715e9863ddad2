/* An env as the loader model sees it. */
#include <stdlib.h>

#include "ptpack/env/content.h"
#include "ptpack/scan/scan.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

struct file_owner {
    const struct pt_env *env;
    pt_strings *empty_places;
};

static const char *follow(const void *owner, struct pt_arena *arena, const char *location)
{
    const struct file_owner *files = owner;
    const struct pt_env *env = files->env;
    for (unsigned links = 0; location && links < PT_MOST_SYMLINKS; links++) {
        const char *place = *location == '/' ? pt_env_place_of(env, location) : location;
        if (!place)
            return pt_absolute_path(arena, location);
        const char *outside = NULL;
        const struct pt_file *file = pt_env_resolve(env, arena, place, &outside);
        if (file)
            return file->entry.path;
        if (!outside && files->empty_places)
            pt_push(env->arena, files->empty_places, pt_strdup(env->arena, place));
        if (pt_equal(outside, location))
            return pt_strdup(arena, outside);
        location = outside;
    }
    return NULL;
}

static int open_file(const void *owner, const char *path, struct pt_error *err)
{
    const struct file_owner *files = owner;
    return pt_file_open(pt_env_find(files->env, path), err);
}

static bool lies_in(const struct pt_file *file, enum pt_root_kind kind)
{
    return file->root && file->root->kind == kind;
}

/* The laptop's system folders, or those of the system that a carried glibc came from. */
static bool is_from_system(const struct pt_env *env, const struct pt_file *file)
{
    return lies_in(file, PT_ROOT_VENDORED) &&
           (pt_is_system_path(env->arena, file->root->source) ||
            pt_starts_with(pt_path_name(file->root->place), "system"));
}

struct pt_loader *pt_scan_loads(const struct pt_env *env, enum pt_scan_view view,
                                const struct pt_system *laptop, const struct pt_policy *policy,
                                pt_strings *empty_places, struct pt_error *err)
{
    struct file_owner *owner = pt_new(env->arena, struct file_owner);
    *owner = (struct file_owner){ env, empty_places };
    struct pt_file_set *files = pt_new(env->arena, struct pt_file_set);
    *files = (struct pt_file_set){
        .arch = env->arch,
        .python = env->python,
        .owner = owner,
        .follow = follow,
        .open = open_file,
    };
    pt_each(root, &env->roots)
        if ((*root)->kind == PT_ROOT_GLIBC)
            files->carried_glibc = (*root)->place;

    pt_each(each, &env->files) {
        const struct pt_file *file = *each;
        if (file->entry.type == PT_ENTRY_SYMLINK)
            pt_push(env->arena, &files->symlinks, file->entry.path);
        if (!file->elf_on_disk)
            continue;
        bool came_with_python_or_glibc =
            lies_in(file, PT_ROOT_BASE_PYTHON) || lies_in(file, PT_ROOT_GLIBC);
        *pt_append(env->arena, &files->elf_files) = (struct pt_loader_file){
            .path = file->entry.path,
            .facts = view == PT_VIEW_ON_DISK ? file->elf_on_disk : file->elf_as_shipped,
            .package = file->package,
            .is_executable = file->entry.mode & 0111,
            .is_built_here = !came_with_python_or_glibc && !pt_package_is_published(file->package),
            .is_from_system = is_from_system(env, file),
            .is_carried_glibc = lies_in(file, PT_ROOT_GLIBC),
        };
    }
    struct pt_loader_input input = {
        .files = files,
        .system = laptop,
        .activation_path = env->library_path,
        .preloads = env->preloads,
        .library_path = getenv("LD_LIBRARY_PATH"),
        .policy = policy,
        .tries_own_folder = view == PT_VIEW_ON_DISK,
    };
    return pt_loader_run(env->arena, &input, err);
}
