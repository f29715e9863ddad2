/* From the text of an RPATH or RUNPATH to the folders that the loader tries. */
#include <string.h>

#include "model.h"
#include "ptpack/loader/tokens.h"
#include "ptpack/util/path.h"

const char *pt_loader_follow(const struct pt_loader *loader, const char *location)
{
    return loader->files->follow(loader->files->owner, loader->arena, location);
}

static void add_if_inside(struct pt_loader *loader, pt_strings *folders, const char *parent,
                          const char *name)
{
    const char *folder = pt_loader_follow(loader, pt_path_join(loader->work, parent, name));
    if (folder && *folder != '/')
        pt_strings_add(loader->work, folders, folder);
}

static void add_folder(struct pt_loader *loader, pt_strings *folders, const char *location)
{
    const char *folder = pt_loader_follow(loader, location);
    if (!folder)
        return;
    if (*folder != '/') {
        /* Loaders up to 2.36 try these first. */
        add_if_inside(loader, folders, folder,
                      pt_path_join(loader->work, "tls", loader->files->arch));
        add_if_inside(loader, folders, folder, "tls");
        add_if_inside(loader, folders, folder, loader->files->arch);
    }
    pt_strings_add(loader->work, folders, folder);
}

const pt_strings *pt_search_folders(struct pt_loader *loader, const char *text, const char *origin)
{
    pt_auto(buffer) struct pt_buffer key = { 0 };
    pt_buffer_printf(&key, "%zu %s%s", strlen(origin), origin, text);
    pt_strings *folders = pt_table_get(&loader->search_paths, key.bytes);
    if (folders)
        return folders;
    folders = pt_new(loader->work, pt_strings);
    pt_strings entries = pt_split(loader->work, text, ':');
    pt_each(entry, &entries) {
        pt_strings locations = pt_expand_tokens(loader->work, *entry, origin, loader->files->arch);
        pt_each(location, &locations)
            add_folder(loader, folders, *location);
    }
    pt_table_put(loader->work, &loader->search_paths, pt_strdup(loader->work, key.bytes), folders);
    return folders;
}
