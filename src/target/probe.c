#include "ptpack/target/probe.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "probe_parts.h"
#include "ptpack/loader/host.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/system/cpu.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/process.h"
#include "questions.h"

static void probe_machine(struct pt_arena *arena, struct pt_target *host)
{
    struct utsname kernel = { 0 };
    uname(&kernel);
    host->kernel = pt_strdup(arena, kernel.release);
    host->page_size = (uint64_t)sysconf(_SC_PAGESIZE);
    if (pt_equal(host->arch, "x86_64"))
        host->cpu_level = pt_this_cpu_level(arena);
}

static void look_for(const struct pt_system *system, struct pt_target *host, const char *program,
                     const char *search_path)
{
    struct pt_arena *arena = system->arena;
    bool present = false;
    pt_strings folders = pt_split(arena, *program == '/' ? "" : search_path, ':');
    pt_each(folder, &folders)
        present = present || pt_system_has_file(system, pt_path_join(arena, *folder, program));
    pt_push(arena, &host->programs, (struct pt_target_program){ program, present });
}

/* A profile cannot know which env it will judge, so it records what shebangs tend to name. */
void pt_probe_usual_programs(const struct pt_system *system, struct pt_target *host)
{
    struct pt_arena *arena = system->arena;
    pt_strings names = pt_split(arena,
                                "sh bash dash zsh ksh csh tcsh fish env awk gawk sed make perl "
                                "python python2 python3 ruby tclsh wish expect lua node Rscript",
                                ' ');
    pt_each(name, &names) {
        look_for(system, host, *name, PT_USUAL_PATH);
        look_for(system, host, pt_path_join(arena, "/bin", *name), PT_USUAL_PATH);
        look_for(system, host, pt_path_join(arena, "/usr/bin", *name), PT_USUAL_PATH);
    }
    for (const struct pt_glibc_library *library = pt_glibc_libraries; library->soname; library++)
        if (library->kind == PT_GLIBC_LOADER)
            look_for(system, host, library->path, PT_USUAL_PATH);
    for (const char *const *loader = pt_other_loader_paths; *loader; loader++)
        look_for(system, host, *loader, PT_USUAL_PATH);
}

static void probe_circumstances(const struct pt_system *system,
                                const struct pt_questions *questions, struct pt_target *host)
{
    const char *path = getenv("PATH");
    pt_each(program, &questions->programs)
        look_for(system, host, *program, path ? path : PT_USUAL_PATH);
}

static struct pt_target *probe(const struct pt_system *system, const struct pt_needs *needs)
{
    struct pt_arena *arena = system->arena;
    struct pt_target *host = pt_new(arena, struct pt_target);
    *host = (struct pt_target){
        .label = "this host",
        .arch = system->arch,
        .glibc = system->glibc,
        .is_musl = system->is_musl,
        .lenient_loader = pt_system_has_lenient_loader(system),
        .probed = true,
        .is_this_host = true,
    };
    probe_machine(arena, host);
    if (needs) {
        struct pt_questions questions = pt_needs_questions(arena, needs);
        /* Its file's name may be the only clue to the driver. */
        pt_strings names = { 0 };
        pt_push(arena, &names, "libcuda.so.1");
        pt_each(name, &questions.libraries)
            pt_push(arena, &names, *name);
        pt_probe_libraries(system, &names, host);
        probe_circumstances(system, &questions, host);
    } else {
        pt_probe_libraries(system, NULL, host);
        pt_probe_usual_programs(system, host);
    }
    pt_probe_gpus(arena, host);
    return host;
}

struct pt_target *pt_probe_host(struct pt_arena *arena, const struct pt_needs *needs)
{
    return probe(pt_system_open(arena, "/"), needs);
}

/* The env's own libraries are no namesakes, if LD_LIBRARY_PATH finds them. */
static void ignore_tree(struct pt_arena *arena, struct pt_target *host)
{
    const char *top = pt_real_path(arena, host->tree);
    pt_target_libraries outside = { 0 };
    pt_each(library, &host->library_path) {
        const char *path = pt_real_path(arena, library->path);
        if (!top || !path || !pt_path_below(path, top))
            pt_push(arena, &outside, *library);
    }
    host->library_path = outside;
}

struct pt_target *pt_probe_host_for(struct pt_arena *arena, const struct pt_manifest *manifest,
                                    const struct pt_placement *placement, const char *tree)
{
    const struct pt_system *system = pt_system_open(arena, "/");
    struct pt_target *host = probe(system, &manifest->needs);
    host->placement = *placement;
    host->tree = tree;
    struct pt_host_search *search = pt_host_search_new(system, manifest, host);
    pt_probe_library_path(search, host);
    if (tree)
        ignore_tree(arena, host);
    pt_probe_private_copies(system, &manifest->needs, host);
    pt_probe_variables(arena, manifest, host);
    if (system->glibc && pt_equal(manifest->needs.arch, system->arch))
        pt_host_play_loads(search, host);
    return host;
}
