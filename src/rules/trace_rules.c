/* What traced runs took from outside the roots. */
#include <inttypes.h>

#include "ptpack/platform/caches.h"
#include "ptpack/platform/programs.h"
#include "ptpack/platform/queries.h"
#include "ptpack/system/folders.h"
#include "ptpack/util/path.h"
#include "rules.h"

struct pt_object pt_opener_of(const struct pt_opened_library *opened)
{
    return (struct pt_object){
        .path = opened->link.laptop_path,
        .role = PT_ROLE_EXTENSION,
        .load = PT_ROLE_EXTENSION,
        .is_built_here = true,
        .is_dlopened = true,
    };
}

static const char *add_option(struct pt_arena *arena, const char *path, const char *place)
{
    return pt_format(arena, "--add %s",
                     pt_shell_quote(arena, pt_format(arena, "%s=%s", path, place)));
}

static void explain_opened_by_path(const struct pt_rule_context *context,
                                   const struct pt_opened_library *opened,
                                   struct pt_finding *finding)
{
    struct pt_arena *arena = context->arena;
    const struct pt_link *link = &opened->link;
    const char *folder = pt_shell_quote(arena, pt_path_parent(arena, link->name));
    finding->ways_out &= PT_WAY_PROVIDED;
    if (opened->is_in_project && finding->severity > PT_SEVERITY_NOTE) {
        finding->severity = PT_SEVERITY_WARNING;
        finding->ways_out = 0;
        finding->message = "was loaded from the run's own folder, and is neither packed nor judged";
        finding->remedy = pt_format(arena, "To have it judged, pack with --add %s",
                                    pt_shell_quote(arena, link->name));
        if (link->laptop_glibc && pt_loader_is_before(context, link->laptop_glibc)) {
            finding->severity = PT_SEVERITY_ERROR;
            finding->message = pt_format(
                arena, "was loaded from the run's own folder, and needs glibc %s, which %s lacks",
                link->laptop_glibc, context->loader);
            finding->remedy = "Build it for the target's glibc.";
        }
        return;
    }
    if (pt_equal(finding->rule, "private-library"))
        finding->message = "was opened by its path, and does not travel";
    finding->detail = "--vendor cannot change a path that code asks for.";
    if (finding->severity > PT_SEVERITY_NOTE)
        finding->remedy = pt_format(
            arena,
            "Have the code open %s by that name alone, trace it with LD_LIBRARY_PATH=%s, and "
            "pack with --vendor",
            pt_path_name(link->name), folder);
}

void pt_explain_opened(const struct pt_rule_context *context,
                       const struct pt_opened_library *opened, struct pt_finding *finding)
{
    bool by_path = opened->link.search == PT_SEARCH_PATH;
    bool is_private = pt_equal(finding->rule, "private-library");
    finding->ways_out &= ~(unsigned)PT_WAY_ALLOW;
    finding->message = pt_format(context->arena, "was opened by %s, so the run %s",
                                 by_path ? "its path" : "name", finding->message);
    if (by_path) {
        finding->remedy = NULL;
        explain_opened_by_path(context, opened, finding);
        finding->remedy = pt_laptop_advice(context, finding->remedy);
        return;
    }
    if (is_private)
        finding->message = "was opened by name, and does not travel";
    /* No search path names its folder, so there is none for --map to replace. */
    if (is_private && context->policy->unpacking)
        finding->remedy = "Load the module that has it, or put its folder in LD_LIBRARY_PATH.";
}

static const char *data_remedy(struct pt_arena *arena, const struct pt_outside_data *data)
{
    if (data->is_personal)
        return NULL;
    if (data->is_added && !data->place)
        return "Name its place to the code with --env KEY={prefix}/PLACE.";
    if (!data->place)
        return "Put what the run needs in a folder of its own, trace again, and --add that.";
    pt_strings options = { 0 };
    if (data->is_whole)
        pt_push(arena, &options, add_option(arena, data->folder, data->place));
    pt_each(name, &data->files)
        pt_push(arena, &options,
                add_option(arena, pt_path_join(arena, data->folder, *name),
                           pt_path_join(arena, data->place, *name)));
    const struct pt_cache *cache = pt_cache_named(data->cache);
    if (!cache)
        return pt_format(arena, "Have the code read it from the env's %s, and pack with %s",
                         data->place, pt_join(arena, &options, " "));
    const pt_strings variables = pt_split(arena, cache->variables, ' ');
    pt_each(variable, &variables)
        pt_push(arena, &options, pt_format(arena, "--env %s", pt_shell_quote(arena, *variable)));
    return pt_format(arena, "To %s, pack with %s",
                     data->is_added ? "have it found" : "bring it along",
                     pt_join(arena, &options, " "));
}

void pt_rule_outside_data(struct pt_rule_context *context)
{
    struct pt_arena *arena = context->arena;
    pt_each(data, &context->needs->traced.data) {
        const char *size = pt_human_size(arena, data->size);
        const char *read = pt_join(arena, &data->examples, ", ");
        if (data->count > data->examples.count)
            read = pt_format(arena, "%s and %" PRIu64 " more", read,
                             data->count - data->examples.count);
        struct pt_finding finding = {
            .severity = PT_SEVERITY_WARNING,
            .file = data->folder,
            .message = pt_format(arena, "has %s that the run read (%s%s)",
                                 data->is_personal ? "settings or keys" : "data", size,
                                 data->is_whole ? " in all" : ""),
            .detail = pt_format(arena, "It read %s.%s", read,
                                data->is_personal ? " Such files are best kept at home." : ""),
            .remedy = pt_laptop_advice(context, data_remedy(arena, data)),
        };
        if (data->is_added) {
            finding.message = "is a cache that travels, but no variable leads the run to it";
            finding.detail = NULL;
        } else if (!data->count) {
            finding.message = pt_format(arena, "is a folder that the run listed (%s%s)",
                                        data->is_whole ? "" : "at least ", size);
            finding.detail = NULL;
        }
        pt_add_finding(context, &finding);
    }
}

