#include "kpack.h"

#include <string.h>

#include "ptpack/util/path.h"

static const char suffix[] = ".kpack";

/* "gfx942" for "blas_lib_gfx942.kpack"; "other" for a family, such as gfx94X. */
static const char *architecture_of(struct pt_arena *arena, const char *path)
{
    const char *name = strstr(pt_path_name(path), "gfx");
    if (!name)
        return "other";
    const char *arch = pt_memdup(arena, name, strlen(name) - strlen(suffix));
    const char *number = arch + strlen("gfx");
    size_t digits = strspn(number, "0123456789abcdef");
    bool is_processor = digits >= 3 && (!number[digits] || number[digits] == ':');
    return is_processor || pt_ends_with(arch, "-generic") ? arch : "other";
}

/* `pattern` is a path, in which the placeholder stands for any architecture. */
static bool is_named_by(const char *pattern, const char *path)
{
    static const char placeholder[] = "@GFXARCH@";
    const char *at = strstr(pattern, placeholder);
    if (!at)
        return pt_equal(pattern, path);
    size_t size = (size_t)(at - pattern);
    return strncmp(path, pattern, size) == 0 && pt_starts_with(path + size, "gfx") &&
           pt_ends_with(path + size, at + strlen(placeholder));
}

/* Where the library does not name its archives, they are those of the nearest .kpack above it. */
static pt_strings nearest_archives(struct pt_arena *arena, const pt_strings *archives,
                                   const char *library)
{
    pt_strings found = { 0 };
    for (size_t size = strlen(library) + 1; !found.count && size--;) {
        if (size && library[size - 1] != '/')
            continue;
        const char *folder = pt_format(arena, "%.*s.kpack/", (int)size, library);
        pt_each(archive, archives)
            if (pt_starts_with(*archive, folder))
                pt_push(arena, &found, *archive);
    }
    return found;
}

void pt_scan_kpack(const struct pt_env *env, const struct pt_file *library,
                   const struct pt_kpack_reference *reference, struct pt_gpu_code *code)
{
    struct pt_arena *arena = env->arena;
    pt_strings archives = { 0 }, own = { 0 }, images = { 0 };
    pt_each(file, &env->files)
        if (pt_ends_with((*file)->entry.path, suffix) && (*file)->entry.type != PT_ENTRY_FOLDER)
            pt_push(arena, &archives, (*file)->entry.path);

    const char *folder = pt_path_parent(arena, library->entry.path);
    bool names_archives = false;
    pt_each(name, &reference->archives) {
        const char *pattern = pt_path_fold(arena, pt_path_join(arena, folder, *name));
        names_archives |= pt_ends_with(*name, suffix);
        pt_each(archive, &archives)
            if (pattern && is_named_by(pattern, *archive))
                pt_push(arena, &own, *archive);
    }
    if (!names_archives)
        own = nearest_archives(arena, &archives, library->entry.path);

    pt_each(archive, &own)
        pt_strings_add(arena, &images, architecture_of(arena, *archive));
    code->unread = images.count ? NULL : "its kernels lie in kpack archives, which the env lacks";
    if (images.count)
        pt_gpu_code_add(arena, code, &images);
}
