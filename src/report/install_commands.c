#include "install_commands.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "conda_commands.h"
#include "pixi_commands.h"
#include "ptpack/format/spec.h"
#include "ptpack/util/path.h"
#include "wheel_commands.h"

/* Past this many packages, pins are unlikely to solve. */
enum {
    MOST_PINS = 5
};

struct installer {
    struct pt_arena *arena;
    const struct pt_report *report;
    const pt_finding_list *findings;
    pt_remedies *remedies;
    bool is_pixi;
    bool has_pixi_wheels;
};

static void offer(const struct installer *installer, const char *label, const char *action)
{
    if (pt_report_is_on_cluster(installer->report))
        label = pt_format(installer->arena, "%s on the laptop", label);
    pt_push(installer->arena, installer->remedies, (struct pt_remedy){ label, action });
}

static void advise(const struct installer *installer, const char *sentence)
{
    pt_push(installer->arena, installer->remedies, (struct pt_remedy){ NULL, sentence });
}

/* Nothing tells a wheel of the user's own from a published one, if pip found it by name. */
static void advise_on_index(const struct installer *installer, const pt_strings *names)
{
    struct pt_arena *arena = installer->arena;
    if (names->count)
        advise(installer,
               pt_format(arena,
                         "That takes %s from the package index: use your own copy of any that "
                         "you built.",
                         pt_join(arena, names, ", ")));
}

static pt_finding_list findings_with(const struct installer *installer, enum pt_way_out way)
{
    pt_finding_list found = { 0 };
    pt_each(finding, installer->findings)
        if ((*finding)->ways_out & way)
            pt_push(installer->arena, &found, *finding);
    return found;
}

/* NULL if none of them wants a version. */
static const char *lowest_wanted(const pt_finding_list *findings)
{
    const char *lowest = NULL;
    pt_each(finding, findings)
        if ((*finding)->wanted && (!lowest || pt_version_compare((*finding)->wanted, lowest) < 0))
            lowest = (*finding)->wanted;
    return lowest;
}

static void offer_change(const struct installer *installer, const char *label,
                         const struct pt_change *change)
{
    struct pt_arena *arena = installer->arena;
    offer(installer, label,
          installer->is_pixi ? pt_pixi_install_command(arena, installer->report, change)
                             : pt_conda_install_command(arena, installer->report, change));
}

/* Beside the env, or in pixi's project, and not in use: `create -y` replaces what is there. */
static const char *new_prefix(const struct installer *installer, const char *suffix)
{
    struct pt_arena *arena = installer->arena;
    const struct pt_manifest *manifest = installer->report->manifest;
    const char *old = pt_source_of(installer->report, PT_ROOT_ENV);
    if (installer->is_pixi && manifest->env_kind == PT_ENV_CONDA && manifest->manager.project)
        old = pt_path_join(arena, pt_path_parent(arena, manifest->manager.project),
                           pt_path_name(old));
    char *name = pt_strdup(arena, pt_path_name(old));
    for (char *at = name; (at = strpbrk(at, " #:"));)
        *at = '-'; /* conda refuses these in a name */
    old = pt_path_join(arena, pt_path_parent(arena, old), name);
    const char *prefix = pt_format(arena, "%s-%s", old, suffix);
    if (pt_report_is_on_cluster(installer->report))
        return prefix;
    for (unsigned number = 2; access(prefix, F_OK) == 0; number++)
        prefix = pt_format(arena, "%s-%s-%u", old, suffix, number);
    return prefix;
}

