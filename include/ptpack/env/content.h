/* The bytes that a file will be packed with. Threads may work on different files at once. */
#pragma once

#include "ptpack/env/env.h"

/* A descriptor for the content, the copy or the source; -1 and an error that names the file. */
int pt_file_open(const struct pt_file *file, struct pt_error *err);
/* After reading from `fd`: fails, naming the file, if it has changed since the walk. */
bool pt_file_check_unchanged(const struct pt_file *file, int fd, struct pt_error *err);
/* Sets entry.sha256, unless it is already hashed. */
bool pt_file_hash(struct pt_file *file, struct pt_error *err);
/* The claim that a hashed file's bytes bear out, or NULL. */
const struct pt_claim *pt_file_vouched(const struct pt_file *file);
