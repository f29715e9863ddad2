/* What stops a file from loading, whatever its libraries. */
#include <elf.h>
#include <inttypes.h>
#include <string.h>

#include "ptpack/format/layout.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/platform/queries.h"
#include "ptpack/util/path.h"
#include "rules.h"

enum {
    SMALL_PAGE = 4096,
    LARGE_PAGE = 65536,
    STATIC_TLS_SURPLUS = 1664, /* what the loader sets aside for dlopen'ed files */
};

static void add_finding(struct pt_rule_context *context, const struct pt_object *object,
                        enum pt_severity severity, const char *message, unsigned ways_out,
                        const char *remedy)
{
    struct pt_finding finding = pt_finding_on(context, object, severity, message);
    finding.ways_out |= ways_out;
    finding.remedy = remedy;
    pt_add_finding(context, &finding);
}

static void refuse(struct pt_rule_context *context, const struct pt_object *object,
                   const char *message, const char *remedy)
{
    add_finding(context, object, PT_SEVERITY_ERROR, message, 0, remedy);
}

/* The kernel maps a program; the loader checks only what it maps itself. */
static bool is_mapped_by_loader(const struct pt_object *object)
{
    return object->role == PT_ROLE_LIBRARY || object->role == PT_ROLE_EXTENSION || object->parent;
}

void pt_rule_broken_elf(struct pt_rule_context *context, const struct pt_object *object)
{
    const char *const remedy = "Reinstall or rebuild it.";
    /* Packages that work on ELF files keep broken ones as test data. */
    bool is_meant_to_load = object->role != PT_ROLE_LIBRARY || object->parent ||
                            strstr(pt_path_name(object->path), ".so");
    if (object->defect)
        add_finding(context, object, is_meant_to_load ? PT_SEVERITY_ERROR : PT_SEVERITY_WARNING,
                    pt_format(context->arena, "is a broken ELF file, as %s", object->defect), 0,
                    remedy);
    else if (object->gates.lacks_tail)
        add_finding(context, object, PT_SEVERITY_WARNING,
                    "is truncated, though all that the loader reads is there", 0, remedy);
}

void pt_rule_architecture(struct pt_rule_context *context, const struct pt_object *object)
{
    if (object->other_arch && context->needs->arch)
        refuse(context, object,
               pt_format(context->arena, "is for the %s architecture, in an env for %s",
                         object->other_arch, context->needs->arch),
               "Install a build for the env's architecture.");
}

void pt_rule_libc(struct pt_rule_context *context, const struct pt_object *object)
{
    if (!pt_object_is_musl(object) || context->target->is_musl)
        return;
    /* A program may name a loader for musl; a library must suit that of the process. */
    if (object->interpreter &&
        !pt_equal(object->interpreter, pt_standard_loader(context->needs->arch)) &&
        pt_target_has_program(context->target, object->interpreter) == PT_YES)
        return;
    bool meets_glibc =
        context->knows_glibc || (context->python && !pt_object_is_musl(context->python));
    add_finding(context, object, meets_glibc ? PT_SEVERITY_ERROR : PT_SEVERITY_WARNING,
                "is built for musl libc, not for glibc", 0,
                "Install a build for glibc: a manylinux wheel rather than a musllinux one.");
}

void pt_rule_interpreter(struct pt_rule_context *context, const struct pt_object *object)
{
    const char *path = object->interpreter;
    if (!path)
        return;
    enum pt_answer answer = pt_target_has_program(context->target, path);
    bool is_standard = pt_equal(path, pt_standard_loader(context->needs->arch));
    if (answer == PT_YES || (is_standard && (answer == PT_UNKNOWN || !context->knows_glibc)))
        return;
    add_finding(context, object, context->knows_glibc ? PT_SEVERITY_ERROR : PT_SEVERITY_WARNING,
                pt_format(context->arena, "needs the ELF interpreter %s, which the target %s", path,
                          answer == PT_NO ? "lacks" : "is not known to have"),
                pt_way_carry_glibc(context, object, NULL), NULL);
}

