#include "install_commands.h"

#include <stdlib.h>

#include "ptpack/util/path.h"

const char *pt_shell_words(struct pt_arena *arena, const char *before_each, const pt_strings *texts)
{
    pt_strings quoted = { 0 };
    pt_each(text, texts)
        pt_push(arena, &quoted,
                pt_format(arena, "%s%s", before_each, pt_shell_quote(arena, *text)));
    return pt_join(arena, &quoted, " ");
}

static const char *source_of(const struct pt_report *report, enum pt_root_kind kind)
{
    pt_each(root, &report->manifest->roots)
        if ((*root)->kind == kind)
            return (*root)->source;
    return "ENV";
}

/* Shells that were set up for mamba alone have no conda. */
static const char *conda_program(struct pt_arena *arena, const struct pt_report *report)
{
    const char *mamba =
        report->target->is_this_host || getenv("CONDA_EXE") ? NULL : getenv("MAMBA_EXE");
    return mamba && *mamba ? pt_shell_quote(arena, pt_path_name(mamba)) : "conda";
}

/* A solver keeps installed builds whatever the glibc, so this pins them or makes a new env. */
const char *pt_conda_command(struct pt_arena *arena, const struct pt_report *report,
                             const pt_strings *pins)
{
    bool is_venv = report->manifest->env_kind == PT_ENV_VENV;
    const char *prefix = source_of(report, is_venv ? PT_ROOT_BASE_PYTHON : PT_ROOT_ENV);
    const char *glibc = report->target->glibc, *conda = conda_program(arena, report);
    const char *solver =
        pt_format(arena, "CONDA_OVERRIDE_GLIBC=%s %s", pt_shell_quote(arena, glibc), conda);
    if (pins->count <= PT_MOST_PINS)
        return pt_format(arena, "%s install -p %s %s", solver, pt_shell_quote(arena, prefix),
                         pt_shell_words(arena, "", pins));
    return pt_format(arena,
                     "specs=$(mktemp -d)/env.yml && %s env export --from-history -p %s >\"$specs\" "
                     "&& %s env create -f \"$specs\" -p %s",
                     conda, pt_shell_quote(arena, prefix), solver,
                     pt_shell_quote(arena, pt_format(arena, "%s-glibc%s", prefix, glibc)));
}

/* pip takes a platform tag literally, so the older ones that wheels carry are named too. */
static pt_strings wheel_platforms(struct pt_arena *arena, const struct pt_report *report,
                                  const char *arch)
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
        if (pt_version_compare(usual[i].glibc, report->target->glibc) > 0)
            continue;
        pt_push(arena, &tags, pt_format(arena, "%s_%s", usual[i].tag, arch));
        if (!pt_starts_with(usual[i].tag, "manylinux_"))
            break; /* pip adds the older tags to a legacy tag by itself */
    }
    return tags;
}

static bool has_pip(const struct pt_report *report)
{
    pt_each(package, &report->manifest->packages)
        if (pt_equal((*package)->name, "pip"))
            return true;
    return false;
}

const char *pt_pip_command(struct pt_arena *arena, const struct pt_report *report,
                           const pt_strings *names)
{
    const char *arch = report->manifest->needs.arch ? report->manifest->needs.arch : "x86_64";
    const char *python =
        pt_shell_quote(arena, pt_path_join(arena, source_of(report, PT_ROOT_ENV), "bin/python"));
    const char *setup = has_pip(report) ? "" : pt_format(arena, "%s -m ensurepip && ", python);
    pt_strings platforms = wheel_platforms(arena, report, arch);
    /* pip installs for another platform only into a folder, hence the two steps. */
    return pt_format(arena,
                     "%swheels=$(mktemp -d) && %s -m pip download --only-binary=:all: --no-deps %s "
                     "-d \"$wheels\" %s && "
                     "%s -m pip install --force-reinstall --no-deps \"$wheels\"/*.whl",
                     setup, python, pt_shell_words(arena, "--platform ", &platforms),
                     pt_shell_words(arena, "", names), python);
}

const char *pt_conda_python_command(struct pt_arena *arena, const struct pt_report *report)
{
    const char *glibc = report->target->glibc;
    const char *prefix = pt_format(arena, "%s-glibc%s", source_of(report, PT_ROOT_ENV), glibc);
    return pt_format(arena, "CONDA_OVERRIDE_GLIBC=%s %s create -p %s python pip",
                     pt_shell_quote(arena, glibc), conda_program(arena, report),
                     pt_shell_quote(arena, prefix));
}
