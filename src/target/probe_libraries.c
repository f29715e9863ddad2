/* The libraries that this host's loader would find. */
#include <stdlib.h>
#include <string.h>

#include "ptpack/elf/read.h"
#include "ptpack/platform/releases.h"
#include "ptpack/system/loader_cache.h"
#include "ptpack/target/probe.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "questions.h"

struct search {
    struct pt_arena *arena;
    const char *arch;
    struct pt_loader_cache cache;
    pt_strings folders;
    const pt_strings *asked; /* whose symbols are read, beside glibc's; may be NULL */
    struct pt_table seen;    /* names */
    pt_strings queue;        /* the same, in order */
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
    pt_auto(fd) int fd = pt_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    const struct pt_elf_facts *facts = fd < 0 ? NULL : pt_elf_read_outline(search->arena, fd);
    if (!facts || facts->defect || !pt_equal(pt_elf_arch(facts), search->arch))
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
    if ((is_asked || pt_glibc_owns(name)) && !pt_elf_each_export(fd, add_symbol, &list))
        library->symbols.count = 0;
    pt_strings_sort(&library->symbols);
    return true;
}

static bool find_library(const struct search *search, const char *name,
                         struct pt_target_library *library)
{
    const char *cached = pt_table_get(&search->cache.paths, name);
    if (cached && read_library(search, name, cached, library))
        return true;
    pt_each(folder, &search->folders)
        if (read_library(search, name, pt_path_join(search->arena, *folder, name), library))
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

static pt_strings all_names(const struct search *search)
{
    pt_strings all = search->cache.names;
    pt_each(folder, &search->folders) {
        pt_strings files = pt_list_folder(search->arena, AT_FDCWD, *folder);
        pt_each(file, &files)
            if (strstr(*file, ".so"))
                pt_push(search->arena, &all, *file);
    }
    pt_strings_sort(&all);
    return all;
}

/* Those built into the loader: Debian's, musl's, or everyone else's. */
static pt_strings default_folders(struct pt_arena *arena, const struct pt_target *host)
{
    const char *multiarch = pt_format(arena, "/lib/%s-linux-gnu",
                                      pt_equal(host->arch, "ppc64le") ? "powerpc64le" : host->arch);
    const char *folders = "/lib64:/usr/lib64";
    if (pt_is_file(pt_path_join(arena, multiarch, "libc.so.6")))
        folders = pt_format(arena, "%s:/usr%s:/lib:/usr/lib", multiarch, multiarch);
    else if (!pt_is_file("/lib64/libc.so.6") && !pt_is_file("/usr/lib64/libc.so.6"))
        folders = "/lib:/usr/local/lib:/usr/lib";
    return pt_split(arena, folders, ':');
}

/* The rest of the string that starts with `words` in a file, or NULL. */
static const char *find_words(struct pt_arena *arena, const char *path, const char *words)
{
    pt_auto(buffer) struct pt_buffer file = { 0 };
    struct pt_error ignored;
    const char *at = pt_read_file(AT_FDCWD, path, 64 * PT_MIB, &file, &ignored) && file.size
                         ? memmem(file.bytes, file.size, words, strlen(words))
                         : NULL;
    return at ? pt_strdup(arena, at + strlen(words)) : NULL;
}

/* From the banner, as some releases add no version name and backports add later ones. */
static const char *glibc_release(struct pt_arena *arena, const struct pt_target_library *libc)
{
    const char *minor = find_words(arena, libc->path, "release version 2.");
    if (!minor)
        return pt_highest_version(&libc->versions, "GLIBC_");
    return pt_format(arena, "2.%.*s", (int)strspn(minor, "0123456789"), minor);
}

/* Only the strict loaders have this complaint. */
static bool has_lenient_loader(struct pt_arena *arena, const char *arch)
{
    const char *loader = pt_standard_loader(arch);
    return loader && pt_is_file(loader) && !find_words(arena, loader, "with link time reference");
}

static const char *highest_in(const struct pt_target *host, const char *soname, const char *family)
{
    const struct pt_target_library *library = pt_target_library_find(&host->libraries, soname);
    return library ? pt_highest_version(&library->versions, family) : NULL;
}

static void sum_up(struct pt_arena *arena, struct pt_target *host)
{
    struct pt_target_library *libc = pt_target_library_find(&host->libraries, "libc.so.6");
    if (libc)
        host->glibc = libc->release = glibc_release(arena, libc);
    host->lenient_loader = libc && has_lenient_loader(arena, host->arch);
    host->is_musl =
        !host->glibc && pt_is_file(pt_format(arena, "/lib/ld-musl-%s.so.1", host->arch));
    host->glibcxx = highest_in(host, "libstdc++.so.6", "GLIBCXX_");
    host->cxxabi = highest_in(host, "libstdc++.so.6", "CXXABI_");
    host->libgcc = highest_in(host, "libgcc_s.so.1", "GCC_");
}

void pt_probe_libraries(struct pt_arena *arena, const pt_strings *names, struct pt_target *host)
{
    struct search search = {
        .arena = arena,
        .arch = host->arch,
        .cache = pt_loader_cache_load(arena, host->arch),
        .folders = default_folders(arena, host),
        .asked = names,
    };
    /* These come first, as most questions are about them. */
    pt_strings basics = pt_glibc_libraries(arena);
    pt_push(arena, &basics, "libstdc++.so.6");
    pt_push(arena, &basics, "libgcc_s.so.1");
    enqueue(&search, &basics);
    pt_strings wanted = names ? *names : all_names(&search);
    enqueue(&search, &wanted);
    find_queued(&search, &host->libraries);
    sum_up(arena, host);
}

void pt_probe_library_path(struct pt_arena *arena, const pt_strings *names, struct pt_target *host)
{
    const char *value = getenv("LD_LIBRARY_PATH");
    if (!value || !*value)
        return;
    /* The loader takes `;` for `:`, and an empty element for the current folder. */
    pt_strings pieces = pt_split(arena, value, ';');
    struct search search = {
        .arena = arena,
        .arch = host->arch,
        .folders = pt_split(arena, pt_join(arena, &pieces, ":"), ':'),
    };
    enqueue(&search, names);
    find_queued(&search, &host->library_path);
}

void pt_probe_private_copies(struct pt_arena *arena, const struct pt_needs *needs,
                             const struct pt_placement *placement, struct pt_target *host)
{
    const struct search search = { .arena = arena, .arch = host->arch };
    struct pt_questions questions = pt_needs_questions(arena, needs);
    pt_each(path, &questions.copies) {
        struct pt_target_library library;
        if (read_library(&search, *path, pt_placement_map_path(arena, placement, *path), &library))
            pt_push(arena, &host->private_copies, library);
    }
}
