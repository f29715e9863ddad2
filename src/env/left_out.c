#include "ptpack/env/left_out.h"

#include <string.h>
#include <sys/stat.h>

#include "ptpack/bundle/own_output.h"
#include "ptpack/format/project.h"
#include "ptpack/util/file.h"
#include "ptpack/util/measure.h"
#include "ptpack/util/path.h"

struct search {
    const struct pt_env *env;
    const struct pt_root *project;
    const pt_strings *written;
    pt_left_outs found;
};

static bool stays_behind(void *context, const char *path, mode_t mode)
{
    (void)mode;
    const struct search *search = context;
    return !pt_env_root_at(search->env, path);
}

/* Weekly bundles pile up in the folder, and would crowd out what the user may miss. */
static bool is_own_output(const char *path)
{
    struct stat status;
    if (lstat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    pt_auto(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct pt_error ignored;
    bool is_output = false;
    return fd >= 0 && pt_recognize_output(fd, (uint64_t)status.st_size, &is_output, &ignored) &&
           is_output;
}

static void search_folder(struct search *search, const char *folder)
{
    const struct pt_env *env = search->env;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *top = search->project->source;
    pt_strings names = pt_list_folder(arena, AT_FDCWD, pt_path_join(arena, top, folder));
    pt_each(name, &names) {
        const char *path = pt_path_join(arena, folder, *name);
        const char *source = pt_path_join(arena, top, path);
        const struct pt_file *file = pt_env_find(env, pt_path_join(arena, PT_PROJECT_PLACE, path));
        if (file && file->entry.type == PT_ENTRY_FOLDER)
            search_folder(search, path);
        if (file || pt_strings_contain(search->written, source) || is_own_output(source))
            continue;
        const struct pt_measure measure = pt_measure_tree(source, stays_behind, search);
        if (!measure.size && !measure.is_partial)
            continue;
        struct pt_left_out item = { .size = measure.size, .is_partly_counted = measure.is_partial };
        item.path = pt_format(env->arena, "%s%s", path, pt_is_folder(source) ? "/" : "");
        pt_push(env->arena, &search->found, item);
    }
}

static int largest_first(const void *a, const void *b)
{
    const struct pt_left_out *left = a, *right = b;
    if (left->size != right->size)
        return left->size > right->size ? -1 : 1;
    return strcmp(left->path, right->path);
}

pt_left_outs pt_project_left_out(const struct pt_env *env, const pt_strings *written)
{
    struct search search = { env, pt_project_root(&env->roots), .written = written };
    if (search.project)
        search_folder(&search, "");
    pt_sort(&search.found, largest_first);
    return search.found;
}
