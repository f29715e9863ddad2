/* The files that the linker knows, and the part that each can play. */
#include <string.h>

#include "ptpack/elf/read.h"
#include "ptpack/env/content.h"
#include "ptpack/loader/linker.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/scan/outside.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

/* "python3.12" imports x.cpython-312-*.so, and never looks at x.cpython-39-*.so. */
static bool is_named_for_python(const struct pt_linker *linker, const char *name)
{
    const char *tag = strstr(name, ".cpython-3");
    const char *python = linker->env->python ? pt_path_name(linker->env->python) : "";
    if (!pt_ends_with(name, ".so"))
        return false;
    if (!tag || !pt_starts_with(python, "python3."))
        return true;
    const char *minor = python + strlen("python3.");
    return pt_version_compare(tag + strlen(".cpython-3"), minor) == 0;
}

static enum pt_role role_of(const struct pt_linker *linker, const struct pt_file *file)
{
    const struct pt_elf_facts *facts = file->elf;
    const char *name = pt_path_name(file->entry.path);
    if (pt_equal(file->entry.path, linker->env->python))
        return PT_ROLE_PYTHON;
    if (facts->is_python_extension && facts->type == ET_DYN && is_named_for_python(linker, name))
        return PT_ROLE_EXTENSION;
    /* Old linkers set no DF_1_PIE, and some libraries (libc, libcap) can be run as well. */
    bool looks_like_library = facts->soname || strstr(name, ".so");
    if (facts->type == ET_EXEC || facts->gates.is_pie ||
        (facts->interpreter.text && !looks_like_library))
        return PT_ROLE_PROGRAM;
    return PT_ROLE_LIBRARY;
}

/*
 * A file for another architecture is no stray if Python would import it or the shell would run
 * it, unless its name says what it is for.
 */
static bool is_misplaced(const struct pt_linker *linker, const struct pt_file *file)
{
    if (!file->elf->is_foreign || !pt_standard_loader(pt_elf_arch(file->elf)))
        return false;
    enum pt_role role = role_of(linker, file);
    bool is_command = role == PT_ROLE_PROGRAM && pt_starts_with(file->entry.path, "bin/");
    if (role != PT_ROLE_EXTENSION && !is_command)
        return false;
    const char *wheel_tag = file->package ? file->package->build : NULL;
    if (wheel_tag && strstr(wheel_tag, "linux") && strstr(wheel_tag, pt_elf_arch(file->elf)))
        return true;
    return file->elf->is_64_bit && !strstr(file->entry.path, pt_elf_arch(file->elf));
}

static bool is_built_here(const struct pt_file *file)
{
    if (file->root &&
        (file->root->kind == PT_ROOT_BASE_PYTHON || file->root->kind == PT_ROOT_GLIBC))
        return false;
    return !pt_package_is_published(file->package);
}

static const char *outside_interpreter(struct pt_linker *linker, const char *interpreter)
{
    const char *location =
        interpreter && *interpreter == '/' ? pt_search_follow(linker, interpreter) : NULL;
    return location && *location != '/' ? NULL : interpreter;
}

static struct pt_object *object_for(struct pt_linker *linker, const struct pt_file *file)
{
    const struct pt_elf_facts *facts = file->elf;
    struct pt_object *object = pt_new(linker->env->arena, struct pt_object);
    *object = (struct pt_object){
        .path = file->entry.path,
        .package = file->package,
        .role = role_of(linker, file),
        .defect = facts->defect,
        .other_arch = facts->is_foreign ? pt_elf_arch(facts) : NULL,
        .minimum_kernel = facts->minimum_kernel,
        .gates = facts->gates,
        .is_built_here = is_built_here(file),
        .binds_now = facts->binds_now,
        .skips_default_folders = facts->skips_default_folders,
        .lacks_version_table = facts->is_dynamic && !facts->has_version_table,
    };
    if (object->role == PT_ROLE_PROGRAM || object->role == PT_ROLE_PYTHON) {
        object->interpreter = outside_interpreter(linker, facts->interpreter.text);
        object->is_static = !facts->interpreter.text;
    } else if (facts->defect && file->entry.mode & 0111 && !strstr(object->path, ".so")) {
        object->role = PT_ROLE_PROGRAM;
    }
    object->load = object->role;
    return object;
}

static void list_under(struct pt_linker *linker, const char *name, const struct pt_module *module)
{
    const struct pt_object *object = module->object;
    if (name && object->role != PT_ROLE_PROGRAM && object->role != PT_ROLE_PYTHON &&
        !object->other_arch && !pt_table_get(&linker->by_name, name))
        pt_table_put(linker->work, &linker->by_name, name, module);
}

static void add_module(struct pt_linker *linker, struct pt_file *file)
{
    struct pt_module *module = pt_new(linker->work, struct pt_module);
    *module = (struct pt_module){
        .location = file->entry.path,
        .facts = file->elf,
        .file = file,
        .object = object_for(linker, file),
    };
    pt_push(linker->work, &linker->modules, module);
    pt_table_put(linker->work, &linker->by_location, module->location, module);
    list_under(linker, file->elf->soname, module);
    list_under(linker, pt_path_name(module->location), module);
    if (module->object->role == PT_ROLE_PYTHON && !file->elf->defect)
        linker->python = module;
}

static void add_symlink(struct pt_linker *linker, const char *path)
{
    const char *location = pt_search_follow(linker, path);
    struct pt_module *module = location ? pt_table_get(&linker->by_location, location) : NULL;
    if (!module || !module->object)
        return;
    list_under(linker, pt_path_name(path), module);
    if (module->object->role == PT_ROLE_EXTENSION && strstr(path, "/site-packages/"))
        pt_push(linker->work, &module->aliases, path);
}

void pt_modules_gather(struct pt_linker *linker)
{
    const struct pt_env *env = linker->env;
    pt_each(file, &env->files)
        if ((*file)->elf && (pt_scan_is_loadable(env, *file) || is_misplaced(linker, *file)))
            add_module(linker, *file);
    pt_each(file, &env->files)
        if ((*file)->entry.type == PT_ENTRY_SYMLINK && strstr((*file)->entry.path, ".so"))
            add_symlink(linker, (*file)->entry.path);
}

struct pt_module *pt_namesake_of(const struct pt_linker *linker, const char *name)
{
    return pt_table_get(&linker->by_name, name);
}

static int open_outside(const char *path)
{
    return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

struct pt_module *pt_module_outside(struct pt_linker *linker, const char *path)
{
    struct pt_module *module = pt_table_get(&linker->by_location, path);
    if (module)
        return module;
    pt_auto(fd) int fd = open_outside(path);
    const struct pt_elf_facts *facts = fd < 0 ? NULL : pt_elf_read_outline(linker->env->arena, fd);
    if (!facts)
        return NULL;
    module = pt_new(linker->work, struct pt_module);
    module->location = pt_strdup(linker->env->arena, path);
    module->facts = facts;
    module->is_stand_in = !pt_equal(pt_elf_arch(facts), linker->arch);
    pt_table_put(linker->work, &linker->by_location, module->location, module);
    return module;
}

const struct pt_elf_image *pt_module_image(struct pt_linker *linker, struct pt_module *module)
{
    if (module->image || linker->failed || !module->facts->is_dynamic)
        return module->image;
    pt_auto(fd) int fd =
        module->file ? pt_file_open(module->file, linker->err) : open_outside(module->location);
    linker->failed = fd < 0 && module->file;
    if (fd >= 0 && (module->image = pt_elf_image_open(fd)))
        pt_push(linker->work, &linker->mapped, module);
    return module->image;
}
