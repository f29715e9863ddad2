/* The keys are part of the bundle format: add to them, but never rename one. */
#include "needs_fields.h"

#include "ptpack/format/needs.h"

#define FIELD(type, member, kind, ...)                                                             \
    {                                                                                              \
#member, kind, offsetof(struct type, member), __VA_ARGS__                                  \
    }
#define PLAIN(type, member, kind) FIELD(type, member, kind, NULL, NULL, 0)
#define KEYED(key, type, member, kind)                                                             \
    {                                                                                              \
        key, kind, offsetof(struct type, member), NULL, NULL, 0                                    \
    }
#define LIST(type, member, fields, item)                                                           \
    FIELD(type, member, PT_FIELD_STRUCTS, NULL, fields, sizeof(item))

static const char *const roles[] = { "library", "program", "extension", "python", NULL };
static const char *const searches[] = { "default", "path", "rpath", "runpath", "variable", NULL };
static const char *const obstacles[] = { "none", "not-library", "other-arch", "unlinked", NULL };

static const struct pt_field wanted_fields[] = {
    PLAIN(pt_wanted, name, PT_FIELD_REQUIRED_TEXT),
    KEYED("weak", pt_wanted, is_weak, PT_FIELD_FLAG),
    KEYED("absent", pt_wanted, is_absent, PT_FIELD_FLAG),
    KEYED("symbols", pt_wanted, symbols[PT_BINDING_OPEN], PT_FIELD_TEXTS),
    KEYED("weak_symbols", pt_wanted, symbols[PT_BINDING_WEAK], PT_FIELD_TEXTS),
    KEYED("met_earlier", pt_wanted, symbols[PT_BINDING_INTERPOSED], PT_FIELD_TEXTS),
    KEYED("met_later", pt_wanted, symbols[PT_BINDING_LATER], PT_FIELD_TEXTS),
    { 0 },
};

static const struct pt_field link_fields[] = {
    PLAIN(pt_link, name, PT_FIELD_REQUIRED_TEXT),
    PLAIN(pt_link, provider, PT_FIELD_OBJECT),
    FIELD(pt_link, search, PT_FIELD_CHOICE, searches, NULL, 0),
    FIELD(pt_link, obstacle, PT_FIELD_CHOICE, obstacles, NULL, 0),
    PLAIN(pt_link, namesake, PT_FIELD_TEXT),
    PLAIN(pt_link, shell_folder, PT_FIELD_TEXT),
    PLAIN(pt_link, laptop_path, PT_FIELD_TEXT),
    PLAIN(pt_link, laptop_glibc, PT_FIELD_TEXT),
    PLAIN(pt_link, outside_folders, PT_FIELD_TEXTS),
    PLAIN(pt_link, variant, PT_FIELD_TEXT),
    PLAIN(pt_link, lib, PT_FIELD_TEXT),
    PLAIN(pt_link, lacks_plain_copy, PT_FIELD_FLAG),
    KEYED("private", pt_link, is_private, PT_FIELD_FLAG),
    KEYED("dlopened", pt_link, is_dlopened, PT_FIELD_FLAG),
    LIST(pt_link, versions, wanted_fields, struct pt_wanted),
    { 0 },
};

static const struct pt_field gate_fields[] = {
    PLAIN(pt_elf_gates, os_abi, PT_FIELD_NUMBER),
    PLAIN(pt_elf_gates, abi_version, PT_FIELD_NUMBER),
    PLAIN(pt_elf_gates, cpu_level, PT_FIELD_NUMBER),
    PLAIN(pt_elf_gates, alignment, PT_FIELD_NUMBER),
    PLAIN(pt_elf_gates, largest_page, PT_FIELD_NUMBER),
    PLAIN(pt_elf_gates, static_tls, PT_FIELD_NUMBER),
    KEYED("misaligned", pt_elf_gates, is_misaligned, PT_FIELD_FLAG),
    KEYED("relr", pt_elf_gates, has_relr, PT_FIELD_FLAG),
    KEYED("executable_stack", pt_elf_gates, has_executable_stack, PT_FIELD_FLAG),
    KEYED("pie", pt_elf_gates, is_pie, PT_FIELD_FLAG),
    PLAIN(pt_elf_gates, forbids_dlopen, PT_FIELD_FLAG),
    PLAIN(pt_elf_gates, lacks_tail, PT_FIELD_FLAG),
    { 0 },
};

