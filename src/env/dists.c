#include "dists.h"

#include <stdlib.h>
#include <string.h>

#include "direct_url.h"
#include "metadata.h"
#include "ptpack/env/content.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

static pt_strings lines_in(struct pt_arena *arena, const char *info, const char *name)
{
    const char *text = pt_read_text_in(arena, info, name);
    pt_strings lines = text ? pt_split(arena, text, '\n') : (pt_strings){ 0 };
    pt_each(line, &lines)
        if (pt_ends_with(*line, "\r"))
            *line = pt_memdup(arena, *line, strlen(*line) - 1);
    return lines;
}

/* As in the wheel's file name: cp312-cp312-manylinux_2_17_x86_64.manylinux2014_x86_64. */
static const char *wheel_tag(struct pt_arena *arena, const char *wheel)
{
    pt_strings tags = pt_metadata_values(arena, wheel, "Tag"), parts[3] = { { 0 } }, joined = { 0 };
    pt_each(tag, &tags) {
        pt_strings fields = pt_split(arena, *tag, '-');
        for (size_t i = 0; i < PT_COUNT(parts) && fields.count == PT_COUNT(parts); i++)
            pt_strings_add(arena, &parts[i], fields.items[i]);
    }
    for (size_t i = 0; i < PT_COUNT(parts); i++)
        pt_push(arena, &joined, pt_join(arena, &parts[i], "."));
    return parts[0].count ? pt_join(arena, &joined, "-") : NULL;
}

static const char *copy_or_null(struct pt_arena *arena, const char *text)
{
    return text ? pt_strdup(arena, text) : NULL;
}

struct pt_package *pt_dists_add_package(struct pt_env *env, const char *info)
{
    pt_auto(arena) struct pt_arena *scratch = pt_arena_new();
    const char *metadata = pt_read_text(scratch, AT_FDCWD, pt_metadata_path(scratch, info));
    const char *name = pt_metadata_value(env->arena, metadata, "Name");
    const char *version = pt_metadata_value(env->arena, metadata, "Version");
    if (!name || !version)
        return NULL;
    const char *normal = pt_project_name(env->arena, name);
    if (pt_table_get(&env->pip_packages, normal))
        return NULL;
    struct pt_package *package = pt_new(env->arena, struct pt_package);
    *package = (struct pt_package){
        .kind = PT_PACKAGE_PIP,
        .name = name,
        .version = version,
        .build =
            copy_or_null(env->arena, wheel_tag(scratch, pt_read_text_in(scratch, info, "WHEEL"))),
        .license = copy_or_null(env->arena, pt_metadata_license(scratch, metadata)),
        .origin = copy_or_null(env->arena, pt_dist_direct_url(scratch, info)),
    };
    pt_push(env->arena, &env->packages, package);
    pt_table_put(env->arena, &env->pip_packages, normal, package);
    return package;
}

static void set_owner(struct pt_file *file, const struct pt_package *package)
{
    if (file->entry.type == PT_ENTRY_FOLDER)
        return;
    file->package = package;
    file->entry.package = package->name;
}

void pt_dists_own_tree(struct pt_env *env, const char *place, const struct pt_package *package)
{
    struct pt_file *top = pt_env_find(env, place);
    if (top && !top->package)
        set_owner(top, package);
    struct pt_file_range within = pt_env_files_in(env, place);
    pt_each(file, &within)
        if (!(*file)->package)
            set_owner(*file, package);
}

static struct pt_file *find_from(const struct pt_env *env, struct pt_arena *arena,
                                 const char *folder, const char *path)
{
    const char *place =
        *path == '/' ? pt_env_place_of(env, path) : pt_path_join(arena, folder, path);
    if (!place)
        return NULL;
    if (strstr(place, "./")) /* few paths need it, and there are many */
        place = pt_path_fold(arena, place);
    return pt_env_find(env, place);
}

/* A CSV field that holds a comma or a quote is put in quotes, and its own quotes are doubled. */
static const char *unquote_csv(struct pt_arena *arena, const char *field)
{
    if (*field != '"')
        return field;
    char *text = pt_alloc(arena, strlen(field));
    size_t size = 0;
    for (const char *at = field + 1; *at; at++) {
        if (*at != '"') {
            text[size++] = *at;
        } else if (at[1] == '"') {
            text[size++] = '"';
            at++;
        }
    }
    return text;
}

/* A row of RECORD is PATH,HASH,SIZE. NULL if this is none. */
static const char *recorded_path(struct pt_arena *arena, const char *row)
{
    const char *size = strrchr(row, ',');
    const char *hash = size ? memrchr(row, ',', (size_t)(size - row)) : NULL;
    return hash ? unquote_csv(arena, pt_memdup(arena, row, (size_t)(hash - row))) : NULL;
}

static void own_recorded(const struct pt_env *env, struct pt_arena *arena, const char *site,
                         const char *row, const struct pt_package *package)
{
    const char *path = recorded_path(arena, row), *size = strrchr(row, ',');
    if (!path)
        return;
    struct pt_file *file = find_from(env, arena, site, path);
    /* Where conda lists the file too, pip wrote last if the size is the one that it recorded. */
    if (file && (!file->package || (size[1] && strtoull(size + 1, NULL, 10) == file->entry.size)))
        set_owner(file, package);
}

