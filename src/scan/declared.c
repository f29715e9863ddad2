#include "declared.h"

#include <stdlib.h>
#include <string.h>

/* The lowest version that one of a spec's alternatives allows: "2.17" for ">=2.17,<3.0.a0". */
static const char *lowest_of_range(struct pt_arena *arena, const char *range)
{
    const char *lowest = NULL;
    pt_strings terms = pt_split(arena, range, ',');
    pt_each(term, &terms) {
        const char *number = *term + strspn(*term, ">=~ ");
        size_t length = strspn(number, "0123456789.");
        while (length && number[length - 1] == '.')
            length--;
        if (length)
            lowest = pt_memdup(arena, number, length);
    }
    return lowest;
}

/* NULL if the spec is on another package, or sets no lower bound. */
static const char *lowest_version(struct pt_arena *arena, const char *spec, const char *name)
{
    if (!pt_starts_with(spec, name) || !strchr(" <>=!~", spec[strlen(name)]))
        return NULL;
    const char *versions = spec + strlen(name);
    versions += strspn(versions, " ");
    /* A build string may follow the versions. */
    versions = pt_memdup(arena, versions, strcspn(versions, " "));
    const char *lowest = NULL;
    pt_strings ranges = pt_split(arena, versions, '|');
    pt_each(range, &ranges) {
        const char *bound = lowest_of_range(arena, *range);
        if (!bound)
            return NULL;
        if (!lowest || pt_version_compare(bound, lowest) < 0)
            lowest = bound;
    }
    return lowest;
}

static uint64_t cpu_level_of(struct pt_arena *arena, const char *spec)
{
    const char *level = lowest_version(arena, spec, "_x86_64-microarch-level");
    const char *archspec = pt_starts_with(spec, "__archspec ") ? strstr(spec, "x86_64_v") : NULL;
    if (archspec)
        level = archspec + strlen("x86_64_v");
    return level ? strtoull(level, NULL, 10) : 0;
}

/* "macOS" for conda's osx-arm64 and for a wheel's cp312-cp312-macosx_11_0_arm64. */
static const char *other_system_of(const struct pt_package *package)
{
    static const struct {
        const char *subdir, *wheel_tag, *name;
    } systems[] = {
        { "osx-*", "*-macosx_*", "macOS" },        { "win-*", "*-win*", "Windows" },
        { "freebsd-*", "*-freebsd_*", "FreeBSD" }, { "*-wasm32", "*_wasm32", "WebAssembly" },
        { "zos-*", "*-os390_*", "z/OS" },
    };
    bool is_conda = package->kind == PT_PACKAGE_CONDA;
    const char *platform = is_conda ? package->subdir : package->build;
    /* One wheel may be for several systems. */
    if (!platform || strstr(platform, "linux"))
        return NULL;
    for (size_t i = 0; i < PT_COUNT(systems); i++)
        if (pt_glob_match(is_conda ? systems[i].subdir : systems[i].wheel_tag, platform))
            return systems[i].name;
    return NULL;
}

static struct pt_declared declared_by(struct pt_arena *arena, const struct pt_package *package)
{
    struct pt_declared declared = { .package = package, .system = other_system_of(package) };
    pt_each(spec, &package->depends) {
        const char *glibc = lowest_version(arena, *spec, "__glibc");
        const char *cuda = lowest_version(arena, *spec, "__cuda");
        if (glibc)
            declared.glibc = glibc;
        if (cuda)
            declared.cuda = cuda;
        /* The solver installs the marker of the laptop's own level, whatever the others need. */
        if (!pt_ends_with(package->name, "-microarch-level"))
            declared.cpu_level = PT_MAX(declared.cpu_level, cpu_level_of(arena, *spec));
    }
    return declared;
}

/* By each package's name: its first ELF file, or else its first file. */
static struct pt_table example_files(const struct pt_env *env)
{
    struct pt_table examples = { 0 };
    const struct pt_package *previous = NULL;
    pt_each(each, &env->files) {
        const struct pt_file *file = *each;
        if (!file->package || (file->package == previous && !file->elf_on_disk))
            continue;
        previous = file->package;
        const struct pt_file *known = pt_table_get(&examples, file->package->name);
        if (!known || (file->elf_on_disk && !known->elf_on_disk))
            pt_table_put(env->arena, &examples, file->package->name, file);
    }
    return examples;
}

void pt_scan_declared(const struct pt_env *env, struct pt_needs *needs)
{
    struct pt_table examples = example_files(env);
    const char *other_system = NULL;
    bool has_linux_package = false;
    pt_each(package, &env->packages) {
        struct pt_declared declared = declared_by(env->arena, *package);
        if ((*package)->kind == PT_PACKAGE_CONDA && declared.system)
            other_system = declared.system;
        has_linux_package |= (*package)->subdir && pt_starts_with((*package)->subdir, "linux-");

        /* A package whose files were all left out asks for nothing. */
        const struct pt_file *example = pt_table_get(&examples, (*package)->name);
        if (example && (declared.system || declared.glibc || declared.cuda || declared.cpu_level)) {
            declared.file = example->entry.path;
            pt_push(env->arena, &needs->declared, declared);
        }
    }
    needs->other_system = env->other_system;
    if (!needs->other_system && !has_linux_package)
        needs->other_system = other_system;
}
