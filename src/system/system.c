/* What a system's loader knows by itself, and which libc the system has. */
#include "ptpack/system/system.h"

#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>

#include "ptpack/elf/read.h"
#include "ptpack/platform/releases.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

#define FILE_LIMIT (64 * PT_MIB)

/* False if it is missing, unreadable or empty. */
static bool read_whole(const struct pt_system *system, const char *path, struct pt_buffer *content)
{
    struct pt_error ignored;
    return pt_system_has_file(system, path) &&
           pt_read_file(AT_FDCWD, pt_system_path(system, path), FILE_LIMIT, content, &ignored) &&
           content->size > 0;
}

const char *pt_libc_release(struct pt_arena *arena, const struct pt_buffer *libc)
{
    static const char words[] = "release version 2.";
    const char *found = libc->size ? memmem(libc->bytes, libc->size, words, strlen(words)) : NULL;
    if (!found)
        return NULL;
    const char *minor = found + strlen(words);
    return pt_format(arena, "2.%.*s", (int)strspn(minor, "0123456789"), minor);
}

bool pt_is_lenient_loader(const struct pt_buffer *loader)
{
    /* Only the strict loaders have this complaint. */
    static const char words[] = "with link time reference";
    return loader->size && !memmem(loader->bytes, loader->size, words, strlen(words));
}

static bool has_musl(const struct pt_system *system, const char *arch)
{
    return pt_system_has_file(system, pt_format(system->arena, "/lib/ld-musl-%s.so.1", arch));
}

static const char *find_arch(const struct pt_system *system, const char *preferred)
{
    const char *loader = preferred ? pt_standard_loader(preferred) : NULL;
    if (loader && pt_system_has_file(system, loader))
        return preferred;
    if (pt_equal(system->root, "/")) {
        struct utsname kernel = { 0 };
        uname(&kernel);
        return pt_strdup(system->arena, kernel.machine);
    }
    for (const struct pt_glibc_library *library = pt_glibc_libraries; library->soname; library++)
        if (library->kind == PT_GLIBC_LOADER && pt_system_has_file(system, library->path))
            return library->arch;
    for (const struct pt_glibc_library *library = pt_glibc_libraries; library->soname; library++)
        if (library->kind == PT_GLIBC_LOADER && has_musl(system, library->arch))
            return library->arch;
    return NULL;
}

/* Debian's, Red Hat's and SUSE's, musl's, or else those of a plain build of glibc. */
static pt_strings find_default_folders(const struct pt_system *system)
{
    struct pt_arena *arena = system->arena;
    const char *cpu = pt_equal(system->arch, "ppc64le") ? "powerpc64le" : system->arch;
    const char *multiarch = pt_format(arena, "/lib/%s-linux-gnu", cpu);
    const char *folders = "/lib:/usr/lib";
    if (pt_system_has_file(system, pt_path_join(arena, multiarch, "libc.so.6")))
        folders = pt_format(arena, "%s:/usr%s:/lib:/usr/lib", multiarch, multiarch);
    else if (pt_system_has_file(system, "/lib64/libc.so.6") ||
             pt_system_has_file(system, "/usr/lib64/libc.so.6"))
        folders = "/lib64:/usr/lib64";
    else if (has_musl(system, system->arch))
        folders = "/lib:/usr/local/lib:/usr/lib";
    return pt_split(arena, folders, ':');
}

static void find_glibc(struct pt_system *system)
{
    pt_strings paths = pt_system_default_paths(system, system->arena, "libc.so.6");
    pt_each(path, &paths) {
        const struct pt_elf_facts *libc = pt_system_read_elf(system, *path);
        if (!libc || libc->defect || pt_elf_is_foreign(libc, system->arch))
            continue;
        system->libc_path = *path;
        system->glibc_cpu_level = libc->gates.cpu_level;
        system->glibc_kernel = libc->minimum_kernel;
        pt_auto(buffer) struct pt_buffer bytes = { 0 };
        system->glibc =
            read_whole(system, *path, &bytes) ? pt_libc_release(system->arena, &bytes) : NULL;
        if (!system->glibc)
            system->glibc = pt_highest_version(&libc->defined_versions, "GLIBC_");
        return;
    }
}

