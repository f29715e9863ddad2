#include "site_paths.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "ptpack/env/content.h"
#include "ptpack/locate/detect.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

struct search {
    struct pt_env *env;
    struct pt_dists *dists;
    pt_site_paths found;
};

static bool is_project(struct pt_arena *arena, const char *folder)
{
    static const char *const marks[] = { "pyproject.toml", "setup.py", "setup.cfg" };
    for (size_t i = 0; i < PT_COUNT(marks); i++)
        if (pt_is_file(pt_path_join(arena, folder, marks[i])))
            return !pt_is_shared_folder(folder);
    return false;
}

/* The project of a folder of modules: itself, or the one above its src/. Else NULL. */
static const char *project_around(struct pt_arena *arena, const char *folder)
{
    const char *name = pt_path_name(folder), *above = pt_path_parent(arena, folder);
    if (is_project(arena, folder))
        return folder;
    bool holds_modules = pt_equal(name, "src") || pt_equal(name, "lib") || pt_equal(name, "python");
    return holds_modules && is_project(arena, above) ? above : NULL;
}

static struct pt_site_path *add(struct search *search, const struct pt_file *file, const char *path,
                                const char *tree)
{
    struct pt_site_path *site_path = pt_append(search->env->arena, &search->found);
    *site_path = (struct pt_site_path){
        .file = file,
        .path = path,
        .tree = tree ? tree : path,
        .package = file->package,
        .is_required = (file->package && file->package->editable) ||
                       pt_starts_with(pt_path_name(file->entry.path), "__editable__"),
    };
    return site_path;
}

static void respell(struct pt_arena *arena, struct pt_file *file, const char *text)
{
    if (file->entry.type == PT_ENTRY_FILE || pt_file_follow(arena, file))
        pt_file_set_text(file, text);
}

static const char *path_of_url(struct pt_arena *arena, const char *url)
{
    const char *at = strchr(url + strlen("file://"), '/');
    char *path = pt_strdup(arena, at ? at : ""), *end = path;
    /* A path that was relocated is not encoded, and may hold a percent sign. */
    if (!at || pt_is_folder(path))
        return path;
    while (*at) {
        if (*at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            const char digits[] = { at[1], at[2], '\0' };
            *end++ = (char)strtol(digits, NULL, 16);
            at += 3;
        } else {
            *end++ = *at++;
        }
    }
    *end = '\0';
    return path;
}

static void read_direct_url(struct search *search, const struct pt_dist *dist)
{
    struct pt_arena *arena = search->env->arena;
    struct pt_file *file =
        pt_env_find(search->env, pt_path_join(arena, dist->place, "direct_url.json"));
    if (!file || !dist->package)
        return;
    const char *text = pt_read_text(arena, AT_FDCWD, file->source);
    struct pt_error ignored;
    pt_auto(json) json_t *json =
        text ? pt_json_parse(text, strlen(text), PT_FAILED, &ignored) : NULL;
    const char *url = pt_json_get_text(arena, json, "url");
    if (!url || !json_is_true(json_object_get(json_object_get(json, "dir_info"), "editable")))
        return;
    dist->package->editable = true;
    const char *path = pt_starts_with(url, "file://") ? path_of_url(arena, url) : "";
    if (!*path)
        return;
    struct pt_site_path *site_path = add(search, file, pt_path_fold(arena, path), NULL);
    site_path->package = dist->package;
    site_path->is_required = false;
    if (!pt_ends_with(url, path)) {
        pt_auto(buffer) struct pt_buffer plain = { 0 };
        pt_json_set_text(json, "url", pt_format(arena, "file://%s", path));
        pt_json_append_line(&plain, json);
        respell(arena, file, pt_strdup(arena, plain.bytes));
    }
}

/* The package's egg-info lies in its tree, in the folder that the link's first line names. */
static struct pt_package *linked_package(struct search *search, const struct pt_file *link,
                                         const char *folder)
{
    struct pt_arena *arena = search->env->arena;
    const char *name = pt_path_name(link->entry.path);
    char *glob = pt_format(arena, "%.*s.egg-info", (int)(strlen(name) - strlen(".egg-link")), name);
    for (char *at = glob; at < strrchr(glob, '.'); at++)
        *at = isalnum((unsigned char)*at) ? *at : '?';
    pt_strings names = pt_list_folder(arena, AT_FDCWD, folder);
    pt_each(info, &names) {
        const char *path = pt_path_join(arena, folder, *info);
        struct pt_package *package =
            pt_glob_match(glob, *info) ? pt_dists_add_package(search->env, path) : NULL;
        if (package) {
            package->editable = true;
            pt_push(arena, &search->dists->installed,
                    (struct pt_dist){ path, link->entry.path, package });
            return package;
        }
    }
    return NULL;
}

/* The second line leads from the modules to setup.py. */
static void read_egg_link(struct search *search, const struct pt_site *site,
                          const struct pt_file *file, const char *text)
{
    struct pt_arena *arena = search->env->arena;
    pt_strings lines = pt_split(arena, text, '\n');
    const char *path = pt_trim(arena, lines.items[0]);
    const char *to_project = lines.count > 1 ? pt_trim(arena, lines.items[1]) : ".";
    if (!*path)
        return;
    path = pt_path_fold(arena, *path == '/' ? path : pt_path_join(arena, site->source, path));
    const char *tree = pt_path_fold(arena, pt_path_join(arena, path, to_project));
    if (pt_equal(tree, path) || !pt_path_below(path, tree))
        tree = project_around(arena, path);
    struct pt_site_path *site_path = add(search, file, path, tree);
    site_path->package = linked_package(search, file, path);
    site_path->is_required = true;
}

