#include "ptpack/env/left_out.h"

#include <string.h>
#include <sys/stat.h>

#include "ptpack/env/earlier_output.h"
#include "ptpack/format/project.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

enum {
    MOST_COUNTED = 100000, /* files of one folder: a data set may have millions */
};

struct survey {
    const struct pt_env *env;
    const struct pt_root *project;
    const pt_strings *written;
    pt_left_outs found;
};

static void measure(const struct pt_env *env, const char *path, struct pt_left_out *item,
                    size_t *counted)
{
    if (pt_env_root_at(env, path))
        return;
    struct stat status;
    if (++*counted > MOST_COUNTED || lstat(path, &status) < 0) {
        item->is_partly_counted = true;
        return;
    }
    if (!S_ISDIR(status.st_mode)) {
        item->size += (uint64_t)status.st_size;
        return;
    }
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_strings names = { 0 };
    struct pt_error ignored;
    if (!pt_read_folder(arena, AT_FDCWD, path, &names, &ignored))
        item->is_partly_counted = true;
    for (size_t i = 0; i < names.count && *counted <= MOST_COUNTED; i++)
        measure(env, pt_path_join(arena, path, names.items[i]), item, counted);
}

/* Weekly bundles pile up in the folder, and would crowd out what the user may miss. */
static bool is_earlier_output(const char *path)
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

static void survey_folder(struct survey *survey, const char *folder)
{
    const struct pt_env *env = survey->env;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *top = survey->project->source;
    pt_strings names = pt_list_folder(arena, AT_FDCWD, pt_path_join(arena, top, folder));
    pt_each(name, &names) {
        const char *path = pt_path_join(arena, folder, *name);
        const char *source = pt_path_join(arena, top, path);
        const struct pt_file *file = pt_env_find(env, pt_path_join(arena, PT_PROJECT_PLACE, path));
        if (file && file->entry.type == PT_ENTRY_FOLDER)
            survey_folder(survey, path);
        if (file || pt_strings_contain(survey->written, source) || is_earlier_output(source))
            continue;
        struct pt_left_out item = { 0 };
        size_t counted = 0;
        measure(env, source, &item, &counted);
        if (!item.size && !item.is_partly_counted)
            continue;
        item.path = pt_format(env->arena, "%s%s", path, pt_is_folder(source) ? "/" : "");
        pt_push(env->arena, &survey->found, item);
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
    struct survey survey = { env, pt_project_root(&env->roots), .written = written };
    if (survey.project)
        survey_folder(&survey, "");
    pt_sort(&survey.found, largest_first);
    return survey.found;
}
