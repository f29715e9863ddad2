#include "declared.h"

#include <stdlib.h>
#include <string.h>

#include "ptpack/format/spec.h"

/* What a spec says after its name. Either may be empty. */
struct constraint {
    const char *versions;
    const char *build;
};

/* The value of `key` in brackets such as [version=">=3",build=x], or NULL. */
static const char *bracketed(struct pt_arena *arena, const char *brackets, const char *key)
{
    const char *value = strstr(brackets, key);
    if (!value)
        return NULL;
    value += strlen(key);
    if (*value == '"' || *value == '\'')
        return pt_memdup(arena, value + 1, strcspn(value + 1, "\"'"));
    return pt_memdup(arena, value, strcspn(value, ",]"));
}

/* ">= 3, < 5 x" becomes ">=3,<5 x", and "=3=x" "=3 x". */
static char *with_one_space(struct pt_arena *arena, const char *text)
{
    char *tight = pt_strdup(arena, text), *to = tight;
    for (const char *at = text; *at; at++) {
        bool follows_operator = to == tight || strchr("<>=!~,| ", to[-1]);
        if (*at == '=' && !follows_operator)
            *to++ = ' ';
        else if (*at != ' ' || !(follows_operator || strchr(",|", at[1])))
            *to++ = *at;
    }
    *to = '\0';
    return tight;
}

static struct constraint constraint_of(struct pt_arena *arena, const char *text)
{
    const char *brackets = strchrnul(text, '[');
    pt_strings words = pt_split(
        arena, with_one_space(arena, pt_memdup(arena, text, (size_t)(brackets - text))), ' ');
    const char *versions = bracketed(arena, brackets, "version=");
    const char *build = bracketed(arena, brackets, "build=");
    if (!versions)
        versions = words.count ? words.items[0] : "";
    if (!build)
        build = words.count > 1 ? words.items[1] : "";
    return (struct constraint){ with_one_space(arena, versions), build };
}

/* "2.17" for ">=2.17,<3.0.a0"; "" if it sets no lower bound, and NULL if it is not understood. */
static const char *lowest_of_range(struct pt_arena *arena, const char *range, bool is_whole)
{
    const char *lowest = "";
    pt_strings terms = pt_split(arena, range, ',');
    pt_each(term, &terms) {
        if (strchr("<!", **term) || pt_equal(*term + strspn(*term, "="), "*"))
            continue;
        const char *number = *term + strspn(*term, ">=~");
        size_t length = strspn(number, "0123456789.");
        while (length && number[length - 1] == '.')
            length--;
        if (!length)
            return NULL;
        const char *bound = pt_memdup(arena, number, length);
        if (is_whole && number == *term + 1 && **term == '>')
            bound = pt_format(arena, "%llu", strtoull(bound, NULL, 10) + 1);
        if (!*lowest || pt_version_compare(bound, lowest) > 0)
            lowest = bound;
    }
    return lowest;
}

/* Likewise, of all alternatives. `is_whole` if versions are whole numbers, so that ">2" is 3. */
static const char *lowest_version(struct pt_arena *arena, const char *versions, bool is_whole)
{
    const char *lowest = NULL;
    pt_strings ranges = pt_split(arena, versions, '|');
    pt_each(range, &ranges) {
        const char *bound = lowest_of_range(arena, *range, is_whole);
        if (!bound || !*bound)
            return bound;
        if (!lowest || pt_version_compare(bound, lowest) < 0)
            lowest = bound;
    }
    return lowest ?: "";
}

/* The lowest level among archspec's names in a build string or pattern; 0 if it has none. */
static uint64_t level_of_build(struct pt_arena *arena, const char *build)
{
    static const char *const names_by_level[] = {
        "x86_64 nocona core2 k10",
        "x86_64_v2 nehalem westmere sandybridge ivybridge bulldozer piledriver steamroller",
        "x86_64_v3 haswell broadwell skylake mic_knl excavator zen zen2 zen3",
        "x86_64_v4 skylake_avx512 cannonlake cascadelake icelake sapphirerapids zen4 zen5",
    };
    for (size_t i = 0; i < PT_COUNT(names_by_level); i++) {
        pt_strings names = pt_split(arena, names_by_level[i], ' ');
        pt_each(name, &names)
            for (const char *at = build; (at = strstr(at, *name)); at++)
                if (strchr("|)$*", at[strlen(*name)]))
                    return i + 1;
    }
    return 0;
}

/* False if the spec is on the machine, and is not understood. */
static bool read_spec(struct pt_arena *arena, const char *spec, struct pt_declared *declared)
{
    const struct pt_package *package = declared->package;
    const char *name = pt_spec_name(arena, spec);
    bool is_level = pt_equal(name, "_x86_64-microarch-level");
    bool is_archspec = pt_equal(name, "__archspec");
    if (!is_level && !is_archspec && !pt_equal(name, "__glibc") && !pt_equal(name, "__cuda"))
        return true;
    struct constraint asked = constraint_of(arena, pt_spec_without_channel(spec) + strlen(name));
    const char *lowest = lowest_version(arena, asked.versions, is_level);
    if (!lowest)
        return false;
    if (!is_level && !is_archspec) {
        if (*lowest)
            *(pt_equal(name, "__glibc") ? &declared->glibc : &declared->cuda) = lowest;
        return true;
    }
    /* The solver installs the marker of the laptop's own level, whatever the others need. */
    if (pt_ends_with(package->name, "-microarch-level"))
        return true;
    uint64_t level = level_of_build(arena, asked.build);
    if (is_level)
        level = PT_MAX(level, (uint64_t)strtoull(lowest, NULL, 10));
    declared->cpu_level = PT_MAX(declared->cpu_level, level);
    bool is_plain_arch = package->subdir && pt_ends_with(package->subdir, asked.build);
    return level || !*asked.build || pt_equal(asked.build, "*") || is_plain_arch;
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

static struct pt_declared declared_by(struct pt_arena *arena, const struct pt_package *package,
                                      pt_observations *observations)
{
    struct pt_declared declared = { .package = package, .system = other_system_of(package) };
    pt_each(spec, &package->depends)
        if (!read_spec(arena, *spec, &declared))
            *pt_append(arena, observations) = (struct pt_observation){
                .rule = "dependency-not-understood",
                .package = package,
                .message = pt_format(arena, "%s asks for `%s`, which is not understood",
                                     package->name, *spec),
            };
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
        struct pt_declared declared = declared_by(env->arena, *package, &needs->observations);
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
