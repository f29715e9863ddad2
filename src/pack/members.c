#include "members.h"

#include <string.h>

#include "ptpack/env/content.h"
#include "ptpack/format/layout.h"
#include "ptpack/relocate/rewrite.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

enum {
    READ_CHUNK = 128 * 1024,
};

struct writing {
    const struct pt_members *members;
    struct pt_env *env;
    const struct pt_placement *placement;
    struct pt_sink *sink;
    char *chunk;
};

static bool is_member(const struct pt_members *members, const struct pt_entry *entry)
{
    if (!members->base)
        return true;
    if (members->patches && pt_patch_table_find(&members->patches->table, entry->path))
        return false;
    /* A delta's list says all that there is to say of folders and links. */
    return entry->type == PT_ENTRY_FILE && !pt_base_find(members->base, entry);
}

static bool read_bytes(const struct pt_file *file, int fd, void *bytes, size_t size,
                       uint64_t offset, struct pt_error *err)
{
    if (!pt_read_at(fd, bytes, size, offset, err)) {
        pt_error_prepend(err, "%s", file->source ?: file->entry.path);
        pt_file_check_unchanged(file, fd, err); /* which says why, if it has shrunk */
        return false;
    }
    pt_progress_add(size);
    return true;
}

static bool read_for_worker(void *owner, void *bytes, size_t size, uint64_t offset,
                            struct pt_error *err)
{
    struct pt_file *file = owner;
    if (file->content) {
        memcpy(bytes, file->content + offset, size);
        pt_progress_add(size);
        return true;
    }
    pt_auto(fd) int fd = pt_file_open(file, err);
    /* A file's parts are read in any order, so none can vouch for another. */
    return fd >= 0 && read_bytes(file, fd, bytes, size, offset, err) &&
           pt_file_check_as_hashed(file, fd, err);
}

static bool write_bytes(const struct writing *writing, const struct pt_file *file, int fd,
                        uint64_t size, struct pt_error *err)
{
    for (uint64_t done = 0; done < size; done += READ_CHUNK) {
        size_t wanted = PT_MIN(size - done, READ_CHUNK);
        if (!read_bytes(file, fd, writing->chunk, wanted, done, err) ||
            !pt_sink_write(writing->sink, writing->chunk, wanted, err))
            return false;
    }
    return true;
}

static bool write_relocated(const struct writing *writing, const struct pt_file *file, int fd,
                            uint64_t size, struct pt_error *err)
{
    const char *path = pt_path_join(writing->env->arena, writing->members->scratch, "relocated");
    pt_auto(fd) int copy = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (copy < 0)
        return pt_fail_errno(err, "creating %s", path);
    if (!pt_rewrite(&file->entry, fd, &(struct pt_placement){ 0 }, copy, writing->placement, err)) {
        err->status = PT_FAILED;
        return pt_wrap(err, "relocating %s", file->entry.path);
    }
    return write_bytes(writing, file, copy, size, err);
}

static bool write_entry(const struct writing *writing, struct pt_file *file, struct pt_error *err)
{
    struct pt_entry member = file->entry;
    if (member.type == PT_ENTRY_SYMLINK)
        member.link = pt_relocated_link(writing->env->arena, &member, writing->placement);
    if (member.type == PT_ENTRY_HARDLINK && !writing->members->has_hard_links) {
        file = pt_env_find(writing->env, member.link);
        member.type = PT_ENTRY_FILE;
    }
    if (member.type != PT_ENTRY_FILE)
        return pt_sink_begin(writing->sink, &member, err);

    member.size = pt_relocated_size(&file->entry, writing->placement);
    bool is_relocated = member.records.count && writing->placement->prefix;
    if (!is_relocated && pt_sink_can_defer(writing->sink)) {
        const struct pt_source source = { read_for_worker, file, member.size,
                                          .is_machine_code = file->elf_as_shipped != NULL };
        return pt_sink_begin(writing->sink, &member, err) &&
               pt_sink_defer(writing->sink, &source, err);
    }
    pt_auto(fd) int fd = pt_file_open(file, err);
    if (fd < 0 || !pt_sink_begin(writing->sink, &member, err))
        return false;
    if (is_relocated) {
        if (!write_relocated(writing, file, fd, member.size, err))
            return false;
    } else if (!write_bytes(writing, file, fd, member.size, err)) {
        return false;
    }
    return pt_file_check_as_hashed(file, fd, err);
}

static bool write_tree(const struct pt_members *members, struct pt_sink *sink, struct pt_error *err)
{
    struct pt_env *env = members->inspection->env;
    pt_auto(heap) char *chunk = pt_malloc(READ_CHUNK);
    const struct writing writing = { members, env, &members->inspection->manifest.header.placement,
                                     sink, chunk };
    pt_each(file, &env->files)
        if (is_member(members, &(*file)->entry) && !write_entry(&writing, *file, err))
            return false;
    return true;
}

static uint64_t size_of_members(const struct pt_members *members)
{
    uint64_t total = 0;
    pt_each(entry, &members->entries)
        if ((*entry)->type == PT_ENTRY_FILE && is_member(members, *entry))
            total += (*entry)->size;
    return total;
}

static bool write_header_and_list(const struct pt_members *members, struct pt_sink *sink,
                                  int64_t mtime, struct pt_error *err)
{
    struct pt_header *header = &members->inspection->manifest.header;
    pt_auto(buffer) struct pt_buffer list = { 0 };
    pt_auto(buffer) struct pt_buffer text = { 0 };
    if (!pt_entries_write(&members->entries, &list, err))
        return false;
    if (list.size > PT_LIST_LIMIT)
        return pt_fail(err, PT_FAILED, "the file list would be over the limit of %zu MiB",
                       PT_LIST_LIMIT / PT_MIB);
    header->format = pt_entries_format(&members->entries);
    header->list_sha256 = pt_sha256(list.bytes, list.size);
    if (members->patches)
        return pt_patches_write(members->patches, header, &list, sink, mtime, err);
    pt_header_write(header, &text);
    return pt_sink_put_metadata(sink, PT_HEADER_PATH, &text, mtime, err) &&
           pt_sink_put_metadata(sink, PT_LIST_PATH, &list, mtime, err);
}

bool pt_members_write(const struct pt_members *members, struct pt_sink *sink, struct pt_error *err)
{
    /* Not the clock, so that the same env gives the same bytes. */
    int64_t mtime = pt_entries_find(&members->entries, PT_META_FOLDER)->mtime;
    if (!write_header_and_list(members, sink, mtime, err))
        return false;
    pt_progress_begin("Packing", size_of_members(members));
    bool ok = write_tree(members, sink, err) &&
              pt_sink_finish(sink, &members->inspection->manifest, mtime, err);
    pt_progress_end();
    return ok;
}
