#include "remedies.h"

#include <stdlib.h>
#include <string.h>

#include "ptpack/util/path.h"

enum {
    MOST_ADVICE = 6,
    MOST_PINS = 5,    /* past this many packages, pins are unlikely to solve */
    MOST_ALLOWED = 12 /* past this many, waiving is no remedy */
};

struct advisor {
    struct pt_arena *arena;
    const struct pt_manifest *manifest;
    const struct pt_target *target;
    const pt_finding_list *findings;
    bool on_cluster;
    bool is_packed;
    pt_remedies remedies;
};

static void offer(struct advisor *advisor, const char *label, const char *action)
{
    pt_push(advisor->arena, &advisor->remedies, (struct pt_remedy){ label, action });
}

static const char *words(struct pt_arena *arena, const char *before_each, const pt_strings *texts)
{
    pt_strings quoted = { 0 };
    pt_each(text, texts)
        pt_push(arena, &quoted,
                pt_format(arena, "%s%s", before_each, pt_shell_quote(arena, *text)));
    return pt_join(arena, &quoted, " ");
}

static const char *source_of(const struct advisor *advisor, enum pt_root_kind kind)
{
    pt_each(root, &advisor->manifest->roots)
        if ((*root)->kind == kind)
            return (*root)->source;
    return "ENV";
}

/* Shells that were set up for mamba alone have no conda. */
static const char *conda_program(const struct advisor *advisor)
{
    const char *mamba = advisor->on_cluster || getenv("CONDA_EXE") ? NULL : getenv("MAMBA_EXE");
    return mamba && *mamba ? pt_shell_quote(advisor->arena, pt_path_name(mamba)) : "conda";
}

/* Solvers keep what is installed, whatever the glibc, unless a pin or a new env makes them choose.
 */
static const char *conda_command(const struct advisor *advisor, const pt_strings *pins)
{
    struct pt_arena *arena = advisor->arena;
    bool is_venv = advisor->manifest->env_kind == PT_ENV_VENV;
    const char *prefix = source_of(advisor, is_venv ? PT_ROOT_BASE_PYTHON : PT_ROOT_ENV);
    const char *glibc = advisor->target->glibc, *conda = conda_program(advisor);
    const char *solver =
        pt_format(arena, "CONDA_OVERRIDE_GLIBC=%s %s", pt_shell_quote(arena, glibc), conda);
    if (pins->count <= MOST_PINS)
        return pt_format(arena, "%s install -p %s %s", solver, pt_shell_quote(arena, prefix),
                         words(arena, "", pins));
    return pt_format(arena,
                     "specs=$(mktemp -d)/env.yml && %s env export --from-history -p %s >\"$specs\" "
                     "&& %s env create -f \"$specs\" -p %s",
                     conda, pt_shell_quote(arena, prefix), solver,
                     pt_shell_quote(arena, pt_format(arena, "%s-glibc%s", prefix, glibc)));
}

/* pip takes a platform tag literally, so the older ones that wheels carry are named too. */
static pt_strings wheel_platforms(const struct advisor *advisor, const char *arch)
{
    static const struct {
        const char *glibc;
        const char *tag;
    } usual[] = { { "2.34", "manylinux_2_34" }, { "2.28", "manylinux_2_28" },
                  { "2.27", "manylinux_2_27" }, { "2.17", "manylinux_2_17" },
                  { "2.17", "manylinux2014" },  { "2.12", "manylinux2010" },
                  { "2.5", "manylinux1" } };
    pt_strings tags = { 0 };
    for (size_t i = 0; i < PT_COUNT(usual); i++) {
        if (pt_version_compare(usual[i].glibc, advisor->target->glibc) > 0)
            continue;
        pt_push(advisor->arena, &tags, pt_format(advisor->arena, "%s_%s", usual[i].tag, arch));
        if (!pt_starts_with(usual[i].tag, "manylinux_"))
            break; /* this kind of tag does imply its elders */
    }
    return tags;
}

static bool has_pip(const struct advisor *advisor)
{
    pt_each(package, &advisor->manifest->packages)
        if (pt_equal((*package)->name, "pip"))
            return true;
    return false;
}