struct pt_system *pt_system_open(struct pt_arena *arena, const char *root)
{
    return pt_system_open_for(arena, root, NULL);
}

struct pt_system *pt_system_open_for(struct pt_arena *arena, const char *root, const char *arch)
{
    struct pt_system *system = pt_new(arena, struct pt_system);
    *system =
        (struct pt_system){ .arena = arena, .root = root, .locale_folder = "/usr/lib/locale" };
    system->arch = find_arch(system, arch);
    if (!system->arch)
        return system;

    pt_auto(buffer) struct pt_buffer cache = { 0 };
    if (read_whole(system, "/etc/ld.so.cache", &cache))
        system->cache = pt_loader_cache_parse(arena, cache.bytes, cache.size, system->arch);
    system->default_folders = find_default_folders(system);
    find_glibc(system);
    system->is_musl = !system->glibc && has_musl(system, system->arch);
    return system;
}

static pt_strings own_default_paths(const struct pt_system *system, struct pt_arena *arena,
                                    const char *name)
{
    pt_strings paths = { 0 };
    const char *cached = pt_table_get(&system->cache.paths, name);
    if (cached)
        pt_push(arena, &paths, cached);
    pt_each(folder, &system->default_folders)
        pt_push(arena, &paths, pt_path_join(arena, *folder, name));
    return paths;
}

pt_strings pt_system_default_paths(const struct pt_system *system, struct pt_arena *arena,
                                   const char *name)
{
    pt_strings overlaid = { 0 };
    if (system->overlay) {
        pt_strings paths = own_default_paths(system->overlay, arena, name);
        pt_each(path, &paths)
            if (pt_system_is_overlaid(system, *path))
                pt_push(arena, &overlaid, *path);
    }
    return overlaid.count ? overlaid : own_default_paths(system, arena, name);
}

const char *pt_system_find_library(const struct pt_system *system, const char *library_path,
                                   const char *name)
{
    struct pt_arena *arena = system->arena;
    pt_strings paths = pt_library_path_folders(arena, library_path);
    pt_each(path, &paths)
        *path = pt_absolute_path(arena, pt_path_join(arena, *path, name));
    pt_strings defaults = pt_system_default_paths(system, arena, name);
    pt_each(path, &defaults)
        pt_push(arena, &paths, *path);
    pt_each(path, &paths) {
        pt_auto(fd) int fd = pt_system_open_file(system, *path);
        if (fd < 0)
            continue;
        const struct pt_elf_facts *facts = pt_elf_read_outline(arena, fd);
        if (!facts || facts->defect || !pt_elf_is_foreign(facts, system->arch))
            return *path;
    }
    return NULL;
}

pt_strings pt_system_library_names(const struct pt_system *system)
{
    pt_strings names = { 0 };
    pt_each(name, &system->cache.names)
        pt_push(system->arena, &names, *name);
    pt_each(folder, &system->default_folders) {
        pt_strings files = pt_list_folder(system->arena, AT_FDCWD, pt_system_path(system, *folder));
        pt_each(file, &files)
            if (strstr(*file, ".so"))
                pt_push(system->arena, &names, *file);
    }
    pt_strings_sort(&names);
    return names;
}

pt_strings pt_library_path_folders(struct pt_arena *arena, const char *value)
{
    if (!value || !*value)
        return (pt_strings){ 0 };
    /* The loader takes `;` for `:`. */
    pt_strings pieces = pt_split(arena, value, ';');
    return pt_split(arena, pt_join(arena, &pieces, ":"), ':');
}

bool pt_system_has_lenient_loader(const struct pt_system *system)
{
    const char *loader = pt_standard_loader(system->arch);
    pt_auto(buffer) struct pt_buffer bytes = { 0 };
    return system->glibc && loader && read_whole(system, loader, &bytes) &&
           pt_is_lenient_loader(&bytes);
}
