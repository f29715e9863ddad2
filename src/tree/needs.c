#include "ptpack/tree/needs.h"

#include <stdlib.h>
#include <unistd.h>

#include "code.h"
#include "ptpack/elf/fatbin.h"
#include "ptpack/loader/loader.h"
#include "ptpack/loader/vital.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

/* The model takes its system for the laptop, and this one is the host. */
static void forget_laptop(struct pt_link *link)
{
    link->laptop_path = link->laptop_glibc = NULL;
    link->is_private = false;
    link->is_new = true;
}

/* That of the same name and, if the bundle has several, with the same provider or none. */
static const struct pt_link *packed_link(const struct pt_object *packed, const struct pt_link *link)
{
    const struct pt_link *namesake = NULL;
    pt_each(old, &packed->links) {
        if (!pt_equal(old->name, link->name))
            continue;
        if (pt_equal(old->provider ? old->provider->path : NULL,
                     link->provider ? link->provider->path : NULL))
            return old;
        namesake = namesake ?: old;
    }
    return namesake;
}

/* A library is lost with the symlink by which it was found. */
static const char *lost_provider(const struct pt_tree_code *code, const struct pt_link *old,
                                 const struct pt_link *link)
{
    struct pt_arena *arena = code->tree->arena;
    if (!old->provider)
        return pt_link_relies_on_namesake(old) && !link->namesake ? old->namesake : NULL;
    const char *beside =
        pt_path_join(arena, pt_path_parent(arena, old->provider->path), pt_path_name(link->name));
    return code->files.follow(code, arena, beside) ? NULL : old->provider->path;
}

/* Where a symlink that leads out of the tree has replaced the provider, the host looks through it.
 */
static void add_folder_of_symlink(const struct pt_tree_code *code, const struct pt_link *old,
                                  struct pt_link *link)
{
    struct pt_arena *arena = code->tree->arena;
    const char *place = pt_path_parent(arena, old->provider->path);
    const char *location = code->files.follow(code, arena, pt_path_join(arena, place, link->name));
    if (location && *location == '/')
        pt_strings_add(arena, &link->outside_folders, pt_path_join(arena, code->top, place));
}

static void recall_link(const struct pt_tree_code *code, const struct pt_link *old,
                        struct pt_link *link)
{
    if (!link->provider) {
        link->lost_provider = lost_provider(code, old, link);
        if (old->provider)
            add_folder_of_symlink(code, old, link);
        if (link->lost_provider || old->provider)
            return;
        link->search = old->search;
        link->versions = old->versions;
    } else if (!old->provider) {
        return;
    }
    link->is_new = false;
    link->laptop_path = old->laptop_path;
    link->laptop_glibc = old->laptop_glibc;
    link->is_private = old->is_private;
    link->outside_folders = old->outside_folders;
}

static bool is_loose(const struct pt_object *object, const char *name)
{
    pt_each(symbol, &object->loose_symbols)
        if (pt_equal(symbol->name, name))
            return true;
    return false;
}

/* The laptop knew which library has a symbol that this host lacks, and since when. */
static void recall_symbols(struct pt_arena *arena, const struct pt_object *packed,
                           struct pt_object *object)
{
    struct pt_undefined *undefined = &object->undefined;
    object->loose_symbols = packed->loose_symbols;
    if (undefined->unread && !undefined->other_abi) {
        *undefined = packed->undefined;
        return;
    }
    pt_strings open = { 0 };
    pt_each(symbol, &undefined->symbols)
        if (!is_loose(packed, *symbol))
            pt_push(arena, &open, *symbol);
    undefined->count = open.count ? undefined->count - (undefined->symbols.count - open.count) : 0;
    undefined->symbols = open;
}

static void recall_laptop(const struct pt_tree_code *code, struct pt_object *object)
{
    const struct pt_object *packed = pt_table_get(&code->changed, object->path)
                                         ? NULL
                                         : pt_table_get(&code->packed, object->path);
    pt_each(link, &object->links) {
        forget_laptop(link);
        const struct pt_link *old = packed ? packed_link(packed, link) : NULL;
        if (old)
            recall_link(code, old, link);
    }
    if (packed)
        recall_symbols(code->tree->arena, packed, object);
}

static bool play_loads(const struct pt_tree_code *code, const struct pt_file_set *files,
                       const struct pt_system *host, pt_objects *objects, struct pt_error *err)
{
    const struct pt_needs *needs = &code->tree->manifest.needs;
    const struct pt_loader_input input = {
        .files = files,
        .system = host,
        .activation_path = needs->library_path,
        .preloads = needs->preloads,
        .library_path = needs->library_path_replaces ? NULL : getenv("LD_LIBRARY_PATH"),
        .policy = &code->tree->manifest.policy,
    };
    pt_auto(loader) struct pt_loader *loader = pt_loader_run(code->tree->arena, &input, err);
    if (!loader)
        return false;
    *objects = pt_loader_objects(loader);
    return true;
}

/* Only the programs that were packed start through a carried glibc. */
static bool starts_on_hosts_glibc(const struct pt_tree_code *code,
                                  const struct pt_loader_file *file)
{
    const char *interpreter = file->facts->interpreter.text;
    if (!code->files.carried_glibc || file->is_carried_glibc || !interpreter ||
        !pt_table_get(&code->changed, file->path) || !pt_elf_is_program(file->facts, file->path))
        return false;
    const char *location = code->files.follow(code, code->tree->arena, interpreter);
    return !location || *location == '/';
}

