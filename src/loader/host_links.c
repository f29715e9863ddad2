#include "host_links.h"

#include "ptpack/loader/tokens.h"

/* Ranks in a search, after those of the folders in RPATHs. */
#define FOUND_OTHERWISE (SIZE_MAX - 1)
#define NOT_FOUND SIZE_MAX

static unsigned hwcaps_level_of(const struct pt_link *link)
{
    for (const struct pt_hwcaps *hwcaps = pt_hwcaps; hwcaps->name; hwcaps++)
        if (pt_equal(link->variant, hwcaps->name))
            return hwcaps->level;
    return 0;
}

bool pt_host_may_link(const struct pt_host_search *search, const struct pt_target *host,
                      const char *lib, const struct pt_link *link)
{
    if (hwcaps_level_of(link) > search->hwcaps_level)
        return false;
    if (lib && link->lib)
        return pt_equal(link->lib, lib);
    return pt_lib_may_mean(search->needs, host, link->lib);
}

/* How early this load's search comes to the copy that the link names. */
static size_t rank_of(struct pt_host_search *search, const struct pt_host_node *asker,
                      const struct pt_link *link)
{
    if (!link->provider || link->search != PT_SEARCH_RPATH || search->is_early_bundle)
        return FOUND_OTHERWISE;
    pt_strings folders = pt_host_rpath_folders(search, asker);
    for (size_t i = 0; i < folders.count; i++) {
        const struct pt_host_file *file =
            pt_host_search_folder(search, folders.items[i], link->name);
        if (file && file->object == link->provider)
            return i;
    }
    return NOT_FOUND;
}

/*
 * A search stores its plain copy, or else its last variant in that one's stead, and then the
 * variants that come before it, in order.
 */
static bool is_searched_before(const struct pt_link *link, const struct pt_link *previous)
{
    return link->variant && (!previous->variant || previous->lacks_plain_copy);
}

const struct pt_link *pt_host_first_link(const struct pt_host_search *search,
                                         const struct pt_target *host,
                                         const struct pt_object *asker, const char *name)
{
    const struct pt_link *best = NULL;
    pt_each(link, &asker->links) {
        bool is_named = pt_equal(link->name, name);
        if (best && !(is_named && link->variant))
            break;
        if (is_named && pt_host_may_link(search, host, NULL, link) &&
            (!best || is_searched_before(link, best)))
            best = link;
    }
    return best;
}

static bool is_likelier(struct pt_host_search *search, const char *lib,
                        const struct pt_host_node *asker, const struct pt_link *link,
                        const struct pt_link *previous)
{
    /* The play of one meaning is there for the links that only it makes. */
    if (lib && !pt_equal(link->lib, previous->lib))
        return link->lib != NULL;
    size_t rank = rank_of(search, asker, link), previous_rank = rank_of(search, asker, previous);
    return rank == previous_rank ? is_searched_before(link, previous) : rank < previous_rank;
}

const struct pt_link *pt_host_likeliest_link(struct pt_host_search *search,
                                             const struct pt_target *host, const char *lib,
                                             const struct pt_host_node *asker, const char *name)
{
    const struct pt_link *best = NULL;
    pt_each(link, &asker->file->object->links)
        if (pt_equal(link->name, name) && pt_host_may_link(search, host, lib, link) &&
            (!best || is_likelier(search, lib, asker, link, best)))
            best = link;
    return best;
}
