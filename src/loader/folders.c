/* From the text of an RPATH or RUNPATH to the folders that the loader tries. */
#include <string.h>

#include "model.h"
#include "ptpack/loader/tokens.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

const char *pt_loader_follow(const struct pt_loader *loader, const char *location)
{
    return loader->files->follow(loader->files->owner, loader->arena, location);
}

static void add_once(struct pt_loader *loader, pt_search_folders *folders, const char *location,
                     const char *variant)
{
    pt_each(folder, folders) {
        if (pt_equal(folder->location, location)) {
            /* x86_64 may be a symlink to haswell, or the other way round. */
            if (!pt_equal(folder->variant, variant))
                folder->variant = NULL;
            folder->lib = NULL;
            return;
        }
    }
    pt_push(loader->work, folders,
            (struct pt_search_folder){ .location = location, .variant = variant });
}

/* The location of a folder's subfolder, or NULL if there is none. */
static const char *find_subfolder(struct pt_loader *loader, const char *folder, const char *name)
{
    const char *location = pt_loader_follow(loader, pt_path_join(loader->work, folder, name));
    if (location && *location == '/' && !pt_is_folder(pt_system_path(loader->system, location)))
        return NULL;
    return location;
}

void pt_add_search_folder(struct pt_loader *loader, pt_search_folders *folders,
                          const char *location, const char *variant)
{
    const char *folder = pt_loader_follow(loader, location);
    if (!folder)
        return;

    /* Loaders from 2.33 on try those of these that the CPU can run. */
    const char *top = find_subfolder(loader, folder, PT_HWCAPS_FOLDER);
    for (const struct pt_hwcaps *hwcaps = pt_hwcaps; top && hwcaps->name; hwcaps++) {
        const char *subfolder = find_subfolder(loader, top, hwcaps->name);
        if (subfolder)
            add_once(loader, folders, subfolder, hwcaps->name);
    }

    /* Loaders up to 2.36 try these. */
    const char *arch = loader->files->arch;
    const char *const legacy[] = { pt_path_join(loader->work, "tls", arch), "tls", arch };
    for (size_t i = 0; *folder != '/' && i < PT_COUNT(legacy); i++) {
        const char *subfolder = find_subfolder(loader, folder, legacy[i]);
        if (subfolder && *subfolder != '/')
            add_once(loader, folders, subfolder, variant);
    }
    add_once(loader, folders, folder, variant);
}

/* `paths` are what one entry gives for each meaning of $LIB. */
static void add_twins(struct pt_loader *loader, pt_search_folders *folders, const pt_strings *paths,
                      const char *variant)
{
    static const char *const meanings[] = { PT_LIB_64, PT_LIB_MULTIARCH };
    for (size_t i = 0; i < PT_COUNT(meanings); i++) {
        size_t known = folders->count;
        pt_add_search_folder(loader, folders, paths->items[i], variant);
        struct pt_search_folder *last =
            folders->count > known ? &folders->items[folders->count - 1] : NULL;
        if (last && *last->location != '/' &&
            pt_equal(last->location, pt_loader_follow(loader, paths->items[i]))) {
            last->lib = meanings[i];
            last->twin = paths->items[1 - i];
        }
    }
}

static void add_entry(struct pt_loader *loader, pt_search_folders *folders, const char *entry,
                      const char *origin)
{
    const char *arch = loader->files->arch;
    pt_strings platforms = pt_platforms_of_path(loader->work, entry, arch);
    pt_each(platform, &platforms) {
        pt_strings locations = pt_expand_for_platform(loader->work, entry, origin, arch, *platform);
        const char *variant = platforms.count > 1 ? *platform : NULL;
        if (locations.count > 1)
            add_twins(loader, folders, &locations, variant);
        else if (locations.count)
            pt_add_search_folder(loader, folders, locations.items[0], variant);
    }
}

const pt_search_folders *pt_folders_of_path(struct pt_loader *loader, const char *text,
                                            const char *origin)
{
    pt_auto(buffer) struct pt_buffer key = { 0 };
    pt_buffer_printf(&key, "%zu %s%s", strlen(origin), origin, text);
    pt_search_folders *folders = pt_table_get(&loader->search_paths, key.bytes);
    if (folders)
        return folders;

    folders = pt_new(loader->work, pt_search_folders);
    pt_strings entries = pt_split(loader->work, text, ':');
    struct pt_table seen = { 0 };
    pt_each(entry, &entries) {
        if (pt_table_get(&seen, *entry))
            continue;
        pt_table_put(loader->work, &seen, *entry, *entry);
        add_entry(loader, folders, *entry, origin);
    }
    pt_table_put(loader->work, &loader->search_paths, pt_strdup(loader->work, key.bytes), folders);
    return folders;
}