/*
 * Such programs, and the tree's libraries that they load, are played apart. A library may then
 * stand twice among the objects: once for each glibc.
 */
static bool play_all_loads(const struct pt_tree_code *code, const struct pt_system *host,
                           pt_objects *objects, struct pt_error *err)
{
    struct pt_arena *arena = code->tree->arena;
    struct pt_file_set own = code->files, apart = code->files;
    own.elf_files = apart.elf_files = (__typeof__(own.elf_files)){ 0 };
    apart.carried_glibc = apart.python = NULL;
    pt_each(file, &code->files.elf_files) {
        bool is_apart = starts_on_hosts_glibc(code, file);
        if (!is_apart)
            pt_push(arena, &own.elf_files, *file);
        else if (pt_equal(file->path, own.python))
            apart.python = file->path;
        if (is_apart || (!file->is_carried_glibc && !pt_elf_is_program(file->facts, file->path)))
            pt_push(arena, &apart.elf_files, *file);
    }
    if (!play_loads(code, &own, host, objects, err))
        return false;
    if (own.elf_files.count == code->files.elf_files.count)
        return true;

    pt_objects others;
    if (!play_loads(code, &apart, host, &others, err))
        return false;
    pt_objects reached = { 0 };
    struct pt_table unreached = { 0 }; /* by path */
    pt_each(object, &others) {
        if (apart.python || (*object)->role == PT_ROLE_PROGRAM)
            pt_push(arena, &reached, *object);
        else
            pt_table_put(arena, &unreached, (*object)->path, *object);
    }
    for (size_t i = 0; i < reached.count; i++) {
        struct pt_object *object = reached.items[i];
        pt_push(arena, objects, object);
        pt_each(link, &object->links) {
            struct pt_object *library =
                link->provider ? pt_table_get(&unreached, link->provider->path) : NULL;
            if (!library)
                continue;
            pt_table_put(arena, &unreached, library->path, NULL);
            library->parent = object;
            pt_push(arena, &reached, library);
        }
    }
    return true;
}

static bool is_as_packed(const struct pt_tree_code *code, const char *path)
{
    return !pt_table_get(&code->changed, path) && faccessat(code->tree->fd, path, F_OK, 0) == 0;
}

static void update_shebangs(const struct pt_tree_code *code, struct pt_needs *needs)
{
    /* The needs name only the first script of several. */
    size_t kept = 0;
    pt_each(shebang, &needs->shebangs)
        if (shebang->count > 1 || is_as_packed(code, shebang->file))
            needs->shebangs.items[kept++] = *shebang;
    needs->shebangs.count = kept;
    pt_each(shebang, &code->shebangs)
        pt_push(code->tree->arena, &needs->shebangs, *shebang);
}

static bool update_gpu_stack(const struct pt_tree_code *code, const pt_objects *objects,
                             struct pt_gpu_stack *stack, struct pt_error *err)
{
    struct pt_arena *arena = code->tree->arena;
    struct pt_gpu_stack now = { .torch = stack->torch };
    pt_each(file, &stack->files) {
        if (is_as_packed(code, file->path))
            pt_push(arena, &now.files, *file);
        else if (file->package && stack->torch.package &&
                 pt_equal(file->package->name, stack->torch.package->name))
            now.torch = (struct pt_torch){ 0 };
    }
    pt_each(object, objects) {
        if (!pt_table_get(&code->changed, (*object)->path))
            continue;
        pt_auto(fd) int fd = code->files.open(code, (*object)->path, err);
        if (fd < 0)
            return false;
        struct pt_gpu_file file = {
            .path = (*object)->path,
            .role = (*object)->role == PT_ROLE_EXTENSION ? PT_GPU_PYTHON_EXTENSION : PT_GPU_LIBRARY,
        };
        struct pt_kpack_reference kpack = { 0 };
        if (!pt_fatbin_read(arena, fd, &file.code, &kpack, err))
            return pt_wrap(err, "reading %s", file.path);
        if (kpack.is_split)
            file.code.unread = "its images lie in archives that came after unpacking";
        if (file.code.units.count || file.code.unread)
            pt_push(arena, &now.files, file);
    }
    *stack = now;
    return true;
}

bool pt_tree_update_needs(struct pt_tree *tree, const struct pt_state *state,
                          struct pt_code_changes *changes, struct pt_error *err)
{
    struct pt_needs *needs = &tree->manifest.needs;
    struct pt_tree_code *code = pt_tree_read_code(tree, state, err);
    if (!code)
        return pt_wrap(err, "%s", tree->path);
    *changes = code->changes;
    update_shebangs(code, needs);
    if (!code->differs)
        return true;

    const struct pt_system *host = pt_system_open(tree->arena, "/");
    if (!code->files.arch)
        code->files.arch = needs->arch = host->arch;
    pt_objects objects;
    if (!play_all_loads(code, host, &objects, err) ||
        !update_gpu_stack(code, &objects, &needs->gpu, err))
        return pt_wrap(err, "%s", tree->path);
    pt_each(object, &objects)
        recall_laptop(code, *object);
    needs->objects = objects;
    needs->elf_count = code->files.elf_files.count;
    return true;
}
