#include "ptpack/util/measure.h"

#include <errno.h>
#include <sys/stat.h>

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

enum {
    MOST_ENTRIES = 200000, /* a data set may have millions */
};

struct measuring {
    pt_counts_fn *counts;
    void *context;
    struct pt_measure total;
    struct pt_error ignored; /* too large for each level of a deep tree to have its own */
};

static void add(struct measuring *measuring, const char *path)
{
    struct pt_measure *total = &measuring->total;
    struct stat status;
    if (lstat(path, &status) < 0) {
        total->is_partial |= errno != ENOENT;
        return;
    }
    if (!measuring->counts(measuring->context, path, status.st_mode))
        return;
    if (!S_ISDIR(status.st_mode)) {
        total->files += S_ISREG(status.st_mode);
        total->size += (uint64_t)status.st_size;
        return;
    }
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    pt_strings names = { 0 };
    total->is_partial |= !pt_read_folder(arena, AT_FDCWD, path, &names, &measuring->ignored);
    pt_each(name, &names) {
        if (total->entries == MOST_ENTRIES) {
            total->is_partial = true;
            return;
        }
        total->entries++;
        add(measuring, pt_path_join(arena, path, *name));
    }
}

struct pt_measure pt_measure_tree(const char *path, pt_counts_fn *counts, void *context)
{
    struct measuring measuring = { .counts = counts, .context = context };
    add(&measuring, path);
    return measuring.total;
}
