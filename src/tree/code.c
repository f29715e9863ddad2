#include "code.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "listing.h"
#include "ptpack/format/layout.h"
#include "ptpack/tree/restore.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"

struct reading {
    const struct pt_tree *tree;
    const struct pt_state *state;
    struct timespec placed; /* when the files were last unpacked or moved, or 0 */
    pt_listing listing;
    struct outcome {
        const struct pt_elf_facts *facts; /* NULL unless it is an ELF file */
        bool is_changed;
        const char *program; /* that a changed script names, or NULL */
    } * outcomes;            /* for each of the listing */
};

static const char *follow(const void *owner, struct pt_arena *arena, const char *location)
{
    const struct pt_tree_code *code = owner;
    const char *place = *location != '/' ? location
                        : code->prefix   ? pt_path_below(location, code->prefix)
                                         : NULL;
    const char *real =
        pt_real_path(arena, place ? pt_path_join(arena, code->top, place) : location);
    const char *inside = real ? pt_path_below(real, code->top) : NULL;
    if (inside)
        return inside;
    return place ? real : pt_absolute_path(arena, location);
}

static int open_file(const void *owner, const char *path, struct pt_error *err)
{
    const struct pt_tree_code *code = owner;
    int fd = openat(code->tree->fd, path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        pt_error_set_errno(err, "reading %s", path);
    return fd;
}

/* Anyone can set a file's time of modification, but not that of its last change. */
static bool looks_untouched(const struct reading *reading, const struct pt_entry *entry,
                            const struct stat *status)
{
    const struct timespec changed = status->st_ctim, placed = reading->placed;
    bool is_older = changed.tv_sec == placed.tv_sec ? changed.tv_nsec < placed.tv_nsec
                                                    : changed.tv_sec < placed.tv_sec;
    return is_older && (uint64_t)status->st_size == entry->size && status->st_mtime == entry->mtime;
}

static bool compare_with_entry(const struct reading *reading, const struct pt_entry *entry, int fd,
                               struct outcome *outcome, struct pt_error *err)
{
    const struct pt_tree *tree = reading->tree;
    struct stat status;
    if (fstat(fd, &status) < 0)
        return pt_fail_errno(err, "reading %s", entry->path);
    if (looks_untouched(reading, entry, &status) ||
        pt_restore_file(tree->fd, &tree->entries, reading->state, entry, -1, err))
        return true;
    outcome->is_changed = true;
    return err->status == PT_DAMAGED;
}

static bool is_activation_script(const char *path)
{
    return pt_glob_match("etc/conda/activate.d/*.sh", path) || pt_equal(path, "bin/activate") ||
           pt_equal(path, "bin/activate.venv");
}

static bool read_one(void *context, size_t index, struct pt_error *err)
{
    const struct reading *reading = context;
    const struct pt_disk_entry *found = &reading->listing.items[index];
    struct outcome *outcome = &reading->outcomes[index];
    /* A folder that was added may hold code as well as one that was unpacked. */
    if (found->read_error) {
        errno = found->read_error;
        return pt_fail_errno(err, "reading the folder %s", found->path);
    }
    bool is_hook = is_activation_script(found->path);
    if (!S_ISREG(found->mode) || pt_is_metadata(found->path) ||
        !(is_hook || pt_may_be_code(found->path, found->mode)))
        return true;
    pt_auto(fd) int fd = openat(reading->tree->fd, found->path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || pt_fail_errno(err, "reading %s", found->path);
    if (!pt_read_code(reading->tree->arena, fd, found->path, found->size, &outcome->facts, err))
        return false;
    const struct pt_entry *entry = pt_entries_find(&reading->tree->entries, found->path);
    bool is_script = !outcome->facts && pt_is_command(found->path, found->mode);
    if (!entry || !pt_entry_has_content(entry))
        outcome->is_changed = true;
    else if ((outcome->facts || is_script || is_hook) &&
             !compare_with_entry(reading, entry, fd, outcome, err))
        return false;
    return !is_script || !outcome->is_changed ||
           pt_read_shebang(reading->tree->arena, fd, found->path, &outcome->program, err);
}

static void add_script(struct pt_tree_code *code, const char *path, const char *program)
{
    struct pt_arena *arena = code->tree->arena;
    pt_table_put(arena, &code->changed, path, path);
    const char *location =
        follow(code, arena, *program == '/' ? program : pt_path_join(arena, "bin", program));
    if (!location || *location == '/')
        pt_push(arena, &code->shebangs, (struct pt_shebang){ program, path, .count = 1 });
}

static void add_elf_file(struct pt_tree_code *code, const struct pt_disk_entry *found,
                         const struct outcome *outcome)
{
    struct pt_arena *arena = code->tree->arena;
    const char *path = found->path, *glibc = code->files.carried_glibc;
    const struct pt_object *packed = outcome->is_changed ? NULL : pt_table_get(&code->packed, path);
    *pt_append(arena, &code->files.elf_files) = (struct pt_loader_file){
        .path = path,
        .facts = outcome->facts,
        .package = packed ? packed->package : NULL,
        .is_executable = found->mode & 0111,
        .is_built_here = !packed || packed->is_built_here,
        .is_from_system = packed && packed->is_from_system,
        .is_carried_glibc = glibc && pt_path_below(path, glibc),
    };
    if (!outcome->is_changed)
        return;
    code->differs = true;
    pt_table_put(arena, &code->changed, path, path);
    pt_push(arena,
            pt_entries_find(&code->tree->entries, path) ? &code->changes.replaced
                                                        : &code->changes.added,
            path);
}

static bool add_symlink(struct pt_tree_code *code, const struct pt_state *state, const char *path,
                        struct pt_error *err)
{
    const struct pt_tree *tree = code->tree;
    const char *target = pt_read_link(tree->arena, tree->fd, path);
    if (!target)
        return errno == ENOENT || pt_fail_errno(err, "reading %s", path);
    pt_push(tree->arena, &code->files.symlinks, path);
    const struct pt_entry *entry = pt_entries_find(&tree->entries, path);
    code->differs |=
        !entry || entry->type != PT_ENTRY_SYMLINK || !pt_link_placement(state, entry, target);
    return true;
}

static bool is_elf_file(const struct reading *reading, const char *path)
{
    const struct pt_disk_entry *found = path ? pt_listing_find(&reading->listing, path) : NULL;
    return found && reading->outcomes[found - reading->listing.items].facts;
}

static void find_removed(struct pt_tree_code *code, const struct reading *reading)
{
    const struct pt_tree *tree = code->tree;
    pt_each(object, &tree->manifest.needs.objects) {
        if (is_elf_file(reading, (*object)->path))
            continue;
        bool is_there = pt_listing_find(&reading->listing, (*object)->path);
        pt_push(tree->arena, is_there ? &code->changes.replaced : &code->changes.removed,
                (*object)->path);
        code->differs = true;
    }
    pt_each(entry, &tree->entries) {
        if ((*entry)->type != PT_ENTRY_SYMLINK)
            continue;
        const struct pt_disk_entry *found = pt_listing_find(&reading->listing, (*entry)->path);
        code->differs |= !found || !S_ISLNK(found->mode);
    }
}

/* The bundle's, unless another has taken its place. */
static void find_python(struct pt_tree_code *code, const struct reading *reading)
{
    const char *packed = NULL;
    pt_each(object, &code->tree->manifest.needs.objects)
        if ((*object)->role == PT_ROLE_PYTHON)
            packed = (*object)->path;
    const char *linked = follow(code, code->tree->arena, "bin/python");
    if (linked && pt_table_get(&code->changed, linked))
        code->files.python = linked;
    else if (is_elf_file(reading, packed))
        code->files.python = packed;
    else
        code->changes.lost_python = packed;
}

/* The needs know activation as it was packed. A script that cannot be read is not passed over. */
static bool may_steer_loader(const struct pt_tree *tree, const char *path)
{
    const char *text = pt_read_text(tree->arena, tree->fd, path);
    return !text || strstr(text, "LD_LIBRARY_PATH") || strstr(text, "LD_PRELOAD");
}

/* An active tree is judged by the variables that its activation has really set. */
static bool is_active(const struct pt_tree_code *code)
{
    const char *active = getenv("PTPACK_ACTIVE");
    return active && pt_equal(pt_real_path(code->tree->arena, active), code->top);
}

static bool gather(struct pt_tree_code *code, const struct reading *reading, struct pt_error *err)
{
    pt_each(found, &reading->listing) {
        const struct outcome *outcome = &reading->outcomes[found - reading->listing.items];
        if (outcome->is_changed && is_activation_script(found->path) &&
            may_steer_loader(code->tree, found->path) && !is_active(code))
            pt_push(code->tree->arena, &code->changes.hooks, found->path);
        if (outcome->facts)
            add_elf_file(code, found, outcome);
        else if (outcome->program)
            add_script(code, found->path, outcome->program);
        else if (outcome->is_changed && strstr(pt_path_name(found->path), ".so"))
            code->differs = true;
        else if (S_ISLNK(found->mode) && !add_symlink(code, reading->state, found->path, err))
            return false;
    }
    find_removed(code, reading);
    find_python(code, reading);
    return true;
}

struct pt_tree_code *pt_tree_read_code(const struct pt_tree *tree, const struct pt_state *state,
                                       struct pt_error *err)
{
    struct pt_arena *arena = tree->arena;
    const struct pt_manifest *manifest = &tree->manifest;
    struct pt_tree_code *code = pt_new(arena, struct pt_tree_code);
    *code = (struct pt_tree_code){
        .tree = tree,
        .top = pt_real_path(arena, tree->path),
        .prefix = state->current.prefix,
        .files = { .arch = manifest->needs.arch,
                   .owner = code,
                   .follow = follow,
                   .open = open_file },
    };
    if (!code->top) {
        pt_error_set_errno(err, "finding the folder");
        return NULL;
    }
    pt_each(root, &manifest->roots) {
        if ((*root)->kind == PT_ROOT_GLIBC)
            code->files.carried_glibc = (*root)->place;
        if ((*root)->kind == PT_ROOT_ENV && !code->prefix)
            code->prefix = (*root)->source;
    }
    pt_each(object, &manifest->needs.objects)
        pt_table_put(arena, &code->packed, (*object)->path, *object);

    struct reading reading = { .tree = tree, .state = state };
    struct stat status;
    if (fstatat(tree->fd, PT_STATE_PATH, &status, 0) == 0)
        reading.placed = status.st_ctim;
    if (!pt_list_tree(arena, tree->fd, &tree->entries, &reading.listing, err))
        return NULL;
    reading.outcomes = pt_alloc(arena, reading.listing.count * sizeof *reading.outcomes);
    if (!pt_parallel(reading.listing.count, read_one, &reading, err) ||
        !gather(code, &reading, err))
        return NULL;
    return code;
}
