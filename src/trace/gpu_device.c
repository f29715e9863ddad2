#include "ptpack/trace/gpu_device.h"

#include "ptpack/util/path.h"
#include "ptpack/util/text.h"

/* NVIDIA's /dev/nvidiactl alone is opened merely to count the GPUs. */
bool pt_is_gpu_device(const char *path)
{
    return pt_glob_match("/dev/nvidia[0-9]*", path) || pt_equal(path, "/dev/kfd") ||
           pt_equal(path, "/dev/dxg");
}

bool pt_is_gpu_driver_device(const char *path)
{
    return pt_is_gpu_device(path) || pt_starts_with(path, "/dev/nvidia") ||
           pt_equal(path, "/dev/dri");
}
