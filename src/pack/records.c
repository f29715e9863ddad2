#include "records.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "conda_claims.h"
#include "portable.h"
#include "ptpack/format/series.h"
#include "ptpack/relocate/bytecode.h"
#include "ptpack/relocate/leftover.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/pool.h"
#include "records_file.h"
#include "records_outside.h"

/* Smaller files keep their order, which is close to that on the disk. */
#define LARGE_FILE PT_MIB
#define EXPANDED_RECORD_LIMIT 100000

struct job {
    struct pt_file *file;
    enum pt_file_remark remark;
};

typedef PT_VEC(struct job) job_list;

struct planner {
    struct pt_records_setup setup;
    job_list jobs;
};

static int large_files_first(const void *a, const void *b)
{
    const struct pt_entry *left = &((const struct job *)a)->file->entry;
    const struct pt_entry *right = &((const struct job *)b)->file->entry;
    if (left->size != right->size && PT_MAX(left->size, right->size) >= LARGE_FILE)
        return left->size > right->size ? -1 : 1;
    return strcmp(left->path, right->path);
}

static bool run_job(void *context, size_t index, struct pt_error *err)
{
    struct planner *planner = context;
    struct job *job = &planner->jobs.items[index];
    return pt_hash_and_plan_file(&planner->setup, job->file, &job->remark, err);
}

static bool read_files(struct pt_arena *work, struct pt_env *env, struct planner *planner,
                       struct pt_error *err)
{
    uint64_t size = 0;
    pt_each(file, &env->files) {
        if ((*file)->entry.type == PT_ENTRY_SYMLINK)
            pt_plan_outside_link(env, *file);
        if ((*file)->entry.type != PT_ENTRY_FILE)
            continue;
        pt_push(work, &planner->jobs, (struct job){ .file = *file });
        size += (*file)->entry.size;
    }
    pt_sort(&planner->jobs, large_files_first);
    pt_progress_begin("Hashing", size);
    bool ok = pt_parallel(planner->jobs.count, run_job, planner, err);
    pt_progress_end();
    return ok;
}

static bool update_conda_records(struct pt_env *env, const struct planner *planner,
                                 const struct pt_placement *placement, struct pt_error *err)
{
    pt_files edited;
    if (!pt_update_conda_claims(env, placement, &edited, err))
        return false;
    enum pt_file_remark as_before;
    pt_each(file, &edited)
        if (!pt_hash_and_plan_file(&planner->setup, *file, &as_before, err))
            return false;
    return true;
}

static bool caches_rewritten_source(const struct pt_env *env, const struct pt_file *file)
{
    if (!pt_ends_with(file->entry.path, ".pyc"))
        return false;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const struct pt_file *source =
        pt_env_resolve(env, arena, pt_bytecode_source(arena, file->entry.path), NULL);
    return source && (source->entry.records.count || source->content);
}

static void drop_bytecode(struct pt_env *env, const struct planner *planner)
{
    pt_each(job, &planner->jobs)
        if (job->remark == PT_REMARK_STALE_BYTECODE || caches_rewritten_source(env, job->file))
            pt_env_drop(env, job->file);
    pt_env_sort_files(env);
}

static void make_hard_links(struct pt_arena *work, const struct pt_env *env)
{
    struct pt_table first_by_inode = { 0 };
    pt_each(item, &env->files) {
        struct pt_file *file = *item;
        if (file->entry.type != PT_ENTRY_FILE || !file->stamp.has_other_links || file->copy ||
            file->content || pt_entry_is_relocated(&file->entry))
            continue;
        const char *inode =
            pt_format(work, "%" PRIx64 ".%" PRIx64, file->stamp.device, file->stamp.inode);
        const struct pt_entry *first = pt_table_get(&first_by_inode, inode);
        if (!first) {
            pt_table_put(work, &first_by_inode, inode, &file->entry);
        } else if (first->mode == file->entry.mode && first->mtime == file->entry.mtime &&
                   pt_digest_equal(&first->sha256, &file->entry.sha256)) {
            file->entry.type = PT_ENTRY_HARDLINK;
            file->entry.link = first->path;
        }
    }
}

static pt_strings paths_with(struct pt_arena *work, const struct planner *planner,
                             enum pt_file_remark remark)
{
    pt_strings paths = { 0 };
    pt_each(job, &planner->jobs)
        if (job->remark == remark)
            pt_push(work, &paths, job->file->entry.path);
    pt_strings_sort(&paths);
    return paths;
}

/* Readers of format 1 know no series, so a bundle has them only where they save much memory. */
static void expand_short_series(const struct pt_env *env)
{
    uint64_t count = 0;
    pt_each(file, &env->files)
        count += pt_records_in_series(&(*file)->entry.records);
    /* Claim fields cannot lie within a series. */
    pt_each(file, &env->files)
        if (count <= EXPANDED_RECORD_LIMIT || (*file)->entry.claim_fields.count)
            pt_records_expand(env->arena, &(*file)->entry.records);
}

static void report(struct pt_arena *work, const struct planner *planner)
{
    static const struct {
        enum pt_file_remark remark;
        const char *start, *kind, *reason;
    } warnings[] = {
        { PT_REMARK_LEFT_IN_BINARY, "stays", "binary",
          "where it cannot be rewritten safely; that matters only to code that opens it" },
        { PT_REMARK_LEFT_IN_TEXT, "stays", "text",
          "where it is spelled otherwise, part of a longer path, or from before an earlier pack" },
        { PT_REMARK_NOT_SEARCHED, "may stay", "compressed", "which cannot be searched" },
    };
    for (size_t i = 0; i < PT_COUNT(warnings); i++) {
        pt_strings paths = paths_with(work, planner, warnings[i].remark);
        pt_warn_of_leftovers(pt_format(work, "the old path %s in %zu %s file%s, %s",
                                       warnings[i].start, paths.count, warnings[i].kind,
                                       pt_plural(paths.count), warnings[i].reason),
                             &paths);
    }
}

bool pt_hash_and_plan_records(struct pt_env *env, const struct pt_export *export,
                              const char *scratch, const struct pt_placement *placement,
                              struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct planner planner = { .setup.env = env };
    pt_env_sort_files(env);
    pt_matcher_add_roots(env->arena, &planner.setup.matcher, &env->roots);
    if (!pt_repack_read_records(env, &planner.setup.repacks, &planner.setup.matcher, err))
        return false;
    const char *home = getenv("HOME");
    if (home && *home == '/' && home[1])
        pt_matcher_add_below_home(env->arena, &planner.setup.matcher, &env->roots,
                                  pt_absolute_path(work, home));
    if (!read_files(work, env, &planner, err))
        return false;
    if (export->is_portable) {
        expand_short_series(env);
        if (!pt_make_portable(env, export, scratch, err))
            return false;
    }
    if (!update_conda_records(env, &planner, placement, err))
        return false;
    drop_bytecode(env, &planner);
    expand_short_series(env);
    make_hard_links(work, env);
    report(work, &planner);
    return true;
}
