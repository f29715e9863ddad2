/* ptpack try: unpack elsewhere, and run a command as the cluster would. */
#include <signal.h>
#include <sys/wait.h>

#include "commands.h"
#include "ptpack/bundle/bundle.h"
#include "ptpack/platform/presets.h"
#include "ptpack/platform/sysroots.h"
#include "ptpack/sandbox/sandbox.h"
#include "ptpack/target/probe_root.h"
#include "ptpack/trace/tracer.h"
#include "ptpack/unpack/unpack.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "ptpack/util/process.h"
#include "ptpack/util/stage.h"

static const char *how_to_fetch(struct pt_arena *arena, const char *glibc, const char *arch)
{
    const char *release = pt_sysroot_within(glibc);
    return pt_format(arena,
                     "%s create -y -p ~/sysroot-%s --override-channels -c conda-forge "
                     "%s=%s",
                     pt_find_tool(arena, "micromamba") ? "micromamba" : "conda", release,
                     pt_sysroot_package(arena, arch), release);
}

static void say_what_is_untested(const struct pt_system *laptop, const struct pt_target *target)
{
    pt_note("running on this machine's system, which leaves the cluster's glibc, system libraries "
            "and programs untested");
    bool is_known = target && target->glibc;
    const char *glibc = is_known ? target->glibc : "2.17", *release = pt_sysroot_within(glibc);
    pt_say("To run on glibc %s (%s has %s), fetch it and add --target ~/sysroot-%s:", release,
           is_known ? target->label : "the bundle names none; centos7", glibc, release);
    pt_say("  %s", how_to_fetch(laptop->arena, glibc, laptop->arch));
}

static const struct pt_system *choose_system(const struct pt_args *args, struct pt_error *err)
{
    struct pt_arena *arena = args->arena;
    const struct pt_system *laptop = pt_system_open(arena, "/");
    const char *folder = args->target.target;
    if (!folder)
        return laptop;
    if (!pt_is_folder(folder)) {
        const struct pt_preset *preset = pt_preset_find(arena, folder);
        pt_error_set(err, PT_USAGE,
                     "try's --target takes a folder that holds a Linux system, and %s is none",
                     folder);
        if (preset)
            pt_error_set_hint(err, "Fetch one: %s",
                              how_to_fetch(arena, preset->glibc, laptop->arch));
        return NULL;
    }
    const struct pt_system *system = pt_system_find(arena, folder, err);
    if (!system || pt_equal(system->arch, laptop->arch))
        return system;
    pt_error_set(err, PT_USAGE, "%s is a system for %s, which this %s machine cannot run", folder,
                 system->arch, laptop->arch);
    return NULL;
}

/* The verdict would advise making the env anew for the laptop, though it suits its cluster. */
static bool check_architecture(struct pt_arena *arena, const char *path, const char *arch,
                               struct pt_error *err)
{
    const char *ours = pt_system_open(arena, "/")->arch;
    if (!arch || pt_equal(arch, ours))
        return true;
    pt_error_set(err, PT_USAGE, "%s is for %s, which this %s machine cannot run", path, arch, ours);
    return pt_hint(err, "Try it on a machine of that architecture; ptpack check judges it here.");
}

static bool try_bundle(const struct pt_args *args, int *wait_status, struct pt_error *err)
{
    struct pt_arena *arena = args->arena;
    const char *path = args->operands.items[0];
    pt_auto(bundle) struct pt_bundle *bundle = pt_bundle_open(arena, path, args->trusted, err);
    if (!bundle || !check_architecture(arena, path, bundle->manifest.needs.arch, err))
        return false;
    const struct pt_system *system = choose_system(args, err);
    if (!system)
        return false;
    const struct pt_manifest *manifest = &bundle->manifest;
    if (manifest->header.is_delta)
        return pt_fail(err, PT_USAGE, "%s is a delta; try needs a full bundle", path);

    pt_auto(stage) struct pt_stage *stage =
        pt_stage_begin(pt_path_join(arena, pt_temp_folder(), "try"), err);
    if (!stage)
        return pt_hint(err, "To unpack somewhere else, set TMPDIR.");
    const struct pt_sandbox_options shown = { system, &manifest->roots, args->binds,
                                              pt_stage_path(stage) };
    const struct pt_sandbox *sandbox = pt_sandbox_new(arena, &shown, err);
    if (!sandbox)
        return false;

    const struct pt_unpack_options options = {
        .bundle = path,
        .destination = pt_sandbox_tree(sandbox),
        .trusted = args->trusted,
        .placement.prefix = PT_SANDBOX_PREFIX,
        .policy = args->policy,
        .host = pt_probe_root(system, args->target.target ?: "/", &manifest->needs),
        .audience = PT_FOR_OWNER,
    };
    struct pt_unpacked unpacked;
    if (!pt_unpack(arena, &options, &unpacked, err))
        return false;
    if (pt_equal(system->root, "/"))
        say_what_is_untested(system, manifest->target);
    return pt_sandbox_run(sandbox, args->command, args->no_hooks, wait_status, err);
}

bool pt_command_try(const struct pt_args *args, struct pt_error *err)
{
    int wait_status;
    if (!try_bundle(args, &wait_status, err))
        return false;
    /* All is cleaned up, so the signal that ended the command may now end us. */
    if (WIFSIGNALED(wait_status)) {
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, WTERMSIG(wait_status));
        sigprocmask(SIG_UNBLOCK, &only, NULL);
    }
    pt_exit_as(wait_status);
}