static const char *pip_command(const struct advisor *advisor, const pt_strings *names)
{
    struct pt_arena *arena = advisor->arena;
    const char *arch = advisor->manifest->needs.arch ? advisor->manifest->needs.arch : "x86_64";
    const char *python =
        pt_shell_quote(arena, pt_path_join(arena, source_of(advisor, PT_ROOT_ENV), "bin/python"));
    const char *setup = has_pip(advisor) ? "" : pt_format(arena, "%s -m ensurepip && ", python);
    pt_strings platforms = wheel_platforms(advisor, arch);
    /* pip installs for another platform only into a folder, hence the two steps. */
    return pt_format(arena,
                     "%swheels=$(mktemp -d) && %s -m pip download --only-binary=:all: --no-deps %s "
                     "-d \"$wheels\" %s && "
                     "%s -m pip install --force-reinstall --no-deps \"$wheels\"/*.whl",
                     setup, python, words(arena, "--platform ", &platforms),
                     words(arena, "", names), python);
}

static void offer_rebuild(struct advisor *advisor)
{
    const struct pt_target *target = advisor->target;
    offer(advisor, "Build it for the target",
          pt_format(advisor->arena, "compile against glibc %s%s%s, as a manylinux container does",
                    target->glibc, target->glibcxx ? " and GLIBCXX_" : "",
                    target->glibcxx ? target->glibcxx : ""));
}

/* Nobody rebuilds the system's Python, or pyenv's, for another glibc. */
static bool is_of_foreign_python(const struct advisor *advisor, const struct pt_finding *finding)
{
    pt_each(root, &advisor->manifest->roots)
        if ((*root)->kind == PT_ROOT_BASE_PYTHON && !finding->package && finding->file &&
            pt_path_below(finding->file, (*root)->place))
            return true;
    return false;
}

static void offer_conda_python(struct advisor *advisor)
{
    struct pt_arena *arena = advisor->arena;
    const char *glibc = advisor->target->glibc;
    const char *prefix = pt_format(arena, "%s-glibc%s", source_of(advisor, PT_ROOT_ENV), glibc);
    offer(advisor, "Start anew on conda's Python",
          pt_format(arena, "CONDA_OVERRIDE_GLIBC=%s %s create -p %s python pip",
                    pt_shell_quote(arena, glibc), conda_program(advisor),
                    pt_shell_quote(arena, prefix)));
}

static void offer_older_builds(struct advisor *advisor)
{
    struct pt_arena *arena = advisor->arena;
    pt_strings pins = { 0 }, wheels = { 0 };
    bool is_own_build = false, is_python = false;
    pt_each(finding, advisor->findings) {
        const struct pt_package *package = (*finding)->package;
        if (!((*finding)->ways_out & PT_WAY_OLDER_BUILD))
            continue;
        if (is_of_foreign_python(advisor, *finding))
            is_python = true;
        else if (!package || package->editable)
            is_own_build = true;
        else if (package->kind == PT_PACKAGE_PIP)
            pt_strings_add(arena, &wheels, package->name);
        else
            pt_strings_add(arena, &pins,
                           pt_format(arena, "%s<%s", package->name, package->version));
    }
    const char *where = advisor->on_cluster ? " on the laptop" : "";
    if (pins.count)
        offer(advisor,
              pt_format(arena, "%s%s",
                        pins.count <= MOST_PINS ? "Install an older build" : "Make the env anew",
                        where),
              conda_command(advisor, &pins));
    if (wheels.count)
        offer(advisor, pt_format(arena, "Install an older wheel%s", where),
              pip_command(advisor, &wheels));
    if (is_python)
        offer_conda_python(advisor);
    if (is_own_build)
        offer_rebuild(advisor);
}

static const char *with_pack_flags(const struct advisor *advisor, const char *flags)
{
    return pt_format(advisor->arena, "%s %s", advisor->is_packed ? "pack again with" : "add",
                     flags);
}

/* Then the ways out of that settle the system's libraries too, and theirs alone would not do. */
static bool needs_newer_glibc(const struct advisor *advisor)
{
    pt_each(finding, advisor->findings)
        if ((*finding)->ways_out & PT_WAY_OLDER_BUILD &&
            ((*finding)->ways_out & PT_WAY_CARRY_GLIBC || is_of_foreign_python(advisor, *finding)))
            return true;
    return false;
}

