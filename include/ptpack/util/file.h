/* Files, with errors. Calls that take a path name it; callers that pass a descriptor add the name.
 */
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/types.h>

#include "ptpack/util/error.h"
#include "ptpack/util/text.h"

/* How many symlinks the kernel follows for one path. */
#define PT_MOST_SYMLINKS 40

/* Closes unchecked: use pt_close() for a file that was written. */
void pt_fd_drop(int *fd);
/* Closes and checks, as NFS may report a full quota only now. Sets *fd to -1. */
bool pt_close(int *fd, struct pt_error *err);

/* Puts it on the disk, where the file system offers that. A `path` of "" is `dir` itself. */
bool pt_flush(int fd, struct pt_error *err);
bool pt_flush_folder(int dir, const char *path, struct pt_error *err);

/* Reads `size` bytes, or fewer at the end of the file; -1 on failure. */
ssize_t pt_read(int fd, void *bytes, size_t size, struct pt_error *err);
/* Reads exactly `size` bytes. */
bool pt_read_at(int fd, void *bytes, size_t size, uint64_t offset, struct pt_error *err);
bool pt_write(int fd, const void *bytes, size_t size, struct pt_error *err);
bool pt_write_at(int fd, const void *bytes, size_t size, uint64_t offset, struct pt_error *err);
/* Copies from the current position of `from` to its end. */
bool pt_copy(int from, int to, struct pt_error *err);

/* Appends the file, which may be a pipe, to `content`; refuses one over `limit` bytes. */
bool pt_read_file(int dir, const char *path, size_t limit, struct pt_buffer *content,
                  struct pt_error *err);
/* The file as a string, or NULL if it cannot be read or is over 16 MiB. For optional files. */
char *pt_read_text(struct pt_arena *arena, int dir, const char *path);
char *pt_read_text_in(struct pt_arena *arena, const char *folder, const char *name);
/* Creates a file that must not exist yet. */
bool pt_write_file(int dir, const char *path, const void *bytes, size_t size, mode_t mode,
                   struct pt_error *err);

/* The sorted names in a folder. */
bool pt_read_folder(struct pt_arena *arena, int dir, const char *path, pt_strings *names,
                    struct pt_error *err);
/* The same for an optional folder: none if it cannot be read. */
pt_strings pt_list_folder(struct pt_arena *arena, int dir, const char *path);
/* As mkdir -p. */
bool pt_make_folders(const char *path, mode_t mode, struct pt_error *err);
/* Gives it the time of now, if we may. Not within a minute of the last, as many ranks ask at once.
 */
void pt_touch(int dir, const char *path);
/* As rm -rf, read-only folders too. Follows no symlink, and fails rather than enter a mount. */
bool pt_remove_tree(int dir, const char *path, struct pt_error *err);

/* Bind mounts too. A mounted file is found only from Linux 5.8 on. */
bool pt_is_mount_point(int dir, const char *path);
/* Whether `path`, which need not exist yet, is or lies in `folder`, by whatever name. */
bool pt_lies_in(const char *path, const char *folder);
bool pt_is_folder(const char *path);
bool pt_is_file(const char *path);
/* Whether the path leads to the open file or folder. */
bool pt_is_same_file(int fd, const char *path);
/* These two give NULL, with errno set, on failure. */
char *pt_real_path(struct pt_arena *arena, const char *path);
char *pt_read_link(struct pt_arena *arena, int dir, const char *path);
/* Absolute and folded, keeping the user's symlinks unless a ".." needs them resolved. */
char *pt_absolute_path(struct pt_arena *arena, const char *path);
/* $TMPDIR, or /tmp. */
const char *pt_temp_folder(void);
