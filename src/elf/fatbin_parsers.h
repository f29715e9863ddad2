/*
 * Both parsers add to `code`, read little but headers, and set code->unread where the bytes are
 * cut short or contradict themselves.
 */
#pragma once

#include "ptpack/format/gpu.h"
#include "span.h"

/* .nv_fatbin */
void pt_fatbin_parse_cuda(struct pt_arena *arena, const struct pt_span *section,
                          struct pt_gpu_code *code);
/* .hip_fatbin */
void pt_fatbin_parse_hip(struct pt_arena *arena, const struct pt_span *section,
                         struct pt_gpu_code *code);
/* .rocm_kpack_ref: the paths of the archives that it names. */
pt_strings pt_fatbin_parse_kpack_reference(struct pt_arena *arena, const struct pt_span *section);

/* Far above what real libraries have: cuBLASLt has 30 kinds of unit. */
#define PT_FATBIN_MOST_IMAGES 256
#define PT_FATBIN_MOST_UNITS 4096
