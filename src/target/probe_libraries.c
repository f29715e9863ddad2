/* The libraries that this host's loader would find. */
#include <string.h>

#include "probe_parts.h"
#include "ptpack/elf/read.h"
#include "ptpack/platform/releases.h"
#include "ptpack/system/system.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "questions.h"

struct search {
    struct pt_arena *arena;
    const struct pt_system *system;
    struct pt_host_search *variable; /* for LD_LIBRARY_PATH; NULL for the system's folders */
    const pt_strings *asked;         /* whose symbols are read, beside glibc's; may be NULL */
    struct pt_table seen;            /* names */
    pt_strings queue;                /* the same, in order */
};

struct symbol_list {
    struct pt_arena *arena;
    pt_strings *symbols;
};

static void add_symbol(void *context, const char *name, const char *version, bool is_default)
{
    (void)is_default;
    const struct symbol_list *list = context;
    char *symbol = pt_alloc(list->arena, strlen(name) + (version ? strlen(version) : 0) + 2);
    stpcpy(stpcpy(stpcpy(symbol, name), "@"), version ? version : "");
    pt_push(list->arena, list->symbols, symbol);
}

/* False unless the file is an intact library for this host. */
static bool read_library(const struct search *search, const char *name, const char *path,
                         struct pt_target_library *library)
{
    pt_auto(fd) int fd = pt_system_open_file(search->system, path);
    const struct pt_elf_facts *facts = fd < 0 ? NULL : pt_elf_read_outline(search->arena, fd);
    if (!facts || facts->defect || pt_elf_is_foreign(facts, search->system->arch))
        return false;
    *library = (struct pt_target_library){
        .soname = name,
        .path = path,
        .is_read = true,
        .lacks_version_table = !facts->has_version_table,
        .versions = facts->defined_versions,
        .needed = facts->needed,
    };
    struct symbol_list list = { search->arena, &library->symbols };
    bool is_asked = search->asked && pt_strings_contain(search->asked, name);
    if ((is_asked || pt_has_glibc_versions(name)) && !pt_elf_each_export(fd, add_symbol, &list))
        library->symbols.count = 0;
    pt_strings_sort(&library->symbols);
    return true;
}

static bool find_library(const struct search *search, const char *name,
                         struct pt_target_library *library)
{
    if (search->variable) {
        const struct pt_host_file *file = pt_host_search_variable(search->variable, name);
        return file && !file->object && read_library(search, name, file->location, library);
    }
    pt_strings paths = pt_system_default_paths(search->system, search->arena, name);
    pt_each(path, &paths)
        if (read_library(search, name, *path, library))
            return true;
    return false;
}

static void enqueue(struct search *search, const pt_strings *names)
{
    pt_each(name, names) {
        if (strchr(*name, '/') || pt_table_get(&search->seen, *name))
            continue;
        pt_table_put(search->arena, &search->seen, *name, *name);
        pt_push(search->arena, &search->queue, *name);
    }
}

static void find_queued(struct search *search, pt_target_libraries *found)
{
    for (size_t i = 0; i < search->queue.count; i++) {
        struct pt_target_library library;
        if (find_library(search, search->queue.items[i], &library)) {
            pt_push(search->arena, found, library);
            enqueue(search, &library.needed);
        }
    }
}

static const char *highest_in(const struct pt_target *host, const char *soname, const char *family)
{
    const struct pt_target_library *library = pt_target_library_find(&host->libraries, soname);
    return library ? pt_highest_version(&library->versions, family) : NULL;
}

void pt_probe_libraries(const struct pt_system *system, const pt_strings *names,
                        struct pt_target *host)
{
    struct pt_arena *arena = system->arena;
    struct search search = { .arena = arena, .system = system, .asked = names };

    /* These come first, as most questions are about them. */
    pt_strings basics = { 0 };
    for (const struct pt_glibc_library *library = pt_glibc_libraries; library->soname; library++)
        if (pt_has_glibc_versions(library->soname))
            pt_push(arena, &basics, library->soname);
    pt_push(arena, &basics, "libstdc++.so.6");
    pt_push(arena, &basics, "libgcc_s.so.1");
    enqueue(&search, &basics);
    pt_strings wanted = names ? *names : pt_system_library_names(system);
    enqueue(&search, &wanted);
    find_queued(&search, &host->libraries);

    struct pt_target_library *libc = pt_target_library_find(&host->libraries, "libc.so.6");
    if (libc)
        libc->release = system->glibc;
    host->glibcxx = highest_in(host, "libstdc++.so.6", "GLIBCXX_");
    host->cxxabi = highest_in(host, "libstdc++.so.6", "CXXABI_");
    host->libgcc = highest_in(host, "libgcc_s.so.1", "GCC_");
}

void pt_probe_library_path(struct pt_host_search *host_search, struct pt_target *host)
{
    struct pt_arena *arena = host_search->arena;
    const pt_strings names = pt_needs_questions(arena, host_search->needs).libraries;
    struct search search = {
        .arena = arena, .system = host_search->system, .variable = host_search, .asked = &names
    };
    enqueue(&search, &names);
    find_queued(&search, &host->library_path);
}

void pt_probe_private_copies(const struct pt_system *system, const struct pt_needs *needs,
                             struct pt_target *host)
{
    struct pt_arena *arena = system->arena;
    struct pt_questions questions = pt_needs_questions(arena, needs);
    const struct search search = { .arena = arena, .system = system, .asked = &questions.copies };
    pt_each(path, &questions.copies) {
        struct pt_target_library library;
        const char *here = pt_placement_map_path(arena, &host->placement, *path);
        if (read_library(&search, *path, here, &library))
            pt_push(arena, &host->private_copies, library);
    }
}
