/* The GPUs and the driver, from what their kernel modules publish. */
#include <stdlib.h>
#include <string.h>

#include "probe_parts.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

const char *pt_driver_version(struct pt_arena *arena, const char *text)
{
    pt_strings words = pt_split(arena, pt_memdup(arena, text, strcspn(text, "\n")), ' ');
    pt_each(word, &words) {
        size_t parts = pt_split(arena, *word, '.').count;
        if ((parts == 2 || parts == 3) && !(*word)[strspn(*word, "0123456789.")])
            return *word;
    }
    return NULL;
}

static void probe_driver(struct pt_arena *arena, struct pt_target *host)
{
    static const char *const files[] = { "/proc/driver/nvidia/version",
                                         "/sys/module/nvidia/version" };
    for (size_t i = 0; i < PT_COUNT(files) && !host->driver; i++) {
        const char *text = pt_read_text(arena, AT_FDCWD, files[i]);
        host->driver = text ? pt_driver_version(arena, text) : NULL;
    }
    const struct pt_target_library *libcuda =
        pt_target_library_find(&host->libraries, "libcuda.so.1");
    const char *file = libcuda && !host->driver ? pt_real_path(arena, libcuda->path) : NULL;
    const char *suffix = file ? strstr(pt_path_name(file), ".so.") : NULL;
    if (!suffix)
        return;
    /* With no module loaded this may be a login node, whose library need not be the GPU nodes'. */
    host->driver = pt_driver_version(arena, suffix + strlen(".so."));
    if (host->driver && !host->gpus.count)
        host->unverified |= PT_FIGURE_DRIVER;
}

/* What follows `label` on the lines that start with it, in FOLDER/each/FILE. */
static pt_strings read_fields(struct pt_arena *arena, const char *folder, const char *file,
                              const char *label)
{
    pt_strings fields = { 0 }, devices = pt_list_folder(arena, AT_FDCWD, folder);
    pt_each(device, &devices) {
        const char *path = pt_format(arena, "%s/%s/%s", folder, *device, file);
        const char *text = pt_read_text(arena, AT_FDCWD, path);
        pt_strings lines = pt_split(arena, text ? text : "", '\n');
        pt_each(line, &lines)
            if (pt_starts_with(*line, label))
                pt_strings_add(arena, &fields, pt_trim(arena, *line + strlen(label)));
    }
    return fields;
}

void pt_probe_gpus(struct pt_arena *arena, struct pt_target *host)
{
    host->gpus = read_fields(arena, "/proc/driver/nvidia/gpus", "information", "Model:");
    probe_driver(arena, host);
    pt_strings versions =
        read_fields(arena, "/sys/class/kfd/kfd/topology/nodes", "properties", "gfx_target_version");
    pt_each(version, &versions) {
        /* 90010 is gfx90a, and 0 a CPU. */
        unsigned long number = strtoul(*version, NULL, 10);
        if (number)
            pt_push(
                arena, &host->gpus,
                pt_format(arena, "gfx%lu%lx%lx", number / 10000, number / 100 % 100, number % 100));
    }
}