static void own_files(struct pt_env *env, const struct pt_site *site, const struct pt_dist *dist)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_strings rows = lines_in(arena, dist->info, "RECORD");
    pt_each(row, &rows)
        own_recorded(env, arena, site->place, *row, dist->package);
    pt_strings paths = lines_in(arena, dist->info, "installed-files.txt");
    pt_each(path, &paths) {
        struct pt_file *file = find_from(env, arena, dist->place, *path);
        if (file)
            set_owner(file, dist->package);
    }
    if (rows.count || paths.count)
        return;
    pt_dists_own_tree(env, dist->place, dist->package);
    pt_strings modules = lines_in(arena, dist->info, "top_level.txt");
    pt_each(module, &modules)
        if (pt_path_is_plain(*module))
            pt_dists_own_tree(env, pt_path_join(arena, site->place, *module), dist->package);
}

static const char *path_from(struct pt_arena *arena, const char *folder, const char *path)
{
    return pt_path_fold(arena, *path == '/' ? path : pt_path_join(arena, folder, path));
}

/* The names in the [console_scripts] and [gui_scripts] of entry_points.txt. */
static pt_strings script_names(struct pt_arena *arena, const char *info)
{
    const char *file =
        pt_ends_with(info, ".egg") ? "EGG-INFO/entry_points.txt" : "entry_points.txt";
    pt_strings names = { 0 }, lines = lines_in(arena, info, file);
    bool in_scripts = false;
    pt_each(each, &lines) {
        const char *line = pt_trim(arena, *each);
        if (*line == '[')
            in_scripts = pt_equal(line, "[console_scripts]") || pt_equal(line, "[gui_scripts]");
        else if (in_scripts && strchr(line, '='))
            pt_push(arena, &names, pt_trim(arena, pt_memdup(arena, line, strcspn(line, "="))));
    }
    return names;
}

pt_strings pt_dist_files_elsewhere(struct pt_arena *arena, const char *info, const char *bin)
{
    const char *site = pt_path_parent(arena, info);
    pt_strings found = { 0 }, rows = lines_in(arena, info, "RECORD");
    pt_each(row, &rows) {
        const char *path = **row == '/' || strstr(*row, "../") ? recorded_path(arena, *row) : NULL;
        if (path)
            pt_push(arena, &found, path_from(arena, site, path));
    }
    pt_strings paths = lines_in(arena, info, "installed-files.txt");
    pt_each(path, &paths)
        if (**path == '/' || pt_starts_with(*path, "../../"))
            pt_push(arena, &found, path_from(arena, info, *path));
    pt_strings scripts = script_names(arena, info);
    pt_each(name, &scripts)
        pt_push(arena, &found, path_from(arena, bin, *name));
    return found;
}

/* Conda packages bring dist-info along, some saying that pip installed it; pip may overwrite it. */
static bool belongs_to_conda(const struct pt_env *env, const struct pt_dist *dist)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *installer = pt_read_text_in(arena, dist->info, "INSTALLER");
    const char *within = pt_path_below(pt_metadata_path(arena, dist->info), dist->info);
    const struct pt_file *metadata = pt_env_find(env, pt_path_join(arena, dist->place, within));
    bool says_conda = installer && pt_starts_with(installer, "conda");
    if (!metadata)
        return says_conda;
    if (!metadata->package || metadata->package->kind != PT_PACKAGE_CONDA)
        return false;
    if (says_conda)
        return true;
    /* If pip has installed over conda's copy, RECORD is no longer as conda wrote it. */
    struct pt_file *record = pt_env_find(env, pt_path_join(arena, dist->place, "RECORD"));
    struct pt_error ignored;
    if (!record || !record->claims || !pt_file_hash(record, &ignored))
        return true;
    return pt_file_vouched(record) != NULL;
}

static void read_site(struct pt_env *env, struct pt_site site, struct pt_dists *dists)
{
    pt_push(env->arena, &dists->sites, site);
    pt_strings names = pt_list_folder(env->arena, AT_FDCWD, site.source);
    pt_each(name, &names) {
        if (!pt_is_dist_name(*name))
            continue;
        struct pt_dist *dist = pt_append(env->arena, &dists->installed);
        dist->info = pt_path_join(env->arena, site.source, *name);
        dist->place = pt_path_join(env->arena, site.place, *name);
        dist->package = belongs_to_conda(env, dist) ? NULL : pt_dists_add_package(env, dist->info);
        if (dist->package)
            own_files(env, &site, dist);
    }
}

/* Only the real folder counts, which passes over lib64 -> lib and python3.1 -> python3.12. */
static void try_site(struct pt_env *env, const struct pt_root *root, const char *path,
                     struct pt_dists *dists)
{
    const struct pt_file *folder = pt_env_find(env, pt_path_join(env->arena, root->place, path));
    if (folder && folder->entry.type == PT_ENTRY_FOLDER)
        read_site(
            env,
            (struct pt_site){ folder->entry.path, pt_path_join(env->arena, root->source, path) },
            dists);
}

void pt_dists_read(struct pt_env *env, const struct pt_root *root, struct pt_dists *dists)
{
    static const char *const libraries[] = { "local/lib", "lib", "lib64" };
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    for (size_t i = 0; i < PT_COUNT(libraries); i++) {
        const char *library = libraries[i];
        pt_strings names =
            pt_list_folder(arena, AT_FDCWD, pt_path_join(arena, root->source, library));
        pt_each(name, &names) {
            if (!pt_starts_with(*name, "python") && !pt_starts_with(*name, "pypy"))
                continue;
            try_site(env, root, pt_format(arena, "%s/%s/site-packages", library, *name), dists);
            try_site(env, root, pt_format(arena, "%s/%s/dist-packages", library, *name), dists);
        }
    }
}