static void offer_new_env(const struct installer *installer, const char *label, const char *arch,
                          const char *suffix, const pt_strings *freed)
{
    struct pt_arena *arena = installer->arena;
    const struct pt_report *report = installer->report;
    const char *prefix = new_prefix(installer, suffix);
    if (!arch)
        arch = "x86_64";
    pt_strings steps = { 0 }, fetched = { 0 }, left = { 0 };
    pt_push(arena, &steps,
            installer->is_pixi && report->manifest->env_kind == PT_ENV_CONDA
                ? pt_pixi_create_command(arena, report, prefix, arch)
                : pt_conda_create_command(arena, report, prefix, arch, freed));
    pt_copy_wheels(arena, report, prefix, arch, &steps, &fetched, &left);
    offer(installer, label, pt_join(arena, &steps, " && "));
    advise_on_index(installer, &fetched);
    if (left.count)
        advise(installer, pt_format(arena, "The new env will lack what no index supplied: %s.",
                                    pt_join(arena, &left, ", ")));
}

static void offer_new_env_for_glibc(const struct installer *installer, const char *label,
                                    const pt_strings *freed)
{
    const struct pt_report *report = installer->report;
    offer_new_env(installer, label, report->manifest->needs.arch,
                  pt_format(installer->arena, "glibc%s", report->target->glibc), freed);
}

/* Other packages are built for one Python, so that keeps its minor version. */
static const char *older_spec(const struct installer *installer, const struct pt_package *package)
{
    struct pt_arena *arena = installer->arena;
    const char *python = pt_python_version(arena, installer->report);
    if (python && pt_equal(package->name, "python"))
        return pt_format(arena, "python>=%s,<%s", python, package->version);
    return pt_format(arena, "%s<%s", package->name, package->version);
}

/* conda's solvers keep installed builds whatever the glibc, so this pins them or makes a new env.
 */
static void offer_older_conda_builds(const struct installer *installer, const pt_strings *pins)
{
    struct pt_arena *arena = installer->arena;
    struct pt_change change = { 0 };
    pt_strings names = { 0 };
    pt_each(pin, pins) {
        const char *name = pt_spec_name(arena, *pin);
        pt_push(arena, &names, name);
        if (pins->count <= MOST_PINS || pt_pixi_names(arena, installer->report, name))
            pt_push(arena, &change.specs, *pin);
    }
    if (pins->count <= MOST_PINS || installer->is_pixi)
        offer_change(installer, "Install an older build", &change);
    else
        offer_new_env_for_glibc(installer, "Make the env anew", &names);
}

static void offer_rebuild(const struct installer *installer, const pt_strings *origins)
{
    struct pt_arena *arena = installer->arena;
    const struct pt_target *target = installer->report->target;
    const char *how = pt_format(
        arena, "compile against glibc %s%s%s, as a manylinux container does", target->glibc,
        target->glibcxx ? " and GLIBCXX_" : "", target->glibcxx ? target->glibcxx : "");
    if (origins->count)
        how = pt_format(arena, "%s (it came from %s)", how, pt_name_some(arena, origins));
    pt_push(arena, installer->remedies, (struct pt_remedy){ "Build it for the target", how });
}

bool pt_is_of_base_python(const struct pt_report *report, const struct pt_finding *finding)
{
    pt_each(root, &report->manifest->roots)
        if ((*root)->kind == PT_ROOT_BASE_PYTHON && !finding->package && finding->file &&
            pt_path_below(finding->file, (*root)->place))
            return true;
    return false;
}

static void offer_older_wheels(const struct installer *installer, const pt_finding_list *findings)
{
    struct pt_arena *arena = installer->arena;
    const struct pt_report *report = installer->report;
    pt_strings wheels = { 0 }, names = { 0 }, variants = { 0 };
    pt_each(finding, findings) {
        const struct pt_package *package = (*finding)->package;
        pt_strings_add(arena, &wheels, pt_older_wheel_requirement(arena, report, package));
        pt_strings_add(arena, &names, package->name);
        if (pt_is_variant_wheel(package))
            pt_strings_add(arena, &variants,
                           pt_format(arena, "%s %s", package->name, package->version));
    }
    offer(installer, "Install an older wheel",
          installer->has_pixi_wheels ? pt_pixi_wheel_command(arena, report, &wheels)
                                     : pt_older_wheels_command(arena, report, &wheels));
    if (variants.count)
        advise(installer,
               pt_format(arena,
                         "The default index does not have %s: add the index that it came from "
                         "to that command.",
                         pt_join(arena, &variants, ", ")));
    advise_on_index(installer, &names);
}

