#include "ptpack/relocate/temp_name.h"

#include "ptpack/util/path.h"
#include "ptpack/util/text.h"

#define TEMP_NAME_START ".ptpack-draft."

const char *pt_temp_name_beside(struct pt_arena *arena, const char *path, size_t number)
{
    return pt_format(arena, "%.*s" TEMP_NAME_START "%zu", (int)(pt_path_name(path) - path), path,
                     number);
}

bool pt_is_temp_name(const char *path)
{
    return pt_starts_with(pt_path_name(path), TEMP_NAME_START);
}
