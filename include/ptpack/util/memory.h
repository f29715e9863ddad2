/* Allocation that cannot fail (the program exits with a message), arenas and vectors. */
#pragma once

#include <stddef.h>

#define PT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PT_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PT_MIB ((size_t)1024 * 1024)

/* Calls pt_KIND_drop(&variable) when the variable leaves scope. */
#define pt_auto(kind) __attribute__((cleanup(pt_##kind##_drop)))

/* The lower of ulimit -v and ulimit -d, in bytes; SIZE_MAX if there is neither. */
size_t pt_memory_limit(void);

/* Passes on what a library has allocated, unless it is NULL. */
void *pt_allocated(void *block) __attribute__((returns_nonnull));
void *pt_malloc(size_t size) __attribute__((malloc, returns_nonnull));
void *pt_realloc(void *block, size_t size) __attribute__((returns_nonnull));
void pt_heap_drop(void *pointer_variable);

/* Memory that is freed all at once. Threads may share one. */
struct pt_arena;
struct pt_arena *pt_arena_new(void) __attribute__((returns_nonnull));
void pt_arena_drop(struct pt_arena **arena);
/* Zeroed. */
void *pt_alloc(struct pt_arena *arena, size_t size) __attribute__((returns_nonnull));
#define pt_new(arena, type) ((type *)pt_alloc(arena, sizeof(type)))
char *pt_strdup(struct pt_arena *arena, const char *text) __attribute__((returns_nonnull));
/* Copies exactly `size` bytes and appends a NUL. */
char *pt_memdup(struct pt_arena *arena, const void *bytes, size_t size)
    __attribute__((returns_nonnull));

/* A vector in an arena; all zeros is empty. Pushing may move the items. */
#define PT_VEC(type)                                                                               \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

void *pt_vec_grow(struct pt_arena *arena, void *items, size_t count, size_t *capacity,
                  size_t item_size) __attribute__((returns_nonnull));

/* Appends a zeroed item and yields its address. */
#define pt_append(arena, vec)                                                                      \
    ({                                                                                             \
        __typeof__(vec) grown_ = (vec);                                                            \
        grown_->items = pt_vec_grow(arena, grown_->items, grown_->count, &grown_->capacity,        \
                                    sizeof *grown_->items);                                        \
        &grown_->items[grown_->count++];                                                           \
    })

#define pt_push(arena, vec, ...)                                                                   \
    do {                                                                                           \
        __typeof__(*(vec)->items) pushed_ = (__VA_ARGS__);                                         \
        *pt_append(arena, vec) = pushed_;                                                          \
    } while (0)

/* Declares `item`, a pointer to each item in turn. Do not push meanwhile. */
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator
#define pt_each(item, vec)                                                                         \
    for (__typeof__(*(vec)->items) *item = (vec)->items;                                           \
         item && item < (vec)->items + (vec)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)

void pt_sort_items(void *items, size_t count, size_t item_size,
                   int (*compare)(const void *, const void *));
#define pt_sort(vec, compare)                                                                      \
    pt_sort_items((vec)->items, (vec)->count, sizeof *(vec)->items, compare)
