#include "conda_commands.h"

#include <stdlib.h>
#include <string.h>

#include "ptpack/format/spec.h"
#include "ptpack/platform/sysroots.h"
#include "ptpack/util/path.h"
#include "ptpack/util/process.h"

/* For an env that names no manager: the one that the user's shell is set up for. */
static const char *likely_manager(struct pt_arena *arena, const struct pt_report *report)
{
    if (pt_report_is_on_cluster(report) || getenv("CONDA_EXE"))
        return "conda";
    const char *mamba = getenv("MAMBA_EXE");
    if (mamba && pt_manager_named(pt_path_name(mamba)) != PT_MANAGER_UNKNOWN)
        return pt_path_name(mamba);
    static const char *const names[] = { "conda", "mamba", "micromamba" };
    if (report->manifest->env_kind == PT_ENV_VENV)
        for (size_t i = 0; i < PT_COUNT(names); i++)
            if (pt_find_tool(arena, names[i]))
                return names[i];
    return "conda";
}

static const char *program(struct pt_arena *arena, const struct pt_report *report)
{
    const struct pt_manager *manager = &report->manifest->manager;
    if (manager->kind == PT_MANAGER_PIXI)
        return "pixi exec micromamba";
    const char *name = pt_manager_name(manager->kind);
    return pt_program_word(arena, report, name ? name : likely_manager(arena, report),
                           manager->program);
}

/* Records give a name or a URL, which may end in the subdir. NULL if they know of no channel. */
static const char *channel_of(struct pt_arena *arena, const struct pt_package *package)
{
    const char *channel = package->channel;
    if (package->kind != PT_PACKAGE_CONDA || !channel || !*channel || *channel == '<')
        return NULL;
    if (pt_ends_with(channel, "/"))
        channel = pt_memdup(arena, channel, strlen(channel) - 1);
    if (strchr(channel, '/') && pt_equal(pt_path_name(channel), package->subdir))
        channel = pt_memdup(arena, channel, (size_t)(strrchr(channel, '/') - channel));
    return channel;
}

static bool is_general_channel(const char *channel)
{
    return pt_equal(pt_path_name(channel), "conda-forge") || strstr(channel, "pkgs/");
}

/* Those that the packages came from: first in the order typed, and the general ones last. */
static const char *channel_options(struct pt_arena *arena, const struct pt_report *report)
{
    pt_strings used = { 0 }, ordered = { 0 };
    pt_each(package, &report->manifest->packages) {
        const char *channel = channel_of(arena, *package);
        if (channel)
            pt_strings_add(arena, &used, channel);
    }
    pt_each(typed, &report->manifest->manager.channels)
        pt_each(channel, &used)
            if (pt_equal(pt_path_name(*channel), pt_path_name(*typed)))
                pt_strings_add(arena, &ordered, *channel);
    pt_each(channel, &used)
        if (!is_general_channel(*channel))
            pt_strings_add(arena, &ordered, *channel);
    pt_each(channel, &used)
        pt_strings_add(arena, &ordered, *channel);
    if (!ordered.count)
        pt_push(arena, &ordered, "conda-forge");
    return pt_format(arena, "--override-channels %s", pt_shell_words(arena, "-c ", &ordered));
}

/* The variables that make the solver see the target in place of the laptop, and the program. */
static const char *solver(struct pt_arena *arena, const struct pt_report *report,
                          const struct pt_change *change)
{
    pt_strings words = { 0 };
    const char *glibc = pt_target_glibc(report);
    const char *cuda = change->cuda ? change->cuda : pt_cuda_to_keep(report);
    unsigned level =
        change->cpu_level || !report->target ? change->cpu_level : report->target->cpu_level;
    if (level)
        pt_push(arena, &words,
                level == 1 ? "CONDA_OVERRIDE_ARCHSPEC=x86_64"
                           : pt_format(arena, "CONDA_OVERRIDE_ARCHSPEC=x86_64_v%u", level));
    if (cuda)
        pt_push(arena, &words,
                pt_format(arena, "CONDA_OVERRIDE_CUDA=%s", pt_shell_quote(arena, cuda)));
    if (glibc)
        pt_push(arena, &words,
                pt_format(arena, "CONDA_OVERRIDE_GLIBC=%s", pt_shell_quote(arena, glibc)));
    pt_push(arena, &words, program(arena, report));
    return pt_join(arena, &words, " ");
}