static void offer_older_builds(const struct installer *installer)
{
    struct pt_arena *arena = installer->arena;
    const struct pt_report *report = installer->report;
    const pt_finding_list findings = findings_with(installer, PT_WAY_OLDER_BUILD);
    pt_strings pins = { 0 }, origins = { 0 };
    pt_finding_list of_wheels = { 0 };
    bool is_own_build = false, is_python = false;
    pt_each(finding, &findings) {
        const struct pt_package *package = (*finding)->package;
        if (pt_is_of_base_python(report, *finding))
            is_python = true;
        else if (package && package->kind == PT_PACKAGE_CONDA)
            pt_strings_add(arena, &pins, older_spec(installer, package));
        else if (package && (pt_is_index_wheel(package) || pt_is_variant_wheel(package)))
            pt_push(arena, &of_wheels, *finding);
        else
            is_own_build = true;
        if (package && package->origin)
            pt_strings_add(arena, &origins, package->origin);
    }
    if (pins.count)
        offer_older_conda_builds(installer, &pins);
    if (is_python)
        offer_new_env_for_glibc(installer, "Start anew on conda's Python", &(pt_strings){ 0 });
    if (of_wheels.count)
        offer_older_wheels(installer, &of_wheels);
    if (is_own_build)
        offer_rebuild(installer, &origins);
}

/* The packages are named to free them from earlier requests, and so that they are not removed. */
static void offer_lower_cpu_level(const struct installer *installer)
{
    struct pt_arena *arena = installer->arena;
    const pt_finding_list findings = findings_with(installer, PT_WAY_LOWER_CPU_LEVEL);
    const struct pt_target *target = installer->report->target;
    if (!findings.count)
        return;
    struct pt_change change = { 0 };
    /* Every x86-64 server of the last fifteen years has level 2. */
    unsigned level = target && target->cpu_level ? target->cpu_level : 2;
    pt_push(arena, &change.specs, pt_format(arena, "_x86_64-microarch-level<=%u", level));
    pt_each(finding, &findings) {
        const struct pt_package *package = (*finding)->package;
        if (package && package->kind == PT_PACKAGE_CONDA)
            pt_strings_add(arena, &change.specs,
                           pt_format(arena, "%s<=%s", package->name, package->version));
    }
    change.cpu_level = level;
    offer_change(installer, "Install a build for that CPU", &change);
}

/* A driver runs any CUDA of its own major version. */
static struct pt_change change_to_cuda(const struct installer *installer, const char *cuda)
{
    struct pt_arena *arena = installer->arena;
    struct pt_change change = { .cuda = cuda };
    bool has_own_selector = pt_installed(installer->report, PT_PACKAGE_CONDA, "pytorch-cuda");
    pt_push(arena, &change.specs,
            pt_format(arena, "%s<%lu", has_own_selector ? "pytorch-cuda" : "cuda-version",
                      strtoul(cuda, NULL, 10) + 1));
    return change;
}

static void offer_older_cuda(const struct installer *installer)
{
    struct pt_arena *arena = installer->arena;
    const pt_finding_list findings = findings_with(installer, PT_WAY_OLDER_CUDA);
    const char *cuda = lowest_wanted(&findings);
    if (!cuda)
        return;
    struct pt_change change = change_to_cuda(installer, cuda);
    /* Builds for the CPU alone would satisfy the solver too. Libraries follow what uses them. */
    pt_each(each, &installer->report->manifest->packages) {
        const struct pt_package *package = *each;
        if (package->kind == PT_PACKAGE_CONDA && package->build &&
            pt_starts_with(package->build, "cuda") && !pt_starts_with(package->name, "lib"))
            pt_push(arena, &change.specs, pt_format(arena, "%s=*=cuda*", package->name));
    }
    offer_change(installer,
                 pt_format(arena, "Install builds for CUDA %lu", strtoul(cuda, NULL, 10)), &change);
}

