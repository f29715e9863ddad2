#include "ptpack/cache/cache.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base_bundles.h"
#include "cache_folder.h"
#include "ptpack/bundle/bundle.h"
#include "ptpack/tree/generations.h"
#include "ptpack/tree/users.h"
#include "ptpack/util/cpu_loan.h"
#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/lock.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "spot_check.h"

enum {
    ATTEMPTS = 1000,
};

struct cache {
    struct pt_arena *arena;
    const char *folder;
    bool created;
    struct pt_digest manifest_sha256;
    const char *first_tree; /* its path; later generations add -1, -2 and so on */
    unsigned generation;
    struct pt_unpack_options options;
    const pt_strings *bases;
    int held; /* the tree, once it is ready */
};

/*
 * A tree is relocated for one path and one set of maps, so they are part of its name: a job that
 * sees the cache through another mount gets a tree of its own.
 */
static const char *tree_path(const struct cache *cache, const char *real_folder)
{
    pt_auto(buffer) struct pt_buffer key = { 0 };
    pt_buffer_append(&key, &cache->manifest_sha256, sizeof cache->manifest_sha256);
    pt_buffer_printf(&key, "%s", real_folder);
    pt_each(map, &cache->options.placement.maps)
        pt_buffer_printf(&key, "\n%s=%s", map->from, map->to);
    struct pt_digest digest = pt_sha256(key.bytes, key.size);
    return pt_format(cache->arena, "%s/%.*s", real_folder, PT_CACHE_KEY_LENGTH,
                     pt_digest_to_hex(&digest).text);
}

/* Jobs may still be running from a tree that has lost files, so the next one goes beside it. */
static void choose_generation(struct cache *cache, unsigned generation)
{
    cache->generation = generation;
    cache->options.destination =
        generation ? pt_format(cache->arena, "%s-%u", cache->first_tree, generation)
                   : cache->first_tree;
}

static void choose_latest(struct cache *cache)
{
    unsigned next = 1;
    while (pt_is_folder(pt_format(cache->arena, "%s-%u", cache->first_tree, next)))
        next++;
    choose_generation(cache, next - 1);
}

static bool open_folder(struct cache *cache, struct pt_error *err)
{
    cache->created |= !pt_is_folder(cache->folder);
    if (!pt_make_folders(cache->folder, 0700, err) || !pt_cache_check_private(cache->folder, err))
        return false;
    const char *real = pt_real_path(cache->arena, cache->folder);
    if (!real)
        return pt_fail_errno(err, "%s", cache->folder);
    cache->first_tree = tree_path(cache, real);
    choose_latest(cache);
    return true;
}

int pt_hold_for_start(const char *path)
{
    int tree = pt_tree_hold(path);
    if (tree >= 0) {
        pt_spot_check_note_start(tree);
        pt_generation_touch(path);
    }
    return tree;
}

/* The start is noted first, so that clean either sees it or has made the check fail. */
static int hold_if_whole(const char *path)
{
    struct stat status;
    int tree = lstat(path, &status) == 0 && S_ISDIR(status.st_mode) ? pt_hold_for_start(path) : -1;
    if (tree >= 0 && !pt_spot_check_passes(tree))
        pt_fd_drop(&tree);
    return tree;
}

/* Sets *reused if the tree has all its files. If it has lost some, chooses the next generation. */
static bool try_to_reuse(struct cache *cache, bool *reused, struct pt_error *err)
{
    const char *tree = cache->options.destination;
    struct stat status;
    *reused = false;
    if (lstat(tree, &status) < 0)
        return true;
    if (status.st_uid != geteuid())
        return pt_fail(err, PT_FAILED, "refusing %s: another user owns it", tree);
    *reused = pt_spot_check_prepare(tree, &cache->manifest_sha256, err);
    if (*reused)
        return true;
    if (err->status != PT_DAMAGED && err->errnum != ENOENT)
        return pt_wrap(err, "%s", tree);
    pt_note("unpacking again, as %s is no longer whole: %s", tree, err->message);
    choose_generation(cache, cache->generation + 1);
    return true;
}

