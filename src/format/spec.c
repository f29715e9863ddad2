#include "ptpack/format/spec.h"

#include <string.h>

const char *pt_spec_without_channel(const char *spec)
{
    const char *end = strstr(spec, "::");
    return end ? end + 2 : spec;
}

const char *pt_spec_name(struct pt_arena *arena, const char *spec)
{
    const char *name = pt_spec_without_channel(spec);
    return pt_memdup(arena, name, strcspn(name, " <>=!~["));
}
