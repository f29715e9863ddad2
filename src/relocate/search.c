#include "ptpack/relocate/search.h"

#include <string.h>

#include "ptpack/util/file.h"
#include "ptpack/util/log.h"

enum {
    /* It stays in the processor's cache from the read through the hash to the search. */
    CHUNK_SIZE = 96 * 1024,
};

struct window {
    char *bytes;
    size_t size;
    uint64_t offset;   /* of the first byte, in the file */
    size_t searched;   /* no new hit starts before this */
    const char **next; /* each prefix's next occurrence, or the window's end */
};

static const char *next_occurrence(const struct pt_matcher *matcher, struct window *window)
{
    const char *from = window->bytes + window->searched, *end = window->bytes + window->size;
    const char *first = end;
    for (size_t i = 0; i < matcher->prefixes.count; i++) {
        const struct pt_old_prefix *prefix = &matcher->prefixes.items[i];
        if (!window->next[i] || window->next[i] < from) {
            const char *found = memmem(from, (size_t)(end - from), prefix->text, prefix->size);
            window->next[i] = found ? found : end;
        }
        first = PT_MIN(first, window->next[i]);
    }
    return first;
}

/* Adds the hits that start before `limit`. */
static void search_window(struct pt_arena *arena, struct pt_file_search *search,
                          struct window *window, size_t limit)
{
    const char *end = window->bytes + window->size;
    memset(window->next, 0, search->matcher->prefixes.count * sizeof *window->next);
    while (!search->too_many) {
        const char *at = next_occurrence(search->matcher, window);
        if (at >= window->bytes + limit)
            break;
        const struct pt_old_prefix *prefix = pt_matcher_at(search->matcher, at, end);
        size_t index = (size_t)(at - window->bytes);
        struct pt_hit hit = { window->offset + index, prefix,
                              pt_starts_path(window->bytes, at, prefix->is_top_level),
                              pt_ends_name(at + prefix->size, end) };
        window->searched = index + (hit.starts_path && hit.ends_name ? prefix->size : 1);
        search->too_many = search->hits.count == PT_HIT_LIMIT;
        pt_push(arena, &search->hits, hit);
    }
    window->searched = PT_MAX(window->searched, limit);
}

/* Keeps what is not searched yet, and its context. */
static void slide(struct window *window)
{
    size_t dropped = window->searched - PT_MIN(window->searched, PT_MATCH_CONTEXT);
    memmove(window->bytes, window->bytes + dropped, window->size - dropped);
    window->size -= dropped;
    window->searched -= dropped;
    window->offset += dropped;
}

bool pt_search_file(struct pt_arena *arena, const struct pt_matcher *matcher, int fd, uint64_t size,
                    struct pt_file_search *search, struct pt_error *err)
{
    *search =
        (struct pt_file_search){ .fd = fd, .size = size, .matcher = matcher, .is_text = true };
    size_t count = matcher->prefixes.count;
    size_t lookahead = (count ? matcher->prefixes.items[0].size : 0) + PT_MATCH_CONTEXT;
    pt_auto(heap) char *bytes = pt_malloc(PT_MIN(size, PT_MATCH_CONTEXT + lookahead + CHUNK_SIZE));
    pt_auto(heap) const char **next = pt_malloc(count * sizeof *next);
    pt_auto(hasher) struct pt_hasher *hasher = pt_hasher_new();
    struct window window = { .bytes = bytes, .next = next };
    for (uint64_t done = 0; done < size; slide(&window)) {
        char *chunk = bytes + window.size;
        size_t chunk_size = PT_MIN(size - done, CHUNK_SIZE);
        if (!pt_read_at(fd, chunk, chunk_size, done, err))
            return false;
        pt_hasher_add(hasher, chunk, chunk_size);
        pt_progress_add(chunk_size);
        search->is_text = search->is_text && !memchr(chunk, '\0', chunk_size);
        window.size += chunk_size;
        done += chunk_size;
        size_t held_back = done < size ? PT_MIN(lookahead, window.size) : 0;
        search_window(arena, search, &window, window.size - held_back);
    }
    search->sha256 = pt_hasher_finish(hasher);
    return true;
}

char *pt_search_read(struct pt_arena *arena, const struct pt_file_search *search, uint64_t offset,
                     size_t limit, struct pt_error *err)
{
    size_t size = PT_MIN(search->size - PT_MIN(offset, search->size), limit);
    char *bytes = pt_alloc(arena, size + 1);
    return pt_read_at(search->fd, bytes, size, offset, err) ? bytes : NULL;
}
