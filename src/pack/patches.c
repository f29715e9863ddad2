#include "patches.h"

#include <malloc.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "old_files.h"
#include "predecessors.h"
#include "ptpack/bundle/patch.h"
#include "ptpack/env/content.h"
#include "ptpack/format/layout.h"
#include "ptpack/util/budget.h"
#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"

#define STORE_NAME "old"
#define PATCHES_NAME "patches"

enum {
    /* Few bytes are patched, and level 3 finds too little of the old ones. */
    LEAST_LEVEL = 9,
    /* What a patch must save to be worth its line in the table, and relying on the old file. */
    LEAST_SAVING = 64,
    LARGE_FILE = 64 * PT_MIB,
    COPY_CHUNK = 128 * 1024,
};

struct making {
    struct pt_patches *patches;
    int store;
    int out;
    atomic_uint_fast64_t out_size;
    atomic_size_t without_old;
    atomic_uint_fast64_t without_old_size;
    struct pt_budget budget;
};

static int level_of(const struct pt_patches *patches)
{
    return PT_MAX(patches->level, LEAST_LEVEL);
}

/* A large file's patch lies in memory beside both its versions, and compression nearly gives this.
 */
static size_t limit_for(const struct pt_entry *entry)
{
    return entry->size > LARGE_FILE ? entry->size / 4 : entry->size - LEAST_SAVING;
}

static pt_entries choose_sources(struct pt_patches *patches)
{
    struct pt_arena *arena = patches->env->arena;
    const struct pt_predecessors *predecessors =
        pt_predecessors_new(arena, &patches->base->entries, patches->entries);
    pt_entries sources = { 0 };
    pt_each(each, patches->entries) {
        const struct pt_entry *entry = *each;
        if (entry->type != PT_ENTRY_FILE || entry->size <= LEAST_SAVING ||
            pt_base_find(patches->base, entry))
            continue;
        const struct pt_entry *source = pt_predecessor_of(predecessors, entry);
        if (!source || source->size <= LEAST_SAVING || !pt_may_patch(entry, source))
            continue;
        pt_push(arena, &patches->table,
                (struct pt_patch){
                    .path = entry->path, .from = source->path, .entry = entry, .source = source });
        pt_push(arena, &sources, (struct pt_entry *)source);
    }
    return sources;
}

/* A large file is patched in halves, so that both its versions are never in memory whole. */
static size_t part_size_for(const struct pt_entry *entry)
{
    return entry->size > LARGE_FILE ? (entry->size + 1) / 2 : entry->size;
}

/* `bytes` has the old ones, and room for a part. Leaves `frames` empty if they grow too large. */
static bool make_frames(const struct pt_patches *patches, const struct pt_patch *patch, char *bytes,
                        struct pt_buffer *frames, struct pt_error *err)
{
    const struct pt_entry *entry = patch->entry;
    struct pt_file *file = pt_env_find(patches->env, entry->path);
    pt_auto(fd) int fd = pt_file_open(file, err);
    if (fd < 0)
        return false;
    struct pt_patch_input input = { .bytes = bytes, .old_size = patch->source->size };
    for (uint64_t done = 0; done < entry->size; done += input.new_size) {
        input.new_size = PT_MIN(entry->size - done, part_size_for(entry));
        if (!pt_read_at(fd, bytes + input.old_size, input.new_size, done, err)) {
            pt_error_prepend(err, "%s", file->source ?: entry->path);
            pt_file_check_unchanged(file, fd, err); /* which says why, if it has shrunk */
            return false;
        }
        if (!pt_not_interrupted(err) ||
            !pt_patch_make(&input, level_of(patches), limit_for(entry), frames, err))
            return false;
        if (!frames->size)
            break;
    }
    return pt_file_check_as_hashed(file, fd, err);
}

/* Leaves the patch's size at 0 if the file is to travel whole. */
static bool make_patch(void *context, size_t index, struct pt_error *err)
{
    struct making *making = context;
    struct pt_patch *patch = &making->patches->table.items[index];
    const size_t old_size = patch->source->size, part_size = part_size_for(patch->entry);
    const size_t work_size = pt_patch_work_size(old_size, part_size, level_of(making->patches));
    pt_auto(reservation) struct pt_reservation reservation =
        pt_budget_take(&making->budget, old_size + part_size + limit_for(patch->entry) + work_size);
    (void)reservation; /* It lasts until it is dropped. */
    pt_auto(heap) char *bytes = pt_malloc(old_size + part_size);
    pt_progress_add(patch->entry->size);
    if (!pt_load_if_packed(making->store, pt_digest_to_hex(&patch->source->sha256).text,
                           patch->source, bytes)) {
        making->without_old++;
        making->without_old_size += patch->entry->size;
        return true;
    }
    pt_auto(buffer) struct pt_buffer frames = { 0 };
    if (!make_frames(making->patches, patch, bytes, &frames, err))
        return false;
    patch->size = frames.size;
    patch->offset = atomic_fetch_add(&making->out_size, frames.size);
    return pt_write_at(making->out, frames.bytes, frames.size, patch->offset, err) ||
           pt_wrap(err, "writing the patch of %s", patch->path);
}

