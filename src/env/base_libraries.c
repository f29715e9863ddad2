#include "base_libraries.h"

#include <string.h>

#include "conda.h"
#include "conda_record.h"
#include "linked.h"
#include "ptpack/elf/read.h"
#include "ptpack/env/content.h"
#include "ptpack/loader/tokens.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "walk.h"

struct search {
    struct pt_env *env;
    struct pt_root *base;
    struct pt_arena *arena;
    struct pt_table read;   /* the files whose needs have been looked up */
    struct pt_table wanted; /* all that `missing` has ever held */
    pt_strings missing;     /* paths within the base */
};

static bool travels(const struct search *search, const char *path, const char *below)
{
    if (pt_env_find(search->env, pt_path_join(search->arena, search->base->place, below)))
        return true;
    /* Another root may lie within the base's folder. */
    const char *place = pt_env_place_of(search->env, path);
    return place && !pt_path_below(place, search->base->place);
}

/* Notes the library, and each link on the way to it, that lies in the base and does not travel. */
static void want(struct search *search, const char *library)
{
    struct pt_arena *arena = search->arena;
    pt_strings steps = pt_symlink_steps(arena, library);
    pt_each(path, &steps) {
        const char *below = pt_path_below(*path, search->base->source);
        if (below && !pt_table_get(&search->wanted, below) && !travels(search, *path, below)) {
            pt_table_put(arena, &search->wanted, below, below);
            pt_push(arena, &search->missing, below);
        }
    }
}

static void want_each(struct search *search, pt_strings libraries)
{
    pt_each(library, &libraries)
        want(search, *library);
}

static void look_up_needs(struct search *search, const struct pt_file *file)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct pt_error ignored; /* the scan reports a file that cannot be read */
    pt_auto(fd) int fd = pt_file_open(file, &ignored);
    const struct pt_elf_facts *facts = fd < 0 ? NULL : pt_elf_read_outline(arena, fd);
    if (!facts || facts->defect)
        return;
    /* Python's RPATH follows the file's own, for a library that has no RUNPATH. */
    bool uses_python_rpath = !facts->runpath.text && !pt_elf_is_program(facts, file->source);
    const char *python_rpath = pt_path_join(arena, search->base->source, "lib");
    pt_each(name, &facts->needed) {
        if (pt_is_anchored_path(*name)) {
            want_each(search, pt_copies_by_path(arena, file->source, facts, *name));
            continue;
        }
        bool ends_search;
        want_each(search,
                  pt_copies_on_search_path(arena, file->source, facts, *name, &ends_search));
        if (!ends_search && uses_python_rpath)
            want_each(search, pt_copies_in_folder(arena, python_rpath, *name));
    }
}

static void find_missing(struct search *search)
{
    search->missing.count = 0;
    pt_env_sort_files(search->env);
    pt_each(each, &search->env->files) {
        const struct pt_file *file = *each;
        if (file->entry.type != PT_ENTRY_FILE || !file->source ||
            (!strstr(pt_path_name(file->source), ".so") && !(file->entry.mode & 0111)) ||
            pt_table_get(&search->read, file->source))
            continue;
        pt_table_put(search->arena, &search->read, file->source, file);
        look_up_needs(search, file);
    }
}

static bool take_missing(const struct search *search, struct pt_filters *filters,
                         const struct pt_table *owners, struct pt_error *err)
{
    struct pt_root *base = search->base;
    pt_strings packages = { 0 };
    pt_each(path, &search->missing) {
        const char *owner = pt_table_get(owners, *path);
        if (owner) {
            pt_strings_add(search->arena, &packages, owner);
            continue;
        }
        /* It was installed by hand. */
        struct pt_env_walk walk = { base, pt_path_join(search->arena, base->source, *path),
                                    pt_path_join(search->arena, base->place, *path),
                                    .filters = filters };
        if (!pt_env_walk(search->env, &walk, err))
            return false;
    }
    return !packages.count || pt_conda_take(search->env, filters, base, &packages, err);
}

bool pt_take_base_libraries(struct pt_env *env, struct pt_filters *filters, struct pt_root *base,
                            struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct search search = { .env = env, .base = base, .arena = arena };
    find_missing(&search);
    if (!search.missing.count)
        return true;

    pt_conda_records records = { 0 };
    pt_auto(loop) struct pt_loop *reading =
        pt_conda_records_start(arena, base->source, &records, err);
    if (!reading || !pt_loop_finish(reading, err))
        return false;
    struct pt_table owners = { 0 };
    pt_each(record, &records)
        pt_each(file, &record->files)
            pt_table_put(arena, &owners, file->path, record->package.name);
    /* What is taken has needs of its own. */
    for (; search.missing.count; find_missing(&search))
        if (!take_missing(&search, filters, &owners, err))
            return false;
    return true;
}
