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

static void add_once(struct pt_loader *loader, pt_search_folders *folders,
                     struct pt_search_folder added)
{
    pt_each(folder, folders) {
        if (pt_equal(folder->location, added.location) && pt_equal(folder->lib, added.lib)) {
            /* x86_64 may be a symlink to haswell, or the other way round. */
            if (!pt_equal(folder->variant, added.variant))
                folder->variant = NULL;
            return;
        }
    }
    pt_push(loader->work, folders, added);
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
                          struct pt_search_folder named)
{
    const char *folder = pt_loader_follow(loader, named.location);
    if (!folder)
        return;

    /* Loaders from 2.33 on try those of these that the CPU can run. */
    const char *top = find_subfolder(loader, folder, PT_HWCAPS_FOLDER);
    for (const struct pt_hwcaps *hwcaps = pt_hwcaps; top && hwcaps->name; hwcaps++) {
        const char *subfolder = find_subfolder(loader, top, hwcaps->name);
        if (subfolder)
            add_once(loader, folders,
                     (struct pt_search_folder){ subfolder, hwcaps->name, named.lib });
    }

    /* Loaders up to 2.36 try these. */
    const char *arch = loader->files->arch;
    const char *const legacy[] = { pt_path_join(loader->work, "tls", arch), "tls", arch };
    for (size_t i = 0; *folder != '/' && i < PT_COUNT(legacy); i++) {
        const char *subfolder = find_subfolder(loader, folder, legacy[i]);
        if (subfolder && *subfolder != '/')
            add_once(loader, folders,
                     (struct pt_search_folder){ subfolder, named.variant, named.lib });
    }
    add_once(loader, folders, (struct pt_search_folder){ folder, named.variant, named.lib });
}

static void add_entry(struct pt_loader *loader, pt_search_folders *folders, const char *entry,
                      const char *origin)
{
    const char *arch = loader->files->arch;
    pt_strings platforms = pt_platforms_of_path(loader->work, entry, arch);
    pt_each(platform, &platforms) {
        pt_strings locations = pt_expand_for_platform(loader->work, entry, origin, arch, *platform);
        for (size_t i = 0; i < locations.count; i++) {
            struct pt_search_folder folder = { .location = locations.items[i] };
            if (platforms.count > 1)
                folder.variant = *platform;
            if (locations.count > 1)
                folder.lib = i == 0 ? PT_LIB_64 : PT_LIB_MULTIARCH;
            pt_add_search_folder(loader, folders, folder);
        }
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
    pt_each(entry, &entries)
        add_entry(loader, folders, *entry, origin);
    pt_table_put(loader->work, &loader->search_paths, pt_strdup(loader->work, key.bytes), folders);
    return folders;
}
