#include "ptpack/platform/queries.h"

#include <stdlib.h>
#include <string.h>

#include "ptpack/platform/presets.h"
#include "ptpack/platform/releases.h"

enum pt_answer pt_target_has_library(const struct pt_target *target, const char *soname)
{
    if (pt_target_library_find(&target->libraries, soname))
        return PT_YES;
    if (target->probed)
        return PT_NO;
    if (pt_has_glibc_versions(soname) && target->glibc)
        return pt_glibc_has_library(target, soname);
    if (pt_equal(soname, "libc.so.6") && target->is_musl)
        return PT_NO;
    if (pt_starts_with(soname, "libc.musl-") && (target->is_musl || target->glibc))
        return target->is_musl ? PT_YES : PT_NO;
    bool is_gcc_runtime = pt_equal(soname, "libstdc++.so.6") || pt_equal(soname, "libgcc_s.so.1");
    return is_gcc_runtime && target->glibcxx ? PT_YES : PT_UNKNOWN;
}

enum pt_answer pt_target_has_version(const struct pt_target *target, const char *soname,
                                     const char *version)
{
    const struct pt_target_library *library = pt_target_library_find(&target->libraries, soname);
    if (library && library->is_read)
        return pt_strings_contain(&library->versions, version) ? PT_YES : PT_NO;
    if (!library && target->probed)
        return PT_NO;
    if (pt_has_glibc_versions(soname))
        return target->glibc ? pt_glibc_has_version(target, soname, version) : PT_UNKNOWN;
    return pt_gcc_has_version(target, soname, version);
}

struct symbol_key {
    const char *name;
    size_t name_size;
    const char *version;
};

static int compare_symbol(const void *key_pointer, const void *item_pointer)
{
    const struct symbol_key *key = key_pointer;
    const char *item = *(const char *const *)item_pointer;
    int order = strncmp(key->name, item, key->name_size);
    if (!order)
        order = '@' - (unsigned char)item[key->name_size];
    return order || !key->version ? order : strcmp(key->version, item + key->name_size + 1);
}

static bool defines(const pt_strings *symbols, const char *name, const char *version)
{
    const struct symbol_key key = { name, strlen(name), version };
    return bsearch(&key, symbols->items, symbols->count, sizeof *symbols->items, compare_symbol);
}

enum pt_answer pt_target_has_symbol(const struct pt_target *target, const char *soname,
                                    const char *symbol, const char *version)
{
    const struct pt_target_library *library = pt_target_library_find(&target->libraries, soname);
    if (!library)
        return target->probed ? PT_NO : PT_UNKNOWN;
    if (!library->symbols.count)
        return PT_UNKNOWN;
    /* An unversioned definition serves any version. */
    bool found = defines(&library->symbols, symbol, version) ||
                 (version && defines(&library->symbols, symbol, ""));
    return found ? PT_YES : PT_NO;
}

static bool is_glibc_loader(const struct pt_target *target, const char *program)
{
    if (target->arch)
        return pt_equal(program, pt_standard_loader(target->arch));
    return pt_equal(program, pt_standard_loader("x86_64")) ||
           pt_equal(program, pt_standard_loader("aarch64"));
}

enum pt_answer pt_target_is_multiarch(const struct pt_target *target)
{
    const struct pt_target_library *libc = pt_target_library_find(&target->libraries, "libc.so.6");
    if (libc && libc->path && strstr(libc->path, "-linux-gnu/"))
        return PT_YES;
    if (libc && libc->path && strstr(libc->path, "/lib64/"))
        return PT_NO;
    if (target->probed || !target->label)
        return PT_UNKNOWN;
    /* A preset's label starts with its name. */
    size_t size = strcspn(target->label, " ");
    for (const struct pt_preset *preset = pt_presets; preset->name; preset++)
        if (strlen(preset->name) == size && pt_starts_with(target->label, preset->name))
            return pt_glob_match("debian*", preset->name) || pt_glob_match("ubuntu*", preset->name)
                       ? PT_YES
                       : PT_NO;
    return PT_UNKNOWN;
}

enum pt_answer pt_target_has_program(const struct pt_target *target, const char *program)
{
    pt_each(known, &target->programs)
        if (pt_equal(known->name, program))
            return known->present ? PT_YES : PT_NO;
    if (pt_equal(program, "/bin/sh") || pt_equal(program, "sh") ||
        pt_equal(program, "/usr/bin/env"))
        return PT_YES;
    if (!target->glibc && !target->is_musl)
        return PT_UNKNOWN;
    if (pt_starts_with(program, "/lib/ld-musl-"))
        return target->is_musl ? PT_YES : PT_NO;
    if (is_glibc_loader(target, program))
        return target->is_musl ? PT_NO : PT_YES;
    return PT_UNKNOWN;
}
