#include "ptpack/util/memory.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "ptpack/util/fatal.h"

/* AddressSanitizer is told which parts of a block are in use, so that overruns show. */
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined __SANITIZE_ADDRESS__ || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define GAP 32
#else
#define ASAN_POISON_MEMORY_REGION(bytes, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(bytes, size) ((void)0)
#define GAP 0
#endif

enum {
    FIRST_BLOCK_SIZE = 1024,
    LAST_BLOCK_SIZE = 256 * 1024,
};

struct block {
    struct block *next;
    alignas(max_align_t) char bytes[];
};

struct pt_arena {
    pthread_mutex_t lock;
    struct block *blocks;
    char *free_start;
    size_t free_size;
    size_t block_size;
};

size_t pt_memory_limit(void)
{
    struct rlimit address_space, data;
    if (getrlimit(RLIMIT_AS, &address_space) < 0 || getrlimit(RLIMIT_DATA, &data) < 0)
        return SIZE_MAX;
    return (size_t)PT_MIN(PT_MIN(address_space.rlim_cur, data.rlim_cur), SIZE_MAX);
}

void *pt_allocated(void *block)
{
    if (!block)
        pt_out_of_memory();
    return block;
}

void *pt_malloc(size_t size)
{
    return pt_allocated(malloc(size ? size : 1));
}

void *pt_realloc(void *block, size_t size)
{
    return pt_allocated(realloc(block, size ? size : 1));
}

void pt_heap_drop(void *pointer_variable)
{
    free(*(void **)pointer_variable);
}

struct pt_arena *pt_arena_new(void)
{
    struct pt_arena *arena = pt_malloc(sizeof *arena);
    *arena = (struct pt_arena){ .lock = PTHREAD_MUTEX_INITIALIZER, .block_size = FIRST_BLOCK_SIZE };
    return arena;
}

void pt_arena_drop(struct pt_arena **arena)
{
    if (!*arena)
        return;
    for (struct block *block = (*arena)->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    free(*arena);
    *arena = NULL;
}

static char *add_block(struct pt_arena *arena, size_t size)
{
    struct block *block = pt_allocated(calloc(1, sizeof *block + size));
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

static char *carve(struct pt_arena *arena, size_t size)
{
    if (size == 0 || size > arena->block_size / 4)
        return add_block(arena, size);
    size_t taken = (size + GAP + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (taken > arena->free_size) {
        arena->block_size = PT_MIN(arena->block_size * 2, LAST_BLOCK_SIZE);
        arena->free_size = arena->block_size;
        arena->free_start = add_block(arena, arena->free_size);
        ASAN_POISON_MEMORY_REGION(arena->free_start, arena->free_size);
    }
    char *bytes = arena->free_start;
    arena->free_start += taken;
    arena->free_size -= taken;
    ASAN_UNPOISON_MEMORY_REGION(bytes, size);
    return bytes;
}

void *pt_alloc(struct pt_arena *arena, size_t size)
{
    pthread_mutex_lock(&arena->lock);
    char *bytes = carve(arena, size);
    pthread_mutex_unlock(&arena->lock);
    return bytes;
}

char *pt_memdup(struct pt_arena *arena, const void *bytes, size_t size)
{
    char *copy = pt_alloc(arena, size + 1);
    if (size)
        memcpy(copy, bytes, size);
    return copy;
}

char *pt_strdup(struct pt_arena *arena, const char *text)
{
    return pt_memdup(arena, text, strlen(text));
}

void *pt_vec_grow(struct pt_arena *arena, void *items, size_t count, size_t *capacity,
                  size_t item_size)
{
    if (count < *capacity) {
        memset((char *)items + count * item_size, 0, item_size);
        return items;
    }
    *capacity = count ? count * 2 : 2;
    void *larger = pt_alloc(arena, *capacity * item_size);
    if (count)
        memcpy(larger, items, count * item_size);
    return larger;
}

void pt_sort_items(void *items, size_t count, size_t item_size,
                   int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}
