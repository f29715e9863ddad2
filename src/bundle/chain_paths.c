/* Finding the bundles of a chain. */
#include "ptpack/bundle/chain.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

/* What a chain costs is its length, on top of one of these for how it starts. */
enum {
    FROM_FULL_BUNDLE = 0,
    FROM_WHOLE_LIST = 1 << 20,
    FROM_NOTHING = 1 << 21,
};

struct candidate {
    const char *path;
    struct pt_digest id;
    struct pt_digest base_id;
    bool is_delta;
    uint32_t cost;
    const struct candidate *base;
};

typedef PT_VEC(struct candidate) candidates;

static struct candidate candidate_of(const struct pt_bundle *bundle)
{
    const struct pt_header *header = &bundle->manifest.header;
    struct candidate candidate = { .path = bundle->path,
                                   .id = header->list_sha256,
                                   .base_id = header->base_sha256,
                                   .is_delta = header->is_delta,
                                   .cost = FROM_FULL_BUNDLE };
    if (header->is_delta)
        candidate.cost = pt_header_is_patched(header) ? FROM_NOTHING : FROM_WHOLE_LIST;
    return candidate;
}

static void add_file(struct pt_arena *arena, const char *path, candidates *found)
{
    if (!pt_is_file(path))
        return;
    struct pt_error ignored;
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    pt_auto(bundle) struct pt_bundle *bundle = pt_bundle_open(work, path, NULL, &ignored);
    if (bundle) {
        struct candidate candidate = candidate_of(bundle);
        candidate.path = path;
        pt_push(arena, found, candidate);
    }
}

static void add_folder(struct pt_arena *arena, const char *folder, candidates *found)
{
    const pt_strings names = pt_list_folder(arena, AT_FDCWD, *folder ? folder : ".");
    pt_each(name, &names)
        add_file(arena, pt_path_join(arena, folder, *name), found);
}

/* An env that returns to an earlier state makes a circle of IDs, but a base always costs less. */
static void choose_bases(candidates *found)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        pt_each(delta, found) {
            pt_each(base, found) {
                if (delta->is_delta && base->cost + 1 < delta->cost &&
                    pt_digest_equal(&base->id, &delta->base_id)) {
                    delta->base = base;
                    delta->cost = base->cost + 1;
                    has_changed = true;
                }
            }
        }
    }
}

static void add_neighbours(struct pt_arena *arena, const char *path, pt_strings *searched,
                           candidates *found)
{
    const char *real = pt_real_path(arena, path);
    const char *folders[] = { pt_path_parent(arena, path), pt_path_parent(arena, real ?: path) };
    for (size_t i = 0; i < PT_COUNT(folders); i++) {
        const char *key = pt_real_path(arena, *folders[i] ? folders[i] : ".");
        if (key && !pt_strings_contain(searched, key)) {
            pt_push(arena, searched, key);
            add_folder(arena, folders[i], found);
        }
    }
}

/* Of chains that cost the same, the one whose last bundle was found first. */
static pt_strings cheapest_chain(struct pt_arena *arena, candidates *found,
                                 const struct pt_digest *id)
{
    choose_bases(found);
    const struct candidate *last = NULL;
    pt_each(other, found)
        if ((!last || other->cost < last->cost) && pt_digest_equal(&other->id, id))
            last = other;
    pt_strings paths = { 0 };
    for (const struct candidate *each = last; each; each = each->base)
        pt_append(arena, &paths);
    size_t index = paths.count;
    for (const struct candidate *each = last; each; each = each->base)
        paths.items[--index] = each->path;
    return paths;
}

pt_strings pt_chain_paths(const struct pt_bundle *bundle)
{
    struct pt_arena *arena = bundle->arena;
    candidates found = { 0 };
    pt_push(arena, &found, candidate_of(bundle));
    if (bundle->manifest.header.is_delta)
        add_neighbours(arena, bundle->path, &(pt_strings){ 0 }, &found);
    return cheapest_chain(arena, &found, &bundle->manifest.header.list_sha256);
}

pt_strings pt_chain_paths_to(struct pt_arena *arena, const struct pt_digest *id,
                             const pt_strings *near)
{
    candidates found = { 0 };
    pt_strings searched = { 0 };
    pt_each(path, near)
        add_file(arena, *path, &found);
    pt_each(path, near)
        add_neighbours(arena, *path, &searched, &found);
    return cheapest_chain(arena, &found, id);
}
