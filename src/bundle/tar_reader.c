#include "tar_reader.h"

#include <errno.h>

#include "ptpack/util/fatal.h"

struct archive *pt_tar_new(void)
{
    struct archive *tar = pt_allocated(archive_read_new());
    if (archive_read_support_format_tar(tar) != ARCHIVE_OK)
        pt_out_of_memory();
    return tar;
}

void pt_tar_drop(struct archive **tar)
{
    archive_read_free(*tar);
    *tar = NULL;
}

bool pt_tar_fail(struct archive *tar, struct pt_error *err)
{
    if (archive_errno(tar) == ENOMEM)
        return pt_fail(err, PT_FAILED, "out of memory");
    const char *cause = archive_error_string(tar);
    return pt_fail(err, PT_DAMAGED, "damaged: %s", cause ? cause : "the tar stream is malformed");
}

bool pt_tar_next(struct archive *tar, struct archive_entry **member, struct pt_error *err)
{
    int result = archive_read_next_header(tar, member);
    if (result == ARCHIVE_EOF) {
        *member = NULL;
        return true;
    }
    return (result == ARCHIVE_OK && archive_entry_pathname(*member)) || pt_tar_fail(tar, err);
}

bool pt_tar_read_member(struct archive *tar, struct archive_entry *member, const char *path,
                        size_t limit, struct pt_buffer *content, struct pt_error *err)
{
    if (!member || !pt_equal(archive_entry_pathname(member), path) ||
        archive_entry_filetype(member) != AE_IFREG || archive_entry_sparse_count(member))
        return pt_fail(err, PT_DAMAGED, "not a ptpack bundle, or damaged: %s is out of place",
                       path);
    if ((uint64_t)archive_entry_size(member) > limit)
        return pt_fail(err, PT_DAMAGED, "%s is over the limit of %zu MiB", path, limit / PT_MIB);
    /* The buffer grows with the bytes that come, not with the size that is claimed. */
    for (;;) {
        const void *block;
        size_t size;
        la_int64_t offset;
        int result = archive_read_data_block(tar, &block, &size, &offset);
        if (result != ARCHIVE_OK)
            return result == ARCHIVE_EOF || pt_tar_fail(tar, err);
        pt_buffer_append(content, block, size);
    }
}

bool pt_tar_expect_end(struct archive *tar, struct pt_error *err)
{
    struct archive_entry *member;
    if (!pt_tar_next(tar, &member, err))
        return false;
    return !member || pt_fail(err, PT_DAMAGED, "damaged: %s follows the manifest",
                              archive_entry_pathname(member));
}
