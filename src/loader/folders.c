/* From the text of an RPATH or RUNPATH to the folders that the loader tries. */
#include <ctype.h>
#include <string.h>

#include "ptpack/loader/linker.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

const char *pt_search_follow(struct pt_linker *linker, const char *location)
{
    /* The kernel's limit on symlinks; here each can lead out of a root and into another. */
    for (unsigned links_left = 40; location && links_left; links_left--) {
        const char *place = *location == '/' ? pt_env_place_of(linker->env, location) : location;
        if (!place)
            return pt_absolute_path(linker->env->arena, location);
        const char *outside = NULL;
        const struct pt_file *file = pt_env_resolve(linker->env, linker->work, place, &outside);
        if (file)
            return file->entry.path;
        if (pt_equal(outside, location))
            return pt_strdup(linker->env->arena, outside);
        location = outside;
    }
    return NULL;
}

/* The length of $NAME or ${NAME} at the start of the text; 0 if it is not there. */
static size_t token_size(const char *text, const char *name)
{
    size_t size = strlen(name);
    if (*text != '$')
        return 0;
    if (text[1] == '{')
        return pt_starts_with(text + 2, name) && text[2 + size] == '}' ? size + 3 : 0;
    if (!pt_starts_with(text + 1, name))
        return 0;
    return isalnum((unsigned char)text[1 + size]) || text[1 + size] == '_' ? 0 : size + 1;
}

static const char *substitute(struct pt_linker *linker, const char *path, const char *origin,
                              const char *lib)
{
    const struct {
        const char *name, *value;
    } tokens[] = {
        { "ORIGIN", *origin ? origin : "." },
        { "LIB", lib },
        { "PLATFORM", linker->arch },
    };
    pt_auto(buffer) struct pt_buffer text = { 0 };
    while (*path) {
        size_t size = 0;
        for (size_t i = 0; !size && i < PT_COUNT(tokens); i++)
            if ((size = token_size(path, tokens[i].name)))
                pt_buffer_printf(&text, "%s", tokens[i].value);
        if (!size)
            pt_buffer_append(&text, path, size = 1);
        path += size;
    }
    return pt_memdup(linker->work, text.bytes, text.size);
}

pt_strings pt_search_expand(struct pt_linker *linker, const char *path, const char *origin)
{
    pt_strings locations = { 0 };
    /* Any other path starts at the current folder, which could be anywhere. */
    if (*path != '/' && !token_size(path, "ORIGIN"))
        return locations;
    /* $LIB is the loader's own: Red Hat's and SUSE's first, then Debian's. */
    const char *multiarch = pt_format(linker->work, "lib/%s-linux-gnu", linker->arch);
    pt_strings_add(linker->work, &locations, substitute(linker, path, origin, "lib64"));
    pt_strings_add(linker->work, &locations, substitute(linker, path, origin, multiarch));
    return locations;
}

static void add_if_inside(struct pt_linker *linker, pt_strings *folders, const char *parent,
                          const char *name)
{
    const char *folder = pt_search_follow(linker, pt_path_join(linker->work, parent, name));
    if (folder && *folder != '/')
        pt_strings_add(linker->work, folders, folder);
}

static void add_folder(struct pt_linker *linker, pt_strings *folders, const char *location)
{
    const char *folder = pt_search_follow(linker, location);
    if (!folder)
        return;
    if (*folder != '/') {
        /* Loaders up to 2.36 try these first. */
        add_if_inside(linker, folders, folder, pt_path_join(linker->work, "tls", linker->arch));
        add_if_inside(linker, folders, folder, "tls");
        add_if_inside(linker, folders, folder, linker->arch);
    }
    pt_strings_add(linker->work, folders, folder);
}

const pt_strings *pt_search_folders(struct pt_linker *linker, const char *text, const char *origin)
{
    pt_auto(buffer) struct pt_buffer key = { 0 };
    pt_buffer_printf(&key, "%zu %s%s", strlen(origin), origin, text);
    pt_strings *folders = pt_table_get(&linker->search_paths, key.bytes);
    if (folders)
        return folders;
    folders = pt_new(linker->work, pt_strings);
    pt_strings entries = pt_split(linker->work, text, ':');
    pt_each(entry, &entries) {
        pt_strings locations = pt_search_expand(linker, *entry, origin);
        pt_each(location, &locations)
            add_folder(linker, folders, *location);
    }
    pt_table_put(linker->work, &linker->search_paths, pt_strdup(linker->work, key.bytes), folders);
    return folders;
}
