/* Files in memory, with the records that packing would give them. */
#pragma once

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ptpack/relocate/plan.h"
#include "ptpack/relocate/render.h"
#include "ptpack/relocate/rewrite.h"
#include "ptpack/util/file.h"
#include "unit.h"

struct bytes {
    const char *start;
    size_t size;
};

static inline struct bytes text_bytes(const char *text)
{
    return (struct bytes){ text, strlen(text) };
}

static inline int memory_file(struct bytes content)
{
    struct pt_error err;
    int fd = memfd_create("test", 0);
    assert_true(pt_write(fd, content.start, content.size, &err));
    return fd;
}

/* `vouched` says that conda replaced a placeholder in it. */
static inline struct pt_entry plan_entry(struct pt_arena *arena, const char *old_prefix,
                                         struct bytes content, bool vouched)
{
    struct pt_matcher *matcher = pt_new(arena, struct pt_matcher);
    pt_matcher_add(arena, matcher, old_prefix, "");
    pt_auto(fd) int fd = memory_file(content);
    struct pt_file_search search;
    struct pt_error err;
    assert_true(pt_search_file(arena, matcher, "file", fd, content.size, &search, &err));
    struct pt_entry entry = { .path = "file", .size = content.size, .sha256 = search.sha256 };
    if (search.is_text)
        assert_true(pt_plan_text(arena, &search, vouched ? "" : NULL, &entry.records, &err));
    else if (vouched)
        assert_true(pt_plan_padded(arena, &search, "", &entry.records, &err));
    return entry;
}

/* A NULL prefix means as packed. */
static inline struct bytes moved(struct pt_arena *arena, const struct pt_entry *entry,
                                 struct bytes content, const char *from, const char *to)
{
    pt_auto(fd) int in = memory_file(content);
    pt_auto(fd) int out = memory_file(text_bytes(""));
    struct pt_placement before = { .prefix = from }, after = { .prefix = to };
    struct pt_error err;
    if (!pt_rewrite(entry, in, &before, out, &after, &err))
        fail_msg("%s", err.message);
    size_t size = (size_t)lseek(out, 0, SEEK_END);
    assert_int_equal(size, pt_relocated_size(entry, &after));
    char *result = pt_alloc(arena, size + 1);
    assert_true(pt_read_at(out, result, size, 0, &err));
    return (struct bytes){ result, size };
}

/* Text that nobody vouches for, packed at `from` and unpacked at `to`. */
static inline const char *moved_text(struct pt_arena *arena, const char *text, const char *from,
                                     const char *to)
{
    struct pt_entry entry = plan_entry(arena, from, text_bytes(text), false);
    return moved(arena, &entry, text_bytes(text), NULL, to).start;
}
