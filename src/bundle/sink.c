#include "ptpack/bundle/sink.h"

#include <string.h>

#include "ptpack/format/layout.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"
#include "writer.h"

enum {
    BLOCK_SIZE = 128 * 1024,
};

static bool name_output(const struct pt_sink *sink, struct pt_error *err)
{
    return pt_wrap(err, "%s", sink->output->name);
}

static bool check(const struct pt_sink *sink, la_ssize_t result, struct pt_error *err)
{
    return pt_writer_check(sink, result, err) || name_output(sink, err);
}

static la_ssize_t write_callback(struct archive *archive, void *context, const void *bytes,
                                 size_t size)
{
    (void)archive;
    struct pt_sink *sink = context;
    if (sink->write_error.status != PT_OK)
        return ARCHIVE_FATAL;
    if (sink->discards)
        return (la_ssize_t)size;
    bool ok;
    if (sink->writer->write)
        ok = sink->writer->write(sink, bytes, size, &sink->write_error);
    else
        ok = pt_write(sink->output->fd, bytes, size, &sink->write_error);
    return ok ? (la_ssize_t)size : ARCHIVE_FATAL;
}

static bool open_archive(struct pt_sink *sink, struct pt_error *err)
{
    archive_write_set_bytes_per_block(sink->archive, BLOCK_SIZE);
    archive_write_set_bytes_in_last_block(sink->archive, 1);
    if (!sink->writer->open(sink, err))
        return name_output(sink, err);
    return check(sink, archive_write_open(sink->archive, sink, NULL, write_callback, NULL), err);
}

struct pt_sink *pt_sink_open(struct pt_arena *arena, const struct pt_sink_options *options,
                             const struct pt_output *output, struct pt_error *err)
{
    struct pt_sink *sink = pt_new(arena, struct pt_sink);
    sink->arena = arena;
    sink->options = *options;
    sink->output = output;
    sink->writer = options->format->writer;
    sink->archive = pt_allocated(archive_write_new());
    sink->member = pt_allocated(archive_entry_new());
    if (!open_archive(sink, err))
        pt_sink_drop(&sink);
    return sink;
}

static const char *archive_path(const struct pt_sink *sink, const char *path)
{
    return *sink->options.arcroot ? pt_path_join(sink->arena, sink->options.arcroot, path) : path;
}

bool pt_sink_begin(struct pt_sink *sink, const struct pt_entry *entry, struct pt_error *err)
{
    static const unsigned types[] = {
        [PT_ENTRY_FILE] = AE_IFREG,
        [PT_ENTRY_FOLDER] = AE_IFDIR,
        [PT_ENTRY_SYMLINK] = AE_IFLNK,
        [PT_ENTRY_HARDLINK] = AE_IFREG,
    };
    struct archive_entry *member = archive_entry_clear(sink->member);
    archive_entry_copy_pathname(member, archive_path(sink, entry->path));
    archive_entry_set_mode(member, types[entry->type] | entry->mode);
    archive_entry_set_mtime(member, entry->mtime, 0);
    archive_entry_set_size(member, entry->type == PT_ENTRY_FILE ? (la_int64_t)entry->size : 0);
    if (entry->type == PT_ENTRY_SYMLINK)
        archive_entry_copy_symlink(member, entry->link);
    if (entry->type == PT_ENTRY_HARDLINK)
        archive_entry_copy_hardlink(member, archive_path(sink, entry->link));
    if (sink->writer->member)
        return check(sink, sink->writer->member(sink, entry), err);
    return check(sink, archive_write_header(sink->archive, member), err);
}

bool pt_sink_write(struct pt_sink *sink, const void *bytes, size_t size, struct pt_error *err)
{
    return check(sink, archive_write_data(sink->archive, bytes, size), err);
}

bool pt_sink_can_defer(const struct pt_sink *sink)
{
    return sink->writer->defer != NULL;
}

bool pt_sink_defer(struct pt_sink *sink, const struct pt_source *source, struct pt_error *err)
{
    if (!sink->writer->defer(sink, source, err))
        return name_output(sink, err);
    /* libarchive must count the bytes all the same, or it would fill the member with zeros. */
    static char placeholder[BLOCK_SIZE];
    bool ok = true;
    sink->discards = true;
    for (uint64_t done = 0; ok && done < source->size; done += sizeof placeholder)
        ok = pt_sink_write(sink, placeholder, PT_MIN(source->size - done, sizeof placeholder), err);
    sink->discards = false;
    return ok;
}

bool pt_sink_check_lines(const char *path, const struct pt_buffer *text, struct pt_error *err)
{
    for (size_t done = 0; done < text->size;) {
        const char *line = text->bytes + done;
        size_t size = (size_t)(strchrnul(line, '\n') - line);
        if (!pt_json_fits(line, size, PT_FAILED, err))
            return pt_wrap(err, "%s would have a line that starts %.200s", path, line);
        done += size + 1;
    }
    return true;
}

static bool put_member(struct pt_sink *sink, const char *path, const struct pt_buffer *text,
                       int64_t mtime, struct pt_error *err)
{
    const struct pt_entry entry = {
        .path = path, .mode = 0644, .size = text->size, .mtime = mtime
    };
    if (!pt_sink_check_lines(path, text, err))
        return false;
    if (!pt_sink_begin(sink, &entry, err) || !pt_sink_write(sink, text->bytes, text->size, err))
        return false;
    return check(sink, archive_write_finish_entry(sink->archive), err);
}

bool pt_sink_put_metadata(struct pt_sink *sink, const char *path, const struct pt_buffer *text,
                          int64_t mtime, struct pt_error *err)
{
    if (!put_member(sink, path, text, mtime, err))
        return false;
    if (sink->writer->after_metadata && !sink->writer->after_metadata(sink, err))
        return name_output(sink, err);
    return true;
}

bool pt_sink_finish(struct pt_sink *sink, struct pt_manifest *manifest, int64_t mtime,
                    struct pt_error *err)
{
    const struct pt_writer *writer = sink->writer;
    if (!check(sink, archive_write_finish_entry(sink->archive), err))
        return false;
    if (writer->before_manifest && !writer->before_manifest(sink, manifest, err))
        return name_output(sink, err);

    pt_auto(buffer) struct pt_buffer text = { 0 };
    pt_manifest_write(manifest, &text);
    if (text.size > PT_MANIFEST_LIMIT)
        return pt_fail(err, PT_FAILED, "the manifest would be over the limit of %zu MiB",
                       PT_MANIFEST_LIMIT / PT_MIB);
    if (!put_member(sink, PT_MANIFEST_PATH, &text, mtime, err))
        return false;
    if (!check(sink, archive_write_close(sink->archive), err))
        return false;

    struct pt_digest digest = pt_sha256(text.bytes, text.size);
    if (writer->finish && !writer->finish(sink, &digest, err))
        return name_output(sink, err);
    return true;
}

void pt_sink_drop(struct pt_sink **sink)
{
    if (!*sink)
        return;
    /* Freeing an open archive ends it, and one that failed must not come to look whole. */
    pt_error_set(&(*sink)->write_error, PT_FAILED, "abandoned");
    archive_write_free((*sink)->archive);
    archive_entry_free((*sink)->member);
    if ((*sink)->state && (*sink)->writer->drop)
        (*sink)->writer->drop(*sink);
    *sink = NULL;
}
