/* GPUs by the names that people and drivers give them. */
#pragma once

#include "ptpack/util/text.h"

struct pt_gpu {
    const char *name; /* as given */
    const char *arch; /* "sm_70", "gfx90a", "gfx90a:xnack-"; NULL if the name is not known */
    bool unverified;  /* the model's architecture is no more than likely */
};

/* Takes "V100", "Tesla V100-SXM2-32GB", "sm_70", "7.0", "gfx906" and the like. */
struct pt_gpu pt_gpu_identify(struct pt_arena *arena, const char *name);
/* All known models, with spaces between them. */
const char *pt_gpu_model_names(struct pt_arena *arena);

/* A row of the table of models. */
struct pt_gpu_family {
    const char *arch;
    const char *models; /* with spaces between them; `*` stands for any letters and digits */
    bool unverified;
};

/* Ended by one without an architecture. */
extern const struct pt_gpu_family pt_gpu_families[];
/* Its models as they can be typed, with spaces between them. */
const char *pt_gpu_family_names(struct pt_arena *arena, const struct pt_gpu_family *family);
