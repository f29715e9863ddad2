#include "other_system.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

static bool is_mach_o(const char *path)
{
    char magic[4];
    pt_auto(fd) int fd = pt_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0 || read(fd, magic, sizeof magic) != sizeof magic)
        return false;
    /* For one architecture, or for several. */
    return memcmp(magic, "\xcf\xfa\xed\xfe", sizeof magic) == 0 ||
           memcmp(magic, "\xca\xfe\xba\xbe", sizeof magic) == 0;
}

/* A venv that was copied from a Mac, or is seen from a container there, has lost its base. */
static bool names_python_of_a_mac(struct pt_arena *arena, const char *prefix)
{
    static const char *const signs[] = {
        "= /opt/homebrew/",   "= /Library/",           "= /Applications/", "= /Users/",
        "/Python.framework/", "/usr/local/opt/python", "-macos-",
    };
    const char *settings = pt_read_text_in(arena, prefix, "pyvenv.cfg");
    for (size_t i = 0; settings && i < PT_COUNT(signs); i++)
        if (strstr(settings, signs[i]))
            return true;
    return false;
}

const char *pt_find_other_system(struct pt_arena *arena, const char *prefix)
{
    const char *python = pt_path_join(arena, prefix, "bin/python");
    if (pt_is_file(python))
        return is_mach_o(python) ? "macOS" : NULL;
    if (pt_is_file(pt_path_join(arena, prefix, "python.exe")) ||
        pt_is_file(pt_path_join(arena, prefix, "Scripts/python.exe")))
        return "Windows";
    return names_python_of_a_mac(arena, prefix) ? "macOS" : NULL;
}
