#include "ptpack/relocate/flush.h"

#include <errno.h>
#include <unistd.h>

#include "ptpack/util/file.h"

bool pt_flush(int fd, struct pt_error *err)
{
    return fsync(fd) == 0 || errno == EINVAL || errno == ENOSYS || errno == EOPNOTSUPP ||
           pt_fail_errno(err, "flushing");
}

bool pt_flush_folder(int dir, const char *path, struct pt_error *err)
{
    const char *name = *path ? path : ".";
    pt_auto(fd) int fd = openat(dir, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return pt_fail_errno(err, "opening %s", name);
    return pt_flush(fd, err) || pt_wrap(err, "%s", name);
}
