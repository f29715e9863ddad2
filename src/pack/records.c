#include "records.h"

#include <inttypes.h>
#include <string.h>

#include "conda_claims.h"
#include "ptpack/relocate/bytecode.h"
#include "ptpack/util/log.h"
#include "ptpack/util/pool.h"
#include "records_file.h"
#include "records_outside.h"

/* Smaller files keep their order, which is close to that on the disk. */
#define LARGE_FILE PT_MIB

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

static void report(struct pt_arena *work, const struct planner *planner)
{
    pt_strings binaries = paths_with(work, planner, PT_REMARK_LEFTOVER_PREFIX);
    pt_strings texts = paths_with(work, planner, PT_REMARK_TOO_MANY_PATHS);
    if (binaries.count)
        pt_warn("the old path stays in %zu binary file%s, where it cannot be rewritten safely; "
                "that matters only to code that opens it: %s",
                binaries.count, pt_plural(binaries.count), pt_name_some(work, &binaries));
    if (texts.count)
        pt_warn("the old path stays in %zu text file%s, where it occurs over %d times: %s",
                texts.count, pt_plural(texts.count), PT_HIT_LIMIT, pt_name_some(work, &texts));
}

bool pt_hash_and_plan_records(struct pt_env *env, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct planner planner = { .setup.env = env };
    pt_env_sort_files(env);
    pt_matcher_add_roots(env->arena, &planner.setup.matcher, &env->roots);
    if (!pt_repack_read_records(env, &planner.setup.repack, &planner.setup.matcher, err) ||
        !read_files(work, env, &planner, err) ||
        !update_conda_records(env, &planner, &(struct pt_placement){ 0 }, err))
        return false;
    drop_bytecode(env, &planner);
    make_hard_links(work, env);
    report(work, &planner);
    return true;
}
