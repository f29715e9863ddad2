#include "traced_data.h"

#include <string.h>
#include <sys/stat.h>

#include "ptpack/env/personal.h"
#include "ptpack/locate/detect.h"
#include "ptpack/platform/caches.h"
#include "ptpack/util/file.h"
#include "ptpack/util/measure.h"
#include "ptpack/util/path.h"
#include "traced_kinds.h"

enum {
    MOST_SIBLINGS = 8, /* more folders side by side are one data set */
    FEW_FILES = 16,    /* are named one by one, to spare the rest of their folder */
    MOST_FILES = 64,   /* can be named in a command at all */
    MOST_EXAMPLES = 3, /* of the files that were read */
};

struct group {
    const char *folder;
    struct pt_cached cached;
    bool is_model;    /* the folder is one, and works only as a whole */
    bool is_personal; /* so are all its files */
    pt_strings files;
};

typedef PT_VEC(struct group *) groups;

struct grouping {
    const struct pt_traced_files *files;
    struct pt_arena *arena;
    const char *home;
    groups all;
    struct pt_table by_key;
    struct pt_table seen;   /* paths of files */
    struct pt_table places; /* those given out */
};

static const char *key_of(struct pt_arena *arena, const struct group *group, const char *folder)
{
    const struct pt_cache *cache = group->cached.cache;
    return pt_format(arena, "%d %s %s", group->is_personal, cache ? cache->name : "", folder);
}

/* The group that is like `like`, begun if there was none. */
static struct group *group_like(struct grouping *grouping, const struct group *like)
{
    const char *key = key_of(grouping->arena, like, like->folder);
    struct group *group = pt_table_get(&grouping->by_key, key);
    if (!group) {
        group = pt_new(grouping->arena, struct group);
        *group = *like;
        group->files = (pt_strings){ 0 };
        pt_table_put(grouping->arena, &grouping->by_key, key, group);
        pt_push(grouping->arena, &grouping->all, group);
    }
    return group;
}

static void add_file(struct grouping *grouping, const struct pt_traced_path *file)
{
    struct pt_arena *arena = grouping->arena;
    /* A cache that has been moved behind a symlink is known by the name that the run used. */
    const char *path = pt_cache_of(arena, file->path).cache ? file->path : file->real;
    path = pt_traced_source(arena, path);
    if (pt_table_get(&grouping->seen, path))
        return;
    pt_table_put(arena, &grouping->seen, path, path);

    struct group like = {
        .folder = pt_path_parent(arena, path),
        .cached = pt_cache_of(arena, path),
    };
    like.is_model =
        like.cached.cache && like.cached.cache->has_models && !pt_equal(like.cached.model, path);
    if (like.is_model) {
        like.folder = like.cached.model;
    } else if (pt_is_personal_file(grouping->home, file->path) ||
               pt_is_personal_file(grouping->home, file->real)) {
        like.is_personal = true;
        like.cached = (struct pt_cached){ 0 };
    }
    struct group *group = group_like(grouping, &like);
    pt_push(arena, &group->files, path);
}

static void add_trace(struct grouping *grouping, const struct pt_trace *trace)
{
    struct pt_table code = { 0 };
    pt_each(library, &trace->libraries)
        pt_table_put(grouping->arena, &code, library->real, library);
    pt_each(program, &trace->programs)
        pt_table_put(grouping->arena, &code, program->real, program);
    pt_each(file, &trace->read) {
        if (!pt_table_get(&code, file->real) &&
            pt_traced_is_outside(grouping->files, trace, file->path, file->real) &&
            !pt_is_system_or_cache_file(grouping->home, file->real) &&
            !pt_traced_is_in_project(trace, file->real))
            add_file(grouping, file);
    }
}

/* Whether the group's files may be told as part of a folder above. */
static bool may_join(const struct grouping *grouping, const struct group *group, const char *above)
{
    const struct pt_cached *cached = &group->cached;
    if (cached->cache && (cached->cache->has_models || !pt_path_below(above, cached->model)))
        return false;
    return !pt_is_mixed_folder(grouping->home, above);
}

static void move_files(struct pt_arena *arena, struct group *from, struct group *to)
{
    pt_each(file, &from->files)
        pt_push(arena, &to->files, *file);
    from->files.count = 0;
}

/* Returns whether any were joined. */
static bool join_siblings(struct grouping *grouping)
{
    struct pt_arena *arena = grouping->arena;
    struct pt_table by_parent = { 0 };
    PT_VEC(groups *) families = { 0 };
    pt_each(group, &grouping->all) {
        const char *parent = pt_path_parent(arena, (*group)->folder);
        if (!(*group)->files.count || !may_join(grouping, *group, parent))
            continue;
        const char *key = key_of(arena, *group, parent);
        groups *family = pt_table_get(&by_parent, key);
        if (!family) {
            family = pt_new(arena, groups);
            pt_table_put(arena, &by_parent, key, family);
            pt_push(arena, &families, family);
        }
        pt_push(arena, family, *group);
    }
    bool joined = false;
    pt_each(family, &families) {
        if ((*family)->count <= MOST_SIBLINGS)
            continue;
        struct group like = *(*family)->items[0];
        like.folder = pt_path_parent(arena, like.folder);
        struct group *parent = group_like(grouping, &like);
        pt_each(child, *family)
            move_files(arena, *child, parent);
        joined = true;
    }
    return joined;
}

