/* One occurrence of an old prefix. */
#pragma once

#include "ptpack/relocate/matcher.h"

/* Only the first two can be rewritten. */
enum pt_spelling {
    PT_SPELLING_PLAIN,
    PT_SPELLING_JSON,    /* with \uXXXX or \/ */
    PT_SPELLING_ESCAPED, /* as in URLs, XML, C, Python or a shell */
    PT_SPELLING_LATIN1,
    PT_SPELLING_UTF16_LE,
    PT_SPELLING_UTF16_BE,
    PT_SPELLING_UTF32_LE,
    PT_SPELLING_UTF32_BE,
};

struct pt_hit {
    uint64_t offset;
    const struct pt_old_prefix *prefix;
    const char *text; /* as it is spelled, if plainly or as JSON */
    enum pt_spelling spelling;
    bool starts_path;
    bool ends_name;
    bool is_other_name;   /* as /my/env2 is for /my/env; other bytes may also be prose */
    bool is_other_folder; /* as /my/env2/lib is */
    /* Printable ASCII stands on both sides, up to a NUL or as far as we look. */
    bool is_in_string;
    bool is_before_nul; /* that string's end was seen */
};

/* The hit and its text last only for the call. False stops the search. */
typedef bool pt_hit_fn(void *context, const struct pt_hit *hit);

/* Whether it may mean the old folder, rather than another whose name is alike. */
static inline bool pt_hit_may_be_path(const struct pt_hit *hit, bool is_text)
{
    /* In data, a path may have a length or another string on either side. */
    if (!is_text && !hit->is_in_string)
        return true;
    if (hit->prefix->is_top_level)
        return hit->starts_path && hit->ends_name;
    if (is_text)
        return !hit->is_other_folder && !hit->is_other_name;
    return !hit->is_other_folder || !hit->is_before_nul;
}

/* Whether it is the very bytes of a prefix that is to be rewritten. */
static inline bool pt_hit_is_plain(const struct pt_hit *hit)
{
    return hit->spelling == PT_SPELLING_PLAIN && hit->prefix->use == PT_PREFIX_REWRITTEN;
}