static const struct pt_field loose_fields[] = {
    PLAIN(pt_loose_symbol, name, PT_FIELD_REQUIRED_TEXT),
    PLAIN(pt_loose_symbol, library, PT_FIELD_REQUIRED_TEXT),
    PLAIN(pt_loose_symbol, since, PT_FIELD_TEXT),
    PLAIN(pt_loose_symbol, is_undated, PT_FIELD_FLAG),
    { 0 },
};

static const struct pt_field undefined_fields[] = {
    PLAIN(pt_undefined, symbols, PT_FIELD_TEXTS),
    PLAIN(pt_undefined, count, PT_FIELD_NUMBER),
    FIELD(pt_undefined, load, PT_FIELD_CHOICE, roles, NULL, 0),
    PLAIN(pt_undefined, unread, PT_FIELD_TEXT),
    PLAIN(pt_undefined, lender, PT_FIELD_TEXT),
    PLAIN(pt_undefined, other_abi, PT_FIELD_TEXT),
    { 0 },
};

const struct pt_field pt_object_fields[] = {
    PLAIN(pt_object, path, PT_FIELD_REQUIRED_TEXT),
    PLAIN(pt_object, package, PT_FIELD_PACKAGE),
    FIELD(pt_object, role, PT_FIELD_CHOICE, roles, NULL, 0),
    FIELD(pt_object, load, PT_FIELD_CHOICE, roles, NULL, 0),
    PLAIN(pt_object, parent, PT_FIELD_OBJECT),
    PLAIN(pt_object, defect, PT_FIELD_TEXT),
    PLAIN(pt_object, other_arch, PT_FIELD_TEXT),
    PLAIN(pt_object, interpreter, PT_FIELD_TEXT),
    PLAIN(pt_object, minimum_kernel, PT_FIELD_TEXT),
    FIELD(pt_object, gates, PT_FIELD_STRUCT, NULL, gate_fields, 0),
    KEYED("static", pt_object, is_static, PT_FIELD_FLAG),
    KEYED("built_here", pt_object, is_built_here, PT_FIELD_FLAG),

    KEYED("from_system", pt_object, is_from_system, PT_FIELD_FLAG),
    KEYED("dlopened", pt_object, is_dlopened, PT_FIELD_FLAG),
    PLAIN(pt_object, binds_now, PT_FIELD_FLAG),
    PLAIN(pt_object, skips_default_folders, PT_FIELD_FLAG),
    PLAIN(pt_object, lacks_version_table, PT_FIELD_FLAG),
    PLAIN(pt_object, soname, PT_FIELD_TEXT),
    PLAIN(pt_object, versions, PT_FIELD_TEXTS),
    PLAIN(pt_object, rpath, PT_FIELD_TEXTS),
    LIST(pt_object, links, link_fields, struct pt_link),
    PLAIN(pt_object, scopes, PT_FIELD_SCOPES),
    LIST(pt_object, loose_symbols, loose_fields, struct pt_loose_symbol),
    FIELD(pt_object, undefined, PT_FIELD_STRUCT, NULL, undefined_fields, 0),
    { 0 },
};

static const struct pt_field shebang_fields[] = {
    PLAIN(pt_shebang, program, PT_FIELD_REQUIRED_TEXT),
    PLAIN(pt_shebang, file, PT_FIELD_REQUIRED_TEXT),
    PLAIN(pt_shebang, package, PT_FIELD_PACKAGE),
    PLAIN(pt_shebang, count, PT_FIELD_NUMBER),
    KEYED("missing_on_laptop", pt_shebang, is_missing_on_laptop, PT_FIELD_FLAG),
    { 0 },
};

static const struct pt_field sysroot_fields[] = {
    PLAIN(pt_sysroot, glibc, PT_FIELD_TEXT),
    PLAIN(pt_sysroot, file, PT_FIELD_TEXT),
    PLAIN(pt_sysroot, package, PT_FIELD_PACKAGE),
    { 0 },
};

