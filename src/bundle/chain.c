/* Reading the lists of a chain, from its start on. */
#include "ptpack/bundle/chain.h"

#include "ptpack/bundle/delta.h"
#include "ptpack/bundle/reader.h"
#include "ptpack/util/log.h"

struct list {
    struct pt_arena *arena; /* of its own; NULL if there is no list */
    struct pt_buffer text;
    pt_entries entries;
};

static void pt_list_drop(struct list *list)
{
    pt_arena_drop(&list->arena);
    pt_buffer_drop(&list->text);
    *list = (struct list){ 0 };
}

static const struct pt_entry *keep_entry(struct pt_arena *arena, const struct pt_entry *entry)
{
    struct pt_entry *copy = pt_new(arena, struct pt_entry);
    *copy = (struct pt_entry){ .path = pt_strdup(arena, entry->path),
                               .size = entry->size,
                               .sha256 = entry->sha256 };
    return copy;
}

static const struct pt_patch *keep_patch(struct pt_arena *arena, const struct pt_patch *patch,
                                         const struct pt_entry *entry)
{
    struct pt_patch *copy = pt_new(arena, struct pt_patch);
    const struct pt_entry *source = keep_entry(arena, patch->source);
    *copy =
        (struct pt_patch){ entry->path, source->path, patch->offset, patch->size, entry, source };
    return copy;
}

static void add_bundle(struct pt_chain *chain, const char *path, const struct pt_contents *contents,
                       const struct list *previous)
{
    struct pt_arena *arena = chain->arena;
    struct pt_chain_bundle *known = pt_new(arena, struct pt_chain_bundle);
    *known = (struct pt_chain_bundle){ .path = path, .id = contents->header.list_sha256 };
    pt_push(arena, &chain->bundles, known);
    const struct pt_base *base =
        previous->arena ? pt_base_new(previous->arena, &previous->entries) : NULL;
    pt_each(entry, &contents->entries) {
        if ((*entry)->type != PT_ENTRY_FILE || (base && pt_base_find(base, *entry)))
            continue;
        const struct pt_patch *patch = pt_patch_table_find(&contents->patches, (*entry)->path);
        struct pt_chain_file *stored = pt_new(arena, struct pt_chain_file);
        stored->entry = keep_entry(arena, *entry);
        stored->patch = patch ? keep_patch(arena, patch, stored->entry) : NULL;
        pt_table_put(arena, &known->stored,
                     pt_strdup(arena, pt_digest_to_hex(&(*entry)->sha256).text), stored);
    }
}

static bool fail_no_base(const char *path, const struct pt_header *header, struct pt_error *err)
{
    pt_error_set(err, PT_USAGE,
                 "%s: its file list is a patch against that of %s (ID %.12s), which the bundles "
                 "beside it do not give",
                 path, header->base_name, pt_digest_to_hex(&header->base_sha256).text);
    return pt_hint(err, "Put the earlier bundles of its chain in the same folder.");
}

/* The list's entries go into `arena`. */
static bool read_bundle(struct pt_chain *chain, const char *path, const struct list *previous,
                        struct pt_arena *arena, struct list *list, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    pt_auto(bundle) struct pt_bundle *bundle = pt_bundle_open(work, path, NULL, err);
    if (!bundle)
        return false;
    pt_auto(reader) struct pt_reader *reader = pt_reader_open(arena, bundle, -1, err);
    if (!reader)
        return pt_wrap(err, "%s", path);
    struct pt_contents *contents = pt_reader_contents(reader);
    if (pt_header_is_patched(&contents->header)) {
        if (!previous->arena)
            return fail_no_base(path, &contents->header, err);
        if (!pt_reader_rebuild_list(reader, &previous->text, &previous->entries, err))
            return pt_wrap(err, "%s", path);
    }
    add_bundle(chain, path, contents, previous);
    list->entries = contents->entries;
    list->text = contents->list_text;
    contents->list_text = (struct pt_buffer){ 0 };
    return true;
}

struct pt_chain *pt_chain_open(const struct pt_bundle *bundle, struct pt_error *err)
{
    struct pt_chain *chain = pt_new(bundle->arena, struct pt_chain);
    chain->arena = bundle->arena;
    chain->paths = pt_chain_paths(bundle);
    const size_t last = chain->paths.count - 1;
    pt_auto(list) struct list previous = { 0 };
    for (size_t i = 0; i < last; i++) {
        struct list list = { .arena = pt_arena_new() };
        if (!read_bundle(chain, chain->paths.items[i], &previous, list.arena, &list, err)) {
            if (err->status != PT_USAGE)
                pt_warn("%s", err->message);
            pt_list_drop(&list);
        }
        pt_list_drop(&previous);
        previous = list;
    }
    struct list list = { 0 };
    if (!read_bundle(chain, chain->paths.items[last], &previous, chain->arena, &list, err))
        return NULL;
    /* The ID is what a signature vouches for, and the file was opened again without one. */
    if (!pt_digest_equal(&chain->bundles.items[chain->bundles.count - 1]->id,
                         &bundle->manifest.header.list_sha256)) {
        pt_list_drop(&list);
        pt_error_set(err, PT_FAILED, "%s changed while it was being read",
                     chain->paths.items[last]);
        return NULL;
    }
    chain->list = list.text;
    chain->entries = list.entries;
    return chain;
}

void pt_chain_drop(struct pt_chain **chain)
{
    if (*chain)
        pt_buffer_drop(&(*chain)->list);
    *chain = NULL;
}

bool pt_bundle_entries(const struct pt_bundle *bundle, pt_entries *entries, struct pt_error *err)
{
    if (pt_header_is_patched(&bundle->manifest.header)) {
        pt_auto(chain) struct pt_chain *chain = pt_chain_open(bundle, err);
        if (chain)
            *entries = chain->entries;
        return chain != NULL;
    }
    pt_auto(reader) struct pt_reader *reader = pt_reader_open(bundle->arena, bundle, -1, err);
    if (!reader)
        return pt_wrap(err, "%s", bundle->path);
    *entries = pt_reader_contents(reader)->entries;
    return true;
}
