/* Putting single files and folders on the disk, where the file system offers that. */
#pragma once

#include "ptpack/util/error.h"

bool pt_flush(int fd, struct pt_error *err);
/* Errors name the folder. "" is `dir` itself. */
bool pt_flush_folder(int dir, const char *path, struct pt_error *err);
