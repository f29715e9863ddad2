#include "secrets.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "ptpack/env/personal.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

enum {
    LARGEST_KEY_FILE = 32 * 1024
};

enum secrecy {
    HARMLESS,
    DOUBTFUL, /* never offered, but too common in projects for a warning */
    SECRET,
};

/* A glob with a slash is for the whole path. The first row that fits is taken. */
static const struct {
    enum secrecy secrecy;
    const char *globs[20];
} kinds[] = {
    { DOUBTFUL,
      { ".env.*example*", ".env.*sample*", ".env.*template*", "*example*.env", "*sample*.env",
        "*template*.env" } },
    { SECRET,
      { "*.env", ".env.*", ".envrc", ".netrc", ".pypirc", ".pgpass", ".git-credentials",
        "credentials.json", "kaggle.json", "krb5cc_*", "x509up_*", "*/huggingface/token",
        "*/huggingface/stored_tokens", "*/.aws/credentials" } },
    { SECRET, { "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk" } },
    /* Not "*token*": models come with tokenizer.json and tokens.txt. */
    { DOUBTFUL,
      { "token", "token.*", "*[._-]token", "*[._-]token.*", "stored_tokens", "*credential*",
        "*secret", "*secrets", "*secret.*", "*secrets.*", "*password*", "auth.json",
        "*_history" } },
    { DOUBTFUL,
      { "*api[_-]key*", "*apikey*", "*[._-]key", "*[_-]key.*", "*.p12", "*.pfx", "*.keytab",
        "*client[_-]secret*", "*service[_-]account*" } },
    { DOUBTFUL,
      { "*/.ssh/*", "*/.gnupg/*", "*/.aws/*", "*/.azure/*", "*/.kube/*", "*/.docker/*", "*/.pki/*",
        "*/.config/*", "*/keyrings/*", "*/.password-store/*", "*/secrets/*", "*/.secrets/*" } },
};

static enum secrecy secrecy_by_name(const char *path)
{
    for (size_t i = 0; i < PT_COUNT(kinds); i++)
        for (const char *const *glob = kinds[i].globs; *glob; glob++)
            if (fnmatch(*glob, strchr(*glob, '/') ? path : pt_path_name(path), FNM_CASEFOLD) == 0)
                return kinds[i].secrecy;
    return HARMLESS;
}

static bool holds_private_key(const char *path)
{
    /* A vocabulary may have any string. */
    const char *name = pt_path_name(path);
    if (pt_starts_with(name, "tokenizer") || pt_starts_with(name, "vocab") ||
        pt_equal(name, "merges.txt") || pt_equal(name, "added_tokens.json"))
        return false;
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
        (status.st_size > LARGEST_KEY_FILE && !pt_ends_with(name, ".pem")))
        return false;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *text = pt_read_text(arena, AT_FDCWD, path);
    return text && strstr(text, "PRIVATE KEY-----");
}

bool pt_is_secret_file(const char *path)
{
    return secrecy_by_name(path) == SECRET ||
           ((pt_ends_with(path, ".pem") || pt_ends_with(path, ".key")) && holds_private_key(path));
}

static bool has_personal_name(struct pt_arena *arena, const char *home, const char *path)
{
    if (pt_is_folder(path))
        return secrecy_by_name(pt_format(arena, "%s/", path)) != HARMLESS;
    const char *in_home = home && !pt_equal(home, "/") ? pt_path_below(path, home) : NULL;
    return (in_home && *in_home == '.' && !strchr(in_home, '/')) ||
           secrecy_by_name(path) != HARMLESS;
}

bool pt_is_personal_file(const char *home, const char *path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    if (has_personal_name(arena, home, path) || holds_private_key(path))
        return true;
    const char *real = pt_read_link(arena, AT_FDCWD, path) ? pt_real_path(arena, path) : NULL;
    return real && has_personal_name(arena, home, real);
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
