#include "missed.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ptpack/env/personal.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "ptpack/util/process.h"

enum {
    MOST_SHOWN = 30,
};

/* What Python, the loader and libc look for in every run, and do without. */
// clang-format off
static const char *const routine_lookups[] = {
    "*/__pycache__", "*/__pycache__/*", "*/pyvenv.cfg", "*/pybuilddir.txt", "*._pth",
    "*/lib/python3*.zip", "*/.python_history", "*inputrc",
    "*/.terminfo", "*/glibc-hwcaps*", "/etc/ld.so.*", "/etc/localtime", "/etc/nsswitch.conf",
    "/etc/resolv.conf", "/etc/host.conf", "/etc/gai.conf", "/usr/lib*/locale*",
    "/usr/share/locale*", "/usr/lib*/gconv*", "/dev/*", "/proc/*", "/sys/*", "/run/*", "/var/run/*",
};
// clang-format on

struct search {
    struct pt_arena *arena;
    const struct pt_layout *layout;
    const struct pt_system *laptop;
    pt_strings program_folders; /* the sandbox's PATH */
    struct pt_table libraries;  /* the names of those that were loaded */
    struct pt_table programs;   /* likewise, started */
};

static bool is_routine(const char *place)
{
    return pt_any_glob_matches(routine_lookups, PT_COUNT(routine_lookups), place);
}

static bool sandbox_has_program(const struct search *search, const char *name)
{
    struct pt_arena *arena = search->arena;
    return pt_table_get(&search->programs, name) ||
           pt_is_file(pt_format(arena, "%s/bin/%s", search->layout->tree, name));
}

/* Where the laptop's PATH finds it; NULL if nowhere, or if the sandbox has one of that name. */
static const char *laptop_program(const struct search *search, const char *name)
{
    const char *path = pt_find_tool(search->arena, name);
    if (!path || pt_system_has_program(search->layout->options.system, name))
        return NULL;
    return pt_absolute_path(search->arena, path);
}

/* What the same lookup finds on the laptop; NULL if nothing, or if the run found it elsewhere. */
static const char *on_laptop(const struct search *search, const char *place)
{
    struct pt_arena *arena = search->arena;
    const char *name = pt_path_name(place), *folder = pt_path_parent(arena, place);
    bool is_program = pt_strings_contain(&search->program_folders, folder);
    if (is_routine(place) || pt_table_get(&search->libraries, name) ||
        (is_program && sandbox_has_program(search, name)))
        return NULL;
    if (pt_is_default_folder(arena, folder) && strstr(name, ".so"))
        return pt_system_find_library(search->laptop, getenv("LD_LIBRARY_PATH"), name);
    const char *path = is_program ? laptop_program(search, name) : NULL;
    if (!path)
        path = pt_layout_map_back(search->layout, place);
    return access(path, F_OK) == 0 && !pt_is_default_folder(arena, path) ? path : NULL;
}

static bool holds_another(const pt_strings *paths, const char *folder)
{
    pt_each(path, paths)
        if (*path != folder && pt_path_below(*path, folder))
            return true;
    return false;
}

static pt_strings find_missed(const struct pt_layout *layout, const struct pt_traced_run *run)
{
    struct pt_arena *arena = layout->arena;
    struct search search = {
        .arena = arena,
        .layout = layout,
        .laptop = pt_system_open(arena, "/"),
        .program_folders = pt_split(arena, PT_SANDBOX_PREFIX "/bin:" PT_USUAL_PATH, ':'),
    };
    pt_each(library, &run->trace.libraries)
        pt_table_put(arena, &search.libraries, pt_path_name(library->path), library);
    pt_each(program, &run->trace.programs)
        pt_table_put(arena, &search.programs, pt_path_name(program->path), program);

    pt_strings paths = { 0 }, innermost = { 0 };
    pt_each(place, &run->missing) {
        const char *path = on_laptop(&search, *place);
        if (path)
            pt_strings_add(arena, &paths, path);
    }
    pt_each(path, &paths)
        if (!pt_is_folder(*path) || !holds_another(&paths, *path))
            pt_push(arena, &innermost, *path);
    return innermost;
}

static bool is_secret(const char *path)
{
    return pt_is_secret_file(path) || strstr(path, "/.ssh/") || pt_ends_with(path, "/.ssh");
}

void pt_print_missed(const struct pt_layout *layout, const struct pt_traced_run *run)
{
    struct pt_arena *arena = layout->arena;
    pt_strings missed = find_missed(layout, run), paths = { 0 }, secrets = { 0 };
    pt_each(path, &missed)
        pt_push(arena, is_secret(*path) ? &secrets : &paths, *path);
    if (paths.count) {
        pt_warn("the command failed, and looked in vain for what this machine has:");
        /* The last lookups are the likeliest cause. */
        size_t first = paths.count > MOST_SHOWN ? paths.count - MOST_SHOWN : 0;
        if (first)
            fprintf(stderr, "  %zu earlier path%s, then\n", first, pt_plural(first));
        for (size_t i = first; i < paths.count; i++)
            fprintf(stderr, "  %s\n", pt_printable(arena, paths.items[i]));
        pt_say("Pack a library with --vendor=NAME, and data or a program with --add and --env; "
               "`ptpack trace` works these out. Show what the cluster has with --bind.");
    }
    if (secrets.count)
        pt_note("the command looked for keys or tokens, which belong in no bundle: %s",
                pt_name_some(arena, &secrets));
    pt_strings addresses = { 0 };
    pt_each(contact, &run->trace.contacts)
        pt_strings_add(arena, &addresses, contact->address);
    if (addresses.count)
        pt_note("there is no network here, and the command tried to reach %s",
                pt_name_some(arena, &addresses));
}
