/* Finding old prefixes in bytes, and telling a whole path from a piece of another. */
#pragma once

#include "ptpack/format/root.h"
#include "ptpack/format/state.h"

/* Telling where a path starts and ends takes at most this many bytes on either side. */
#define PT_MATCH_CONTEXT 64

enum pt_prefix_use {
    PT_PREFIX_REWRITTEN,
    PT_PREFIX_NAMED,
    PT_PREFIX_IGNORED,
};

struct pt_old_prefix {
    const char *text;
    size_t size;
    /* What replaces it, when joined by the new prefix: "" and then "" or "/PLACE". */
    pt_strings parts;
    bool is_top_level;  /* as /env is, which occurs inside other paths by chance */
    bool is_below_home; /* it counts only after ~ or $HOME */
    enum pt_prefix_use use;
};

struct pt_matcher_node {
    char byte;
    struct pt_old_prefix *prefix; /* the one that ends here, or NULL */
    struct pt_matcher_node *child;
    struct pt_matcher_node *sibling;
};

/* A trie, as an env may have thousands of roots. All zeros is empty. */
struct pt_matcher {
    struct pt_matcher_node top;
    size_t longest; /* the size of the longest prefix */
};

/* NULL if no prefix goes on with this byte. */
static inline const struct pt_matcher_node *pt_matcher_step(const struct pt_matcher_node *node,
                                                            char byte)
{
    node = node->child;
    while (node && node->byte != byte)
        node = node->sibling;
    return node;
}

/* Of prefixes at one place, the longest that ends a name wins, else the longest, else `best`. */
static inline bool pt_prefix_wins(const struct pt_old_prefix *prefix, bool ends_name,
                                  const struct pt_old_prefix *best, bool best_ends_name)
{
    if (!best)
        return true;
    return ends_name == best_ends_name ? prefix->size > best->size : ends_name;
}

/* `text` now lies at `place` in the tree. Shared folders, such as /usr, are ignored. */
void pt_matcher_add(struct pt_arena *arena, struct pt_matcher *matcher, const char *text,
                    const char *place);
/* Where a root lay before an earlier pack. Another env may be there now, so it is only named. */
void pt_matcher_add_past_prefix(struct pt_arena *arena, struct pt_matcher *matcher,
                                const char *text);
/* Has ~/env and $HOME/env named, for the roots that lie below `home`. Add them last. */
void pt_matcher_add_below_home(struct pt_arena *arena, struct pt_matcher *matcher,
                               const pt_roots *roots, const char *home);
/* The prefix that a tree moves to. It is known only so as not to be taken for an old one. */
void pt_matcher_add_new(struct pt_arena *arena, struct pt_matcher *matcher, const char *text);
void pt_matcher_add_roots(struct pt_arena *arena, struct pt_matcher *matcher,
                          const pt_roots *roots);
/* All the names under which files may know an unpacked tree, whose manifest has these roots. */
void pt_matcher_add_state(struct pt_arena *arena, struct pt_matcher *matcher,
                          const struct pt_state *state, const pt_roots *roots);
/* The prefix that wins at `at`, or NULL. */
const struct pt_old_prefix *pt_matcher_at(const struct pt_matcher *matcher, const char *at,
                                          const char *end);
/* The longest prefix that is `path` or a folder above it, or NULL. */
const struct pt_old_prefix *pt_matcher_above(const struct pt_matcher *matcher, const char *path);

/* Whether the slash at `at` starts a path, in text that begins at `start`. */
bool pt_starts_path(const char *start, const char *at, bool is_top_level);
/* Whether a file's name ends before `at`, in text that stops at `end`. */
bool pt_ends_name(const char *at, const char *end);
/* Whether the name goes on at `at` and up to a slash, as that of another folder would. */
bool pt_continues_to_slash(const char *at, const char *end);