void pt_rule_elf_abi(struct pt_rule_context *context, const struct pt_object *object)
{
    const struct pt_elf_gates *gates = &object->gates;
    if (!is_mapped_by_loader(object))
        return;
    if (gates->os_abi != ELFOSABI_SYSV && gates->os_abi != ELFOSABI_GNU) {
        refuse(context, object,
               pt_format(context->arena, "is for another operating system (OS ABI %" PRIu64 ")",
                         gates->os_abi),
               NULL);
        return;
    }
    /* The one that glibc 2.28 added. Arm has no number for IFUNC, so its count is one behind. */
    uint64_t newest = pt_equal(context->needs->arch, "aarch64") ? 2 : 3;
    bool is_accepted;
    if (gates->os_abi == ELFOSABI_SYSV)
        is_accepted = gates->abi_version == 0;
    else if (gates->abi_version == newest)
        is_accepted = pt_require_loader(context, object, "2.28");
    else
        is_accepted = gates->abi_version < newest;
    if (!is_accepted)
        refuse(context, object,
               pt_format(context->arena,
                         "has ELF ABI version %" PRIu64 ", which the loader refuses",
                         gates->abi_version),
               NULL);
}

void pt_rule_relr(struct pt_rule_context *context, const struct pt_object *object)
{
    bool has_versions = false, needs_libc = false;
    if (!object->gates.has_relr || object->is_static)
        return;
    bool loader_knows_relr = pt_require_loader(context, object, "2.36");
    pt_each(link, &object->links) {
        needs_libc |= pt_starts_with(link->name, "libc.so.");
        has_versions |= link->versions.count > 0;
        /* A loader without DT_RELR lacks this version, which missing-version reports. */
        pt_each(wanted, &link->versions)
            if (pt_equal(wanted->name, "GLIBC_ABI_DT_RELR"))
                return;
    }
    const char *const remedy = "Link it without packed relocations.";
    if (has_versions && needs_libc)
        refuse(context, object,
               "has packed relocations (DT_RELR) without GLIBC_ABI_DT_RELR: older loaders crash "
               "on that, and newer ones refuse it",
               remedy);
    else if (!loader_knows_relr)
        add_finding(context, object, pt_error_if_sure(context, PT_FIGURE_GLIBC),
                    "has packed relocations (DT_RELR), which need glibc 2.36",
                    pt_way_carry_glibc(context, object, "2.36"), remedy);
}

void pt_rule_cpu_level(struct pt_rule_context *context, const struct pt_object *object)
{
    uint64_t needed = object->gates.cpu_level;
    unsigned level = context->target->cpu_level;
    if (needed > 1)
        pt_require(context, object, PT_FLOOR_CPU,
                   pt_format(context->arena, "x86-64-v%" PRIu64, needed));
    if (pt_target_has_cpu_level(context, needed) == PT_YES)
        return;
    const char *message =
        pt_format(context->arena, "needs a CPU of level x86-64-v%" PRIu64, needed);
    bool is_carried = pt_path_below(object->path, PT_GLIBC_FOLDER) != NULL;
    if (level)
        refuse(context, object,
               pt_format(context->arena, "%s; the target's is v%u", message, level),
               is_carried
                   ? pt_laptop_advice(
                         context,
                         "Carry another glibc with --carry-glibc=ROOT: that of a conda env with "
                         "sysroot_linux-64=2.28 runs on any CPU.")
                   : "Build it for that CPU, without -march=native.");
    else
        add_finding(context, object, PT_SEVERITY_WARNING,
                    pt_format(context->arena, "%s; the target's is unknown", message), 0,
                    "Check against a profile from `ptunpack probe` on a compute node.");
}

void pt_rule_kernel(struct pt_rule_context *context, const struct pt_object *object)
{
    const struct pt_needs *needs = context->needs;
    const char *kernel = context->target->kernel, *needed = object->minimum_kernel;
    if (!needed)
        return;
    /* A static program checks the kernel itself. For libraries, loaders before glibc 2.36 do. */
    bool is_library = is_mapped_by_loader(object);
    bool loader_checks = pt_loader_is_before(context, "2.36");
    bool loader_may_check = loader_checks || !needs->carried_glibc;
    /* pt_rule_carried_kernel() reports this once, for all of the carried glibc's files. */
    bool is_as_carried_glibc = needs->carried_glibc && pt_equal(needed, needs->glibc_kernel);
    if (object->is_static || (is_library && loader_may_check && !is_as_carried_glibc))
        pt_require(context, object, PT_FLOOR_KERNEL, needed);

    bool is_checked = object->is_static || (is_library && loader_checks);
    if (is_checked && !is_as_carried_glibc && kernel && pt_version_compare(needed, kernel) > 0)
        add_finding(context, object, pt_error_if_sure(context, PT_FIGURE_KERNEL),
                    pt_format(context->arena, "needs Linux %s; the target has %s", needed, kernel),
                    0, NULL);
}

