/* The files that the model knows, and the part that each can play. */
#include <errno.h>
#include <string.h>

#include "model.h"
#include "ptpack/elf/read.h"
#include "ptpack/platform/libraries.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

/* "python3.12" imports x.cpython-312-*.so, and never looks at x.cpython-39-*.so. */
static bool is_named_for_python(const struct pt_loader *loader, const char *name)
{
    const char *tag = strstr(name, ".cpython-3");
    const char *python = loader->files->python ? pt_path_name(loader->files->python) : "";
    if (!pt_ends_with(name, ".so"))
        return false;
    if (!tag || !pt_starts_with(python, "python3."))
        return true;
    const char *minor = python + strlen("python3.");
    return pt_version_compare(tag + strlen(".cpython-3"), minor) == 0;
}

static enum pt_role role_of(const struct pt_loader *loader, const struct pt_loader_file *file)
{
    const struct pt_elf_facts *facts = file->facts;
    const char *name = pt_path_name(file->path);
    if (pt_equal(file->path, loader->files->python))
        return PT_ROLE_PYTHON;
    if (facts->is_python_extension && facts->type == ET_DYN && is_named_for_python(loader, name))
        return PT_ROLE_EXTENSION;
    return pt_elf_is_program(facts, file->path) ? PT_ROLE_PROGRAM : PT_ROLE_LIBRARY;
}

/*
 * A file for another architecture is judged if Python would import it or the shell would run
 * it, unless its name says what it is for.
 */
static bool is_misplaced(const struct pt_loader *loader, const struct pt_loader_file *file)
{
    if (!pt_elf_is_foreign(file->facts, loader->files->arch) ||
        !pt_standard_loader(pt_elf_arch(file->facts)))
        return false;
    enum pt_role role = role_of(loader, file);
    bool is_command = role == PT_ROLE_PROGRAM && pt_starts_with(file->path, "bin/");
    if (role != PT_ROLE_EXTENSION && !is_command)
        return false;
    const char *wheel_tag = file->package ? file->package->build : NULL;
    if (wheel_tag && strstr(wheel_tag, "linux") && strstr(wheel_tag, pt_elf_arch(file->facts)))
        return true;
    return file->facts->is_64_bit && !strstr(file->path, pt_elf_arch(file->facts));
}

/* NULL if there is none, or if it lies in the set. */
static const char *outside_interpreter(struct pt_loader *loader, const char *interpreter)
{
    if (!interpreter || *interpreter != '/')
        return interpreter;
    const char *location = pt_loader_follow(loader, interpreter);
    return location && *location != '/' ? NULL : interpreter;
}

static pt_strings inherited_folders(struct pt_loader *loader, const struct pt_loader_file *file)
{
    const struct pt_elf_facts *facts = file->facts;
    pt_strings kept = { 0 };
    if (!facts->rpath.text || facts->runpath.text || !loader->files->arch)
        return kept;
    const pt_search_folders *folders =
        pt_folders_of_path(loader, facts->rpath.text, pt_path_parent(loader->work, file->path));
    pt_each(folder, folders)
        if (!folder->variant)
            pt_strings_add(loader->arena, &kept, folder->location);
    return kept;
}

static struct pt_object *object_for(struct pt_loader *loader, const struct pt_loader_file *file)
{
    const struct pt_elf_facts *facts = file->facts;
    struct pt_object *object = pt_new(loader->arena, struct pt_object);
    *object = (struct pt_object){
        .path = file->path,
        .package = file->package,
        .role = role_of(loader, file),
        .defect = facts->defect,
        .other_arch = pt_elf_is_foreign(facts, loader->files->arch) ? pt_elf_arch(facts) : NULL,
        .minimum_kernel = facts->minimum_kernel,
        .gates = facts->gates,
        .is_built_here = file->is_built_here,
        .is_from_system = file->is_from_system,
        .binds_now = facts->binds_now,
        .skips_default_folders = facts->skips_default_folders,
        .lacks_version_table = facts->is_dynamic && !facts->has_version_table,
        .soname = facts->soname,
        .versions = facts->defined_versions,
        .rpath = inherited_folders(loader, file),
    };
    if (object->role == PT_ROLE_PROGRAM || object->role == PT_ROLE_PYTHON) {
        object->interpreter = outside_interpreter(loader, facts->interpreter.text);
        object->is_static = !facts->interpreter.text;
    } else if (facts->defect && file->is_executable && !strstr(object->path, ".so")) {
        object->role = PT_ROLE_PROGRAM;
    }
    object->load = object->role;
    return object;
}

