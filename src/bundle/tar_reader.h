/* Reading tar members through libarchive. Whatever it objects to is PT_DAMAGED. */
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "ptpack/util/text.h"

/* A reader of plain tar, not yet opened. */
struct archive *pt_tar_new(void);
void pt_tar_drop(struct archive **tar);
bool pt_tar_fail(struct archive *tar, struct pt_error *err);

/* Sets *member, to NULL at the end. */
bool pt_tar_next(struct archive *tar, struct archive_entry **member, struct pt_error *err);
/* Reads the current member, which must be a file at `path` of at most `limit` bytes. */
bool pt_tar_read_member(struct archive *tar, struct archive_entry *member, const char *path,
                        size_t limit, struct pt_buffer *content, struct pt_error *err);
/* Fails if another member follows. */
bool pt_tar_expect_end(struct archive *tar, struct pt_error *err);
