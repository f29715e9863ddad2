#include "python_data.h"

#include <ctype.h>
#include <string.h>

#include "ptpack/env/content.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "walk.h"

#define ZONES "/usr/share/zoneinfo"
#define CERTIFICATES_NAME "ptpack-certificates.pem"

static const char *const certificate_bundles[] = {
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
};

/* Appended to ssl.py, so that it needs no activation and costs nothing until ssl is imported. */
#define CERTIFICATE_SEARCH                                                                         \
    "\n\n"                                                                                         \
    "def _ptpack_find_certificates():\n"                                                           \
    "    # Added by ptpack: this OpenSSL may look where the host keeps no certificates.\n"         \
    "    import os\n"                                                                              \
    "    paths = get_default_verify_paths()\n"                                                     \
    "    if paths.cafile or paths.openssl_capath_env in os.environ:\n"                             \
    "        return\n"                                                                             \
    "    carried = os.path.join(os.path.dirname(__file__), '" CERTIFICATES_NAME "')\n"             \
    "    for path in ('%s',\n"                                                                     \
    "                 '%s',\n"                                                                     \
    "                 '%s',\n"                                                                     \
    "                 carried):\n"                                                                 \
    "        if os.path.isfile(path):\n"                                                           \
    "            os.environ.setdefault(paths.openssl_cafile_env, path)\n"                          \
    "            return\n"                                                                         \
    "\n\n"                                                                                         \
    "_ptpack_find_certificates()\n"

static const char *module_text(struct pt_arena *arena, const struct pt_file *module)
{
    return module && module->entry.type == PT_ENTRY_FILE
               ? pt_read_text(arena, AT_FDCWD, module->source)
               : NULL;
}

static bool take_certificates(struct pt_env *env, struct pt_root *root, const char *stdlib,
                              struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct pt_file *module = pt_env_find(env, pt_path_join(arena, stdlib, "ssl.py"));
    const char *text = module_text(arena, module);
    if (!text || !strstr(text, "def get_default_verify_paths") || strstr(text, CERTIFICATES_NAME))
        return true;
    pt_file_set_text(module,
                     pt_format(env->arena, "%s" CERTIFICATE_SEARCH, text, certificate_bundles[0],
                               certificate_bundles[1], certificate_bundles[2]));
    for (size_t i = 0; i < PT_COUNT(certificate_bundles); i++)
        if (pt_is_file(certificate_bundles[i]))
            return pt_env_put_file(env, root, pt_path_join(arena, stdlib, CERTIFICATES_NAME),
                                   certificate_bundles[i], err) != NULL;
    return true;
}

static bool starts_a_path(const char *text, const char *at)
{
    if (at > text && at[-1] == '.')
        return false;
    return at == text || !isalnum((unsigned char)at[-1]) || (at - text >= 2 && at[-2] == '-');
}

/* /usr is no old prefix, so the paths into it that travel are spelled as places in the env. */
static const char *respell(const struct pt_env *env, struct pt_arena *arena,
                           const struct pt_root *root, const char *text)
{
    pt_auto(buffer) struct pt_buffer spelled = { 0 };
    const char *copied = text;
    for (const char *at = text; (at = strstr(at, root->source));) {
        size_t size = PT_MAX(strcspn(at, " '\":\\\n"), 1);
        const char *place =
            starts_a_path(text, at) ? pt_env_place_of(env, pt_memdup(arena, at, size)) : NULL;
        if (place) {
            pt_buffer_printf(&spelled, "%.*s%s/%s", (int)(at - copied), copied, env->prefix, place);
            copied = at + size;
        }
        at += size;
    }
    pt_buffer_printf(&spelled, "%s", copied);
    return pt_strdup(arena, spelled.bytes);
}

/* Two settings for WebAssembly have a dot before the prefix, where relocation would not take it. */
static const char *without_dots(struct pt_arena *arena, const char *text)
{
    static const char *const keys[] = { "'WASM_ASSETS_DIR': './", "'WASM_STDLIB': './" };
    for (size_t i = 0; i < PT_COUNT(keys); i++) {
        const char *key = strstr(text, keys[i]);
        if (key) {
            const char *dot = key + strlen(keys[i]) - strlen("./");
            text = pt_format(arena, "%.*s%s", (int)(dot - text), text, dot + 1);
        }
    }
    return text;
}

/* Returns whether this Python has a search path for time zones, which now starts at `zones`. */
static bool rewrite_build_settings(struct pt_env *env, const struct pt_root *root,
                                   struct pt_file *module, const char *zones)
{
    static const char *const keys[] = { "'TZPATH': '", "\"TZPATH\": \"" };
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *text = module_text(arena, module), *key = NULL;
    if (!text)
        return false;
    text = root->old_prefixes.count ? without_dots(arena, text) : respell(env, arena, root, text);
    for (size_t i = 0; i < PT_COUNT(keys) && !key; i++)
        key = strstr(text, keys[i]);
    if (key) {
        const char *value = key + strlen(keys[0]);
        text = pt_format(arena, "%.*s%s/%s%s%s", (int)(value - text), text, env->prefix, zones,
                         *value == '/' ? ":" : "", value);
    }
    pt_file_set_text(module, pt_strdup(env->arena, text));
    return key != NULL;
}

static bool take_zones(struct pt_env *env, struct pt_filters *filters, struct pt_root *root,
                       const char *place, struct pt_error *err)
{
    /* The same zones twice more, and this laptop's choice of one. */
    static const char *const needless[] = { "posix", "right", "localtime" };
    struct pt_env_walk walk = { root, pt_real_path(env->arena, ZONES), place, .filters = filters };
    if (!walk.source || pt_env_find(env, place))
        return true;
    for (size_t i = 0; i < PT_COUNT(needless); i++)
        pt_env_exclude_path(env, pt_path_join(env->arena, walk.source, needless[i]));
    return pt_env_walk(env, &walk, err);
}

bool pt_take_python_data(struct pt_env *env, struct pt_filters *filters, struct pt_root *root,
                         const struct pt_base_python *base, struct pt_error *err)
{
    static const char *const libraries[] = { "lib", "lib64" };
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *zones = pt_path_join(arena, root->place, "share/zoneinfo");
    bool needs_zones = false;
    for (size_t i = 0; i < PT_COUNT(libraries); i++) {
        const char *below = pt_path_join(arena, libraries[i], base->stdlib);
        const char *stdlib = pt_path_join(arena, root->place, below);
        pt_strings names =
            pt_list_folder(arena, AT_FDCWD, pt_path_join(arena, root->source, below));
        pt_each(name, &names)
            if (pt_glob_match("_sysconfigdata*.py", *name))
                needs_zones |= rewrite_build_settings(
                    env, root, pt_env_find(env, pt_path_join(arena, stdlib, *name)), zones);
        if (!take_certificates(env, root, stdlib, err))
            return false;
    }
    return !needs_zones || take_zones(env, filters, root, zones, err);
}
