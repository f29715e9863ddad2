#include "predecessors.h"

#include <ctype.h>
#include <string.h>

#include "ptpack/util/path.h"
#include "ptpack/util/table.h"

/* What may differ between two paths, from the least to the most. */
enum likeness {
    NUMBERS_OF_FOLDERS, /* python3.12/encodings/cp1250.py is not python3.13/encodings/cp1251.py */
    NUMBERS,            /* libgfortran.so.5.0.0 */
    WORDS_WITH_DIGITS,  /* numpy-2.5.3-py312he827f4e_0.json, libopenblas-56d6093b.so, 1.0rc1 */
    LIKENESS_COUNT,
};

struct pt_predecessors {
    pt_entries base;
    struct pt_table gone[LIKENESS_COUNT]; /* by pattern_of() */
};

/* The length of the part of a version that starts `text`, or 0. */
static size_t version_part(const char *text, enum likeness likeness)
{
    if (likeness != WORDS_WITH_DIGITS)
        return strspn(text, "0123456789");
    size_t size = 0;
    bool has_digit = false;
    for (; isalnum((unsigned char)text[size]); size++)
        has_digit = has_digit || isdigit((unsigned char)text[size]);
    return has_digit ? size : 0;
}

/* The path with a star for each version. */
static const char *pattern_of(struct pt_arena *arena, const char *path, enum likeness likeness)
{
    const char *name = pt_path_name(path);
    char *pattern = pt_alloc(arena, strlen(path) + 1), *out = pattern;
    for (const char *at = path; *at;) {
        size_t size = likeness == NUMBERS_OF_FOLDERS && at >= name ? 0 : version_part(at, likeness);
        if (!size) {
            *out++ = *at++;
            continue;
        }
        do
            at += size;
        while (*at && strchr("._-+", *at) && (size = 1 + version_part(at + 1, likeness)) > 1);
        *out++ = '*';
    }
    return pattern;
}

struct pt_predecessors *pt_predecessors_new(struct pt_arena *arena, const pt_entries *base,
                                            const pt_entries *entries)
{
    struct pt_predecessors *predecessors = pt_new(arena, struct pt_predecessors);
    predecessors->base = *base;
    pt_each(old, base) {
        if (!pt_entry_has_content(*old))
            continue;
        /* One that stays is a sibling, as part-1 is of part-2, and no earlier version. */
        const struct pt_entry *now = pt_entries_find(entries, (*old)->path);
        if (now && pt_entry_has_content(now))
            continue;
        for (enum likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++)
            pt_table_put(arena, &predecessors->gone[likeness],
                         pattern_of(arena, (*old)->path, likeness), *old);
    }
    return predecessors;
}

const struct pt_entry *pt_predecessor_of(const struct pt_predecessors *predecessors,
                                         const struct pt_entry *entry)
{
    const struct pt_entry *found = pt_entries_find(&predecessors->base, entry->path);
    if (found && pt_entry_has_content(found))
        return found;
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    found = NULL;
    for (enum likeness likeness = 0; !found && likeness < LIKENESS_COUNT; likeness++)
        found =
            pt_table_get(&predecessors->gone[likeness], pattern_of(arena, entry->path, likeness));
    return found;
}
