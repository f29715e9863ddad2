#include "ptpack/platform/libraries.h"

#include <ctype.h>
#include <string.h>

#include "ptpack/util/path.h"
#include "ptpack/util/text.h"

static bool is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

bool pt_is_compiler_runtime(const char *soname)
{
    return pt_equal(soname, "libstdc++.so.6") || pt_equal(soname, "libgcc_s.so.1");
}

bool pt_is_driver_library(const char *soname)
{
    static const char *const globs[] = {
        "libcuda.so*",    "libcudadebugger.so*", "libnvidia-*",  "libnvcuvid.so*",
        "libnvoptix.so*", "lib*_nvidia.so*",     "libdxcore.so",
    };
    return pt_any_glob_matches(globs, PT_COUNT(globs), soname);
}

bool pt_is_gpu_library(const char *soname)
{
    static const char *const globs[] = {
        "libcudart.so*",  "libcublas*",    "libcufile*",      "libnccl.so*",      "libnvrtc*",
        "libnvToolsExt*", "libgdrapi.so*", "libamdhip64.so*", "libhsa-runtime*",  "libhsakmt.so*",
        "librocm*",       "librccl.so*",   "libamd_smi.so*",  "libze_loader.so*", "libOpenCL.so*",
    };
    return pt_is_driver_library(soname) || pt_any_glob_matches(globs, PT_COUNT(globs), soname);
}

bool pt_is_display_library(const char *soname)
{
    static const char *const globs[] = {
        "libX11*",       "libX[a-z]*",   "libxcb*",      "libxkbcommon*", "libICE.so*",
        "libSM.so*",     "libwayland-*", "libGL.so*",    "libGLX.so*",    "libEGL.so*",
        "libOpenGL.so*", "libtk[0-9]*",  "libtcl[0-9]*", "libBLT.*",
    };
    return pt_any_glob_matches(globs, PT_COUNT(globs), soname);
}

bool pt_is_manylinux_library(const char *soname)
{
    static const char *const names[] = {
        "libatomic.so.1",      "libz.so.1",           "libexpat.so.1",    "libX11.so.6",
        "libXext.so.6",        "libXrender.so.1",     "libICE.so.6",      "libSM.so.6",
        "libgobject-2.0.so.0", "libgthread-2.0.so.0", "libglib-2.0.so.0", "libGL.so.1",
    };
    return is_among(soname, names, PT_COUNT(names)) || pt_is_compiler_runtime(soname) ||
           pt_is_glibc_library(soname);
}

bool pt_is_musl(const char *name)
{
    name = pt_path_name(name);
    /* glibc's libc.so is a linker script, so only musl's can be needed under that name. */
    return pt_starts_with(name, "ld-musl-") || pt_starts_with(name, "libc.musl-") ||
           pt_equal(name, "libc.so");
}

const char *pt_version_number(const char *version, const char *family)
{
    if (!version || !pt_starts_with(version, family))
        return NULL;
    const char *number = version + strlen(family);
    return isdigit((unsigned char)*number) ? number : NULL;
}
