#include "ptpack/relocate/zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>
#include <unistd.h>

#include "scanner.h"

/* Zips that hold more are data sets, and would slow a pack down. */
#define SEARCH_LIMIT (64 * PT_MIB)

static bool is_no_path(void *context, const struct pt_hit *hit)
{
    const bool *is_text = context;
    return !pt_hit_may_be_path(hit, *is_text);
}

static enum pt_leftover search_member(struct archive *archive, const struct pt_matcher *matcher,
                                      uint64_t *searched)
{
    bool is_text = true;
    pt_auto(scanner) struct pt_scanner scanner = { matcher, is_no_path, .context = &is_text };
    for (ssize_t size = 1; size && !scanner.is_stopped;) {
        char *chunk = pt_scanner_reserve(&scanner, PT_SCANNER_CHUNK);
        size = archive_read_data(archive, chunk, PT_SCANNER_CHUNK);
        if (size < 0 || *searched > SEARCH_LIMIT)
            return PT_LEFTOVER_UNKNOWN;
        *searched += (uint64_t)size;
        is_text = is_text && !memchr(chunk, '\0', (size_t)size);
        pt_scanner_advance(&scanner, (size_t)size, size == 0);
    }
    return scanner.is_stopped ? PT_LEFTOVER_FOUND : PT_LEFTOVER_NONE;
}

static enum pt_leftover search_members(struct archive *archive, const struct pt_matcher *matcher)
{
    enum pt_leftover leftover = PT_LEFTOVER_NONE;
    for (uint64_t searched = 0; leftover == PT_LEFTOVER_NONE;) {
        struct archive_entry *member;
        int result = archive_read_next_header(archive, &member);
        if (result == ARCHIVE_EOF)
            break;
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
            return PT_LEFTOVER_UNKNOWN;
        const char *name = archive_entry_pathname(member);
        if (!name || !pt_ends_with(name, ".pyc"))
            leftover = search_member(archive, matcher, &searched);
    }
    return leftover;
}

enum pt_leftover pt_find_leftover_in_zip(const struct pt_file_search *search, const char *path)
{
    if (!search->has_nul ||
        !(pt_ends_with(path, ".zip") || pt_ends_with(path, ".egg") || pt_ends_with(path, ".whl")))
        return PT_LEFTOVER_NONE;
    struct archive *archive = pt_allocated(archive_read_new());
    archive_read_support_format_zip(archive);
    enum pt_leftover leftover = PT_LEFTOVER_UNKNOWN;
    if (lseek(search->fd, 0, SEEK_SET) == 0 &&
        archive_read_open_fd(archive, search->fd, PT_SCANNER_CHUNK) == ARCHIVE_OK)
        leftover = search_members(archive, search->matcher);
    archive_read_free(archive);
    return leftover;
}
