#include "ptpack/tree/claims.h"

#include <errno.h>
#include <sys/stat.h>

#include "ptpack/relocate/render.h"
#include "ptpack/relocate/rewrite.h"
#include "ptpack/util/file.h"
#include "ptpack/util/pool.h"

struct claimed_file {
    const struct pt_entry *entry;
    bool is_known;
    struct pt_digest sha256;
    uint64_t size;
};

struct hashing {
    int tree;
    const struct pt_state *state; /* NULL to hash the files as they are */
    const struct pt_placement *to;
    PT_VEC(struct claimed_file *) files;
};

static bool hash_as_it_is(int fd, struct claimed_file *file, struct pt_error *err)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return pt_fail_errno(err, "reading");
    file->size = (uint64_t)status.st_size;
    file->is_known = S_ISREG(status.st_mode);
    return !file->is_known || pt_sha256_fd(fd, &file->sha256, err);
}

static bool predict(const struct hashing *hashing, int fd, struct claimed_file *file,
                    struct pt_error *err)
{
    file->size = pt_relocated_size(file->entry, hashing->to);
    /* A move also takes a file that was put back as it was packed. */
    for (size_t i = 0; i <= hashing->state->unfinished.count + 1 && !file->is_known; i++) {
        const struct pt_placement *from = pt_state_placement(hashing->state, i) ?: &pt_as_packed;
        file->is_known =
            pt_relocated_digest(file->entry, fd, from, hashing->to, &file->sha256, err);
        if (!file->is_known && err->status != PT_DAMAGED)
            return false;
    }
    return true;
}

static bool hash_file(void *context, size_t index, struct pt_error *err)
{
    const struct hashing *hashing = context;
    struct claimed_file *file = hashing->files.items[index];
    const char *path = file->entry->path;
    pt_auto(fd) int fd =
        openat(hashing->tree, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ||
               pt_fail_errno(err, "%s", path);
    bool hashed = hashing->state ? predict(hashing, fd, file, err) : hash_as_it_is(fd, file, err);
    return hashed || pt_wrap(err, "%s", path);
}

static bool hash_files(struct pt_arena *arena, struct hashing *hashing, const pt_entries *entries,
                       struct pt_claimed_files *files, struct pt_error *err)
{
    *files = (struct pt_claimed_files){ 0 };
    pt_each(entry, entries) {
        pt_each(field, &(*entry)->claim_fields) {
            const struct pt_entry *described = pt_entries_find(entries, field->path);
            if (!described || described->type != PT_ENTRY_FILE || !described->records.count ||
                pt_table_get(&files->by_path, field->path))
                continue;
            struct claimed_file *file = pt_new(arena, struct claimed_file);
            file->entry = described;
            pt_table_put(arena, &files->by_path, field->path, file);
            pt_push(arena, &hashing->files, file);
        }
    }
    return pt_parallel(hashing->files.count, hash_file, hashing, err);
}

bool pt_claimed_files_hash(struct pt_arena *arena, int tree, const pt_entries *entries,
                           struct pt_claimed_files *files, struct pt_error *err)
{
    struct hashing hashing = { .tree = tree };
    return hash_files(arena, &hashing, entries, files, err);
}

bool pt_claimed_files_predict(struct pt_arena *arena, int tree, const pt_entries *entries,
                              const struct pt_state *state, const struct pt_placement *to,
                              struct pt_claimed_files *files, struct pt_error *err)
{
    struct hashing hashing = { .tree = tree, .state = state, .to = to };
    return hash_files(arena, &hashing, entries, files, err);
}

static const char *true_digits(struct pt_arena *arena, const struct pt_claim_field *field,
                               const struct pt_claimed_files *files)
{
    const struct claimed_file *file = pt_table_get(&files->by_path, field->path);
    if (!file || !file->is_known)
        return field->packed;
    return pt_claim_digits(arena, field->kind, &file->sha256, file->size);
}

static struct pt_entry *copy_with_fields(struct pt_arena *arena, const struct pt_entry *entry)
{
    struct pt_entry *copy = pt_new(arena, struct pt_entry);
    *copy = *entry;
    copy->claim_fields = (pt_claim_fields){ 0 };
    pt_each(field, &entry->claim_fields)
        pt_push(arena, &copy->claim_fields, *field);
    return copy;
}

const struct pt_entry *pt_entry_wanting_claims(struct pt_arena *arena, const struct pt_entry *entry,
                                               const struct pt_claimed_files *files)
{
    if (!entry->claim_fields.count)
        return entry;
    struct pt_entry *copy = copy_with_fields(arena, entry);
    pt_each(field, &copy->claim_fields)
        field->wanted = true_digits(arena, field, files);
    return copy;
}

const struct pt_entry *pt_entry_expecting_claims(struct pt_arena *arena,
                                                 const struct pt_entry *entry,
                                                 const struct pt_claimed_files *files)
{
    struct pt_entry *copy = copy_with_fields(arena, entry);
    pt_each(field, &copy->claim_fields)
        if (pt_table_get(&files->by_path, field->path))
            field->expected = true_digits(arena, field, files);
    return copy;
}
