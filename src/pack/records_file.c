#include "records_file.h"

#include "ptpack/env/content.h"
#include "ptpack/relocate/bytecode.h"
#include "ptpack/relocate/leftover.h"
#include "ptpack/relocate/plan.h"
#include "ptpack/relocate/shebang.h"
#include "ptpack/relocate/zip.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "records_outside.h"

static const struct pt_matcher no_prefixes = { 0 };

struct visit {
    const struct pt_records_setup *setup;
    struct pt_file *file;
    int fd;
    struct pt_arena *work;
    struct pt_file_search search;
    enum pt_file_remark remark;
};

static bool hash_and_search(struct visit *visit, const struct pt_matcher *matcher,
                            struct pt_error *err)
{
    struct pt_file *file = visit->file;
    if (!pt_search_file(visit->work, matcher, file->entry.path, visit->fd, file->entry.size,
                        &visit->search, err))
        return false;
    file->entry.sha256 = visit->search.sha256;
    file->hashed = true;
    return true;
}

static bool check_bytecode_time(struct visit *visit, struct pt_error *err)
{
    const char *path = pt_bytecode_source(visit->work, visit->file->entry.path);
    const struct pt_file *source = pt_env_find(visit->setup->env, path);
    if (!source || source->entry.type != PT_ENTRY_FILE ||
        !pt_entry_is_bytecode(&visit->file->entry) || visit->search.size < PT_BYTECODE_HEADER_SIZE)
        return true;
    char header[PT_BYTECODE_HEADER_SIZE];
    if (!pt_read_at(visit->fd, header, sizeof header, 0, err))
        return false;
    if (pt_bytecode_time_offset(header) && !pt_bytecode_has_time(header, source->entry.mtime))
        visit->remark = PT_REMARK_STALE_BYTECODE;
    return true;
}

/* conda writes entry points when it installs, and may note no hash for them. */
static bool is_unclaimed_conda_script(const struct pt_file *file)
{
    return !file->claims && file->package && file->package->kind == PT_PACKAGE_CONDA &&
           pt_path_below(file->entry.path, "bin");
}

/* Undoes the `#!/usr/bin/env python` that conda writes where the real shebang is too long. */
static bool bind_script(struct visit *visit, struct pt_error *err)
{
    const struct pt_env *env = visit->setup->env;
    struct pt_file *file = visit->file;
    const char *head = pt_search_read(visit->work, &visit->search, 0, PT_SCRIPT_HEAD_SIZE, err);
    if (!head)
        return false;
    const char *bin = pt_path_join(visit->work, file->root->place, "bin");
    pt_each(name, &file->root->old_prefixes) {
        const struct pt_old_prefix *prefix = pt_matcher_above(&visit->setup->matcher, *name);
        struct pt_record record;
        const char *program =
            prefix ? pt_shebang_plan_unbound(env->arena, prefix, head, &record) : NULL;
        if (program && pt_env_find(env, pt_path_join(visit->work, bin, program))) {
            pt_records bound = { 0 };
            pt_push(env->arena, &bound, record);
            pt_plan_merge(env->arena, &file->entry.records, &bound);
            break;
        }
    }
    return true;
}

static bool plan_prefixes(struct visit *visit, bool had_placeholder, struct pt_error *err)
{
    struct pt_arena *arena = visit->setup->env->arena;
    struct pt_file *file = visit->file;
    const struct pt_file_search *search = &visit->search;
    const char *installed_at = had_placeholder && file->root ? file->root->place : NULL;
    pt_records *records = &file->entry.records;
    /* Where there is no NUL, conda replaced the placeholder as in text, whatever the file holds. */
    if (search->is_text || (installed_at && !search->has_nul)) {
        if (!pt_plan_text(arena, search, installed_at, records, err))
            return false;
        bool conda_wrote_it = installed_at || (file->root && is_unclaimed_conda_script(file));
        return !conda_wrote_it || bind_script(visit, err);
    }
    return !installed_at || pt_plan_padded(arena, search, installed_at, records, err);
}

static bool note_leftover(struct visit *visit, struct pt_error *err)
{
    const struct pt_entry *entry = &visit->file->entry;
    enum pt_leftover leftover;
    if (!pt_find_leftover(&visit->search, entry->path, &entry->records, &leftover, err))
        return false;
    if (leftover == PT_LEFTOVER_NONE)
        leftover = pt_find_leftover_in_zip(&visit->search, entry->path);
    if (leftover == PT_LEFTOVER_UNKNOWN)
        visit->remark = PT_REMARK_NOT_SEARCHED;
    else if (leftover == PT_LEFTOVER_FOUND)
        visit->remark = visit->search.is_text ? PT_REMARK_LEFT_IN_TEXT : PT_REMARK_LEFT_IN_BINARY;
    return true;
}

static bool expects_no_prefix(const struct pt_file *file)
{
    for (const struct pt_claim *claim = file->claims; claim; claim = claim->next)
        if (claim->had_placeholder)
            return false;
    return file->claims != NULL;
}

static bool find_prefixes(struct visit *visit, struct pt_error *err)
{
    const struct pt_records_setup *setup = visit->setup;
    struct pt_file *file = visit->file;
    /* Nearly all such files are as installed, and then only their hash is wanted. */
    if (expects_no_prefix(file)) {
        if (!hash_and_search(visit, &no_prefixes, err))
            return false;
        if (pt_file_vouched(file))
            return true;
    }
    if (!hash_and_search(visit, &setup->matcher, err))
        return false;
    const struct pt_claim *claim = pt_file_vouched(file);
    if (claim && !claim->had_placeholder)
        return true;
    bool kept_records;
    if (!pt_repack_reuse_records(setup->env->arena, &setup->repacks, file, &visit->search,
                                 &kept_records, err))
        return false;
    return (kept_records || plan_prefixes(visit, claim != NULL, err)) && note_leftover(visit, err);
}

static bool examine(struct visit *visit, struct pt_error *err)
{
    struct pt_entry *entry = &visit->file->entry;
    if (visit->file->planned)
        return hash_and_search(visit, &no_prefixes, err);
    if (pt_ends_with(entry->path, ".pyc"))
        return hash_and_search(visit, &no_prefixes, err) && check_bytecode_time(visit, err);
    if (!find_prefixes(visit, err))
        return false;
    if (pt_is_activation_file(entry->path))
        return pt_plan_outside_paths(visit->setup->env->arena, &visit->search, &entry->records,
                                     err);
    return true;
}

bool pt_hash_and_plan_file(const struct pt_records_setup *setup, struct pt_file *file,
                           enum pt_file_remark *remark, struct pt_error *err)
{
    pt_auto(fd) int fd = pt_file_open(file, err);
    if (fd < 0)
        return false;
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct visit visit = { .setup = setup, .file = file, .fd = fd, .work = work };
    bool examined =
        examine(&visit, err) || pt_wrap(err, "%s", file->source ? file->source : file->entry.path);
    *remark = visit.remark;
    /* A change explains a failed read, too. */
    return pt_file_check_unchanged(file, fd, err) && examined;
}
