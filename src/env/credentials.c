#include "credentials.h"

#include <string.h>

#include "ptpack/env/content.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

#define URL_ENDS " \t\r\n\"\\<>"

/* A text being copied, less the spans that are cut. */
struct cutter {
    struct pt_buffer kept;
    const char *copied; /* all before this has been dealt with */
};

static void cut(struct cutter *cutter, const char *start, const char *end)
{
    if (start < cutter->copied || start == end)
        return;
    pt_buffer_append(&cutter->kept, cutter->copied, (size_t)(start - cutter->copied));
    cutter->copied = end;
}

static bool names_a_secret(const char *query, size_t size)
{
    static const char *const words[] = { "token", "key", "sig", "pass", "auth", "secret" };
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *text = pt_memdup(arena, query, size);
    for (size_t i = 0; i < PT_COUNT(words); i++)
        if (strcasestr(text, words[i]))
            return true;
    return false;
}

/* `host` follows "://". Returns the end of the host, as a list may hold more URLs unspaced. */
static const char *cut_url(struct cutter *cutter, const char *host)
{
    const char *path = host + strcspn(host, URL_ENDS "/");
    const char *at_sign = memrchr(host, '@', (size_t)(path - host));
    if (at_sign)
        cut(cutter, host, at_sign + 1);
    if (path == host)
        return path; /* file:///t/ is only a folder */
    if (pt_starts_with(path - 1, "://"))
        return path - 1;
    size_t size = strcspn(path, URL_ENDS "',]");
    const char *token = memmem(path, size, "/t/", 3);
    if (token)
        cut(cutter, token, token + 3 + strcspn(token + 3, URL_ENDS "',]/"));
    const char *query = memchr(path, '?', size);
    if (query && names_a_secret(query, (size_t)(path + size - query)))
        cut(cutter, query, path + size);
    return path;
}

/* Older condas repeat a URL's "user:password" as a record's "auth". */
static const char *cut_auth(struct cutter *cutter, const char *after_key)
{
    const char *value = after_key + strspn(after_key, ": \t\r\n"), *end = value + 1;
    if (*after_key != ':' || *value != '"')
        return after_key;
    while (*end && *end != '"')
        end += end[0] == '\\' && end[1] ? 2 : 1;
    cut(cutter, value + 1, end);
    return end;
}

const char *pt_cut_credentials(struct pt_arena *arena, const char *text)
{
    static const char auth_key[] = "\"auth\"";
    struct cutter cutter = { .copied = text };
    const char *url = strstr(text, "://"), *auth = strstr(text, auth_key);
    while (url || auth) {
        if (url && (!auth || url < auth))
            url = strstr(cut_url(&cutter, url + 3), "://");
        else
            auth = strstr(cut_auth(&cutter, auth + strlen(auth_key)), auth_key);
    }
    if (cutter.copied == text)
        return NULL;
    pt_buffer_append(&cutter.kept, cutter.copied, strlen(cutter.copied));
    const char *clean = pt_strdup(arena, cutter.kept.bytes);
    pt_buffer_drop(&cutter.kept);
    return clean;
}

static bool holds_channels(const char *path)
{
    static const char *const globs[] = {
        ".condarc", "condarc", "condarc.d/*",  ".mambarc", "mambarc", "etc/conda/*condarc*",
        "pip.conf", "uv.toml", "conda-meta/*",
    };
    /* Records are cut as they are read, and `state` holds the variables that the user set. */
    if (pt_starts_with(path, "conda-meta/") &&
        (pt_ends_with(path, ".json") || pt_equal(path, "conda-meta/state")))
        return false;
    for (size_t i = 0; i < PT_COUNT(globs); i++)
        if (*path == *globs[i] && pt_glob_match(globs[i], path))
            return true;
    return false;
}

void pt_cut_credentials_from_settings(struct pt_env *env, const struct pt_root *root)
{
    pt_auto(arena) struct pt_arena *scratch = pt_arena_new();
    pt_each(each, &env->files) {
        if ((*each)->root != root ||
            !holds_channels(pt_path_below((*each)->entry.path, root->place)))
            continue;
        struct pt_file *file = pt_env_resolve(env, scratch, (*each)->entry.path, NULL);
        if (!file || file->entry.type != PT_ENTRY_FILE || !file->source)
            continue;
        const char *text = pt_read_text(scratch, AT_FDCWD, file->source);
        const char *clean = text ? pt_cut_credentials(env->arena, text) : NULL;
        if (clean)
            pt_file_set_text(file, clean);
    }
}
