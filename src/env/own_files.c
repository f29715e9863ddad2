#include "own_files.h"

#include "ptpack/bundle/own_output.h"
#include "ptpack/bundle/signature.h"
#include "ptpack/env/content.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"
#include "redirection.h"

enum {
    LARGEST_KEY_HOLDER = 1024 * 1024,
    LARGEST_PACKAGED_KEY = 4096,
};

enum kind {
    ORDINARY,
    SIGNING_KEY,
    OF_THIS_RUN,
    REDIRECTED,
    OWN_OUTPUT,
};

struct classifying {
    const struct pt_env *env;
    const struct pt_env_options *options;
    struct pt_filters *filters;
    pt_file_ids redirected;
    enum kind *kinds; /* one for each of the env's files */
};

static bool is_installed(const struct pt_file *file)
{
    return file->package && !file->package->editable;
}

/* `pip install .` copies a project's key into site-packages, so small installed files count too. */
static bool may_hold_key(const struct pt_file *file)
{
    return file->entry.size <= (is_installed(file) ? LARGEST_PACKAGED_KEY : LARGEST_KEY_HOLDER);
}

static bool may_be_own_output(const struct classifying *classifying, const struct pt_file *file)
{
    bool is_added_by_name =
        file->root->kind == PT_ROOT_ADDED && pt_equal(file->source, file->root->source);
    return !is_installed(file) && !is_added_by_name &&
           !pt_glob_match("*/__pycache__/*.pyc", file->entry.path) &&
           !pt_filters_ask_for(classifying->filters, file);
}

static bool is_redirected(const struct classifying *classifying, const struct pt_file *file)
{
    pt_each(id, &classifying->redirected)
        if (id->device == file->stamp.device && id->inode == file->stamp.inode)
            return true;
    return false;
}

static bool find_key(const struct pt_key *key, int fd, size_t size, bool *found,
                     struct pt_error *err)
{
    pt_auto(heap) char *bytes = pt_malloc(size);
    if (!pt_read_at(fd, bytes, size, 0, err))
        return false;
    *found = pt_key_occurs_in(key, bytes, size);
    return true;
}

static bool tell_by_content(const struct classifying *classifying, const struct pt_file *file,
                            enum kind *kind, struct pt_error *err)
{
    const struct pt_key *key = may_hold_key(file) ? classifying->options->signing_key : NULL;
    bool may_be_output = may_be_own_output(classifying, file);
    if (!key && !may_be_output)
        return true;
    pt_auto(fd) int fd = pt_file_open(file, err);
    if (fd < 0)
        return false;
    /* One in a bin/ was installed there, not left by a pack. */
    bool may_be_unpacker = may_be_output && pt_equal(pt_path_name(file->source), "ptunpack") &&
                           !pt_ends_with(file->source, "/bin/ptunpack");
    bool is_key = false, is_output = false, is_unpacker = false;
    uint64_t size = file->entry.size;
    if ((key && !find_key(key, fd, size, &is_key, err)) ||
        (may_be_output && !pt_recognize_output(fd, size, &is_output, err)) ||
        (may_be_unpacker && !pt_recognize_unpacker(fd, size, &is_unpacker, err))) {
        pt_error_prepend(err, "%s", file->source);
        pt_file_check_unchanged(file, fd, err); /* which says why, if it has shrunk */
        return false;
    }
    if (is_key)
        *kind = SIGNING_KEY;
    else if (is_output || is_unpacker)
        *kind = OWN_OUTPUT;
    return true;
}

static bool tell_kind(void *context, size_t index, struct pt_error *err)
{
    const struct classifying *classifying = context;
    const struct pt_file *file = classifying->env->files.items[index];
    enum kind *kind = &classifying->kinds[index];
    if (!file->source || !file->root || file->entry.type == PT_ENTRY_FOLDER)
        return true;
    if (pt_strings_contain(&classifying->options->skipped, file->source))
        *kind = OF_THIS_RUN;
    else if (is_redirected(classifying, file))
        *kind = REDIRECTED;
    else if (file->entry.type == PT_ENTRY_FILE && file->entry.size)
        return tell_by_content(classifying, file, kind, err);
    return true;
}

static void say_why(struct pt_arena *arena, const struct pt_file *file, enum kind kind)
{
    switch (kind) {
    case SIGNING_KEY:
        pt_warn("leaving out %s: it holds the key that signs this bundle", file->source);
        break;
    case OF_THIS_RUN:
        pt_note("leaving out %s: this command writes it, or reads it as a bundle", file->source);
        break;
    case REDIRECTED:
        pt_note("leaving out %s: this command's output goes into it", file->source);
        break;
    case OWN_OUTPUT:
        /* What the user asked for with --add must not go missing under -q. */
        (file->root->kind == PT_ROOT_ADDED ? pt_warn : pt_note)(
            "leaving out %s: an earlier pack wrote it; --include %s brings it along", file->source,
            pt_shell_quote(arena, file->entry.path));
        break;
    case ORDINARY:
        break;
    }
}

/* A project gains a bundle with each update, so these share one note. */
static bool is_update_in_project(const struct pt_file *file, enum kind kind)
{
    return kind == OWN_OUTPUT && file->root->kind != PT_ROOT_ADDED &&
           pt_glob_match("*.update[0-9]*", pt_path_name(file->source));
}

bool pt_leave_out_own_files(struct pt_env *env, struct pt_filters *filters,
                            const struct pt_env_options *options, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_env_sort_files(env);
    struct classifying classifying = {
        .env = env,
        .options = options,
        .filters = filters,
        .redirected = pt_redirected_files(arena),
        .kinds = pt_alloc(arena, env->files.count * sizeof(enum kind)),
    };
    if (!pt_parallel(env->files.count, tell_kind, &classifying, err))
        return false;
    pt_strings updates = { 0 };
    for (size_t i = 0; i < env->files.count; i++) {
        struct pt_file *file = env->files.items[i];
        if (classifying.kinds[i] == ORDINARY)
            continue;
        if (is_update_in_project(file, classifying.kinds[i]))
            pt_push(arena, &updates, pt_strdup(arena, file->entry.path));
        else
            say_why(arena, file, classifying.kinds[i]);
        pt_env_drop(env, file);
    }
    if (updates.count)
        pt_note("leaving out earlier updates: %s", pt_name_some(arena, &updates));
    pt_env_sort_files(env);
    return true;
}
