/*
 * One process at a time, with or without flock; an owner that is killed blocks nobody. It saves
 * work and guarantees nothing: locks may be local to a node, and a stopped owner may be passed.
 */
#pragma once

#include "ptpack/util/error.h"

struct pt_lock;

/* Waits for the lock. Its files, whose names start with `path`, go when it is dropped. */
struct pt_lock *pt_lock_acquire(const char *path, struct pt_error *err);
void pt_lock_drop(struct pt_lock **lock);
