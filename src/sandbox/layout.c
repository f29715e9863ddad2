#include "layout.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ptpack/trace/gpu_device.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/process.h"
#include "ptpack/util/tools.h"

#define TOP "/try"
#define ABOVE_WORK "/try/work"
#define BUSYBOX "/try/busybox"

/* What any node has, and so hooks and job scripts count on. */
static const char basic_programs[] =
    "sh env awk basename cat chmod cmp cp cut date dd df dirname du echo expr false find grep gzip "
    "head hostname id kill ln ls mkdir mktemp mv nproc printf pwd readlink realpath rm rmdir sed "
    "seq sleep sort stat tail tar tee test touch tr true uname uniq wc which whoami xargs";

static void add(struct pt_layout *layout, enum pt_mount_kind kind, const char *place,
                const char *source)
{
    pt_mounts_add(&layout->mounts, (struct pt_mount){ kind, place, source });
}

static void hide(struct pt_layout *layout, const char *path)
{
    const char *real = pt_real_path(layout->arena, path);
    if (real)
        pt_strings_add(layout->arena, &layout->mounts.hidden, real);
}

static void hide_system_python(struct pt_layout *layout, const char *prefix)
{
    struct pt_arena *arena = layout->arena;
    static const char *const folders[] = { "bin", "include", "lib", "lib64" };
    for (size_t i = 0; i < PT_COUNT(folders); i++) {
        const char *folder = pt_path_join(arena, prefix, folders[i]);
        pt_strings names = pt_list_folder(arena, AT_FDCWD, folder);
        pt_each(name, &names)
            if (pt_starts_with(*name, "python"))
                hide(layout, pt_path_join(arena, folder, *name));
    }
}

/* Without these the system's own programs would not start, whatever has travelled. */
static bool is_needed_by_system(struct pt_arena *arena, const char *path)
{
    return pt_is_default_folder(arena, path) ||
           (pt_is_file(path) && pt_is_default_folder(arena, pt_path_parent(arena, path))) ||
           pt_equal(path, pt_real_path(arena, "/bin/sh")) ||
           pt_equal(path, pt_real_path(arena, "/bin/bash"));
}

static bool is_shared_python(const struct pt_root *root)
{
    return root->kind == PT_ROOT_BASE_PYTHON && !root->old_prefixes.count;
}

static bool is_hidden_whole(struct pt_arena *arena, const struct pt_root *root)
{
    return !is_shared_python(root) && root->kind != PT_ROOT_GLIBC &&
           !is_needed_by_system(arena, root->source);
}

static void choose_hidden(struct pt_layout *layout)
{
    /* Those in /etc hold the package managers' settings. */
    static const char *const always[] = { "/opt",      "/usr/local", "/etc/conda",
                                          "/etc/pixi", "/etc/uv",    "/etc/xdg/pip" };
    for (size_t i = 0; i < PT_COUNT(always); i++)
        hide(layout, always[i]);
    pt_each(root, layout->options.roots) {
        if (is_shared_python(*root))
            hide_system_python(layout, (*root)->source);
        else if (is_hidden_whole(layout->arena, *root))
            hide(layout, (*root)->source);
    }
}

static void show_system(struct pt_layout *layout)
{
    struct pt_arena *arena = layout->arena;
    const char *root = layout->options.system->root;
    pt_strings names = pt_equal(root, "/")
                           ? pt_split(arena, "bin etc lib lib32 lib64 libx32 sbin usr", ' ')
                           : pt_list_folder(arena, AT_FDCWD, root);
    pt_strings ours = pt_split(arena, "dev proc run sys tmp try", ' ');
    pt_each(name, &names)
        if (!pt_strings_contain(&ours, *name))
            pt_mounts_add_system(&layout->mounts, pt_path_join(arena, "/", *name),
                                 pt_path_join(arena, root, *name));

    add(layout, PT_MOUNT_PROC, "/proc", NULL);
    add(layout, PT_MOUNT_DEV, "/dev", NULL);
    /* Numerical libraries read the CPU's layout there. */
    pt_mounts_add_system(&layout->mounts, "/sys", "/sys");
    if (pt_is_folder("/sys/class/net")) {
        add(layout, PT_MOUNT_EMPTY, "/sys/class/net", NULL);
        pt_mounts_add_system(&layout->mounts, "/sys/class/net/lo", "/sys/class/net/lo");
    }
    pt_strings devices = pt_list_folder(arena, AT_FDCWD, "/dev");
    pt_each(name, &devices) {
        const char *path = pt_path_join(arena, "/dev", *name);
        if (pt_is_gpu_driver_device(path))
            add(layout, PT_MOUNT_DEVICE, path, path);
    }
}

