#include "ptpack/rules/gpu_architectures.h"

#include <string.h>

#include "ptpack/platform/gpu_image.h"

static size_t kind_rank(const char *name)
{
    static const char *const kinds[] = { "sm_", "compute_", "gfx" };
    size_t rank = 0;
    while (rank < PT_COUNT(kinds) && !pt_starts_with(name, kinds[rank]))
        rank++;
    return rank;
}

/* AMD's numbers are partly hexadecimal, so theirs go by length, and then by spelling. */
static size_t number_rank(const char *name)
{
    return pt_gpu_is_nvidia(name) ? pt_gpu_sm(name) : strcspn(name, ":");
}

static int compare_architectures(const void *a, const void *b)
{
    const char *left = *(const char *const *)a, *right = *(const char *const *)b;
    if (kind_rank(left) != kind_rank(right))
        return kind_rank(left) < kind_rank(right) ? -1 : 1;
    if (number_rank(left) != number_rank(right))
        return number_rank(left) < number_rank(right) ? -1 : 1;
    return strcmp(left, right);
}

pt_strings pt_gpu_architectures(struct pt_arena *arena, const struct pt_gpu_code *code)
{
    pt_strings names = { 0 };
    pt_each(unit, &code->units) {
        pt_each(image, &unit->images) {
            const char *name = *image;
            if (pt_gpu_ptx_version(name))
                name = pt_memdup(arena, name, strcspn(name, ":"));
            pt_strings_add(arena, &names, name);
        }
    }
    pt_sort(&names, compare_architectures);
    return names;
}
