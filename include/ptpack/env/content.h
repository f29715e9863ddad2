/* The bytes that a file will be packed with. Threads may work on different files at once. */
#pragma once

#include <sys/stat.h>

#include "ptpack/env/env.h"

/* Makes the file stand for what is at `source`: its type, mode, size, time and stamp. */
void pt_file_set_source(struct pt_file *file, const char *source, const struct stat *status);
/* Makes a symlink the plain file that it leads to on the laptop; false if it leads to none. */
bool pt_file_follow(struct pt_arena *arena, struct pt_file *file);
/* Has the file packed as `text`, which is not copied. */
void pt_file_set_text(struct pt_file *file, const char *text);

/* A descriptor for the content, the copy or the source; -1 and an error that names the file. */
int pt_file_open(const struct pt_file *file, struct pt_error *err);
/* After reading from `fd`: fails, naming the file, if it has changed since the walk. */
bool pt_file_check_unchanged(const struct pt_file *file, int fd, struct pt_error *err);
/*
 * The same for a hashed file, which is hashed again where its times leave a doubt. Threads may
 * check one file at once.
 */
bool pt_file_check_as_hashed(struct pt_file *file, int fd, struct pt_error *err);
/* Sets entry.sha256, unless it is already hashed. */
bool pt_file_hash(struct pt_file *file, struct pt_error *err);
/* The claim whose hash a hashed file has, which shows that it is as installed; or NULL. */
const struct pt_claim *pt_file_vouched(const struct pt_file *file);
