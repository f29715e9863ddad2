#include "wheel_commands.h"

#include <string.h>

#include "ptpack/format/spec.h"
#include "ptpack/util/path.h"

/* What nearly all wheels suit, for when no target says. */
#define USUAL_GLIBC "2.17"

/* The tags that wheels carry, newest first. */
static const struct {
    const char *glibc;
    const char *tag;
} platforms[] = {
    { "2.34", "manylinux_2_34" }, { "2.31", "manylinux_2_31" }, { "2.28", "manylinux_2_28" },
    { "2.27", "manylinux_2_27" }, { "2.24", "manylinux_2_24" }, { "2.17", "manylinux_2_17" },
    { "2.17", "manylinux2014" },  { "2.12", "manylinux2010" },  { "2.5", "manylinux1" },
};

/* An env that wheels go into. */
struct destination {
    const char *prefix;
    const char *arch;
    const char *glibc;
    bool is_foreign; /* its Python does not run on the laptop */
    bool has_pip;
};

static bool has_tag(const struct pt_package *package, const char *part)
{
    return package->build && strstr(package->build, part);
}

/* Public indexes take no version with a local part, such as 2.8+cu126. */
static bool came_by_name(const struct pt_package *package)
{
    return package->kind == PT_PACKAGE_PIP && !package->editable && !package->origin &&
           !strchr(package->version, '+');
}

bool pt_is_index_wheel(const struct pt_package *package)
{
    return came_by_name(package) &&
           (has_tag(package, "manylinux") || has_tag(package, "musllinux") ||
            has_tag(package, "macosx") || has_tag(package, "-win"));
}

bool pt_is_variant_wheel(const struct pt_package *package)
{
    return package->kind == PT_PACKAGE_PIP && !package->editable && !package->origin &&
           strchr(package->version, '+') && has_tag(package, "manylinux");
}

const char *pt_older_wheel_requirement(struct pt_arena *arena, const struct pt_report *report,
                                       const struct pt_package *package)
{
    bool claims_to_suit = false;
    for (size_t i = 0; i < PT_COUNT(platforms); i++)
        if (pt_version_compare(platforms[i].glibc, report->target->glibc) <= 0)
            claims_to_suit |= has_tag(package, pt_format(arena, "%s_", platforms[i].tag));
    /* A bound may have no local part. */
    return pt_format(arena, "%s%s%.*s", package->name,
                     claims_to_suit ? "<" : "<=", (int)strcspn(package->version, "+"),
                     package->version);
}

/* pip takes a platform tag literally, so the older ones are named too. */
static const char *pip_platforms(struct pt_arena *arena, const struct destination *to)
{
    pt_strings tags = { 0 };
    for (size_t i = 0; i < PT_COUNT(platforms); i++) {
        if (pt_version_compare(platforms[i].glibc, to->glibc) > 0)
            continue;
        pt_push(arena, &tags, pt_format(arena, "%s_%s", platforms[i].tag, to->arch));
        if (!pt_starts_with(platforms[i].tag, "manylinux_"))
            break; /* pip adds the older tags to a legacy tag by itself */
    }
    return pt_shell_words(arena, "--platform ", &tags);
}

/* NULL if the env is not uv's, or uv has no name for such a platform. */
static const char *uv_platform(struct pt_arena *arena, const struct pt_report *report,
                               const struct destination *to)
{
    static const char *const known[] = { "34", "31", "28", "17" };
    const struct pt_manager *manager = &report->manifest->manager;
    if (!manager->uses_uv || (manager->kind == PT_MANAGER_PIXI && to->is_foreign) ||
        !(pt_equal(to->arch, "x86_64") || pt_equal(to->arch, "aarch64")))
        return NULL;
    for (size_t i = 0; i < PT_COUNT(known); i++)
        if (pt_version_compare(pt_format(arena, "2.%s", known[i]), to->glibc) <= 0)
            return pt_format(arena, "--python-platform %s-manylinux_2_%s", to->arch, known[i]);
    return NULL;
}

/* The folder of the env's uv project, which has its indexes and its lock file; or NULL. */
static const char *uv_project(struct pt_arena *arena, const struct pt_report *report)
{
    const struct pt_manager *manager = &report->manifest->manager;
    if (!manager->project || manager->kind == PT_MANAGER_PIXI)
        return NULL;
    return pt_shell_quote(arena, pt_path_parent(arena, manager->project));
}

static const char *python_of(struct pt_arena *arena, const struct destination *to)
{
    return pt_shell_quote(arena, pt_path_join(arena, to->prefix, "bin/python"));
}

/* The options with which pip and uv install for a Python that they cannot run. */
static const char *foreign_options(struct pt_arena *arena, const struct pt_report *report,
                                   const struct destination *to)
{
    const char *version = pt_python_version(arena, report);
    const char *site = pt_format(arena, "%s/lib/python%s/site-packages", to->prefix, version);
    return pt_format(arena, "--target %s --python-version %s", pt_shell_quote(arena, site),
                     pt_shell_quote(arena, version));
}

