#include "ptpack/bundle/sink.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#include "encoder.h"
#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "ptpack/util/pool.h"
#include "ptpack/util/process.h"

enum {
    EXPORT_BLOCK_SIZE = 128 * 1024,
};

struct pt_sink {
    struct pt_arena *arena;
    struct pt_sink_options options;
    const char *name;
    struct archive *archive;
    struct archive_entry *member;
    struct pt_encoder *encoder; /* for bundles */
    locale_t utf8;              /* for zip */
    struct pt_tool squasher;
    bool is_squashing;
    int fd;
    struct pt_error writing; /* libarchive cannot carry our errors, so they wait here */
};

static la_ssize_t drain_archive(struct archive *archive, void *context, const void *bytes,
                                size_t size)
{
    (void)archive;
    struct pt_sink *sink = context;
    bool ok = sink->writing.status == PT_OK &&
              (sink->encoder ? pt_encoder_write(sink->encoder, bytes, size, &sink->writing)
                             : pt_write(sink->fd, bytes, size, &sink->writing));
    return ok ? (la_ssize_t)size : ARCHIVE_FATAL;
}

static bool finish_squasher(struct pt_sink *sink, struct pt_error *err)
{
    if (!sink->is_squashing)
        return true;
    sink->is_squashing = false;
    return pt_tool_finish(&sink->squasher, err);
}

/* Turns what libarchive returned into our kind of result. */
static bool check(struct pt_sink *sink, la_ssize_t result, struct pt_error *err)
{
    if (sink->writing.status == PT_OK)
        return result >= 0 || pt_fail(err, PT_FAILED, "%s: %s", sink->name,
                                      archive_error_string(sink->archive) ?: "libarchive failed");
    /* If mksquashfs has died, its own words say more than our broken pipe. */
    if (finish_squasher(sink, err))
        *err = sink->writing;
    return pt_wrap(err, "%s", sink->name);
}

static const char *find_squasher(struct pt_arena *arena, struct pt_error *err)
{
    const char *program = pt_find_tool(arena, "mksquashfs");
    if (!program) {
        pt_error_set(err, PT_FAILED, "the squashfs format needs mksquashfs, which is not in PATH");
        pt_error_set_hint(err, "Install squashfs-tools 4.5 or later.");
    }
    return program;
}

bool pt_sink_check_tools(const struct pt_format *format, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    return format->container != PT_CONTAINER_SQUASHFS || find_squasher(arena, err);
}

static bool start_squasher(struct pt_sink *sink, const char *image, struct pt_error *err)
{
    const char *threads = pt_format(sink->arena, "%zu", pt_threads());
    const char *level = pt_format(sink->arena, "%d", sink->options.level);
    /* gzip is the one compression that every kernel mounts. */
    const char *argv[] = { find_squasher(sink->arena, err),
                           "-",
                           image,
                           "-tar",
                           "-noappend",
                           "-quiet",
                           "-no-progress",
                           "-exit-on-error",
                           "-all-root",
                           "-root-mode",
                           "755",
                           "-mem",
                           "256M",
                           "-processors",
                           threads,
                           "-comp",
                           "gzip",
                           "-Xcompression-level",
                           level,
                           NULL };
    sink->is_squashing = argv[0] && pt_tool_start(&sink->squasher, argv, err);
    sink->fd = sink->squasher.input;
    return sink->is_squashing;
}

static int add_filter(struct archive *archive, int filter)
{
    switch (filter) {
    case ARCHIVE_FILTER_GZIP:
        /* Without its time stamp, the same env gives the same bytes. */
        return archive_write_add_filter_gzip(archive)
                   ?: archive_write_set_filter_option(archive, NULL, "timestamp", NULL);
    case ARCHIVE_FILTER_XZ: {
        /* xz gives the same bytes for any number of threads but one. */
        char threads[24];
        snprintf(threads, sizeof threads, "%zu", PT_MAX(pt_threads(), 2));
        return archive_write_add_filter_xz(archive)
                   ?: archive_write_set_filter_option(archive, NULL, "threads", threads);
    }
    default:
        return archive_write_add_filter(archive, filter);
    }
}

static bool open_archive(struct pt_sink *sink, struct pt_error *err)
{
    struct archive *archive = sink->archive;
    const struct pt_format *format = sink->options.format;
    bool is_zip = format->container == PT_CONTAINER_ZIP;
    /* In gnutar, names are bytes; pax would convert them. */
    int result =
        is_zip ? archive_write_set_format_zip(archive) : archive_write_set_format_gnutar(archive);
    if (!check(sink, result ?: add_filter(archive, format->filter), err))
        return false;
    const char *level = pt_format(sink->arena, "%d", sink->options.level);
    if ((is_zip || format->filter != ARCHIVE_FILTER_NONE) &&
        !check(sink, archive_write_set_option(archive, NULL, "compression-level", level), err))
        return false;
    archive_write_set_bytes_per_block(archive, sink->encoder ? 0 : EXPORT_BLOCK_SIZE);
    archive_write_set_bytes_in_last_block(archive, 1);
    return check(sink, archive_write_open(archive, sink, NULL, drain_archive, NULL), err);
}

