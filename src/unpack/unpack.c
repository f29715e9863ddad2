#include "ptpack/unpack/unpack.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base.h"
#include "create.h"
#include "destination.h"
#include "extract.h"
#include "patches.h"
#include "ptpack/format/layout.h"
#include "ptpack/relocate/prefix.h"
#include "ptpack/tree/share.h"
#include "ptpack/unpack/host.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"
#include "relocate_stage.h"
#include "reuse.h"

struct unpacking {
    struct pt_arena *arena;
    const struct pt_unpack_options *options;
    const char *name; /* of the bundle, for messages */
    int pipe;
    struct pt_bundle *bundle; /* NULL for a pipe */
    struct pt_reader *reader;
    struct pt_contents *contents;
    struct pt_tree *base;
    struct pt_destination *destination;
    struct pt_placement placement;
};

static void pt_unpacking_drop(struct unpacking *unpacking)
{
    pt_reader_drop(&unpacking->reader);
    pt_destination_drop(&unpacking->destination);
    pt_tree_drop(&unpacking->base);
    pt_bundle_drop(&unpacking->bundle);
    pt_fd_drop(&unpacking->pipe);
}

static bool open_source(struct unpacking *unpacking, struct pt_error *err)
{
    const char *path = unpacking->options->bundle;
    bool is_input = pt_equal(path, "-");
    unpacking->name = is_input ? "standard input" : path;
    struct stat status;
    if (is_input && isatty(STDIN_FILENO))
        return pt_fail(err, PT_USAGE, "standard input is a terminal; pipe a bundle into it");
    if (is_input || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))) {
        unpacking->pipe =
            is_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) : open(path, O_RDONLY | O_CLOEXEC);
        return unpacking->pipe >= 0 || pt_fail_errno(err, "%s", unpacking->name);
    }
    unpacking->bundle = pt_bundle_open(unpacking->arena, path, unpacking->options->trusted, err);
    return unpacking->bundle != NULL;
}

static bool judge_host(const struct unpacking *unpacking, struct pt_manifest *manifest,
                       struct pt_error *err)
{
    if (unpacking->options->skips_host)
        return true;
    struct pt_policy policy = unpacking->options->policy;
    policy.unpacking = true;
    struct pt_report *report;
    if (unpacking->options->host) {
        pt_manifest_add_policy(unpacking->arena, manifest, &policy);
        report = pt_report_new(unpacking->arena, manifest, unpacking->options->host);
    } else {
        report = pt_judge_host(unpacking->arena, manifest, &policy, &unpacking->options->placement);
    }
    bool ok = pt_verdict_ok(&report->verdict);
    /* Damage outranks a refusal. */
    if (!ok && unpacking->bundle && !pt_bundle_verify(unpacking->bundle, err))
        return false;
    pt_report_demote_known_warnings(unpacking->arena, report);
    pt_report_print(report, PT_REPORT_PROBLEMS, stderr);
    return ok || pt_fail_quietly(err, PT_INCOMPATIBLE);
}

static bool read_start(struct unpacking *unpacking, struct pt_error *err)
{
    unpacking->reader = pt_reader_open(unpacking->arena, unpacking->bundle, unpacking->pipe, err);
    if (!unpacking->reader)
        return pt_wrap(err, "%s", unpacking->name);
    unpacking->contents = pt_reader_contents(unpacking->reader);
    const struct pt_header *header = &unpacking->contents->header;
    if (header->is_delta && unpacking->options->previous && !unpacking->options->base)
        unpacking->base = pt_reuse_open_base(unpacking->options->previous, header, err);
    else if (header->is_delta && unpacking->options->is_update)
        pt_base_refuse_first_update(header, err);
    else if (header->is_delta)
        unpacking->base = pt_base_open(unpacking->arena, header, unpacking->options->base, err);
    else if (unpacking->options->base)
        pt_note("%s is a full bundle, so --base is not used", unpacking->name);
    if (!unpacking->base)
        return !header->is_delta;
    return pt_patches_rebuild_list(unpacking->reader, unpacking->base, err) ||
           pt_wrap(err, "%s", unpacking->name);
}

static bool check_inputs_survive(const struct unpacking *unpacking, struct pt_error *err)
{
    const struct pt_unpack_options *options = unpacking->options;
    const struct pt_destination *destination = unpacking->destination;
    if (destination->is_replaced && unpacking->bundle &&
        pt_lies_in(options->bundle, destination->real_path))
        return pt_fail(err, PT_FAILED, "%s lies in %s, which it would replace; move it out first",
                       options->bundle, destination->path);

    const char *base = unpacking->base ? unpacking->base->path : NULL;
    if (base && (pt_lies_in(destination->path, base) || pt_path_below(destination->path, base) ||
                 pt_lies_in(base, destination->path)))
        return pt_fail(err, PT_USAGE, "%s would change the base, %s; name a folder beside it",
                       destination->path, options->base);
    return true;
}