/* `words` are quoted. If they are `compiled`, only wheels for the target's glibc will do. */
static const char *install(struct pt_arena *arena, const struct pt_report *report,
                           const struct destination *to, const char *words, bool compiled)
{
    const char *python = python_of(arena, to), *platform = uv_platform(arena, report, to);
    const char *only_wheels = compiled ? " --only-binary=:all:" : "";
    if (platform) {
        const char *project = uv_project(arena, report);
        return pt_format(arena, "uv pip install %s%s %s%s --reinstall --no-deps %s",
                         project ? pt_format(arena, "--directory %s ", project) : "",
                         to->is_foreign ? foreign_options(arena, report, to)
                                        : pt_format(arena, "--python %s", python),
                         platform, only_wheels, words);
    }
    if (to->is_foreign)
        return pt_format(arena, "python3 -m pip install %s %s%s --no-deps %s",
                         foreign_options(arena, report, to), pip_platforms(arena, to), only_wheels,
                         words);
    const char *setup = to->has_pip ? "" : pt_format(arena, "%s -s -m ensurepip && ", python);
    /* Without -s, pip would take a copy in the user's site for installed. */
    if (!compiled)
        return pt_format(arena, "%s%s -s -m pip install --no-deps %s", setup, python, words);
    /* pip installs for another platform only into a folder, hence the two steps. */
    return pt_format(arena,
                     "%swheels=$(mktemp -d) && %s -m pip download --only-binary=:all: --no-deps %s "
                     "-d \"$wheels\" %s && "
                     "%s -s -m pip install --force-reinstall --no-deps \"$wheels\"/*.whl",
                     setup, python, pip_platforms(arena, to), words, python);
}

static struct destination this_env(const struct pt_report *report)
{
    const char *arch = report->manifest->needs.arch, *glibc = pt_target_glibc(report);
    /* The pip of a venv's base is not the venv's. */
    bool has_pip = pt_installed(report, PT_PACKAGE_PIP, "pip") ||
                   (report->manifest->env_kind == PT_ENV_CONDA &&
                    pt_installed(report, PT_PACKAGE_CONDA, "pip"));
    return (struct destination){ pt_source_of(report, PT_ROOT_ENV), arch ? arch : "x86_64",
                                 glibc ? glibc : USUAL_GLIBC, .has_pip = has_pip };
}

const char *pt_older_wheels_command(struct pt_arena *arena, const struct pt_report *report,
                                    const pt_strings *requirements)
{
    const struct destination env = this_env(report);
    const char *command =
        install(arena, report, &env, pt_shell_words(arena, "", requirements), true);
    const char *project = uv_project(arena, report);
    if (!project)
        return command;
    /* The next `uv run` would bring back the locked versions, so the new ones are locked. */
    pt_strings patterns = { 0 };
    pt_each(requirement, requirements)
        pt_push(arena, &patterns,
                pt_format(arena,
                          "^%s==", pt_fold_package_name(arena, pt_spec_name(arena, *requirement))));
    return pt_format(
        arena, "%s && uv add --directory %s --no-sync $(uv pip freeze --python %s | grep %s)",
        command, project, python_of(arena, &env), pt_shell_words(arena, "-e ", &patterns));
}

const char *pt_add_wheels_command(struct pt_arena *arena, const struct pt_report *report,
                                  const pt_strings *requirements)
{
    const struct destination env = this_env(report);
    const char *project = uv_project(arena, report),
               *words = pt_shell_words(arena, "", requirements);
    if (project)
        return pt_format(arena, "uv add --directory %s %s", project, words);
    return install(arena, report, &env, words, false);
}

/* What installs the very same package, quoted; NULL if nothing known does. */
static const char *same_package(struct pt_arena *arena, const struct pt_package *package,
                                bool is_foreign)
{
    bool is_pure = has_tag(package, "-any");
    if (package->origin && (is_pure || !is_foreign))
        return pt_format(arena, "%s%s", package->editable && !is_foreign ? "-e " : "",
                         pt_shell_quote(arena, package->origin));
    if (is_pure && came_by_name(package))
        return pt_shell_quote(arena, pt_format(arena, "%s==%s", package->name, package->version));
    return NULL;
}

void pt_copy_wheels(struct pt_arena *arena, const struct pt_report *report, const char *prefix,
                    const char *arch, pt_strings *steps, pt_strings *fetched, pt_strings *left)
{
    struct destination to = this_env(report);
    /* Only of an env for the laptop's architecture is the laptop's glibc known. */
    const struct pt_needs *needs = &report->manifest->needs;
    to.is_foreign = !needs->laptop_glibc || !pt_equal(arch, needs->arch);
    to.prefix = prefix;
    to.arch = arch;
    to.has_pip = true;
    bool can_install = !to.is_foreign || pt_python_version(arena, report);
    pt_strings compiled = { 0 }, same = { 0 };
    pt_each(each, &report->manifest->packages) {
        const struct pt_package *package = *each;
        if (package->kind != PT_PACKAGE_PIP || pt_equal(package->name, "pip"))
            continue;
        const char *words = same_package(arena, package, to.is_foreign);
        if (can_install && came_by_name(package) && (words || pt_is_index_wheel(package)))
            pt_push(arena, fetched, package->name);
        if (can_install && pt_is_index_wheel(package))
            pt_push(arena, &compiled, pt_format(arena, "%s<=%s", package->name, package->version));
        else if (can_install && words)
            pt_push(arena, &same, words);
        else
            pt_push(arena, left, package->name);
    }
    if (compiled.count)
        pt_push(arena, steps,
                install(arena, report, &to, pt_shell_words(arena, "", &compiled), true));
    if (same.count)
        pt_push(arena, steps, install(arena, report, &to, pt_join(arena, &same, " "), false));
}
