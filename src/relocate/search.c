#include "ptpack/relocate/search.h"

#include <string.h>

#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "scanner.h"
#include "text_or_data.h"

enum {
    KEPT_HIT_LIMIT = 32768,
};

struct keeping {
    struct pt_arena *arena;
    struct pt_file_search *search;
};

static bool keep_hit(void *context, const struct pt_hit *hit)
{
    const struct keeping *keeping = context;
    struct pt_file_search *search = keeping->search;
    search->has_more_hits = search->hits.count == KEPT_HIT_LIMIT;
    if (search->has_more_hits)
        return false;
    struct pt_hit *kept = pt_append(keeping->arena, &search->hits);
    *kept = *hit;
    if (hit->spelling == PT_SPELLING_JSON)
        kept->text = pt_strdup(keeping->arena, hit->text);
    return true;
}

bool pt_search_file(struct pt_arena *arena, const struct pt_matcher *matcher, const char *path,
                    int fd, uint64_t size, struct pt_file_search *search, struct pt_error *err)
{
    *search = (struct pt_file_search){ .fd = fd, .size = size, .matcher = matcher };
    struct keeping keeping = { arena, search };
    pt_auto(scanner) struct pt_scanner scanner = { matcher, keep_hit, .context = &keeping };
    pt_auto(hasher) struct pt_hasher *hasher = pt_hasher_new();
    for (uint64_t done = 0; done < size;) {
        size_t chunk_size = PT_MIN(size - done, PT_SCANNER_CHUNK);
        char *chunk = pt_scanner_reserve(&scanner, chunk_size);
        if (!pt_read_at(fd, chunk, chunk_size, done, err))
            return false;
        pt_hasher_add(hasher, chunk, chunk_size);
        pt_progress_add(chunk_size);
        search->has_nul = search->has_nul || memchr(chunk, '\0', chunk_size);
        done += chunk_size;
        pt_scanner_advance(&scanner, chunk_size, done == size);
    }
    search->sha256 = pt_hasher_finish(hasher);
    search->is_text = !search->has_nul;
    if (search->has_nul || !search->hits.count)
        return true;
    return pt_is_text(search, path, &search->is_text, err);
}

bool pt_search_each_hit(const struct pt_file_search *search, pt_hit_fn *visit, void *context,
                        struct pt_error *err)
{
    if (!search->has_more_hits) {
        pt_each(hit, &search->hits)
            if (!visit(context, hit))
                break;
        return true;
    }
    pt_auto(scanner) struct pt_scanner scanner = { search->matcher, visit, .context = context };
    for (uint64_t done = 0; done < search->size && !scanner.is_stopped;) {
        size_t chunk_size = PT_MIN(search->size - done, PT_SCANNER_CHUNK);
        if (!pt_read_at(search->fd, pt_scanner_reserve(&scanner, chunk_size), chunk_size, done,
                        err))
            return false;
        done += chunk_size;
        pt_scanner_advance(&scanner, chunk_size, done == search->size);
    }
    return true;
}

char *pt_search_read(struct pt_arena *arena, const struct pt_file_search *search, uint64_t offset,
                     size_t limit, struct pt_error *err)
{
    size_t size = PT_MIN(search->size - PT_MIN(offset, search->size), limit);
    char *bytes = pt_alloc(arena, size + 1);
    return pt_read_at(search->fd, bytes, size, offset, err) ? bytes : NULL;
}