static bool check_placement(const struct unpacking *unpacking, struct pt_error *err)
{
    const struct pt_unpack_options *options = unpacking->options;
    const pt_entries *entries = &unpacking->contents->entries;
    if (pt_placement_check(&unpacking->placement, options->placement.prefix != NULL, entries, err))
        return true;
    /* The usual advice is --dest-prefix, which an update does not take. */
    if (options->is_update && strlen(unpacking->placement.prefix) > pt_longest_prefix(entries))
        return pt_hint(err, "Choose a shorter path, such as one through a symlink to its parent.");
    return false;
}

static bool prepare_destination(struct unpacking *unpacking, struct pt_error *err)
{
    const struct pt_unpack_options *options = unpacking->options;
    const struct pt_header *header = &unpacking->contents->header;
    struct pt_destination *destination = pt_destination_new(
        unpacking->arena, options->destination ?: header->name, options->force, err);
    unpacking->destination = destination;
    if (!destination || !check_inputs_survive(unpacking, err))
        return false;
    bool is_seen_elsewhere = options->placement.prefix != NULL;
    unpacking->placement = options->placement;
    unpacking->placement.prefix = options->placement.prefix ?: destination->path;
    if (options->previous)
        pt_reuse_drop_idle_maps(options->previous, &unpacking->contents->entries,
                                &unpacking->placement);
    if (header->placement.prefix && !is_seen_elsewhere && !options->is_update &&
        !pt_equal(header->placement.prefix, destination->path))
        pt_note("it was packed for %s and is relocated for where it is unpacked; "
                "--dest-prefix would keep it",
                header->placement.prefix);
    /* What an update will need is not known before its links are made. */
    static const struct pt_header unknown = { 0 };
    if (!check_placement(unpacking, err) ||
        !pt_destination_stage(destination, options->previous ? &unknown : header,
                              !is_seen_elsewhere, err))
        return false;
    /* Before it is filled, so that its files inherit the group and the default ACL. */
    if (options->previous)
        pt_copy_access(options->previous->tree->path, destination->tree_path);
    return true;
}

static bool write_metadata(int tree, const struct pt_contents *contents, struct pt_error *err)
{
    const struct {
        const char *path;
        const void *bytes;
        size_t size;
    } files[] = {
        { PT_HEADER_PATH, contents->header_text.bytes, contents->header_text.size },
        { PT_LIST_PATH, contents->list_text.bytes, contents->list_text.size },
        { PT_MANIFEST_PATH, contents->manifest_text.bytes, contents->manifest_text.size },
        { PT_TRAILER_PATH, contents->trailer_bytes, PT_TRAILER_SIZE },
    };
    for (size_t i = 0; i < PT_COUNT(files); i++)
        if (!pt_write_file(tree, files[i].path, files[i].bytes, files[i].size, 0644, err))
            return false;
    return true;
}

static bool take_from_base(const struct unpacking *unpacking, int *patches, pt_entries *omitted,
                           struct pt_error *err)
{
    int tree = unpacking->destination->tree;
    struct pt_lacking lacking = PT_LACKING_INIT(unpacking->arena);
    const struct pt_patching patching = { &unpacking->contents->patches, *patches, unpacking->base,
                                          tree, &lacking };
    if (!pt_patches_apply(&patching, omitted, err))
        return pt_wrap(err, "%s", unpacking->name);
    pt_fd_drop(patches); /* NFS shows a nameless file in the tree until it is closed */
    return pt_base_copy(unpacking->base, omitted, tree, &lacking, err) &&
           pt_lacking_check(&lacking, unpacking->base, err);
}

/* --touch would change the times of the previous generation's files too. */
static bool link_unchanged(const struct unpacking *unpacking, struct pt_table *present,
                           struct pt_error *err)
{
    const struct pt_unpack_options *options = unpacking->options;
    return !options->previous || options->touch ||
           pt_reuse_files(options->previous, &unpacking->contents->entries,
                          options->audience == PT_FOR_GROUP, unpacking->destination->tree, present,
                          err);
}

static bool migrate_added(const struct unpacking *unpacking, const pt_entries *copied,
                          struct pt_error *err)
{
    struct pt_previous *previous = unpacking->options->previous;
    if (!previous)
        return true;
    if (unpacking->base && pt_equal(unpacking->base->path, previous->tree->path))
        pt_reuse_note_copies(previous, copied);
    const struct pt_successor successor = { unpacking->destination->tree,
                                            &unpacking->contents->entries,
                                            unpacking->placement.prefix };
    pt_progress_end();
    return pt_migrate_added(previous->tree, &previous->intact, &successor, &previous->migrated,
                            err) ||
           pt_wrap(err, "bringing along what was added to %s", previous->tree->path);
}

