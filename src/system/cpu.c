#include "ptpack/system/cpu.h"

#include <fcntl.h>
#include <string.h>

#include "ptpack/util/file.h"

/* What each level from 2 on adds, in the kernel's spelling. */
static const char *const level_flags[] = {
    "cx16 lahf_lm popcnt pni sse4_1 sse4_2 ssse3",
    "avx avx2 bmi1 bmi2 f16c fma abm movbe xsave",
    "avx512f avx512bw avx512cd avx512dq avx512vl",
};

unsigned pt_cpu_level(struct pt_arena *arena, const char *cpuinfo)
{
    const char *line = strstr(cpuinfo, "\nflags");
    if (!line)
        return 0;
    pt_strings flags = pt_split(arena, pt_memdup(arena, line + 1, strcspn(line + 1, "\n")), ' ');
    unsigned level = 1;
    for (; level <= PT_COUNT(level_flags); level++) {
        pt_strings wanted = pt_split(arena, level_flags[level - 1], ' ');
        pt_each(flag, &wanted)
            if (!pt_strings_contain(&flags, *flag))
                return level;
    }
    return level;
}

/* Reads the first CPU alone, as the kernel is slow to describe hundreds. */
unsigned pt_this_cpu_level(struct pt_arena *arena)
{
    char text[8192] = "";
    struct pt_error ignored;
    pt_auto(fd) int fd = open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC);
    if (fd < 0 || pt_read(fd, text, sizeof text - 1, &ignored) < 0)
        return 0;
    return pt_cpu_level(arena, text);
}
