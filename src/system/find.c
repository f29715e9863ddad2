/* From a folder that the user named to the system in it. */
#include <sys/utsname.h>
#include <unistd.h>

#include "ptpack/system/system.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

/* conda keeps it in TRIPLET/sysroot. Of several, that for `arch` or this machine is meant. */
static struct pt_system *find_conda_sysroot(struct pt_arena *arena, const char *env,
                                            const char *arch)
{
    struct utsname kernel = { 0 };
    uname(&kernel);
    struct pt_system *found = NULL;
    pt_strings names = pt_list_folder(arena, AT_FDCWD, env);
    pt_each(name, &names) {
        if (!pt_glob_match("*-linux-gnu*", *name))
            continue;
        const char *root = pt_real_path(arena, pt_format(arena, "%s/%s/sysroot", env, *name));
        struct pt_system *system = root ? pt_system_open(arena, root) : NULL;
        if (system && system->arch && (!found || !pt_equal(found->arch, arch ?: kernel.machine)))
            found = system;
    }
    if (found)
        found->is_sysroot = true;
    return found;
}

/* Even an image without a shell says what it is. */
static bool is_whole_system(const struct pt_system *system)
{
    return pt_system_has_file(system, "/bin/sh") || pt_system_has_file(system, "/etc/os-release") ||
           pt_system_has_file(system, "/usr/lib/os-release");
}

struct pt_system *pt_system_find(struct pt_arena *arena, const char *folder, struct pt_error *err)
{
    return pt_system_find_for(arena, folder, NULL, "the target", err);
}

struct pt_system *pt_system_find_for(struct pt_arena *arena, const char *folder, const char *arch,
                                     const char *role, struct pt_error *err)
{
    const char *root = pt_real_path(arena, folder);
    if (!root || access(pt_path_join(arena, root, "."), R_OK | X_OK) < 0) {
        pt_error_set_errno(err, "%s %s", role, folder);
        err->status = PT_USAGE;
        return NULL;
    }
    struct pt_system *system = pt_system_open_for(arena, root, arch);
    if (system->arch)
        system->is_sysroot = !is_whole_system(system);
    else
        system = find_conda_sysroot(arena, root, arch);
    if (system && (system->glibc || system->is_musl))
        return system;
    pt_error_set(err, PT_USAGE, "%s %s holds no Linux system: it has %s", role, folder,
                 system ? "a loader, but no libc.so.6 that can be read"
                        : "no loader, such as lib64/ld-linux-x86-64.so.2");
    pt_error_set_hint(err, "Name an Apptainer sandbox, an unpacked `docker export`, or a conda env "
                           "with sysroot_linux-64.");
    return NULL;
}