/* The absolute paths among the string literals of Python code. */
static pt_strings quoted_paths(struct pt_arena *arena, const char *code)
{
    pt_strings paths = { 0 };
    for (const char *at = code; (at = strpbrk(at, "'\"")); at++) {
        size_t size = strcspn(at + 1, *at == '"' ? "\"\n" : "'\n");
        if (at[1] == '/' && size > 1 && at[size + 1] == *at) {
            pt_push(arena, &paths, pt_path_fold(arena, pt_memdup(arena, at + 1, size)));
            at += size + 1;
        }
    }
    return paths;
}

/* A line that is relative, or reaches its folder through a symlink, is given the real path. */
static const char *read_path_line(struct search *search, const struct pt_site *site,
                                  const struct pt_file *file, const char *line)
{
    struct pt_arena *arena = search->env->arena;
    const char *path = pt_trim(arena, line);
    if (!*path || *path == '#')
        return line;
    bool is_relative = *path != '/';
    path = pt_path_fold(arena, is_relative ? pt_path_join(arena, site->source, path) : path);
    const char *real = pt_real_path(arena, path);
    if (is_relative && pt_path_below(path, search->env->prefix))
        return line;
    add(search, file, path, project_around(arena, real ? real : path));
    if (!real || (!is_relative && pt_equal(real, path)))
        return line;
    return !is_relative && pt_env_place_of(search->env, real) ? line : real;
}

static void read_pth(struct search *search, const struct pt_site *site, struct pt_file *file,
                     const char *text)
{
    struct pt_arena *arena = search->env->arena;
    pt_strings lines = pt_split(arena, text, '\n');
    pt_each(line, &lines) {
        if (!pt_starts_with(*line, "import ") && !pt_starts_with(*line, "import\t")) {
            *line = read_path_line(search, site, file, *line);
        } else if (strstr(*line, "addsitedir(") || strstr(*line, "sys.path.")) {
            pt_strings paths = quoted_paths(arena, *line);
            pt_each(path, &paths)
                add(search, file, *path, project_around(arena, *path));
        }
    }
    const char *spelled = pt_join(arena, &lines, "\n");
    if (!pt_equal(spelled, text))
        respell(arena, file, spelled);
}

/* The last line that starts with a call of one of scikit-build-core's two installers, or NULL. */
static const char *hook_installation(const char *code)
{
    const char *call = NULL;
    for (const char *line = code; (line = strchr(line, '\n'));) {
        line += strspn(line, "\n \t");
        if (pt_starts_with(line, "install(") || pt_starts_with(line, "install_inplace("))
            call = line;
    }
    return call;
}

/* Whether the first True or False of Python code, outside its strings, is True. */
static bool first_flag_is_set(const char *code)
{
    char quote = '\0';
    for (const char *at = code; *at; at++) {
        if (quote && *at == '\\' && at[1])
            at++;
        else if (quote && *at == quote)
            quote = '\0';
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        else if (!quote && (pt_starts_with(at, "True") || pt_starts_with(at, "False")))
            return *at == 'T';
    }
    return false;
}

/* meson-python always does; scikit-build-core does if the first flag that its hook gets is set. */
static bool builds_on_import(const char *code)
{
    if (strstr(code, "MesonpyMetaFinder"))
        return true;
    const char *call = strstr(code, "ScikitBuild") ? hook_installation(code) : NULL;
    return call && first_flag_is_set(call);
}

/* A finder maps names to packages' folders and to modules, with or without their ".py". */
static void read_finder(struct search *search, const struct pt_file *file, const char *code)
{
    struct pt_arena *arena = search->env->arena;
    if (builds_on_import(code))
        pt_env_observe(
            search->env, "editable-builds-on-import", file,
            "runs a build tool on import, which needs the compilers and paths of this machine");
    bool names_only_modules = pt_starts_with(pt_path_name(file->entry.path), "__editable__");
    pt_strings paths = quoted_paths(arena, code);
    pt_each(each, &paths) {
        const char *path = *each, *folder = pt_path_parent(arena, path);
        const char *project = project_around(arena, folder);
        if (pt_is_file(pt_ends_with(path, ".py") ? path : pt_format(arena, "%s.py", path)))
            add(search, file, folder, project);
        else if (names_only_modules || pt_ends_with(path, ".py") || pt_is_folder(path))
            add(search, file, path, is_project(arena, path) ? path : project);
    }
}

static void read_site(struct search *search, const struct pt_site *site)
{
    struct pt_arena *arena = search->env->arena;
    pt_strings names = pt_list_folder(arena, AT_FDCWD, site->source);
    pt_each(name, &names) {
        bool is_pth = pt_ends_with(*name, ".pth"), is_link = pt_ends_with(*name, ".egg-link");
        if (**name == '.' || (!is_pth && !is_link && !pt_glob_match("_*editable*.py", *name)))
            continue;
        struct pt_file *file = pt_env_find(search->env, pt_path_join(arena, site->place, *name));
        const char *text =
            file && file->source ? pt_read_text(arena, AT_FDCWD, file->source) : NULL;
        if (text && is_pth)
            read_pth(search, site, file, text);
        else if (text && is_link)
            read_egg_link(search, site, file, text);
        else if (text)
            read_finder(search, file, text);
    }
}

pt_site_paths pt_find_site_paths(struct pt_env *env, struct pt_dists *dists)
{
    struct search search = { .env = env, .dists = dists };
    pt_each(dist, &dists->installed)
        read_direct_url(&search, dist);
    pt_each(site, &dists->sites)
        read_site(&search, site);
    return search.found;
}