static const struct program_package {
    const char *glob;
    const char *package; /* conda-forge's; NULL if it has the program's name */
    bool has_parts;      /* the program's file alone is of no use */
} program_packages[] = {
    { "gcc", NULL, true },
    { "gcc-[0-9]*", "gcc", true },
    { "cc", "gcc", true },
    { "cpp", "gcc", true },
    { "*-linux-gnu-gcc*", "gcc", true },
    { "[gc]++", "gxx", true },
    { "g++-[0-9]*", "gxx", true },
    { "*-linux-gnu-g++*", "gxx", true },
    { "gfortran", NULL, true },
    { "clang", NULL, true },
    { "clang++", "clangxx", true },
    { "nvcc", "cuda-nvcc", true },
    { "as", "binutils", true },
    { "ld", "binutils", true },
    { "objdump", "binutils", true },
    { "cmake", NULL, true },
    { "git", NULL, true },
    { "perl", NULL, true },
    { "java", "openjdk", true },
    { "node", "nodejs", true },
    { "Rscript", "r-base", true },
    { "dot", "graphviz", true },
    { "tesseract", NULL, true },
    { "make", NULL, false },
    { "ninja", NULL, false },
    { "bash", NULL, false },
    { "curl", NULL, false },
    { "ffmpeg", NULL, false },
    { "ffprobe", "ffmpeg", false },
    { "sox", NULL, false },
    { "pandoc", NULL, false },
};

static const struct program_package *package_of(const char *name)
{
    for (size_t i = 0; i < PT_COUNT(program_packages); i++)
        if (pt_glob_match(program_packages[i].glob, name))
            return &program_packages[i];
    return NULL;
}

static bool is_of_system(const char *path)
{
    return pt_is_in_bin_folder(path) || pt_path_below(path, "/sbin") ||
           pt_path_below(path, "/usr/sbin");
}

static const char *program_remedy(struct pt_arena *arena, const struct pt_outside_program *program)
{
    const char *name = pt_path_name(program->path);
    const struct program_package *known = package_of(name);
    if (!program->place)
        return pt_format(arena, "Have the code start the env's own %s.", name);
    if (pt_equal(name, "nvidia-smi") || pt_equal(name, "ldconfig"))
        return NULL; /* only the target's own copy would do */
    const char *install =
        known ? pt_format(arena, "Install conda-forge's %s in the env", known->package ?: name)
              : pt_format(arena, "Install the package of %s in the env", name);
    /* The laptop's own build would need the laptop's glibc. */
    if (is_of_system(program->path) || (known && known->has_parts))
        return pt_format(arena, "%s.", install);
    return pt_format(arena, "%s or, to have it on PATH, pack with %s", install,
                     add_option(arena, program->path, program->place));
}

/* The target's program of the same name stands in only for one of the laptop's system. */
static bool has_namesake(const struct pt_rule_context *context, const char *path)
{
    const char *name = pt_path_name(path);
    if (!is_of_system(path))
        return false;
    /* It is part of glibc; Ubuntu's is a script around ldconfig.real. */
    if (pt_equal(name, "ldconfig") || pt_equal(name, "ldconfig.real"))
        return !context->target->is_musl;
    enum pt_answer answer = pt_target_has_program(context->target, name);
    return answer == PT_YES || (answer == PT_UNKNOWN && pt_is_standard_program(name));
}

void pt_rule_outside_programs(struct pt_rule_context *context)
{
    pt_each(program, &context->needs->traced.programs) {
        enum pt_answer at_path = pt_target_has_program(context->target, program->path);
        if (at_path == PT_YES || has_namesake(context, program->path))
            continue;
        struct pt_finding finding = {
            .severity = PT_SEVERITY_WARNING,
            .file = program->path,
            .message = pt_format(context->arena,
                                 "is a program that the run started, and that the target %s",
                                 at_path == PT_NO ? "lacks" : "is not known to have"),
            .remedy = pt_laptop_advice(context, program_remedy(context->arena, program)),
        };
        pt_add_finding(context, &finding);
    }
}

void pt_rule_network_access(struct pt_rule_context *context)
{
    pt_each(contact, &context->needs->traced.contacts) {
        const char *deed = "connected to";
        if (pt_equal(contact->kind, "lookup"))
            deed = "looked up a name at";
        else if (pt_equal(contact->kind, "proxy"))
            deed = "connected to the proxy at";
        struct pt_finding finding = {
            .severity = PT_SEVERITY_WARNING,
            .message = pt_format(context->arena, "the run's %s %s %s", contact->program, deed,
                                 contact->address),
            .detail = "Without a network, that will hang or fail.",
            .remedy = pt_laptop_advice(
                context,
                "If the run downloaded something, trace it again to see where it keeps that."),
        };
        pt_add_finding(context, &finding);
    }
}
