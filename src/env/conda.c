#include "conda.h"

#include "conda_record.h"
#include "ptpack/env/content.h"
#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "walk.h"

static bool has_package(const struct pt_env *env, const char *name)
{
    pt_each(known, &env->packages)
        if ((*known)->kind == PT_PACKAGE_CONDA && pt_equal((*known)->name, name))
            return true;
    return false;
}

/* The wanted packages and those that they depend on, less those that the env has. */
static pt_conda_records choose(const struct pt_env *env, struct pt_arena *arena,
                               const pt_conda_records *all, const pt_strings *wanted)
{
    pt_conda_records chosen = { 0 };
    pt_strings names = { 0 };
    pt_each(name, wanted)
        pt_strings_add(arena, &names, *name);
    for (size_t i = 0; i < names.count; i++) {
        pt_each(record, all) {
            if (!pt_equal(record->package.name, names.items[i]) || has_package(env, names.items[i]))
                continue;
            pt_push(arena, &chosen, *record);
            pt_each(name, &record->depends)
                pt_strings_add(arena, &names, *name);
        }
    }
    return chosen;
}

/* Lists a file under its own name and, as old records name files through links, its real one. */
static void list_path(struct pt_arena *arena, const struct pt_root *root, const char *path,
                      struct pt_table *listed)
{
    const char *place = pt_path_join(arena, root->place, path);
    if (!*path || pt_table_get(listed, place))
        return;
    pt_table_put(arena, listed, place, place);
    const char *folder = pt_path_parent(arena, path);
    list_path(arena, root, folder, listed);
    const char *real = pt_real_path(arena, pt_path_join(arena, root->source, folder));
    const char *below = real ? pt_path_below(real, root->source) : NULL;
    if (below)
        list_path(arena, root, pt_path_join(arena, below, pt_path_name(path)), listed);
}

static const struct pt_table *listed_paths(struct pt_arena *arena, const struct pt_root *root,
                                           const pt_conda_records *records)
{
    struct pt_table *listed = pt_new(arena, struct pt_table);
    pt_each(record, records) {
        list_path(arena, root, record->path, listed);
        pt_each(file, &record->files)
            if (pt_path_is_plain(file->path))
                list_path(arena, root, file->path, listed);
    }
    return listed;
}

static bool lists_files_in(const pt_conda_records *records, const char *folder)
{
    pt_each(record, records)
        pt_each(file, &record->files)
            if (pt_path_below(file->path, folder) && *pt_path_name(file->path) != '.')
                return true;
    return false;
}

/* A base env is also the home of the package cache, the other envs and conda-build's work. */
static const char *const stores[] = { "pkgs", "envs", "conda-bld" };

static bool may_have_stores(struct pt_arena *arena, const struct pt_root *root)
{
    for (size_t i = 0; i < PT_COUNT(stores); i++)
        if (pt_is_folder(pt_path_join(arena, root->source, stores[i])))
            return true;
    return false;
}

static void leave_out_stores(struct pt_env *env, struct pt_filters *filters, struct pt_root *root,
                             const pt_conda_records *records)
{
    for (size_t i = 0; i < PT_COUNT(stores); i++) {
        const char *folder = pt_path_join(env->arena, root->source, stores[i]);
        if (pt_is_folder(folder) && !lists_files_in(records, stores[i]) &&
            pt_env_leave_out(env, filters, root, stores[i]) && root->kind == PT_ROOT_ENV)
            pt_note("leaving out %s: it is conda's, and no part of the env", folder);
    }
}

/* In a base that ptunpack made, these describe another bundle. */
static void leave_out_our_metadata(struct pt_env *env, struct pt_filters *filters,
                                   struct pt_root *root)
{
    static const char *const paths[] = { PT_HEADER_PATH,  PT_LIST_PATH,  PT_MANIFEST_PATH,
                                         PT_TRAILER_PATH, PT_STATE_PATH, PT_UNPACKER_PATH };
    for (size_t i = 0; i < PT_COUNT(paths); i++)
        if (pt_is_file(pt_path_join(env->arena, root->source, paths[i])))
            pt_env_leave_out(env, filters, root, paths[i]);
}