static bool make_patches(struct making *making, struct pt_error *err)
{
    pt_patch_table *table = &making->patches->table;
    uint64_t total = 0;
    pt_each(patch, table)
        total += patch->entry->size;
    malloc_trim(0); /* what reading the env and the chain has freed */
    pt_progress_begin("Patching", total);
    bool ok = pt_parallel(table->count, make_patch, making, err);
    pt_progress_end();
    size_t kept = 0;
    pt_each(patch, table)
        if (patch->size)
            table->items[kept++] = *patch;
    table->count = kept;
    return ok;
}

bool pt_patches_make(struct pt_patches *patches, struct pt_error *err)
{
    struct pt_arena *arena = patches->env->arena;
    const pt_entries sources = choose_sources(patches);
    const char *folder = pt_path_join(arena, patches->scratch, STORE_NAME);
    const char *path = pt_path_join(arena, patches->scratch, PATCHES_NAME);
    if (mkdir(folder, 0700) < 0)
        return pt_fail_errno(err, "creating %s", folder);
    pt_auto(fd) int store = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    pt_auto(fd) int out = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (store < 0 || out < 0)
        return pt_fail_errno(err, "creating %s", path);

    struct making making = {
        .patches = patches, .store = store, .out = out, .budget = pt_budget_of(PT_PATCH_MEMORY)
    };
    if (!pt_fetch_old_files(patches->chain, &sources, store, err) || !make_patches(&making, err))
        return false;
    size_t count = making.without_old;
    if (count)
        pt_note(
            "%zu changed file%s (%s) will travel whole: the bundles beside %s lack the old bytes",
            count, pt_plural(count), pt_human_size(arena, making.without_old_size),
            patches->chain->paths.items[patches->chain->paths.count - 1]);
    return (pt_close(&out, err) || pt_wrap(err, "%s", path)) &&
           pt_remove_tree(AT_FDCWD, folder, err);
}

static bool begin_member(struct pt_sink *sink, const char *path, uint64_t size, int64_t mtime,
                         struct pt_error *err)
{
    const struct pt_entry member = { .path = path, .mode = 0644, .size = size, .mtime = mtime };
    return pt_sink_begin(sink, &member, err);
}

static bool write_list(const struct pt_patches *patches, const struct pt_buffer *list,
                       struct pt_sink *sink, int64_t mtime, struct pt_error *err)
{
    const struct pt_buffer *old = &patches->chain->list;
    pt_auto(heap) char *bytes = pt_malloc(old->size + list->size);
    memcpy(mempcpy(bytes, old->bytes, old->size), list->bytes, list->size);
    const struct pt_patch_input input = { bytes, old->size, list->size };
    pt_auto(buffer) struct pt_buffer frame = { 0 };
    if (!pt_sink_check_lines(PT_LIST_PATH, list, err) ||
        !pt_patch_make(&input, level_of(patches), list->size + LEAST_SAVING, &frame, err))
        return false;
    if (!frame.size)
        return pt_fail(err, PT_FAILED, "the file list does not compress");
    return begin_member(sink, PT_LIST_PATCH_PATH, frame.size, mtime, err) &&
           pt_sink_write(sink, frame.bytes, frame.size, err);
}

/* The workers wrote them in the order in which they finished. */
static bool write_files(const struct pt_patches *patches, struct pt_sink *sink, int64_t mtime,
                        struct pt_error *err)
{
    const char *path = pt_path_join(patches->env->arena, patches->scratch, PATCHES_NAME);
    pt_auto(fd) int in = open(path, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return pt_fail_errno(err, "%s", path);
    uint64_t total = 0;
    pt_each(patch, &patches->table)
        total += patch->size;
    if (!begin_member(sink, PT_PATCHES_PATH, total, mtime, err))
        return false;
    pt_auto(heap) char *chunk = pt_malloc(COPY_CHUNK);
    pt_each(patch, &patches->table) {
        for (uint64_t done = 0; done < patch->size; done += COPY_CHUNK) {
            size_t size = PT_MIN(patch->size - done, COPY_CHUNK);
            if (!pt_read_at(in, chunk, size, patch->offset + done, err))
                return pt_wrap(err, "%s", path);
            if (!pt_sink_write(sink, chunk, size, err))
                return false;
        }
    }
    return true;
}

bool pt_patches_write(const struct pt_patches *patches, struct pt_header *header,
                      const struct pt_buffer *list, struct pt_sink *sink, int64_t mtime,
                      struct pt_error *err)
{
    header->format = PT_PATCHED_FORMAT;
    header->unpacker_sha256 = pt_entries_find(patches->entries, PT_UNPACKER_PATH)->sha256;
    pt_auto(buffer) struct pt_buffer text = { 0 };
    pt_auto(buffer) struct pt_buffer table = { 0 };
    pt_header_write(header, &text);
    pt_patch_table_write(&patches->table, &table);
    return pt_sink_put_metadata(sink, PT_HEADER_PATH, &text, mtime, err) &&
           write_list(patches, list, sink, mtime, err) &&
           pt_sink_put_metadata(sink, PT_PATCH_TABLE_PATH, &table, mtime, err) &&
           write_files(patches, sink, mtime, err);
}
