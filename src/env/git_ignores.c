#include "git_ignores.h"

#include <string.h>
#include <sys/stat.h>

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/process.h"
#include "ptpack/util/stage.h"

/* In a hook, git's variables name the hook's repository. Its messages are read below. */
static const char *const git_variables[] = {
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_CEILING_DIRECTORIES",
    "GIT_*_PATHSPECS",
    "LC_ALL=C",
    NULL,
};

static bool has(const char *folder, const char *name)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct stat status;
    return lstat(pt_path_join(arena, folder, name), &status) == 0;
}

/* As git looks for one: upwards, on one file system. */
static bool lies_in_repository(struct pt_arena *arena, const char *folder)
{
    struct stat first, status;
    if (stat(folder, &first) < 0)
        return false;
    while (!pt_equal(folder, "/")) {
        folder = pt_path_parent(arena, folder);
        if (stat(folder, &status) < 0 || status.st_dev != first.st_dev)
            return false;
        if (has(folder, ".git"))
            return true;
    }
    return false;
}

static bool run_git(struct pt_arena *arena, const char *folder, const char *const *words,
                    struct pt_captured *result, struct pt_error *err)
{
    const char *git = pt_find_tool(arena, "git");
    if (!git)
        return pt_fail(err, PT_FAILED, "git is not on PATH");
    /* A file system monitor is a program that the repository names. */
    const char *const start[] = { git, "-C", folder, "-c", "core.fsmonitor=" };
    pt_strings argv = { 0 };
    for (size_t i = 0; i < PT_COUNT(start); i++)
        pt_push(arena, &argv, start[i]);
    for (; *words; words++)
        pt_push(arena, &argv, *words);
    pt_push(arena, &argv, NULL);
    return pt_capture(arena, argv.items, git_variables, result, err);
}

static bool fail_as_git(const struct pt_captured *result, struct pt_error *err)
{
    return pt_fail(err, PT_FAILED, "git failed: %s", result->complaint);
}

static void add(struct pt_git_ignores *ignores, const char *folder, const char *name)
{
    const char *path = pt_path_fold(ignores->arena, pt_path_join(ignores->arena, folder, name));
    pt_push(ignores->arena, &ignores->paths, path);
    pt_table_put(ignores->arena, &ignores->by_path, path, path);
}

static bool ask(struct pt_git_ignores *ignores, const char *folder, const char *const *words,
                struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct pt_captured result;
    if (!run_git(arena, folder, words, &result, err))
        return false;
    /* Git only warns of a file of patterns that it cannot read, and answers without them. */
    if (result.status || strstr(result.complaint, "unable to access"))
        return fail_as_git(&result, err);
    for (const char *name = result.output; name < result.output + result.size;
         name += strlen(name) + 1) {
        if (!pt_equal(name, "./")) {
            add(ignores, folder, name);
            continue;
        }
        pt_strings names = pt_list_folder(arena, AT_FDCWD, folder);
        pt_each(each, &names)
            add(ignores, folder, *each);
    }
    pt_push(ignores->arena, &ignores->asked, folder);
    return true;
}

#define LIST_IGNORED "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"

static bool ask_repository(struct pt_git_ignores *ignores, const char *folder, struct pt_error *err)
{
    return ask(ignores, folder, (const char *const[]){ LIST_IGNORED, NULL }, err);
}

/* Git reads a .gitignore only for a repository, so it is lent an empty one. */
static bool ask_without_repository(struct pt_git_ignores *ignores, const char *folder,
                                   struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_auto(stage) struct pt_stage *stage =
        pt_stage_begin(pt_path_join(arena, pt_temp_folder(), "ptpack-git"), err);
    if (!stage)
        return false;
    const char *empty = pt_path_join(arena, pt_absolute_path(arena, pt_stage_path(stage)), "git");
    const char *const make[] = { "init", "--quiet", "--bare", "--template=", empty, NULL };
    const char *const list[] = { "--git-dir", empty, "--work-tree=.", LIST_IGNORED, NULL };
    struct pt_captured result;
    if (!run_git(arena, folder, make, &result, err))
        return false;
    return result.status ? fail_as_git(&result, err) : ask(ignores, folder, list, err);
}

/* A repository that ignores the whole project, as one of dotfiles does, has no say in it. */
static bool ask_repository_above(struct pt_git_ignores *ignores, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *const check[] = { "check-ignore", "--quiet", ".", NULL };
    struct pt_captured result;
    if (!run_git(arena, ignores->top, check, &result, err))
        return false;
    if (result.status > 1)
        return fail_as_git(&result, err);
    return result.status == 0 || ask_repository(ignores, ignores->top, err);
}

static bool is_answered(const struct pt_git_ignores *ignores, const char *folder)
{
    pt_each(asked, &ignores->asked)
        if (pt_path_below(folder, *asked))
            return true;
    return false;
}

static bool ask_if_needed(struct pt_git_ignores *ignores, const char *folder, struct pt_error *err)
{
    if (has(folder, ".git"))
        return pt_strings_contain(&ignores->asked, folder) || ask_repository(ignores, folder, err);
    if (pt_equal(folder, ignores->top) && lies_in_repository(ignores->arena, folder) &&
        !ask_repository_above(ignores, err))
        return false;
    if (is_answered(ignores, folder) || !has(folder, ".gitignore"))
        return true;
    return ask_without_repository(ignores, folder, err);
}

bool pt_git_ignores_enter(struct pt_git_ignores *ignores, const char *folder, struct pt_error *err)
{
    if (ask_if_needed(ignores, folder, err))
        return true;
    pt_error_prepend(err, "cannot tell what git ignores in %s", folder);
    if (!pt_equal(folder, ignores->top))
        return pt_hint(err, "Make git work there, or leave the folder out: --exclude %s",
                       pt_shell_quote(ignores->arena, folder));
    return pt_hint(err, "Make git work there, or name the env alone and bring code with --add.");
}

bool pt_git_names(const struct pt_git_ignores *ignores, const char *path)
{
    return pt_table_get(&ignores->by_path, path) != NULL;
}

bool pt_git_ignores(const struct pt_git_ignores *ignores, const char *path)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    for (; pt_path_below(path, ignores->top); path = pt_path_parent(arena, path))
        if (pt_git_names(ignores, path))
            return true;
    return false;
}