static struct pt_file *find_listed(const struct pt_env *env, struct pt_arena *scratch,
                                   const struct pt_root *root, const char *listed)
{
    const char *path = *root->place ? pt_path_join(scratch, root->place, listed) : listed;
    struct pt_file *file = pt_env_find(env, path);
    if (file)
        return file;
    const struct pt_file *folder =
        pt_env_resolve(env, scratch, pt_path_parent(scratch, path), NULL);
    return folder ? pt_env_find(env, pt_path_join(scratch, folder->entry.path, pt_path_name(path)))
                  : NULL;
}

/* Whether a symlink stands in for a package's file, which lies in the package cache. */
static bool is_soft_linked(const struct pt_env *env, struct pt_arena *scratch,
                           const struct pt_file *link, const struct pt_listed_file *listed)
{
    const char *real =
        listed->type == PT_LISTED_SYMLINK ? NULL : pt_real_path(scratch, link->source);
    if (!real || pt_env_place_of(env, real))
        return false;
    return listed->type == PT_LISTED_FILE || pt_ends_with(link->entry.link, listed->path);
}

static void claim_files(struct pt_env *env, const struct pt_root *root,
                        const struct pt_conda_record *record, const struct pt_package *package)
{
    pt_auto(arena) struct pt_arena *scratch = pt_arena_new();
    pt_each(listed, &record->files) {
        struct pt_file *file = find_listed(env, scratch, root, listed->path);
        if (!file || file->entry.type == PT_ENTRY_FOLDER)
            continue;
        if (file->entry.type == PT_ENTRY_SYMLINK && is_soft_linked(env, scratch, file, listed))
            pt_file_follow(env->arena, file);
        if (!file->package) {
            file->package = package;
            file->entry.package = package->name;
        }
        if (listed->has_claim && file->entry.type == PT_ENTRY_FILE) {
            struct pt_claim *claim = pt_new(env->arena, struct pt_claim);
            *claim = listed->claim;
            claim->next = file->claims;
            file->claims = claim;
        }
    }
    struct pt_file *own = find_listed(env, scratch, root, record->path);
    if (own && record->clean_text &&
        (own->entry.type == PT_ENTRY_FILE || pt_file_follow(env->arena, own)))
        pt_file_set_text(own, pt_strdup(env->arena, record->clean_text));
}

/* An interrupted update can leave two records of one name. */
static const struct pt_package *add_package(struct pt_env *env, const struct pt_package *package)
{
    pt_each(known, &env->packages)
        if ((*known)->kind == PT_PACKAGE_CONDA && pt_equal((*known)->name, package->name))
            return *known;
    pt_auto(json) json_t *json = pt_package_to_json(package);
    struct pt_package *lasting = pt_package_from_json(env->arena, json);
    pt_each(spec, &package->depends)
        pt_push(env->arena, &lasting->depends, pt_strdup(env->arena, *spec));
    pt_push(env->arena, &env->packages, lasting);
    return lasting;
}

bool pt_conda_take(struct pt_env *env, struct pt_filters *filters, struct pt_root *root,
                   const pt_strings *only, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *scratch = pt_arena_new();
    pt_conda_records records = { 0 };
    pt_auto(loop) struct pt_loop *reading =
        pt_conda_records_start(scratch, root->source, &records, err);
    if (!reading)
        return false;
    /* Parsing takes longer than the walk, which goes on meanwhile unless the records guide it. */
    if (only || may_have_stores(scratch, root)) {
        if (!pt_loop_finish(reading, err))
            return false;
        leave_out_stores(env, filters, root, &records);
    }
    if (root->kind != PT_ROOT_ENV)
        leave_out_our_metadata(env, filters, root);
    struct pt_env_walk walk = { root, root->source, root->place, .filters = filters };
    if (only) {
        records = choose(env, scratch, &records, only);
        walk.only = listed_paths(scratch, root, &records);
    }
    if (!pt_env_walk(env, &walk, err))
        return false;
    /* Sort now, while the records are still being parsed. */
    pt_env_sort_files(env);
    if (!pt_loop_finish(reading, err))
        return false;
    pt_each(record, &records)
        claim_files(env, root, record, add_package(env, &record->package));
    return true;
}
