#include "extract.h"

#include <pthread.h>
#include <string.h>

#include "create.h"
#include "ptpack/relocate/rewrite.h"
#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/log.h"

enum {
    /* From this size on, starting the disk at once is worth a system call. */
    EARLY_FLUSH_SIZE = 256 * 1024,
};

/* A file may span frames, and so workers: the first of them creates it, and the last closes it. */
struct open_file {
    const struct pt_entry *entry;
    int tree;
    int fd;
    uint64_t unwritten;
    pthread_mutex_t lock;
};

struct extraction {
    struct pt_arena *arena;
    struct pt_reader *reader;
    const struct pt_contents *contents;
    int tree;
    struct open_file *files; /* one for each entry */
    size_t next;             /* the entry that is due */
    const struct pt_table *present;
    pt_entries *omitted;
};

static int descriptor_of(struct open_file *file, struct pt_error *err)
{
    pthread_mutex_lock(&file->lock);
    if (file->fd < 0)
        file->fd = pt_create_file(file->tree, file->entry, err);
    int fd = file->fd;
    pthread_mutex_unlock(&file->lock);
    return fd;
}

static bool write_piece(const struct pt_piece *piece, struct pt_error *err)
{
    struct open_file *file = piece->owner;
    int fd = descriptor_of(file, err);
    if (fd < 0)
        return false;
    if (!pt_write_at(fd, piece->bytes, piece->size, piece->offset, err))
        return pt_wrap(err, "%s", file->entry->path);
    if (piece->size >= EARLY_FLUSH_SIZE && !file->entry->records.count)
        sync_file_range(fd, (off_t)piece->offset, (off_t)piece->size, SYNC_FILE_RANGE_WRITE);
    pt_progress_add(piece->size);

    pthread_mutex_lock(&file->lock);
    file->unwritten -= piece->size;
    bool ok = file->unwritten > 0 || pt_finish_file(&file->fd, file->entry, err);
    pthread_mutex_unlock(&file->lock);
    return ok;
}

static bool skip_piece(const struct pt_piece *piece, struct pt_error *err)
{
    (void)piece;
    (void)err;
    return true;
}

static bool names_entry(struct archive_entry *member, const struct pt_entry *entry)
{
    const char *name = archive_entry_pathname(member);
    return pt_starts_with(name, entry->path) &&
           (!name[strlen(entry->path)] ||
            (entry->type == PT_ENTRY_FOLDER && pt_equal(name + strlen(entry->path), "/")));
}

static bool agrees(const struct extraction *extraction, struct archive_entry *member,
                   const struct pt_entry *entry)
{
    const struct pt_placement *placement = &extraction->contents->header.placement;
    if (archive_entry_hardlink(member) || entry->type == PT_ENTRY_HARDLINK)
        return entry->type == PT_ENTRY_HARDLINK &&
               pt_equal(archive_entry_hardlink(member), entry->link);
    switch (archive_entry_filetype(member)) {
    case AE_IFREG:
        return entry->type == PT_ENTRY_FILE &&
               (uint64_t)archive_entry_size(member) == pt_relocated_size(entry, placement);
    case AE_IFDIR:
        return entry->type == PT_ENTRY_FOLDER;
    case AE_IFLNK:
        return entry->type == PT_ENTRY_SYMLINK &&
               pt_equal(archive_entry_symlink(member),
                        pt_relocated_link(extraction->arena, entry, placement));
    default:
        return false;
    }
}

/* Passes the entries before the member's, or all that are left if it is NULL. */
static bool pass_omitted(struct extraction *extraction, struct archive_entry *member,
                         struct pt_error *err)
{
    const pt_entries *entries = &extraction->contents->entries;
    for (; extraction->next < entries->count; extraction->next++) {
        struct pt_entry *entry = entries->items[extraction->next];
        if (member && names_entry(member, entry))
            return true;
        if (!extraction->contents->header.is_delta)
            return pt_fail(err, PT_DAMAGED, "damaged: it has %s where its file list has %s",
                           member ? archive_entry_pathname(member) : "nothing", entry->path);
        if (pt_table_get(extraction->present, entry->path))
            continue;
        if (entry->type == PT_ENTRY_FILE)
            pt_push(extraction->arena, extraction->omitted, entry);
        if (entry->type == PT_ENTRY_FOLDER && !pt_create_folder(extraction->tree, entry, err))
            return false;
    }
    return !member || pt_fail(err, PT_DAMAGED, "damaged: %s is not in its file list",
                              archive_entry_pathname(member));
}

static bool take_member(struct extraction *extraction, struct archive_entry *member,
                        struct pt_error *err)
{
    const struct pt_entry *entry = extraction->contents->entries.items[extraction->next];
    struct open_file *file = &extraction->files[extraction->next++];
    if (!agrees(extraction, member, entry))
        return pt_fail(err, PT_DAMAGED, "damaged: %s is not as its file list says", entry->path);
    if (pt_table_get(extraction->present, entry->path))
        return entry->type != PT_ENTRY_FILE ||
               pt_reader_deliver(extraction->reader, (struct pt_piece){ .deliver = skip_piece },
                                 err);
    if (entry->type == PT_ENTRY_FOLDER)
        return pt_create_folder(extraction->tree, entry, err);
    if (entry->type != PT_ENTRY_FILE)
        return true;
    *file = (struct open_file){ entry, extraction->tree, -1, (uint64_t)archive_entry_size(member),
                                PTHREAD_MUTEX_INITIALIZER };
    return pt_reader_deliver(extraction->reader,
                             (struct pt_piece){ .deliver = write_piece, .owner = file }, err);
}

static bool take_members(struct extraction *extraction, struct pt_error *err)
{
    for (;;) {
        struct archive_entry *member;
        if (!pt_not_interrupted(err) || !pt_reader_next(extraction->reader, &member, err) ||
            !pass_omitted(extraction, member, err))
            return false;
        if (!member)
            return true;
        if (!take_member(extraction, member, err))
            return false;
    }
}

bool pt_extract(struct pt_arena *arena, struct pt_reader *reader, const struct pt_key *trusted,
                int tree, const struct pt_table *present, pt_entries *omitted, struct pt_error *err)
{
    const struct pt_contents *contents = pt_reader_contents(reader);
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    struct extraction extraction = {
        .arena = arena,
        .reader = reader,
        .contents = contents,
        .tree = tree,
        .files = pt_alloc(work, contents->entries.count * sizeof *extraction.files),
        .present = present,
        .omitted = omitted,
    };
    bool ok = take_members(&extraction, err) && pt_reader_finish(reader, trusted, err);
    pt_reader_stop(reader);
    for (size_t i = 0; i < extraction.next; i++)
        if (extraction.files[i].entry)
            pt_fd_drop(&extraction.files[i].fd);
    return ok;
}
