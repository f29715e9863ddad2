#include "pasted.h"

#include <string.h>

#include "ptpack/platform/presets.h"

enum {
    LONGEST_TEXT = 65536, /* an os-release has under a kilobyte */
};

/* The lines that are not blank, trimmed. */
static pt_strings lines_of(struct pt_arena *arena, const char *text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    pt_strings kept = { 0 };
    if (strlen(text) > LONGEST_TEXT)
        return kept;
    if (pt_starts_with(text, byte_order_mark))
        text += strlen(byte_order_mark);
    pt_strings lines = pt_split(arena, text, '\n');
    pt_each(line, &lines) {
        const char *trimmed = pt_trim(arena, *line);
        if (*trimmed)
            pt_push(arena, &kept, trimmed);
    }
    return kept;
}

const char *pt_pasted_glibc(struct pt_arena *arena, const char *text)
{
    pt_strings lines = lines_of(arena, text);
    pt_each(line, &lines) {
        /* "ldd (Ubuntu GLIBC 2.35-0ubuntu3) 2.35", "GNU C Library (GNU libc) ... version 2.34." */
        bool is_banner = pt_starts_with(*line, "ldd (") || pt_starts_with(*line, "GNU C Library (");
        const char *after_vendor = is_banner ? strchr(*line, ')') : NULL;
        const char *number = after_vendor ? strstr(after_vendor, " 2.") : NULL;
        size_t digits = number ? strspn(number + strlen(" 2."), "0123456789") : 0;
        if (digits == 1 || digits == 2)
            return pt_memdup(arena, number + 1, strlen("2.") + digits);
    }
    return NULL;
}

/* The value of KEY=VALUE or KEY="VALUE", also where an unquoted $(...) has joined the lines. */
static const char *value_of(struct pt_arena *arena, const pt_strings *lines, const char *key)
{
    const char *joined = pt_format(arena, " %s", pt_join(arena, lines, " \n "));
    const char *start = pt_format(arena, " %s=", key);
    const char *value = strstr(joined, start);
    if (!value)
        return NULL;
    value += strlen(start);
    if (*value == '"' || *value == '\'')
        return pt_memdup(arena, value + 1, strcspn(value + 1, "\"'"));
    return pt_memdup(arena, value, strcspn(value, " "));
}

static const struct pt_preset *find_preset(struct pt_arena *arena, const pt_strings *lines)
{
    const char *id = value_of(arena, lines, "ID");
    const char *version = value_of(arena, lines, "VERSION_ID");
    pt_strings names = { 0 };
    if (id && version)
        pt_push(arena, &names, pt_format(arena, "%s %s", id, version));
    const char *pretty = value_of(arena, lines, "PRETTY_NAME");
    if (pretty)
        pt_push(arena, &names, pretty);
    const char *name = value_of(arena, lines, "NAME");
    const char *long_version = value_of(arena, lines, "VERSION");
    if (name && long_version)
        pt_push(arena, &names, pt_format(arena, "%s %s", name, long_version));
    if (lines->count == 1)
        pt_push(arena, &names, lines->items[0]);
    pt_each(each, &names) {
        const struct pt_preset *preset = pt_preset_find(arena, *each);
        /* Typed, sles12 stands for SP3; a system that prints no service pack has none. */
        bool is_printed = strchr(*each, ' ') != NULL;
        if (preset && pt_equal(preset->name, "sles12sp3") && is_printed &&
            !strcasestr(*each, "sp") && !strchr(*each, '.'))
            continue;
        if (preset)
            return preset;
    }
    return NULL;
}

/* "2.31" for manylinux_2_31 or manylinux_2_31_x86_64. */
static const char *glibc_of_wheel_tag(struct pt_arena *arena, const char *text)
{
    if (!pt_starts_with(text, "manylinux_2_"))
        return NULL;
    const char *minor = text + strlen("manylinux_2_");
    size_t digits = strspn(minor, "0123456789");
    bool ends_well = !minor[digits] || pt_equal(minor + digits, "_x86_64");
    return ends_well && (digits == 1 || digits == 2)
               ? pt_format(arena, "2.%.*s", (int)digits, minor)
               : NULL;
}

struct pt_target *pt_pasted_target(struct pt_arena *arena, const char *text)
{
    pt_strings lines = lines_of(arena, text);
    const struct pt_preset *preset = find_preset(arena, &lines);
    if (preset)
        return pt_preset_target(arena, preset);
    const char *glibc = pt_pasted_glibc(arena, text);
    if (!glibc)
        glibc = glibc_of_wheel_tag(arena, text);
    if (!glibc)
        return NULL;
    struct pt_target *target = pt_new(arena, struct pt_target);
    *target = (struct pt_target){
        .label = pt_format(arena, "glibc %s", glibc),
        .arch = pt_ends_with(text, "_x86_64") ? "x86_64" : NULL,
        .glibc = glibc,
    };
    return target;
}