void pt_rule_alignment(struct pt_rule_context *context, const struct pt_object *object)
{
    if (object->gates.is_misaligned && is_mapped_by_loader(object) &&
        !pt_require_loader(context, object, "2.35"))
        add_finding(context, object, pt_error_if_sure(context, PT_FIGURE_GLIBC),
                    "has a misaligned segment, which loaders before glibc 2.35 refuse",
                    pt_way_carry_glibc(context, object, "2.35"),
                    "Rebuild it; patchelf 0.18.0 leaves files in this state.");
}

void pt_rule_page_size(struct pt_rule_context *context, const struct pt_object *object)
{
    uint64_t limit = object->gates.largest_page, page = context->target->page_size;
    /* Loaders before glibc 2.35 go by the declared alignment, even if the layout allows more. */
    uint64_t declared = object->gates.alignment;
    if (declared && is_mapped_by_loader(object)) {
        if (declared < SMALL_PAGE && limit >= SMALL_PAGE)
            pt_require_loader(context, object, "2.35");
        if (pt_loader_is_before(context, "2.35"))
            limit = PT_MIN(limit, declared);
    }
    bool pages_vary =
        pt_equal(context->needs->arch, "aarch64") || pt_equal(context->needs->arch, "ppc64le");
    const char *const remedy = "Link it with -Wl,-z,max-page-size=65536.";
    if (!page && !pages_vary)
        page = SMALL_PAGE;
    if (page && limit < page)
        refuse(context, object,
               pt_format(context->arena,
                         "is aligned for pages of %" PRIu64 " bytes; the target's have %" PRIu64,
                         limit, page),
               remedy);
    else if (!page && context->knows_glibc && limit < LARGE_PAGE)
        add_finding(context, object, PT_SEVERITY_WARNING,
                    "cannot be loaded with 64 KiB pages, and the target's page size is unknown", 0,
                    remedy);
}

void pt_rule_executable_stack(struct pt_rule_context *context, const struct pt_object *object)
{
    bool is_executable_already = context->python && context->python->gates.has_executable_stack;
    if (object->gates.has_executable_stack && object->is_dlopened && !is_executable_already &&
        pt_loader_is_from(context, "2.41"))
        refuse(context, object,
               "needs an executable stack, which dlopen refuses from glibc 2.41 on",
               "Link it with -Wl,-z,noexecstack.");
}

void pt_rule_not_loadable(struct pt_rule_context *context, const struct pt_object *object)
{
    if (object->gates.forbids_dlopen && object->is_dlopened)
        refuse(context, object, "is linked with -z nodlopen, so it cannot be dlopen'ed", NULL);
    if (object->gates.is_pie && is_mapped_by_loader(object) && context->loader &&
        !pt_loader_is_strict(context))
        refuse(context, object, "is a position-independent program, but is loaded as a library",
               "Link it with -shared.");
}

void pt_rule_static_tls(struct pt_rule_context *context, const struct pt_object *object)
{
    /* Libraries that nothing links to are mostly meant for LD_PRELOAD: sanitizers, allocators. */
    bool is_imported = object->is_dlopened && (object->parent || object->role == PT_ROLE_EXTENSION);
    if (is_imported && object->gates.static_tls > STATIC_TLS_SURPLUS)
        add_finding(context, object, PT_SEVERITY_WARNING,
                    pt_format(context->arena,
                              "needs %" PRIu64
                              " bytes of static TLS, which dlopen may not have left",
                              object->gates.static_tls),
                    0, "Name it in LD_PRELOAD.");
}