static void join_nested(struct grouping *grouping)
{
    struct pt_arena *arena = grouping->arena;
    pt_each(group, &grouping->all) {
        struct group *outermost = NULL;
        for (const char *above = pt_path_parent(arena, (*group)->folder);
             may_join(grouping, *group, above); above = pt_path_parent(arena, above)) {
            struct group *other = pt_table_get(&grouping->by_key, key_of(arena, *group, above));
            if (other && other->files.count)
                outermost = other;
        }
        if (outermost)
            move_files(arena, *group, outermost);
    }
}

struct totals {
    const char *home;
    struct pt_measure measure;
    bool is_unfit; /* it holds something personal, or what cannot be read, or too much */
};

static bool counts_as_data(void *context, const char *path, mode_t mode)
{
    struct totals *totals = context;
    if (pt_equal(pt_path_name(path), ".git"))
        return false;
    if (S_ISDIR(mode))
        return !totals->is_unfit;
    totals->is_unfit |= pt_is_personal_file(totals->home, path);
    return S_ISREG(mode);
}

static struct totals totals_of(const struct grouping *grouping, const struct group *group)
{
    struct totals totals = { .home = grouping->home };
    /* With the slash, a symlink to the folder will do. */
    const char *folder = pt_format(grouping->arena, "%s/", group->folder);
    const struct pt_measure measure = pt_measure_tree(folder, counts_as_data, &totals);
    totals.measure = measure;
    totals.is_unfit |= measure.is_partial || !pt_is_folder(folder);
    return totals;
}

static bool holds_a_root(const struct pt_env *env, const char *folder)
{
    pt_each(root, &env->roots)
        if ((*root)->kind != PT_ROOT_VENDORED && pt_path_below((*root)->source, folder))
            return true;
    return false;
}

/* Sets the folder's size if it is to be taken whole. */
static bool takes_folder(const struct grouping *grouping, const struct group *group,
                         struct pt_outside_data *data)
{
    const struct pt_cache *cache = group->cached.cache;
    if (cache && !group->is_model &&
        (cache->has_models || pt_equal(group->folder, group->cached.top)))
        return false;
    if (pt_is_mixed_folder(grouping->home, group->folder) ||
        holds_a_root(grouping->files->env, group->folder))
        return false;
    const struct totals totals = totals_of(grouping, group);
    if (totals.is_unfit)
        return false;
    /* The unread files of a cache are other models, and so may be those of a far larger folder. */
    bool has_others = cache ? totals.measure.files > group->files.count
                            : totals.measure.size / 10 > data->size + 10 * PT_MIB;
    if (!group->is_model && has_others && group->files.count <= FEW_FILES)
        return false;
    data->size = totals.measure.size;
    return true;
}

static const char *place_for(struct grouping *grouping, const struct group *group)
{
    struct pt_arena *arena = grouping->arena;
    if (group->cached.cache)
        return pt_path_join(arena, group->cached.cache->place,
                            pt_path_below(group->folder, group->cached.top));
    const char *name = pt_path_name(group->folder);
    name += strspn(name, ".");
    if (!*name || pt_is_mixed_folder(grouping->home, group->folder))
        name = "data";
    const char *place = pt_path_join(arena, "opt", name);
    for (unsigned number = 2;
         pt_table_get(&grouping->places, place) || pt_env_find(grouping->files->env, place);
         number++)
        place = pt_format(arena, "opt/%s-%u", name, number);
    pt_table_put(arena, &grouping->places, place, place);
    return place;
}

static struct pt_outside_data describe(struct grouping *grouping, struct group *group)
{
    struct pt_arena *arena = grouping->arena;
    struct pt_outside_data data = {
        .folder = group->folder,
        .cache = group->cached.cache ? group->cached.cache->name : NULL,
        .count = group->files.count,
        .is_personal = group->is_personal,
    };
    pt_strings present = { 0 };
    pt_strings_sort(&group->files);
    pt_each(path, &group->files) {
        const char *name = pt_path_below(*path, group->folder);
        if (data.examples.count < MOST_EXAMPLES)
            pt_push(arena, &data.examples, name);
        struct stat status;
        if (stat(*path, &status) < 0)
            continue;
        data.size += (uint64_t)status.st_size;
        if (!pt_is_personal_file(grouping->home, *path))
            pt_push(arena, &present, name);
    }
    if (group->is_personal || !present.count)
        return data;
    data.is_whole = takes_folder(grouping, group, &data);
    if (!data.is_whole && present.count > MOST_FILES)
        return data;
    data.place = place_for(grouping, group);
    if (!data.is_whole)
        data.files = present;
    return data;
}

