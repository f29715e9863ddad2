#include "ptpack/target/flags.h"

#include <string.h>
#include <unistd.h>

#include "figures.h"
#include "pasted.h"
#include "ptpack/platform/presets.h"
#include "ptpack/platform/releases.h"
#include "ptpack/target/probe_root.h"
#include "ptpack/target/profile.h"
#include "ptpack/util/file.h"

/* "Debian GNU/Linux 12" is no path, and nor are the addresses in an os-release. */
static bool looks_like_path(const char *name)
{
    return pt_ends_with(name, ".json") ||
           (strchr(name, '/') && (!strpbrk(name, " \n") || access(name, F_OK) == 0));
}

bool pt_target_names_path(struct pt_arena *arena, const char *name)
{
    return looks_like_path(name) || (!pt_pasted_target(arena, name) && access(name, F_OK) == 0);
}

static struct pt_target *open_named(struct pt_arena *arena, const char *name, bool *is_root,
                                    struct pt_error *err)
{
    bool is_path = looks_like_path(name);
    struct pt_target *target = is_path ? NULL : pt_pasted_target(arena, name);
    if (target)
        return target;
    *is_root = pt_is_folder(name);
    if (*is_root) {
        const struct pt_system *system = pt_system_find(arena, name, err);
        return system ? pt_probe_root(system, name, NULL) : NULL;
    }
    if (is_path || access(name, F_OK) == 0)
        return pt_profile_read(arena, name, err);
    const char *glibc = pt_figure_parse(arena, "glibc", name, err);
    const struct pt_preset *nearest = pt_preset_nearest(arena, name);
    const char *guess = glibc     ? pt_format(arena, "; did you mean --target-glibc %s?", glibc)
                        : nearest ? pt_format(arena, "; did you mean %s?", nearest->name)
                                  : "";
    pt_error_set(err, PT_USAGE, "unknown target '%.100s'%s", name, guess);
    pt_error_set_hint(err, "`ptpack targets` lists the presets, and `ptunpack probe` on the "
                           "cluster prints a profile.");
    return NULL;
}

/* Sets *figure from the flag --target-KEY, if it was given. */
static bool take_flag(struct pt_arena *arena, const char *key, const char *typed,
                      const char **figure, struct pt_error *err)
{
    if (!typed)
        return true;
    *figure = pt_figure_parse(arena, key, typed, err);
    return *figure || pt_wrap(err, "--target-%s", key);
}

static bool take_flags(struct pt_arena *arena, const struct pt_target_flags *flags,
                       struct pt_target *given, struct pt_error *err)
{
    pt_each(gpu, &flags->gpus)
        if (!pt_figure_add_gpus(arena, &given->gpus, *gpu, err))
            return pt_wrap(err, "--target-gpu");
    return take_flag(arena, "glibc", flags->glibc, &given->glibc, err) &&
           take_flag(arena, "glibcxx", flags->glibcxx, &given->glibcxx, err) &&
           take_flag(arena, "arch", flags->arch, &given->arch, err) &&
           take_flag(arena, "driver", flags->driver, &given->driver, err);
}

static void override(struct pt_target *target, const struct pt_target *given)
{
    if (given->glibc) {
        target->lenient_loader &= pt_equal(target->glibc, given->glibc);
        target->glibc = given->glibc;
        target->is_musl = false;
        target->unverified &= ~(unsigned)PT_FIGURE_GLIBC;
    }
    if (given->glibcxx) {
        target->glibcxx = given->glibcxx;
        target->cxxabi = target->libgcc = target->updated_glibcxx = NULL;
        target->unverified &= ~(unsigned)(PT_FIGURE_GLIBCXX | PT_FIGURE_CXXABI | PT_FIGURE_LIBGCC);
    }
    if (given->driver) {
        target->driver = given->driver;
        target->unverified &= ~(unsigned)PT_FIGURE_DRIVER;
    }
    target->arch = given->arch ? given->arch : target->arch;
    target->gpus = given->gpus.count ? given->gpus : target->gpus;
}

/* Keeps the library's presence, and leaves its versions to the tables. */
static void forget(struct pt_arena *arena, struct pt_target *target, const char *soname)
{
    struct pt_target_library *library = pt_target_library_find(&target->libraries, soname);
    *(library ? library : pt_append(arena, &target->libraries)) =
        (struct pt_target_library){ .soname = soname };
}