const char *pt_conda_install_command(struct pt_arena *arena, const struct pt_report *report,
                                     const struct pt_change *change)
{
    const char *prefix = pt_shell_quote(arena, pt_source_of(report, PT_ROOT_BASE_PYTHON));
    const char *subdir = pt_linux_subdir(arena, report->manifest->needs.arch);
    const char *platform = pt_equal(subdir, "linux-64") ? ""
                                                        : pt_format(arena, "CONDA_SUBDIR=%s ",
                                                                    pt_shell_quote(arena, subdir));
    const char *install = pt_format(
        arena, "%s%s install -p %s %s %s -y", platform, solver(arena, report, change), prefix,
        pt_shell_words(arena, "", &change->specs), channel_options(arena, report));
    if (!change->removed.count)
        return install;
    return pt_format(arena, "%s remove -p %s --force %s -y && %s", program(arena, report), prefix,
                     pt_shell_words(arena, "", &change->removed), install);
}

const char *pt_conda_sysroot_command(struct pt_arena *arena, const struct pt_report *report,
                                     const char *folder, const char *glibc)
{
    const char *package = pt_sysroot_package(arena, report->manifest->needs.arch);
    return pt_format(arena, "%s create -p %s --override-channels -c conda-forge %s=%s%s",
                     program(arena, report), folder, package, glibc,
                     pt_create_confirmation(report));
}

/* The spec for another platform, on which no exact build is to be had. NULL if it has no use there.
 */
static const char *portable_spec(struct pt_arena *arena, const struct pt_report *report,
                                 const char *spec, const char *subdir)
{
    const char *name = pt_spec_name(arena, spec);
    const struct pt_package *package = pt_installed(report, PT_PACKAGE_CONDA, name);
    if (!package || !package->subdir || pt_equal(package->subdir, subdir))
        return spec;
    static const char *const of_one_platform[] = {
        "python.app",    "_x86_64-microarch-level",
        "pywin*",        "vs20*",
        "ucrt",          "vc",
        "vc[0-9]*",      "vcomp[0-9]*",
        "m2-*",          "m2w64-*",
        "msys2-*",       "libwinpthread",
        "win_inet_pton", "appnope",
    };
    if (pt_any_glob_matches(of_one_platform, PT_COUNT(of_one_platform), name))
        return NULL;
    /* Compilers are named for their platform: gcc_linux-64. */
    if (pt_ends_with(name, pt_format(arena, "_%s", package->subdir)))
        return pt_format(arena, "%.*s%s", (int)(strlen(name) - strlen(package->subdir)), name,
                         subdir);
    if ((package->build && *package->build &&
         strstr(spec, pt_format(arena, "=%s", package->build))) ||
        strstr(spec, pt_format(arena, "%s::", package->subdir)))
        return pt_format(arena, "%s=%s", name, package->version);
    return spec;
}

static bool is_dependency(struct pt_arena *arena, const struct pt_manifest *manifest,
                          const char *name)
{
    pt_each(package, &manifest->packages)
        pt_each(spec, &(*package)->depends)
            if (pt_starts_with(*spec, name) && pt_equal(pt_spec_name(arena, *spec), name))
                return true;
    return false;
}

static pt_strings requests(struct pt_arena *arena, const struct pt_report *report,
                           const char *subdir, const pt_strings *freed)
{
    const struct pt_manifest *manifest = report->manifest;
    pt_strings asked = manifest->manager.specs, specs = { 0 };
    if (manifest->env_kind == PT_ENV_VENV) {
        asked = (pt_strings){ 0 }; /* they are the base's, and the venv has only its Python */
    } else if (!asked.count) {
        /* Nothing says what was asked for. The solver brings what others depend on. */
        pt_each(package, &manifest->packages)
            if ((*package)->kind == PT_PACKAGE_CONDA &&
                !is_dependency(arena, manifest, (*package)->name))
                pt_push(arena, &asked, (*package)->name);
    }
    const char *python = pt_python_version(arena, report);
    if (python || manifest->env_kind == PT_ENV_VENV) {
        pt_push(arena, &specs, python ? pt_format(arena, "python=%s", python) : "python");
        pt_push(arena, &specs, "pip");
    }
    pt_each(spec, &asked) {
        const char *name = pt_spec_name(arena, *spec);
        const char *portable =
            portable_spec(arena, report, pt_strings_contain(freed, name) ? name : *spec, subdir);
        if (portable && !(python && pt_equal(name, "python")))
            pt_strings_add(arena, &specs, portable);
    }
    return specs;
}

const char *pt_conda_create_command(struct pt_arena *arena, const struct pt_report *report,
                                    const char *prefix, const char *arch, const pt_strings *freed)
{
    const char *subdir = pt_linux_subdir(arena, arch);
    const pt_strings specs = requests(arena, report, subdir, freed);
    return pt_format(arena, "%s create -p %s --platform %s %s %s%s",
                     solver(arena, report, &(struct pt_change){ 0 }), pt_shell_quote(arena, prefix),
                     pt_shell_quote(arena, subdir), pt_shell_words(arena, "", &specs),
                     channel_options(arena, report), pt_create_confirmation(report));
}