static bool fill_tree(const struct unpacking *unpacking, struct pt_error *err)
{
    const struct pt_unpack_options *options = unpacking->options;
    struct pt_contents *contents = unpacking->contents;
    const struct pt_placement *packed_for = &contents->header.placement;
    const char *path = unpacking->destination->path;
    int tree = unpacking->destination->tree;
    pt_entries omitted = { 0 };
    struct pt_table present = { 0 };
    pt_auto(fd) int patches = -1;
    if (!pt_patches_receive(unpacking->reader, tree, &patches, err) ||
        !link_unchanged(unpacking, &present, err) ||
        !pt_extract(unpacking->arena, unpacking->reader, options->trusted, tree, &present, &omitted,
                    err))
        return err->status == PT_DAMAGED
                   ? pt_wrap(err, "%s", unpacking->name)
                   : pt_wrap(err, "unpacking %s in %s", unpacking->name, path);
    if (!unpacking->bundle) {
        pt_progress_end();
        if (!judge_host(unpacking, &contents->manifest, err))
            return false;
    }
    if (unpacking->base && !take_from_base(unpacking, &patches, &omitted, err))
        return false;
    return (write_metadata(tree, contents, err) &&
            pt_create_links(tree, &contents->entries, packed_for, err) &&
            pt_relocate_stage(tree, &contents->entries, packed_for, &unpacking->placement,
                              options->touch, err) &&
            migrate_added(unpacking, &omitted, err) &&
            pt_finish_folders(tree, &contents->entries, !options->touch, err)) ||
           pt_wrap(err, "unpacking %s in %s", unpacking->name, path);
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mode : 0;
}

/* Only if the place is meant for the group. Our folders show the umask, so the parent counts. */
static void warn_if_private(const struct unpacking *unpacking)
{
    struct pt_arena *arena = unpacking->arena;
    const struct pt_destination *destination = unpacking->destination;
    const char *path = destination->path, *prefix = unpacking->options->placement.prefix;
    mode_t own = mode_of(path);
    mode_t above =
        mode_of(pt_path_parent(arena, destination->made_parent ?: destination->real_path));
    const char *remedy = pt_format(arena, "to share the env, run: ptunpack relocate --share %s%s%s",
                                   pt_shell_quote(arena, path), prefix ? " -d " : "",
                                   prefix ? pt_shell_quote(arena, prefix) : "");
    bool group_gets_here = (above & S_IXGRP) && !(above & S_IWOTH); /* but not /tmp */
    if (group_gets_here && (above & (S_IWGRP | S_ISGID)) && !(own & S_IXGRP))
        pt_warn("your group cannot read %s, as after umask 077; %s", path, remedy);
    else if (group_gets_here || (own & (S_IXGRP | S_ISGID)))
        pt_warn_if_private(&unpacking->contents->entries, remedy);
}

/* What was closed since the env was shared takes a new --share to open. */
static bool close_again(const struct pt_previous *previous, int tree, struct pt_error *err)
{
    pt_each(folder, &previous->migrated.holders)
        if (!pt_keep_closed(previous->tree->fd, tree, *folder, err))
            return false;
    return pt_keep_closed(previous->tree->fd, tree, ".", err);
}

static bool publish(const struct unpacking *unpacking, struct pt_error *err)
{
    struct pt_destination *destination = unpacking->destination;
    enum pt_audience audience = unpacking->options->audience;
    if (audience == PT_FOR_WHOM_MODES_ALLOW && destination->is_replaced &&
        pt_was_shared(destination->real_path))
        audience = PT_FOR_GROUP;
    if (audience == PT_FOR_WHOM_MODES_ALLOW && unpacking->contents->manifest.is_shared)
        audience = PT_FOR_GROUP;
    if (audience == PT_FOR_GROUP) {
        const struct pt_previous *previous = unpacking->options->previous;
        if (!pt_share_tree(destination->tree_path, &unpacking->contents->entries, err))
            return false;
        if (previous && previous->passes_on_sharing)
            return close_again(previous, destination->tree, err) &&
                   pt_destination_publish(destination, err);
        return pt_destination_publish(destination, err) && pt_destination_share(destination, err);
    }
    if (!pt_destination_publish(destination, err))
        return false;
    if (audience == PT_FOR_WHOM_MODES_ALLOW)
        warn_if_private(unpacking);
    return true;
}

bool pt_unpack(struct pt_arena *arena, const struct pt_unpack_options *options,
               struct pt_unpacked *result, struct pt_error *err)
{
    pt_auto(unpacking) struct unpacking unpacking = { .arena = arena,
                                                      .options = options,
                                                      .pipe = -1 };
    if (!open_source(&unpacking, err) ||
        (unpacking.bundle && !judge_host(&unpacking, &unpacking.bundle->manifest, err)) ||
        !read_start(&unpacking, err) || !prepare_destination(&unpacking, err))
        return false;
    pt_progress_begin("Unpacking", unpacking.contents->header.size);
    bool ok = fill_tree(&unpacking, err) && publish(&unpacking, err);
    pt_progress_end();
    *result = (struct pt_unpacked){ unpacking.destination->path, unpacking.placement.prefix,
                                    &unpacking.contents->manifest };
    return ok;
}
