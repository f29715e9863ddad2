#include "secrets.h"

#include <string.h>

#include "ptpack/env/personal.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

bool pt_is_secret_file(const char *path)
{
    static const char *const names[] = {
        ".env",    ".envrc",      ".netrc",   ".pypirc",    ".git-credentials", "credentials.json",
        "id_rsa",  "id_dsa",      "id_ecdsa", "id_ed25519", "id_ecdsa_sk",      "id_ed25519_sk",
        ".pgpass", "kaggle.json",
    };
    const char *name = pt_path_name(path);
    for (size_t i = 0; i < PT_COUNT(names); i++)
        if (pt_equal(name, names[i]))
            return true;
    if (pt_ends_with(path, "/huggingface/token") ||
        pt_ends_with(path, "/huggingface/stored_tokens") || pt_ends_with(path, "/.aws/credentials"))
        return true;
    if (pt_starts_with(name, ".env."))
        return !strstr(name, "example") && !strstr(name, "sample") && !strstr(name, "template");
    if (!pt_ends_with(name, ".pem") && !pt_ends_with(name, ".key"))
        return false;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *text = pt_read_text(arena, AT_FDCWD, path);
    return text && strstr(text, "PRIVATE KEY-----");
}

static bool is_users_own(const struct pt_file *file, const struct pt_table *included_trees)
{
    if (!file->root || (file->package && !file->package->editable))
        return false;
    if (file->root->kind == PT_ROOT_EDITABLE || file->root->kind == PT_ROOT_ADDED)
        return true;
    if (!included_trees->count)
        return false;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    for (const char *place = file->entry.path; *place;) {
        place = pt_path_parent(arena, place);
        if (pt_table_get(included_trees, place))
            return true;
    }
    return false;
}

void pt_warn_of_secrets(struct pt_env *env, const struct pt_table *included_trees)
{
    pt_env_sort_files(env);
    pt_each(each, &env->files) {
        const struct pt_file *file = *each;
        if (file->entry.type != PT_ENTRY_FILE || !file->source ||
            !is_users_own(file, included_trees) || !pt_is_secret_file(file->source))
            continue;
        struct pt_observation *observation =
            pt_env_observe(env, "secret-file", file, "may hold passwords or keys, and travels");
        observation->subject = file->entry.path;
    }
}