static bool holds_code(const struct pt_trace *trace, const char *folder)
{
    pt_each(program, &trace->programs)
        if (pt_path_below(program->real, folder))
            return true;
    pt_each(library, &trace->libraries)
        if (pt_path_below(library->real, folder))
            return true;
    return false;
}

/* A program that lists a system, hidden or mixed folder seeks settings there, and not data. */
static bool may_hold_data(const struct grouping *grouping, const struct pt_trace *trace,
                          const struct pt_traced_path *folder)
{
    const char *real = folder->real;
    const char *in_home = grouping->home ? pt_path_below(real, grouping->home) : NULL;
    return pt_traced_is_outside(grouping->files, trace, folder->path, real) &&
           !pt_traced_is_in_project(trace, real) && !pt_path_below(trace->folder, real) &&
           !pt_is_system_or_cache_file(grouping->home, pt_format(grouping->arena, "%s/", real)) &&
           !(in_home && *in_home == '.') && !pt_is_mixed_folder(grouping->home, real) &&
           !holds_a_root(grouping->files->env, real) && !pt_cache_of(grouping->arena, real).cache;
}

static bool is_told(const pt_outside_folders *folders, const char *folder)
{
    pt_each(data, folders)
        if (pt_path_below(data->folder, folder) ||
            ((data->is_whole || !data->count) && pt_path_below(folder, data->folder)))
            return true;
    return false;
}

static bool holds_only_output(struct pt_arena *arena, const struct pt_table *written,
                              const char *folder)
{
    if (pt_table_get(written, folder))
        return true;
    pt_strings names = pt_list_folder(arena, AT_FDCWD, folder);
    pt_each(name, &names)
        if (!pt_table_get(written, pt_path_join(arena, folder, *name)))
            return false;
    return true;
}

/* Folders in which the runs read nothing, but whose names they went by, as a glob does. */
static void add_listed(struct grouping *grouping, const struct pt_traces *traces,
                       pt_outside_folders *folders)
{
    struct pt_arena *arena = grouping->arena;
    pt_strings listed = { 0 };
    pt_each(trace, &traces->all) {
        const struct pt_table written = pt_written_by(arena, *trace);
        pt_each(folder, &(*trace)->listed)
            if (may_hold_data(grouping, *trace, folder) && !holds_code(*trace, folder->real) &&
                !holds_only_output(arena, &written, folder->real))
                pt_push(arena, &listed, folder->real);
    }
    pt_strings_sort(&listed);
    pt_each(folder, &listed) {
        if (is_told(folders, *folder))
            continue;
        const struct group group = { .folder = *folder };
        const struct totals totals = totals_of(grouping, &group);
        if (!totals.measure.entries)
            continue;
        *pt_append(arena, folders) = (struct pt_outside_data){
            .folder = *folder,
            .size = totals.measure.size,
            .is_whole = !totals.is_unfit,
            .place = totals.is_unfit ? NULL : place_for(grouping, &group),
        };
    }
}

pt_outside_folders pt_outside_data_of(const struct pt_traced_files *files,
                                      const struct pt_traces *traces)
{
    struct pt_arena *arena = files->env->arena;
    struct grouping grouping = { .files = files, .arena = arena, .home = pt_real_home(arena) };
    pt_each(trace, &traces->all)
        add_trace(&grouping, *trace);
    for (bool joined = true; joined;)
        joined = join_siblings(&grouping);
    join_nested(&grouping);

    pt_outside_folders folders = { 0 };
    pt_each(group, &grouping.all)
        if ((*group)->files.count)
            pt_push(arena, &folders, describe(&grouping, *group));
    add_listed(&grouping, traces, &folders);
    return folders;
}

void pt_note_unfound_caches(const struct pt_traced_files *files, const struct pt_traces *traces,
                            const pt_strings *variables, pt_outside_folders *folders)
{
    struct pt_arena *arena = files->env->arena;
    pt_strings told = { 0 };
    pt_each(trace, &traces->all) {
        pt_each(read, &(*trace)->read) {
            const struct pt_file *file = pt_traced_file(files, read->path, read->real);
            if (!file || !file->root || file->root->kind != PT_ROOT_ADDED ||
                pt_traced_is_in_project(*trace, read->real) ||
                pt_variables_lead_to(variables, file))
                continue;
            const struct pt_cached cached = pt_cache_of(arena, read->path);
            if (!cached.cache || pt_strings_contain(&told, cached.top))
                continue;
            pt_push(arena, &told, cached.top);
            bool is_in_place = pt_path_below(file->entry.path, cached.cache->place) != NULL;
            *pt_append(arena, folders) = (struct pt_outside_data){
                .folder = cached.top,
                .cache = cached.cache->name,
                .is_added = true,
                .place = is_in_place ? cached.cache->place : NULL,
            };
        }
    }
}