static void offer_gpu_torch(const struct installer *installer)
{
    static const char *const cpu_selectors[] = { "pytorch-cpu", "cpuonly" };
    struct pt_arena *arena = installer->arena;
    const pt_finding_list findings = findings_with(installer, PT_WAY_GPU_TORCH);
    const char *cuda = lowest_wanted(&findings);
    if (!cuda)
        return;
    struct pt_change change = change_to_cuda(installer, cuda);
    /* Not every CUDA build has a pytorch-gpu to select it. */
    pt_push(arena, &change.specs, "pytorch=*=cuda*");
    for (size_t i = 0; i < PT_COUNT(cpu_selectors); i++)
        if (pt_installed(installer->report, PT_PACKAGE_CONDA, cpu_selectors[i]))
            pt_push(arena, &change.removed, cpu_selectors[i]);
    offer_change(installer, "Install PyTorch for GPUs", &change);
}

static void offer_older_sysroot(const struct installer *installer)
{
    struct pt_arena *arena = installer->arena;
    const pt_finding_list findings = findings_with(installer, PT_WAY_OLDER_SYSROOT);
    const char *glibc = lowest_wanted(&findings);
    if (!glibc)
        return;
    struct pt_change change = { 0 };
    const char *subdir = pt_linux_subdir(arena, installer->report->manifest->needs.arch);
    pt_push(arena, &change.specs, pt_format(arena, "sysroot_%s=%s", subdir, glibc));
    offer_change(installer, "Pin the sysroot", &change);
}

static void offer_missing_projects(const struct installer *installer)
{
    struct pt_arena *arena = installer->arena;
    const struct pt_report *report = installer->report;
    const pt_finding_list findings = findings_with(installer, PT_WAY_INSTALL);
    pt_strings requirements = { 0 };
    pt_each(finding, &findings)
        if ((*finding)->wanted)
            pt_strings_add(arena, &requirements, (*finding)->wanted);
    if (!requirements.count)
        return;
    offer(installer, "Install it in the env",
          installer->has_pixi_wheels ? pt_pixi_wheel_command(arena, report, &requirements)
                                     : pt_add_wheels_command(arena, report, &requirements));
    pt_strings names = { 0 };
    pt_each(requirement, &requirements)
        pt_strings_add(arena, &names, pt_spec_name(arena, *requirement));
    advise_on_index(installer, &names);
}

void pt_offer_installs(struct pt_arena *arena, const struct pt_report *report,
                       const pt_finding_list *findings, pt_remedies *remedies)
{
    const struct pt_manifest *manifest = report->manifest;
    bool is_pixi = manifest->manager.kind == PT_MANAGER_PIXI;
    const struct installer installer = {
        .arena = arena,
        .report = report,
        .findings = findings,
        .remedies = remedies,
        .is_pixi = is_pixi,
        .has_pixi_wheels =
            is_pixi && manifest->manager.uses_uv && manifest->env_kind == PT_ENV_CONDA,
    };
    /* No change to an env for another platform would help. */
    if (findings_with(&installer, PT_WAY_RECREATE).count) {
        const char *arch = report->target ? report->target->arch : NULL;
        const char *subdir = pt_linux_subdir(arena, arch);
        offer_new_env(&installer, pt_format(arena, "Make the env for %s", subdir), arch, subdir,
                      &(pt_strings){ 0 });
        return;
    }
    if (pt_target_glibc(report))
        offer_older_builds(&installer);
    offer_lower_cpu_level(&installer);
    offer_older_cuda(&installer);
    offer_gpu_torch(&installer);
    offer_older_sysroot(&installer);
    offer_missing_projects(&installer);
}