static pt_strings libraries_with(const struct advisor *advisor, enum pt_way_out way)
{
    pt_strings libraries = { 0 };
    bool skips_system = needs_newer_glibc(advisor);
    pt_each(finding, advisor->findings)
        if ((*finding)->ways_out & way && (*finding)->library &&
            !(skips_system && pt_equal((*finding)->rule, "system-library")))
            pt_strings_add(advisor->arena, &libraries, (*finding)->library);
    return libraries;
}

static void offer_cargo(struct advisor *advisor)
{
    bool carry_alone = false, carry_too = false;
    pt_each(finding, advisor->findings) {
        if ((*finding)->ways_out & PT_WAY_CARRY_GLIBC)
            *((*finding)->ways_out & PT_WAY_VENDOR ? &carry_too : &carry_alone) = true;
    }
    pt_strings libraries = libraries_with(advisor, PT_WAY_VENDOR);
    if (carry_alone)
        offer(advisor, "Bring glibc along", with_pack_flags(advisor, "--carry-glibc"));
    if (!libraries.count)
        return;
    /* A bare --vendor takes only the libraries whose absence is an error by itself. */
    bool is_bare = advisor->findings->items[0]->severity == PT_SEVERITY_ERROR &&
                   !advisor->manifest->policy.strict;
    const char *flags = is_bare ? "--vendor" : words(advisor->arena, "--vendor=", &libraries);
    offer(advisor, libraries.count == 1 ? "Bring the library along" : "Bring the libraries along",
          with_pack_flags(advisor, pt_format(advisor->arena, "%s%s", flags,
                                             carry_too ? " --carry-glibc" : "")));
}

static void offer_provided(struct advisor *advisor)
{
    pt_strings libraries = libraries_with(advisor, PT_WAY_PROVIDED);
    if (!libraries.count)
        return;
    if (advisor->on_cluster)
        offer(advisor, "If a module supplies it", "load that module before you run the env");
    else
        offer(
            advisor, "If the cluster supplies it",
            pt_format(advisor->arena, "add %s", words(advisor->arena, "--provided ", &libraries)));
}

/* NULL if --allow cannot name it. A path needs a slash, to tell it from a package. */
static const char *allow_pattern(struct pt_arena *arena, const struct pt_finding *finding)
{
    if (finding->package)
        return finding->package->name;
    if (!finding->file)
        return NULL;
    return strchr(finding->file, '/') ? finding->file : pt_format(arena, "./%s", finding->file);
}

/* Only where it would clear every error. */
static void offer_allow(struct advisor *advisor)
{
    pt_strings patterns = { 0 };
    pt_each(finding, advisor->findings) {
        const char *pattern = allow_pattern(advisor->arena, *finding);
        if (!pattern || !((*finding)->ways_out & PT_WAY_ALLOW) ||
            (*finding)->severity != PT_SEVERITY_ERROR || patterns.count > MOST_ALLOWED)
            return;
        pt_strings_add(advisor->arena, &patterns, pattern);
    }
    if (patterns.count)
        offer(advisor, patterns.count == 1 ? "If you never load it" : "If you never load them",
              pt_format(advisor->arena, "add %s", words(advisor->arena, "--allow ", &patterns)));
}

pt_remedies pt_remedies_for(struct pt_arena *arena, const struct pt_report *report,
                            const pt_finding_list *findings)
{
    bool on_cluster = report->target && report->target->is_this_host;
    struct advisor advisor = {
        .arena = arena,
        .manifest = report->manifest,
        .target = report->target,
        .findings = findings,
        .on_cluster = on_cluster,
        .is_packed = on_cluster || report->manifest->frames.count,
    };
    pt_strings advice = { 0 };
    pt_each(finding, findings)
        if ((*finding)->remedy && advice.count < MOST_ADVICE)
            pt_strings_add(arena, &advice, (*finding)->remedy);
    pt_each(sentence, &advice)
        offer(&advisor, NULL, *sentence);
    if (report->target && report->target->glibc)
        offer_older_builds(&advisor);
    offer_cargo(&advisor);
    offer_provided(&advisor);
    offer_allow(&advisor);
    return advisor.remedies;
}
