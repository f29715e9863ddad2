#include "command.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ptpack/platform/cuda.h"
#include "ptpack/util/path.h"
#include "ptpack/util/process.h"

const char *pt_shell_words(struct pt_arena *arena, const char *before_each, const pt_strings *texts)
{
    pt_strings quoted = { 0 };
    pt_each(text, texts)
        pt_push(arena, &quoted,
                pt_format(arena, "%s%s", before_each, pt_shell_quote(arena, *text)));
    return pt_join(arena, &quoted, " ");
}

const char *pt_program_word(struct pt_arena *arena, const struct pt_report *report,
                            const char *name, const char *known)
{
    if (pt_report_is_on_cluster(report) || pt_find_tool(arena, name))
        return name;
    /* A shell that was set up for a manager has it as a function, which scripts do not inherit. */
    const char *const places[] = { getenv("MAMBA_EXE"), getenv("CONDA_EXE"), known };
    for (size_t i = 0; i < PT_COUNT(places); i++)
        if (places[i] && *places[i] == '/' && pt_equal(pt_path_name(places[i]), name) &&
            access(places[i], X_OK) == 0)
            return pt_shell_quote(arena, places[i]);
    return name;
}

bool pt_report_is_on_cluster(const struct pt_report *report)
{
    return report->target && report->target->is_this_host;
}

const char *pt_create_confirmation(const struct pt_report *report)
{
    return pt_report_is_on_cluster(report) ? "" : " -y";
}

const char *pt_target_glibc(const struct pt_report *report)
{
    return report->target ? report->target->glibc : NULL;
}

const char *pt_source_of(const struct pt_report *report, enum pt_root_kind kind)
{
    pt_each(root, &report->manifest->roots)
        if ((*root)->kind == kind)
            return (*root)->source;
    return report->manifest->roots.items[0]->source;
}

const struct pt_package *pt_installed(const struct pt_report *report, enum pt_package_kind kind,
                                      const char *name)
{
    pt_each(package, &report->manifest->packages)
        if ((*package)->kind == kind && pt_equal((*package)->name, name))
            return *package;
    return NULL;
}

const char *pt_python_version(struct pt_arena *arena, const struct pt_report *report)
{
    const struct pt_package *python = pt_installed(report, PT_PACKAGE_CONDA, "python");
    if (!python)
        return report->manifest->manager.python;
    pt_strings numbers = pt_split(arena, python->version, '.');
    numbers.count = PT_MIN(numbers.count, (size_t)2);
    return pt_join(arena, &numbers, ".");
}

const char *pt_cuda_to_keep(const struct pt_report *report)
{
    const struct pt_package *cuda = pt_installed(report, PT_PACKAGE_CONDA, "cuda-version");
    if (!cuda)
        cuda = pt_installed(report, PT_PACKAGE_CONDA, "cudatoolkit");
    if (!cuda)
        return NULL;
    const char *driver = report->target ? report->target->driver : NULL;
    const struct pt_cuda_release *release = driver ? pt_cuda_release_of_driver(driver) : NULL;
    return release ? release->cuda : cuda->version;
}

const char *pt_linux_subdir(struct pt_arena *arena, const char *arch)
{
    return !arch || pt_equal(arch, "x86_64") ? "linux-64" : pt_format(arena, "linux-%s", arch);
}