/* Jobs that each have a /tmp of their own see different folders at one path. */
static const char *loan_name(const struct cache *cache)
{
    struct stat folder = { 0 };
    stat(cache->folder, &folder);
    return pt_format(cache->arena, "%jx:%jx/%s", (uintmax_t)folder.st_dev, (uintmax_t)folder.st_ino,
                     pt_path_name(cache->first_tree));
}

/* Last week's tree is likely to be here still. */
static int find_tree(const void *context, const char *bundle, const char **tree)
{
    struct cache base = *(const struct cache *)context;
    struct pt_trailer trailer;
    struct pt_error ignored;
    if (!pt_bundle_identify(bundle, NULL, &trailer, &ignored))
        return -1;
    base.manifest_sha256 = trailer.manifest_sha256;
    base.first_tree = tree_path(&base, pt_path_parent(base.arena, base.first_tree));
    choose_latest(&base);
    *tree = base.options.destination;
    return hold_if_whole(*tree);
}

static bool unpack(const struct cache *cache, struct pt_error *err)
{
    const char *tree = cache->options.destination;
    /* No tree has the number 0, so unpacking one sweeps no stage of its own bases. */
    const struct pt_bases bases = { cache->bases,
                                    pt_format(cache->arena, "%s-0", cache->first_tree), find_tree,
                                    cache };
    pt_auto(cpu_loan) struct pt_cpu_loan *loan = pt_cpus_borrow(loan_name(cache));
    (void)loan; /* It lasts until it is dropped. */
    /* The folder may be open for others to enter. */
    mode_t mask = umask(0);
    umask(mask | S_IWGRP | S_IWOTH);
    bool done = pt_unpack_on_bases(cache->arena, &cache->options, &bases, err);
    umask(mask);
    /* On a shared disk, a node that our lock does not reach may have been quicker. */
    if (!done && (!pt_is_folder(tree) || !pt_not_interrupted(err)))
        return false;
    return pt_spot_check_prepare(tree, &cache->manifest_sha256, err) || pt_wrap(err, "%s", tree);
}

static struct pt_lock *wait_for_lock(const struct cache *cache, struct pt_error *err)
{
    pt_auto(cpu_loan) struct pt_cpu_loan *loan = pt_cpus_lend(loan_name(cache));
    (void)loan; /* It lasts until it is dropped. */
    return pt_lock_acquire(pt_cache_lock_path(cache->arena, cache->first_tree), err);
}

static bool fill(struct cache *cache, struct pt_error *err)
{
    pt_auto(lock) struct pt_lock *lock = NULL;
    /* A rank that fails takes away the empty folder that it made, perhaps from under us. */
    for (int attempt = 1; !lock; attempt++) {
        if (open_folder(cache, err)) {
            cache->held = hold_if_whole(cache->options.destination);
            if (cache->held >= 0)
                return true;
            lock = wait_for_lock(cache, err);
        }
        if (!lock && (err->errnum != ENOENT || attempt == ATTEMPTS))
            return false;
    }
    choose_latest(cache);
    /* Another rank may have unpacked it while we waited. */
    cache->held = hold_if_whole(cache->options.destination);
    if (cache->held >= 0)
        return true;
    bool reused;
    if (!try_to_reuse(cache, &reused, err) || (!reused && !unpack(cache, err)))
        return false;
    cache->held = pt_tree_hold(cache->options.destination);
    return cache->held >= 0 || pt_fail_errno(err, "%s", cache->options.destination);
}

const char *pt_cache_tree(struct pt_arena *arena, const char *folder,
                          const struct pt_unpack_options *options, const pt_strings *bases,
                          int *held, struct pt_error *err)
{
    struct pt_trailer trailer;
    if (!pt_bundle_identify(options->bundle, options->trusted, &trailer, err))
        return NULL;
    struct cache cache = {
        .arena = arena,
        .folder = pt_cache_folder(arena, folder),
        .manifest_sha256 = trailer.manifest_sha256,
        .options = *options,
        .bases = bases,
    };
    if (fill(&cache, err)) {
        *held = cache.held;
        return cache.options.destination;
    }
    if (cache.created)
        rmdir(cache.folder);
    if (err->status == PT_FAILED && !*err->hint)
        pt_error_set_hint(err, "To unpack somewhere else, set TMPDIR or add --dir.");
    return NULL;
}
