#include "secrets.h"

#include <string.h>

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

static bool is_secret(const struct pt_file *file)
{
    static const char *const names[] = {
        ".env",   ".envrc", ".netrc",   ".pypirc",    ".git-credentials", "credentials.json",
        "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519",
    };
    const char *name = pt_path_name(file->entry.path);
    for (size_t i = 0; i < PT_COUNT(names); i++)
        if (pt_equal(name, names[i]))
            return true;
    if (pt_starts_with(name, ".env."))
        return !strstr(name, "example") && !strstr(name, "sample") && !strstr(name, "template");
    if (!pt_ends_with(name, ".pem") && !pt_ends_with(name, ".key"))
        return false;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *text = pt_read_text(arena, AT_FDCWD, file->source);
    return text && strstr(text, "PRIVATE KEY-----");
}

void pt_warn_of_secrets(struct pt_env *env, const char *place)
{
    pt_each(each, &env->files) {
        const struct pt_file *file = *each;
        if (file->entry.type != PT_ENTRY_FILE || file->package || !file->source ||
            !pt_path_below(file->entry.path, place) || pt_env_find(env, file->entry.path) != file ||
            !is_secret(file))
            continue;
        struct pt_observation *observation =
            pt_env_observe(env, "secret-file", file, "may hold passwords or keys, and travels");
        observation->subject = file->entry.path;
    }
}
