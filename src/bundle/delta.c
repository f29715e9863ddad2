#include "ptpack/bundle/delta.h"

struct pt_base *pt_base_new(struct pt_arena *arena, const pt_entries *entries)
{
    struct pt_base *base = pt_new(arena, struct pt_base);
    base->entries = *entries;
    pt_each(entry, entries) {
        if ((*entry)->type != PT_ENTRY_FILE)
            continue;
        struct pt_digest_hex key = pt_digest_to_hex(&(*entry)->sha256);
        const struct pt_entry *known = pt_table_get(&base->by_sha256, key.text);
        if (!known || pt_entry_is_bytecode(known))
            pt_table_put(arena, &base->by_sha256, pt_strdup(arena, key.text), *entry);
    }
    return base;
}

const struct pt_entry *pt_base_find(const struct pt_base *base, const struct pt_entry *entry)
{
    const struct pt_entry *found = pt_entries_find(&base->entries, entry->path);
    if (found && pt_entry_has_content(found) && pt_digest_equal(&found->sha256, &entry->sha256))
        return found;
    /* An empty file costs nothing to send, and would depend on some unrelated lock or log file. */
    if (entry->size == 0)
        return NULL;
    found = pt_table_get(&base->by_sha256, pt_digest_to_hex(&entry->sha256).text);
    /* Python may rewrite bytecode, so only bytecode, which can be dropped, may rely on it. */
    if (found && pt_entry_is_bytecode(found) && !pt_entry_is_bytecode(entry))
        return NULL;
    return found;
}
