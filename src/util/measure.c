#include "ptpack/util/measure.h"

#include <errno.h>
#include <sys/stat.h>

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

enum {
    MOST_ENTRIES = 200000, /* a data set may have millions */
};

static void add(struct pt_measure *measure, const char *path, pt_counts_fn *counts, void *context)
{
    struct stat status;
    if (lstat(path, &status) < 0) {
        measure->is_partial |= errno != ENOENT;
        return;
    }
    if (!counts(context, path, status.st_mode))
        return;
    if (!S_ISDIR(status.st_mode)) {
        measure->files += S_ISREG(status.st_mode);
        measure->size += (uint64_t)status.st_size;
        return;
    }
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_strings names = { 0 };
    struct pt_error ignored;
    measure->is_partial |= !pt_read_folder(arena, AT_FDCWD, path, &names, &ignored);
    pt_each(name, &names) {
        if (measure->entries == MOST_ENTRIES) {
            measure->is_partial = true;
            return;
        }
        measure->entries++;
        add(measure, pt_path_join(arena, path, *name), counts, context);
    }
}

struct pt_measure pt_measure_tree(const char *path, pt_counts_fn *counts, void *context)
{
    struct pt_measure measure = { 0 };
    add(&measure, path, counts, context);
    return measure;
}