static bool add_own_folder(struct pt_layout *layout, const char *place, struct pt_error *err)
{
    const char *path = pt_format(layout->arena, "%s%s", layout->options.scratch, place);
    if (!pt_make_folders(path, 0700, err))
        return false;
    add(layout, PT_MOUNT_OWN, place, path);
    return true;
}

static bool add_etc_file(struct pt_layout *layout, const char *name, const char *text,
                         struct pt_error *err)
{
    const char *path = pt_path_join(layout->arena, layout->options.scratch, name);
    if (!pt_write_file(AT_FDCWD, path, text, strlen(text), 0644, err))
        return false;
    add(layout, PT_MOUNT_INPUT, pt_path_join(layout->arena, "/etc", name), path);
    return true;
}

static bool add_own_files(struct pt_layout *layout, struct pt_error *err)
{
    struct pt_arena *arena = layout->arena;
    unsigned user = getuid(), group = getgid();
    const char *passwd =
        pt_format(arena, PT_SANDBOX_USER ":x:%u:%u::" PT_SANDBOX_HOME ":/bin/sh\n", user, group);
    if (pt_equal(layout->options.system->root, "/") && pt_is_file("/etc/pip.conf") &&
        !add_etc_file(layout, "pip.conf", "", err))
        return false;
    return add_own_folder(layout, TOP, err) && add_own_folder(layout, PT_SANDBOX_HOME, err) &&
           add_own_folder(layout, "/tmp", err) && add_own_folder(layout, "/var/tmp", err) &&
           add_etc_file(layout, "passwd", passwd, err) &&
           add_etc_file(layout, "group", pt_format(arena, PT_SANDBOX_USER ":x:%u:\n", group),
                        err) &&
           add_etc_file(layout, "hosts", "127.0.0.1 localhost " PT_SANDBOX_HOST "\n::1 localhost\n",
                        err);
}

static const char *find_static_busybox(struct pt_arena *arena)
{
    static const char *const names[] = { "busybox", "busybox.static", "busybox-static" };
    const struct pt_system *laptop = pt_system_open(arena, "/");
    for (size_t i = 0; i < PT_COUNT(names); i++) {
        const char *path = pt_find_tool(arena, names[i]);
        const struct pt_elf_facts *facts = path ? pt_system_read_elf(laptop, path) : NULL;
        if (facts && !facts->defect && !facts->interpreter.text)
            return pt_real_path(arena, path);
    }
    return NULL;
}

static bool bring_shell(struct pt_layout *layout, struct pt_error *err)
{
    struct pt_arena *arena = layout->arena;
    const struct pt_system *system = layout->options.system;
    if (pt_system_has_file(system, "/bin/sh"))
        return true;
    const char *busybox = find_static_busybox(arena);
    if (!busybox) {
        pt_error_set(err, PT_FAILED, "%s has no /bin/sh, and there is no static busybox to bring",
                     system->root);
        return pt_hint_install(err, &pt_static_busybox);
    }
    add(layout, PT_MOUNT_INPUT, BUSYBOX, busybox);
    pt_strings names = pt_split(arena, basic_programs, ' ');
    pt_each(name, &names) {
        const char *places[] = { pt_path_join(arena, "/bin", *name),
                                 pt_path_join(arena, "/usr/bin", *name) };
        for (size_t i = 0; i < PT_COUNT(places); i++)
            if (!pt_system_has_file(system, places[i]))
                add(layout, PT_MOUNT_SYMLINK, places[i], BUSYBOX);
    }
    return true;
}

static bool lies_in(const struct pt_layout *layout, const char *path, const struct pt_root *root)
{
    return pt_equal(path, root->source) ||
           (pt_path_below(path, root->source) && is_hidden_whole(layout->arena, root));
}