struct pt_sink *pt_sink_open(struct pt_arena *arena, const struct pt_sink_options *options,
                             const struct pt_output *output, struct pt_error *err)
{
    struct pt_sink *sink = pt_new(arena, struct pt_sink);
    sink->arena = arena;
    sink->options = *options;
    sink->name = output->name;
    sink->fd = output->fd;
    sink->archive = archive_write_new();
    sink->member = archive_entry_new();
    if (!pt_format_is_export(options->format))
        sink->encoder = pt_encoder_new(output->fd, options->level);
    if (options->format->container == PT_CONTAINER_ZIP)
        sink->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    bool is_squashfs = options->format->container == PT_CONTAINER_SQUASHFS;
    if ((is_squashfs && !start_squasher(sink, output->staged_path, err)) ||
        !open_archive(sink, err))
        pt_sink_drop(&sink);
    return sink;
}

static const char *rooted(const struct pt_sink *sink, const char *path)
{
    return *sink->options.arcroot ? pt_path_join(sink->arena, sink->options.arcroot, path) : path;
}

/* libarchive marks a zip member's name as UTF-8, as readers need it to, only in such a locale. */
static int write_header(struct pt_sink *sink, struct archive_entry *member, const char *path)
{
    pt_auto(json) json_t *as_utf8 = sink->utf8 ? json_string(path) : NULL;
    locale_t before = uselocale(as_utf8 ? sink->utf8 : (locale_t)0);
    int result = archive_write_header(sink->archive, member);
    uselocale(before);
    return result;
}

bool pt_sink_begin(struct pt_sink *sink, const struct pt_entry *entry, struct pt_error *err)
{
    static const unsigned types[] = {
        [PT_ENTRY_FILE] = AE_IFREG,
        [PT_ENTRY_FOLDER] = AE_IFDIR,
        [PT_ENTRY_SYMLINK] = AE_IFLNK,
        [PT_ENTRY_HARDLINK] = AE_IFREG,
    };
    /* An image's files belong to root, so what their owner may read or run, all must. */
    uint32_t shared = sink->is_squashing ? (entry->mode >> 6 & 5) * 011 : 0;
    struct archive_entry *member = archive_entry_clear(sink->member);
    archive_entry_copy_pathname(member, rooted(sink, entry->path));
    archive_entry_set_mode(member, types[entry->type] | entry->mode | shared);
    archive_entry_set_mtime(member, entry->mtime, 0);
    archive_entry_set_size(member, entry->type == PT_ENTRY_FILE ? (la_int64_t)entry->size : 0);
    if (entry->type == PT_ENTRY_SYMLINK)
        archive_entry_copy_symlink(member, entry->link);
    if (entry->type == PT_ENTRY_HARDLINK)
        archive_entry_copy_hardlink(member, rooted(sink, entry->link));
    return check(sink, write_header(sink, member, entry->path), err);
}

bool pt_sink_write(struct pt_sink *sink, const void *bytes, size_t size, struct pt_error *err)
{
    return check(sink, archive_write_data(sink->archive, bytes, size), err);
}

static bool put_member(struct pt_sink *sink, const char *path, const struct pt_buffer *text,
                       int64_t mtime, struct pt_error *err)
{
    const struct pt_entry entry = {
        .path = path, .mode = 0644, .size = text->size, .mtime = mtime
    };
    return pt_sink_begin(sink, &entry, err) && pt_sink_write(sink, text->bytes, text->size, err) &&
           check(sink, archive_write_finish_entry(sink->archive), err);
}

bool pt_sink_put_text(struct pt_sink *sink, const char *path, const struct pt_buffer *text,
                      int64_t mtime, struct pt_error *err)
{
    return put_member(sink, path, text, mtime, err) &&
           (!sink->encoder || pt_encoder_cut(sink->encoder, err) || pt_wrap(err, "%s", sink->name));
}

bool pt_sink_finish(struct pt_sink *sink, struct pt_manifest *manifest, int64_t mtime,
                    struct pt_error *err)
{
    if (!check(sink, archive_write_finish_entry(sink->archive), err))
        return false;
    if (sink->encoder && !pt_encoder_begin_last(sink->encoder, sink->arena, &manifest->frames, err))
        return pt_wrap(err, "%s", sink->name);
    pt_auto(buffer) struct pt_buffer text = { 0 };
    pt_manifest_write(manifest, &text);
    if (text.size > PT_MANIFEST_LIMIT)
        return pt_fail(err, PT_FAILED, "the manifest would be over the limit of %zu MiB",
                       PT_MANIFEST_LIMIT / PT_MIB);
    if (!put_member(sink, PT_MANIFEST_PATH, &text, mtime, err) ||
        !check(sink, archive_write_close(sink->archive), err))
        return false;
    struct pt_digest digest = pt_sha256(text.bytes, text.size);
    bool ok = sink->encoder ? pt_encoder_finish(sink->encoder, &digest, sink->options.key, err)
                            : finish_squasher(sink, err);
    return ok || pt_wrap(err, "%s", sink->name);
}

void pt_sink_drop(struct pt_sink **sink)
{
    if (!*sink)
        return;
    /* Freeing an open archive ends it, and one that failed must not come to look whole. */
    pt_error_set(&(*sink)->writing, PT_FAILED, "abandoned");
    archive_write_free((*sink)->archive);
    archive_entry_free((*sink)->member);
    if ((*sink)->utf8)
        freelocale((*sink)->utf8);
    pt_encoder_drop(&(*sink)->encoder);
    finish_squasher(*sink, &(*sink)->writing);
    *sink = NULL;
}