static void list_under(struct pt_loader *loader, const char *name, const struct pt_module *module)
{
    const struct pt_object *object = module->object;
    if (name && object->role != PT_ROLE_PROGRAM && object->role != PT_ROLE_PYTHON &&
        !object->other_arch && !pt_table_get(&loader->by_name, name))
        pt_table_put(loader->work, &loader->by_name, name, module);
}

static void add_module(struct pt_loader *loader, const struct pt_loader_file *file)
{
    struct pt_module *module = pt_new(loader->work, struct pt_module);
    *module = (struct pt_module){
        .location = file->path,
        .facts = file->facts,
        .file = file,
        .object = object_for(loader, file),
    };
    pt_push(loader->work, &loader->modules, module);
    pt_table_put(loader->work, &loader->by_location, module->location, module);
    list_under(loader, file->facts->soname, module);
    list_under(loader, pt_path_name(module->location), module);
    if (module->object->role == PT_ROLE_PYTHON && !file->facts->defect)
        loader->python = module;
}

static void add_symlink(struct pt_loader *loader, const char *path)
{
    const char *location = pt_loader_follow(loader, path);
    struct pt_module *module = location ? pt_table_get(&loader->by_location, location) : NULL;
    if (!module || !module->file)
        return;
    list_under(loader, pt_path_name(path), module);
    if (module->object->role == PT_ROLE_EXTENSION && strstr(path, "/site-packages/"))
        pt_push(loader->work, &module->aliases, path);
}

void pt_modules_gather(struct pt_loader *loader)
{
    const struct pt_file_set *files = loader->files;
    pt_each(file, &files->elf_files) {
        pt_table_put(loader->work, &loader->files_by_path, file->path, file);
        if (pt_is_loadable(file->path, file->facts, files->arch, files->python) ||
            is_misplaced(loader, file))
            add_module(loader, file);
    }
    pt_each(path, &files->symlinks)
        if (strstr(*path, ".so"))
            add_symlink(loader, *path);
}

struct pt_module *pt_namesake_of(const struct pt_loader *loader, const char *name)
{
    return pt_table_get(&loader->by_name, name);
}

static void fail_to_read(struct pt_loader *loader, const char *location, int errnum)
{
    errno = errnum;
    if (!loader->failed)
        pt_error_set_errno(loader->err, "cannot read %s", location);
    loader->failed = true;
}

struct pt_module *pt_module_outside(struct pt_loader *loader, const char *path)
{
    struct pt_module *module = pt_table_get(&loader->by_location, path);
    if (module)
        return module;
    const struct pt_elf_facts *facts = pt_system_read_elf(loader->system, path);
    if (facts && facts->errnum)
        fail_to_read(loader, path, facts->errnum);
    if (!facts || facts->errnum)
        return NULL;
    module = pt_new(loader->work, struct pt_module);
    module->location = pt_strdup(loader->arena, path);
    module->facts = facts;
    module->is_stand_in = !pt_equal(pt_elf_arch(facts), loader->files->arch);
    module->object = pt_new(loader->work, struct pt_object);
    /* No package vouches that it was built for any machine. */
    *module->object = (struct pt_object){ .path = module->location, .is_built_here = true };
    pt_table_put(loader->work, &loader->by_location, module->location, module);
    return module;
}

const struct pt_elf_image *pt_module_image(struct pt_loader *loader, struct pt_module *module)
{
    if (module->image || loader->failed || !module->facts->is_dynamic)
        return module->image;

    pt_auto(fd) int fd = -1;
    if (module->file) {
        fd = loader->files->open(loader->files->owner, module->location, loader->err);
        loader->failed = fd < 0;
    } else {
        fd = pt_system_open_file(loader->system, module->location);
        if (fd < 0)
            fail_to_read(loader, module->location, errno);
    }
    if (fd < 0)
        return NULL;
    module->image = pt_elf_image_open(fd);
    if (!module->image) {
        loader->failed = true;
        pt_error_set(loader->err, PT_FAILED, "%s changed while it was being read",
                     module->location);
        return NULL;
    }
    pt_elf_image_keep_only_symbols(module->image);
    pt_push(loader->work, &loader->mapped, module);
    return module->image;
}

bool pt_modules_were_read(struct pt_loader *loader)
{
    pt_each(module, &loader->mapped) {
        int errnum = pt_elf_image_error((*module)->image);
        if (errnum)
            fail_to_read(loader, (*module)->location, errnum);
    }
    return !loader->failed;
}
