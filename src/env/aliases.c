#include "aliases.h"

#include <stdlib.h>
#include <string.h>

#include "ptpack/env/content.h"
#include "ptpack/env/personal.h"
#include "ptpack/locate/detect.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

enum {
    HEAD_SIZE = 8192,
};

static bool can_be_alias(const struct pt_env *env, const struct pt_root *root, const char *name)
{
    if (*name != '/' || pt_path_below(root->source, name) || pt_is_shared_folder(name))
        return false;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *real = pt_real_path(arena, name);
    pt_roots named = pt_env_roots_named(env, name);
    pt_each(other, &named)
        if (pt_strings_contain(&(*other)->old_prefixes, name))
            return false;
    named = real ? pt_env_roots_named(env, real) : (pt_roots){ 0 };
    pt_each(other, &named)
        if (*other != root && pt_equal((*other)->source, real))
            return false;
    return true;
}

void pt_add_alias(struct pt_env *env, struct pt_root *root, const char *name)
{
    const char *folded = pt_path_fold(env->arena, name);
    if (can_be_alias(env, root, folded))
        pt_env_add_old_prefix(env, root, folded);
}

void pt_add_own_names(struct pt_env *env, struct pt_root *root)
{
    pt_env_add_old_prefix(env, root, root->source);
    const char *home = getenv("HOME"), *real = pt_real_home(env->arena);
    const char *below = real ? pt_path_below(root->source, real) : NULL;
    if (below)
        pt_add_alias(env, root, pt_path_join(env->arena, home, below));
}

static const char *read_head(struct pt_arena *arena, const struct pt_file *file)
{
    char head[HEAD_SIZE];
    struct pt_error ignored; /* the scan reports a file that cannot be read */
    pt_auto(fd) int fd = file->entry.type == PT_ENTRY_FILE ? pt_file_open(file, &ignored) : -1;
    ssize_t size = fd < 0 ? 0 : pt_read(fd, head, sizeof head, &ignored);
    return pt_memdup(arena, head, (size_t)PT_MAX(size, 0));
}

/* The absolute path that starts a shell word, bare or in quotes; else NULL. */
static const char *path_at(struct pt_arena *arena, const char *word, const char *bare_ends)
{
    const char *ends = bare_ends;
    if (*word == '"' || *word == '\'') {
        ends = *word == '"' ? "\"\n" : "'\n";
        word++;
    }
    return *word == '/' ? pt_memdup(arena, word, strcspn(word, ends)) : NULL;
}

/* PREFIX in "#!PREFIX/bin/NAME", or in an installer's /bin/sh trampoline, if the root has NAME. */
static const char *prefix_in_script(const struct pt_env *env, struct pt_arena *arena,
                                    const struct pt_root *root, const char *head)
{
    static const char trampoline[] = "#!/bin/sh\n'''exec' ";
    if (!pt_starts_with(head, "#!"))
        return NULL;
    const char *word = pt_starts_with(head, trampoline) ? head + strlen(trampoline) : head + 2;
    const char *program = path_at(arena, word + strspn(word, " "), " \t\r\n");
    if (!program || !pt_ends_with(pt_path_parent(arena, program), "/bin"))
        return NULL;
    const char *own = pt_format(arena, "bin/%s", pt_path_name(program));
    if (!pt_env_find(env, pt_path_join(arena, root->place, own)))
        return NULL;
    return pt_path_parent(arena, pt_path_parent(arena, program));
}

static const char *prefix_in_pkgconfig(const struct pt_env *env, struct pt_arena *arena,
                                       const struct pt_root *root, const char *head)
{
    (void)env, (void)root;
    const char *line = strstr(pt_format(arena, "\n%s", head), "\nprefix=");
    return line ? path_at(arena, line + strlen("\nprefix="), "\r\n") : NULL;
}

/* Whether an installer wrote the prefix there; a user's script may well name some other env. */
static bool is_written_by_installer(struct pt_file *file)
{
    if (!file->claims || (file->package && file->package->kind == PT_PACKAGE_PIP))
        return file->package && strstr(file->entry.path, "bin/");
    struct pt_error ignored;
    const struct pt_claim *claim = pt_file_hash(file, &ignored) ? pt_file_vouched(file) : NULL;
    return claim && claim->had_placeholder;
}

typedef const char *prefix_fn(const struct pt_env *env, struct pt_arena *arena,
                              const struct pt_root *root, const char *head);

static void search_folder(struct pt_env *env, struct pt_root *root, const char *folder,
                          prefix_fn *prefix_in)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const char *place = pt_path_join(arena, root->place, folder);
    pt_strings names = pt_list_folder(arena, AT_FDCWD, pt_path_join(arena, root->source, folder));
    pt_each(name, &names) {
        struct pt_file *file = pt_env_find(env, pt_path_join(arena, place, *name));
        const char *prefix = file ? prefix_in(env, arena, root, read_head(arena, file)) : NULL;
        if (prefix && can_be_alias(env, root, prefix) &&
            (pt_equal(pt_real_path(arena, prefix), root->source) || is_written_by_installer(file)))
            pt_add_alias(env, root, prefix);
    }
}

/* Where a venv was made: its activate script says, and so does the command in pyvenv.cfg. */
static const char *original_venv_path(struct pt_arena *arena, const char *venv)
{
    static const char assignment[] = "VIRTUAL_ENV=";
    const char *text = pt_read_text_in(arena, venv, "bin/activate");
    for (const char *at = text ? text : ""; (at = strstr(at, assignment));) {
        at += strlen(assignment);
        const char *path = path_at(arena, at, " \t\r\n;");
        if (path)
            return path;
    }
    text = pt_read_text_in(arena, venv, "pyvenv.cfg");
    const char *command = text ? strstr(text, " -m venv ") : NULL;
    const char *path = command ? strstr(command, " /") : NULL;
    return path && path < strchrnul(command, '\n') ? path_at(arena, path + 1, "\r\n") : NULL;
}

void pt_find_aliases(struct pt_env *env, struct pt_root *root)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    if (root->kind == PT_ROOT_ENV && env->kind == PT_ENV_VENV) {
        const char *original = original_venv_path(arena, root->source);
        if (original)
            pt_add_alias(env, root, original);
    }
    search_folder(env, root, "bin", prefix_in_script);
    search_folder(env, root, "lib/pkgconfig", prefix_in_pkgconfig);
}