/* A figure that a flag or an edit has changed outranks the files that the probe read. */
static void reconcile(struct pt_arena *arena, struct pt_target *target)
{
    const struct pt_target_library *libc = pt_target_library_find(&target->libraries, "libc.so.6");
    if (target->glibc && libc && libc->release && !pt_equal(libc->release, target->glibc))
        pt_each(library, &target->libraries)
            if (pt_has_glibc_versions(library->soname))
                *library = (struct pt_target_library){ .soname = library->soname };
    const struct pt_target_library *libstdcxx =
        pt_target_library_find(&target->libraries, "libstdc++.so.6");
    const char *found = libstdcxx ? pt_highest_version(&libstdcxx->versions, "GLIBCXX_") : NULL;
    if (!target->glibcxx || pt_equal(found, target->glibcxx))
        return;
    forget(arena, target, "libstdc++.so.6");
    if (!pt_target_library_find(&target->libraries, "libgcc_s.so.1"))
        forget(arena, target, "libgcc_s.so.1");
}

static void assume_libstdcxx(struct pt_arena *arena, struct pt_target *target)
{
    const struct pt_preset *preset = pt_preset_for_glibc(target->glibc);
    target->glibcxx = preset->glibcxx;
    pt_push(arena, &target->assumptions,
            pt_format(arena,
                      "Assuming the libstdc++ of %s (GLIBCXX_%s), the oldest to expect with glibc "
                      "%s; --target-glibcxx sets another.",
                      preset->name, preset->glibcxx, target->glibc));
}

/* An image holds no NVIDIA driver: its libraries are mounted in on a node that has such a GPU. */
static void assume_driver(struct pt_arena *arena, struct pt_target *target)
{
    bool has_nvidia = target->driver != NULL;
    pt_each(gpu, &target->gpus)
        has_nvidia = has_nvidia || !pt_starts_with(*gpu, "gfx");
    if (!has_nvidia)
        return;
    forget(arena, target, "libcuda.so.1");
    forget(arena, target, "libnvidia-ml.so.1");
}

static const char *label_of_flags(struct pt_arena *arena, const struct pt_target *given)
{
    pt_strings parts = { 0 };
    if (given->arch)
        pt_push(arena, &parts, given->arch);
    if (given->glibc)
        pt_push(arena, &parts, pt_format(arena, "glibc %s", given->glibc));
    if (given->glibcxx)
        pt_push(arena, &parts, pt_format(arena, "GLIBCXX_%s", given->glibcxx));
    pt_each(gpu, &given->gpus)
        pt_push(arena, &parts, *gpu);
    if (given->driver)
        pt_push(arena, &parts, pt_format(arena, "driver %s", given->driver));
    return pt_join(arena, &parts, ", ");
}

bool pt_target_choose(struct pt_arena *arena, const struct pt_target_flags *flags,
                      struct pt_target *packed_for, struct pt_target **target, struct pt_error *err)
{
    struct pt_target given = { 0 };
    if (!take_flags(arena, flags, &given, err))
        return false;
    const char *label = label_of_flags(arena, &given);
    if (!flags->target && !flags->inherited && !*label) {
        *target = packed_for;
        return true;
    }
    bool is_root = false;
    struct pt_target *chosen = flags->target ? open_named(arena, flags->target, &is_root, err)
                                             : pt_new(arena, struct pt_target);
    if (!chosen)
        return false;
    bool is_inherited = !flags->target && flags->inherited;
    if (is_inherited)
        *chosen = *flags->inherited;
    if (*label && !(is_inherited && chosen->label && pt_ends_with(chosen->label, label)))
        chosen->label =
            chosen->label ? pt_format(arena, "%s with %s", chosen->label, label) : label;
    override(chosen, &given);
    if (is_root)
        assume_driver(arena, chosen);
    if (chosen->probed || is_root)
        reconcile(arena, chosen);
    else if (chosen->glibc && !chosen->glibcxx)
        assume_libstdcxx(arena, chosen);
    pt_gcc_complete(chosen);
    *target = chosen;
    return true;
}
