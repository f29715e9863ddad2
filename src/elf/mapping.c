#include "mapping.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Threads map larger files one at a time, or a few would fill a login node's `ulimit -v`. */
#define LARGE_FILE (32 * PT_MIB)

struct pt_mapping {
    struct pt_arena *arena;
    PT_VEC(struct pt_byte_range) parts; /* whole pages, in order */
    volatile sig_atomic_t has_failed;
    bool holds_lock;
    struct pt_mapping *previous, *next;
};

static _Thread_local struct pt_mapping *open_mappings;
static pthread_mutex_t large_file_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static size_t page_size;

static const char *page_start(const char *address)
{
    return address - (uintptr_t)address % page_size;
}

static bool holds(const struct pt_mapping *mapping, const char *address)
{
    pt_each(part, &mapping->parts)
        if (address >= part->start && address < part->start + part->size)
            return true;
    return false;
}

/* The kernel's word for a page past the file's end, or one that the disk did not give. */
static void on_bus_error(int number, siginfo_t *info, void *context)
{
    (void)context;
    const char *address = info->si_addr;
    for (struct pt_mapping *mapping = open_mappings; mapping; mapping = mapping->next) {
        if (!holds(mapping, address))
            continue;
        mapping->has_failed = true;
        const void *zeros = mmap((void *)page_start(address), page_size, PROT_READ,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
        if (zeros != MAP_FAILED)
            return; // cppcheck-suppress memleak ; the page goes with the mapping
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_bus_errors(void)
{
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    const struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO };
    sigaction(SIGBUS, &action, NULL);
}

static void release_lock(struct pt_mapping *mapping)
{
    if (mapping->holds_lock)
        pthread_mutex_unlock(&large_file_lock);
    mapping->holds_lock = false;
}

struct pt_mapping *pt_mapping_open(struct pt_arena *arena, int fd, struct pt_byte_range *whole)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_bus_errors);
    struct stat status;
    if (fstat(fd, &status) < 0)
        return NULL;

    size_t size = (size_t)status.st_size;
    struct pt_mapping *mapping = pt_new(arena, struct pt_mapping);
    *mapping = (struct pt_mapping){ .arena = arena, .holds_lock = size > LARGE_FILE };
    if (mapping->holds_lock)
        pthread_mutex_lock(&large_file_lock);
    const char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED) {
        release_lock(mapping);
        return NULL;
    }
    *whole = (struct pt_byte_range){ bytes, size };
    const char *end = page_start(bytes + size + page_size - 1);
    pt_push(arena, &mapping->parts, (struct pt_byte_range){ bytes, (size_t)(end - bytes) });

    mapping->next = open_mappings;
    if (open_mappings)
        open_mappings->previous = mapping;
    open_mappings = mapping;
    return mapping;
}

static int by_start(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t)((const struct pt_byte_range *)a)->start;
    uintptr_t second = (uintptr_t)((const struct pt_byte_range *)b)->start;
    return (first > second) - (first < second);
}

void pt_mapping_keep_only(struct pt_mapping *mapping, struct pt_byte_range *ranges, size_t count)
{
    const struct pt_byte_range whole = mapping->parts.items[0];
    const char *done = whole.start;
    const char *whole_end = whole.start + whole.size;
    mapping->parts.count = 0;
    pt_sort_items(ranges, count, sizeof *ranges, by_start);
    for (const struct pt_byte_range *range = ranges; range < ranges + count; range++) {
        if ((uintptr_t)range->start - (uintptr_t)whole.start >= whole.size)
            continue;
        const char *start = PT_MAX(page_start(range->start), done);
        size_t size = PT_MIN(range->size, (size_t)(whole_end - range->start));
        const char *end = page_start(range->start + size + page_size - 1);
        if (end <= start)
            continue;
        if (start > done)
            munmap((void *)done, (size_t)(start - done));
        pt_push(mapping->arena, &mapping->parts,
                (struct pt_byte_range){ start, (size_t)(end - start) });
        done = end;
    }
    if (done < whole_end)
        munmap((void *)done, (size_t)(whole_end - done));
    release_lock(mapping);
}

bool pt_mapping_has_failed(const struct pt_mapping *mapping)
{
    return mapping->has_failed;
}

void pt_mapping_close(struct pt_mapping *mapping)
{
    if (mapping->next)
        mapping->next->previous = mapping->previous;
    if (mapping->previous)
        mapping->previous->next = mapping->next;
    else
        open_mappings = mapping->next;
    pt_each(part, &mapping->parts)
        munmap((void *)part->start, part->size);
    release_lock(mapping);
}
