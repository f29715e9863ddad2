/* cmocka, an arena for each test, and seeded random numbers. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "ptpack/util/memory.h"

static inline int unit_setup(void **state)
{
    *state = pt_arena_new();
    return 0;
}

static inline int unit_teardown(void **state)
{
    pt_arena_drop((struct pt_arena **)state);
    return 0;
}

/* A test whose *state is an arena. */
#define arena_test(function) cmocka_unit_test_setup_teardown(function, unit_setup, unit_teardown)

/* A number below `bound`, from a linear congruential generator. */
static inline size_t unit_random(uint64_t *seed, size_t bound)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (size_t)(*seed >> 33) % bound;
}
