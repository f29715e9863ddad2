#include "scanner.h"

#include <string.h>

#include "match.h"
#include "spelling.h"

enum {
    /* A match may start up to three bytes before its slash. */
    KEPT_BEFORE = PT_MATCH_CONTEXT + 3,
};

/* Every spelling of a slash holds one of these. */
static const char marks[] = { '/', '%', '\\' };

/* The first mark from `from` on, or `limit`. `next` remembers where each mark comes next. */
static const char *next_mark(const char *next[PT_COUNT(marks)], const char *from, const char *limit)
{
    const char *first = limit;
    for (size_t i = 0; i < PT_COUNT(marks); i++) {
        if (!next[i] || next[i] < from) {
            const char *found = memchr(from, marks[i], (size_t)(limit - from));
            next[i] = found ? found : limit;
        }
        first = PT_MIN(first, next[i]);
    }
    return first;
}

static void report(struct pt_scanner *scanner, struct pt_match *match)
{
    struct pt_hit *hit = &match->hit;
    if (hit->prefix->use == PT_PREFIX_IGNORED)
        return;
    hit->offset = scanner->offset + (uint64_t)(match->start - scanner->window.bytes);
    hit->text = hit->prefix->text;
    if (hit->spelling == PT_SPELLING_JSON) {
        scanner->spelled.size = 0;
        pt_buffer_append(&scanner->spelled, match->start, (size_t)(match->end - match->start));
        hit->text = scanner->spelled.bytes;
    }
    scanner->is_stopped = !scanner->visit(scanner->context, hit);
}

static void search_up_to(struct pt_scanner *scanner, const char *limit)
{
    const char *start = scanner->window.bytes, *end = start + scanner->window.size;
    const char *at = start + scanner->searched, *next[PT_COUNT(marks)] = { 0 };
    while (!scanner->is_stopped && at < limit && (at = next_mark(next, at, limit)) < limit) {
        struct pt_match match = { 0 };
        if (!pt_match_at(scanner->matcher, start, at, end, &match)) {
            at++;
            continue;
        }
        report(scanner, &match);
        at = match.hit.starts_path && match.hit.ends_name ? match.end : at + 1;
    }
    scanner->searched = (size_t)(at - start);
}

char *pt_scanner_reserve(struct pt_scanner *scanner, size_t size)
{
    return pt_buffer_reserve(&scanner->window, size);
}

void pt_scanner_advance(struct pt_scanner *scanner, size_t size, bool is_last)
{
    struct pt_buffer *window = &scanner->window;
    if (scanner->is_stopped || !scanner->matcher->longest || !window->bytes)
        return;
    window->size += size;
    size_t lookahead = scanner->matcher->longest * PT_LONGEST_ESCAPE + PT_MATCH_CONTEXT;
    size_t held_back = is_last ? 0 : PT_MIN(lookahead, window->size);
    search_up_to(scanner, window->bytes + window->size - held_back);

    size_t dropped = scanner->searched - PT_MIN(scanner->searched, KEPT_BEFORE);
    memmove(window->bytes, window->bytes + dropped, window->size - dropped);
    window->size -= dropped;
    scanner->searched -= dropped;
    scanner->offset += dropped;
}

void pt_scanner_drop(struct pt_scanner *scanner)
{
    pt_buffer_drop(&scanner->window);
    pt_buffer_drop(&scanner->spelled);
}