static const struct pt_field declared_fields[] = {
    PLAIN(pt_declared, package, PT_FIELD_PACKAGE),
    PLAIN(pt_declared, file, PT_FIELD_REQUIRED_TEXT),
    PLAIN(pt_declared, system, PT_FIELD_TEXT),
    PLAIN(pt_declared, glibc, PT_FIELD_TEXT),
    PLAIN(pt_declared, cuda, PT_FIELD_TEXT),
    PLAIN(pt_declared, cpu_level, PT_FIELD_NUMBER),
    { 0 },
};

static const struct pt_field opened_fields[] = {
    FIELD(pt_opened_library, link, PT_FIELD_STRUCT, NULL, link_fields, 0),
    KEYED("in_project", pt_opened_library, is_in_project, PT_FIELD_FLAG),
    { 0 },
};

static const struct pt_field data_fields[] = {
    PLAIN(pt_outside_data, folder, PT_FIELD_REQUIRED_TEXT),
    PLAIN(pt_outside_data, cache, PT_FIELD_TEXT),
    PLAIN(pt_outside_data, count, PT_FIELD_NUMBER),
    PLAIN(pt_outside_data, examples, PT_FIELD_TEXTS),
    PLAIN(pt_outside_data, size, PT_FIELD_NUMBER),
    KEYED("personal", pt_outside_data, is_personal, PT_FIELD_FLAG),
    KEYED("added", pt_outside_data, is_added, PT_FIELD_FLAG),
    KEYED("whole", pt_outside_data, is_whole, PT_FIELD_FLAG),
    PLAIN(pt_outside_data, files, PT_FIELD_TEXTS),
    PLAIN(pt_outside_data, place, PT_FIELD_TEXT),
    { 0 },
};

static const struct pt_field program_fields[] = {
    PLAIN(pt_outside_program, path, PT_FIELD_REQUIRED_TEXT),
    PLAIN(pt_outside_program, place, PT_FIELD_TEXT),
    { 0 },
};

static const struct pt_field contact_fields[] = {
    PLAIN(pt_contact, kind, PT_FIELD_REQUIRED_TEXT),
    PLAIN(pt_contact, address, PT_FIELD_REQUIRED_TEXT),
    PLAIN(pt_contact, program, PT_FIELD_REQUIRED_TEXT),
    { 0 },
};

static const struct pt_field traced_fields[] = {
    KEYED("complete", pt_traced, is_complete, PT_FIELD_FLAG),
    PLAIN(pt_traced, used_gpu, PT_FIELD_FLAG),
    PLAIN(pt_traced, loaded, PT_FIELD_TEXTS),
    LIST(pt_traced, opened, opened_fields, struct pt_opened_library),
    LIST(pt_traced, data, data_fields, struct pt_outside_data),
    LIST(pt_traced, programs, program_fields, struct pt_outside_program),
    LIST(pt_traced, contacts, contact_fields, struct pt_contact),
    { 0 },
};

const struct pt_field pt_needs_fields[] = {
    PLAIN(pt_needs, other_system, PT_FIELD_TEXT),
    PLAIN(pt_needs, arch, PT_FIELD_TEXT),
    PLAIN(pt_needs, laptop_glibc, PT_FIELD_TEXT),
    PLAIN(pt_needs, carried_glibc, PT_FIELD_TEXT),
    PLAIN(pt_needs, carried_loader_is_lenient, PT_FIELD_FLAG),
    PLAIN(pt_needs, glibc_kernel, PT_FIELD_TEXT),
    PLAIN(pt_needs, glibc_cpu_level, PT_FIELD_NUMBER),
    PLAIN(pt_needs, laptop_cpu_level, PT_FIELD_NUMBER),
    PLAIN(pt_needs, library_path, PT_FIELD_TEXTS),
    PLAIN(pt_needs, library_path_appended, PT_FIELD_NUMBER),
    PLAIN(pt_needs, library_path_replaces, PT_FIELD_FLAG),
    PLAIN(pt_needs, preloads, PT_FIELD_TEXTS),
    LIST(pt_needs, declared, declared_fields, struct pt_declared),
    PLAIN(pt_needs, elf_count, PT_FIELD_NUMBER),
    LIST(pt_needs, shebangs, shebang_fields, struct pt_shebang),
    FIELD(pt_needs, sysroot, PT_FIELD_STRUCT, NULL, sysroot_fields, 0),
    FIELD(pt_needs, traced, PT_FIELD_STRUCT, NULL, traced_fields, 0),
    { 0 },
};
