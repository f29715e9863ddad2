#include "ptpack/loader/tokens.h"

#include <ctype.h>
#include <string.h>

const struct pt_hwcaps pt_hwcaps[] = {
    { "x86-64-v4", 4 },
    { "x86-64-v3", 3 },
    { "x86-64-v2", 2 },
    { 0 },
};

bool pt_loader_knows_hwcaps(const char *release, bool is_lenient)
{
    return is_lenient || (release && pt_version_compare(release, "2.33") >= 0);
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

static const char *substitute(struct pt_arena *arena, const char *path, const char *origin,
                              const char *lib, const char *platform)
{
    const struct {
        const char *name, *value;
    } tokens[] = {
        { "ORIGIN", *origin ? origin : "." },
        { "LIB", lib },
        { "PLATFORM", platform },
    };
    pt_auto(buffer) struct pt_buffer text = { 0 };
    while (*path) {
        size_t i = 0;
        while (i < PT_COUNT(tokens) && !token_size(path, tokens[i].name))
            i++;
        if (i < PT_COUNT(tokens)) {
            pt_buffer_printf(&text, "%s", tokens[i].value);
            path += token_size(path, tokens[i].name);
        } else {
            pt_buffer_append(&text, path++, 1);
        }
    }
    return pt_memdup(arena, text.bytes, text.size);
}

bool pt_starts_at_origin(const char *path)
{
    return token_size(path, "ORIGIN") > 0;
}

bool pt_is_anchored_path(const char *path)
{
    return *path == '/' || pt_starts_at_origin(path);
}

pt_strings pt_platforms_of_path(struct pt_arena *arena, const char *path, const char *arch)
{
    pt_strings platforms = { 0 };
    pt_push(arena, &platforms, arch);
    bool has_token = false;
    for (const char *at = path; *at; at++)
        has_token = has_token || token_size(at, "PLATFORM");
    if (has_token && pt_equal(arch, "x86_64"))
        pt_push(arena, &platforms, "haswell");
    return platforms;
}

pt_strings pt_expand_for_platform(struct pt_arena *arena, const char *path, const char *origin,
                                  const char *arch, const char *platform)
{
    pt_strings paths = { 0 };
    if (!pt_is_anchored_path(path))
        return paths;
    /* $LIB is the loader's own: Red Hat's and SUSE's first, then Debian's. */
    const char *multiarch = pt_format(arena, "lib/%s-linux-gnu", arch);
    pt_strings_add(arena, &paths, substitute(arena, path, origin, PT_LIB_64, platform));
    pt_strings_add(arena, &paths, substitute(arena, path, origin, multiarch, platform));
    return paths;
}

pt_strings pt_expand_tokens(struct pt_arena *arena, const char *path, const char *origin,
                            const char *arch)
{
    pt_strings paths = { 0 };
    pt_strings platforms = pt_platforms_of_path(arena, path, arch);
    pt_each(platform, &platforms) {
        pt_strings expanded = pt_expand_for_platform(arena, path, origin, arch, *platform);
        pt_each(each, &expanded)
            pt_push(arena, &paths, *each);
    }
    return paths;
}

pt_strings pt_expand_for_glibc(struct pt_arena *arena, const char *path, const char *origin,
                               const char *arch, const char *libc_folder)
{
    bool is_multiarch = libc_folder && strstr(libc_folder, "-linux-gnu");
    pt_strings paths = { 0 };
    pt_strings platforms = pt_platforms_of_path(arena, path, arch);
    pt_each(platform, &platforms) {
        pt_strings expanded = pt_expand_for_platform(arena, path, origin, arch, *platform);
        if (expanded.count)
            pt_push(arena, &paths, expanded.items[is_multiarch ? expanded.count - 1 : 0]);
    }
    return paths;
}

const char *const pt_lib_meanings[] = { PT_LIB_64, PT_LIB_MULTIARCH, NULL };

enum pt_answer pt_lib_means(const struct pt_needs *needs, const struct pt_target *target,
                            const char *lib)
{
    /* The needs do not say whose build a carried loader is. */
    enum pt_answer is_multiarch =
        needs->carried_glibc ? PT_UNKNOWN : pt_target_is_multiarch(target);
    if (is_multiarch == PT_UNKNOWN)
        return PT_UNKNOWN;
    return (is_multiarch == PT_YES) == pt_equal(lib, PT_LIB_MULTIARCH) ? PT_YES : PT_NO;
}

bool pt_lib_may_mean(const struct pt_needs *needs, const struct pt_target *target, const char *lib)
{
    return !lib || pt_lib_means(needs, target, lib) != PT_NO;
}