/* At its path, and wherever `~/...` and a relative path that lead to it on the laptop lead here. */
static void show_input(struct pt_layout *layout, const char *path, const char *real)
{
    struct pt_arena *arena = layout->arena;
    const char *inside = pt_path_below(path, layout->folder);
    if (inside && *inside)
        add(layout, PT_MOUNT_INPUT, pt_path_join(arena, layout->work, inside), real);
    pt_each(root, layout->options.roots)
        if (lies_in(layout, path, *root))
            return;
    add(layout, PT_MOUNT_INPUT, path, real);
    const char *homes[] = { layout->home, layout->home ? pt_real_path(arena, layout->home) : NULL };
    for (size_t i = 0; i < PT_COUNT(homes); i++) {
        const char *rest = homes[i] ? pt_path_below(path, homes[i]) : NULL;
        if (rest)
            add(layout, PT_MOUNT_INPUT, pt_path_join(arena, PT_SANDBOX_HOME, rest), real);
    }
    const char *above = pt_path_parent(arena, layout->folder);
    if (!inside && pt_path_below(path, above))
        add(layout, PT_MOUNT_INPUT, pt_path_join(arena, ABOVE_WORK, pt_path_below(path, above)),
            real);
}

static bool check_input(const struct pt_layout *layout, const char *path, const char *real,
                        struct pt_error *err)
{
    if (!real)
        return pt_fail_errno(err, "--bind %s", path);
    if (pt_equal(real, "/") || pt_path_below(path, TOP))
        return pt_fail(err, PT_USAGE, "--bind %s would cover the sandbox's own folders", path);
    /* The current folder is shown even if it lies in a root. */
    pt_each(root, layout->options.roots)
        if (lies_in(layout, real, *root) &&
            !(pt_path_below(real, layout->folder) && lies_in(layout, layout->folder, *root)))
            return pt_fail(err, PT_USAGE,
                           "--bind %s: it travels in the bundle, so the cluster will not have it "
                           "at that path",
                           path);
    return true;
}

static bool show_inputs(struct pt_layout *layout, struct pt_error *err)
{
    struct pt_arena *arena = layout->arena;
    pt_strings paths = { 0 };
    pt_each(input, &layout->options.inputs) {
        const char *path = pt_absolute_path(arena, *input), *real = pt_real_path(arena, *input);
        if (!check_input(layout, path, real, err))
            return false;
        pt_strings_add(arena, &paths, path);
        pt_strings_add(arena, &paths, real);
    }
    /* Outer ones first, which decide whether there is room for the inner. */
    pt_strings_sort(&paths);
    pt_each(path, &paths)
        show_input(layout, *path, pt_real_path(arena, *path) ?: *path);
    return true;
}

bool pt_layout_make(struct pt_layout *layout, struct pt_error *err)
{
    struct pt_arena *arena = layout->arena;
    layout->folder = pt_real_path(arena, ".");
    if (!layout->folder)
        return pt_fail_errno(err, "the current folder");
    const char *scratch = pt_real_path(arena, layout->options.scratch);
    if (!scratch)
        return pt_fail_errno(err, "%s", layout->options.scratch);
    const char *home = getenv("HOME"), *name = pt_path_name(layout->folder);
    layout->options.scratch = scratch;
    layout->tree = pt_format(arena, "%s" PT_SANDBOX_PREFIX, scratch);
    layout->home = home && *home == '/' ? pt_path_fold(arena, home) : NULL;
    layout->work = pt_path_join(arena, ABOVE_WORK, *name ? name : "root");
    layout->mounts.arena = arena;

    choose_hidden(layout);
    hide(layout, scratch);
    show_system(layout);
    if (!add_own_files(layout, err) || !bring_shell(layout, err))
        return false;
    add(layout, PT_MOUNT_EMPTY, ABOVE_WORK, NULL);
    add(layout, PT_MOUNT_WORK, layout->work, layout->folder);
    if (!show_inputs(layout, err))
        return false;
    pt_strings covered = pt_mounts_finish(&layout->mounts);
    pt_each(path, &covered)
        if (!pt_is_folder(*path))
            pt_push(arena, &layout->blocked, *path);
    return true;
}

const char *pt_layout_map_back(const struct pt_layout *layout, const char *place)
{
    struct pt_arena *arena = layout->arena;
    const char *rest = pt_path_below(place, PT_SANDBOX_PREFIX);
    if (rest) {
        const char *path = place;
        /* The env comes first, and the other roots lie in it. */
        pt_each(root, layout->options.roots) {
            const char *inside = *(*root)->place ? pt_path_below(rest, (*root)->place) : rest;
            if (inside)
                path = pt_path_join(arena, (*root)->source, inside);
        }
        return path;
    }
    rest = pt_path_below(place, PT_SANDBOX_HOME);
    if (rest)
        return layout->home ? pt_path_join(arena, layout->home, rest) : place;
    if (!pt_path_below(place, TOP))
        return place;
    const char *relative = pt_path_relative(arena, layout->work, place);
    return pt_path_fold(arena, pt_path_join(arena, layout->folder, relative));
}
