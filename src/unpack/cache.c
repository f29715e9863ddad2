#include "ptpack/unpack/cache.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ptpack/bundle/bundle.h"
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
};

/* Whoever can write in the folder chooses the programs that the job runs. */
static bool check_private(const struct cache *cache, struct pt_error *err)
{
    struct stat link, folder;
    if (lstat(cache->folder, &link) < 0 || stat(cache->folder, &folder) < 0)
        return pt_fail_errno(err, "%s", cache->folder);
    bool ours = folder.st_uid == geteuid() && (link.st_uid == geteuid() || link.st_uid == 0);
    if (ours && !(folder.st_mode & (S_IWGRP | S_IWOTH)))
        return true;
    pt_error_set(err, PT_FAILED, "refusing the cache folder %s: %s", cache->folder,
                 ours ? "other users can write in it" : "another user owns it");
    return pt_hint(err, "Name a folder of your own with --dir; a new one is made private.");
}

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
    return pt_format(cache->arena, "%s/%.32s", real_folder, pt_digest_to_hex(&digest).text);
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
    if (!pt_make_folders(cache->folder, 0700, err) || !check_private(cache, err))
        return false;
    const char *real = pt_real_path(cache->arena, cache->folder);
    if (!real)
        return pt_fail_errno(err, "%s", cache->folder);
    cache->first_tree = tree_path(cache, real);
    choose_latest(cache);
    return true;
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

static bool unpack(const struct cache *cache, struct pt_error *err)
{
    const char *tree = cache->options.destination;
    struct pt_unpacked unpacked;
    pt_auto(cpu_loan) struct pt_cpu_loan *loan = pt_cpus_borrow(loan_name(cache));
    (void)loan; /* It lasts until it is dropped. */
    /* The folder may be open for others to enter. */
    mode_t mask = umask(0);
    umask(mask | S_IWGRP | S_IWOTH);
    bool done = pt_unpack(cache->arena, &cache->options, &unpacked, err);
    umask(mask);
    /* On a shared disk, a node that our lock does not reach may have been quicker. */
    if (!done && (!pt_is_folder(tree) || !pt_not_interrupted(err)))
        return false;
    return pt_spot_check_prepare(tree, &cache->manifest_sha256, err) || pt_wrap(err, "%s", tree);
}

static struct pt_lock *wait_for_turn(const struct cache *cache, struct pt_error *err)
{
    pt_auto(cpu_loan) struct pt_cpu_loan *loan = pt_cpus_lend(loan_name(cache));
    (void)loan; /* It lasts until it is dropped. */
    return pt_lock_acquire(pt_format(cache->arena, "%s.lock", cache->first_tree), err);
}

static bool fill(struct cache *cache, struct pt_error *err)
{
    pt_auto(lock) struct pt_lock *lock = NULL;
    /* A rank that fails takes away the empty folder that it made, perhaps from under us. */
    for (int attempt = 1; !lock; attempt++) {
        if (open_folder(cache, err)) {
            if (pt_spot_check_passes(cache->options.destination))
                return true;
            lock = wait_for_turn(cache, err);
        }
        if (!lock && (err->errnum != ENOENT || attempt == ATTEMPTS))
            return false;
    }
    choose_latest(cache);
    /* Another rank may have unpacked it while we waited. */
    if (pt_spot_check_passes(cache->options.destination))
        return true;
    bool reused;
    if (!try_to_reuse(cache, &reused, err))
        return false;
    return reused || unpack(cache, err);
}

const char *pt_cache_tree(struct pt_arena *arena, const char *folder,
                          const struct pt_unpack_options *options, struct pt_error *err)
{
    struct pt_trailer trailer;
    if (!pt_bundle_identify(options->bundle, options->trusted, &trailer, err))
        return NULL;
    if (!folder)
        folder = pt_format(arena, "%s/ptpack-%u", pt_temp_folder(), (unsigned)geteuid());
    struct cache cache = {
        .arena = arena,
        .folder = pt_absolute_path(arena, folder),
        .manifest_sha256 = trailer.manifest_sha256,
        .options = *options,
    };
    if (fill(&cache, err))
        return cache.options.destination;
    if (cache.created)
        rmdir(cache.folder);
    if (err->status == PT_FAILED && !*err->hint)
        pt_error_set_hint(err, "To unpack somewhere else, set TMPDIR or add --dir.");
    return NULL;
}
