#include "ptpack/bundle/output_format.h"

#include <string.h>

#include "ptpack/util/log.h"
#include "ptpack/util/text.h"
#include "writer.h"

static const char *ptunpack_command(struct pt_arena *arena, const struct pt_unpack_words *words)
{
    return pt_format(arena, "./ptunpack %s %s%s", words->file, words->destination,
                     words->base_option);
}

static const char *run_command(struct pt_arena *arena, const struct pt_unpack_words *words)
{
    return pt_format(arena, "%s %s%s", words->file, words->destination, words->base_option);
}

static const char *extract_with(struct pt_arena *arena, const char *options,
                                const struct pt_unpack_words *words)
{
    return pt_format(arena, "mkdir -p %s && tar %s %s -C %s%s", words->destination, options,
                     words->file, words->destination, words->relocate_step);
}

static const char *tar_command(struct pt_arena *arena, const struct pt_unpack_words *words)
{
    return extract_with(arena, "-xf", words);
}

/* Not every busybox's tar finds out the compression by itself. */
static const char *gzip_command(struct pt_arena *arena, const struct pt_unpack_words *words)
{
    return extract_with(arena, "-xzf", words);
}

static const char *bzip2_command(struct pt_arena *arena, const struct pt_unpack_words *words)
{
    return extract_with(arena, "-xjf", words);
}

static const char *xz_command(struct pt_arena *arena, const struct pt_unpack_words *words)
{
    return extract_with(arena, "-xJf", words);
}

static const char *unzip_command(struct pt_arena *arena, const struct pt_unpack_words *words)
{
    return pt_format(arena, "unzip -q %s -d %s%s", words->file, words->destination,
                     words->relocate_step);
}

static const char *mount_command(struct pt_arena *arena, const struct pt_unpack_words *words)
{
    return pt_format(arena, "apptainer exec --bind %s:%s:image-src=/ CONTAINER ...", words->file,
                     words->destination);
}

/* The first is the default. */
// clang-format off
static const struct pt_output_format formats[] = {
    { "tar.zst", "tzst", &pt_bundle_writer, ptunpack_command,
      .lowest_level = 1, .highest_level = 19, .is_bundle = true },
    { "run", "run", &pt_bundle_writer, run_command,
      .lowest_level = 1, .highest_level = 19, .is_bundle = true, .is_self_extracting = true },
    { "tar", "tar", &pt_tar_writer, tar_command,
      .lowest_level = 0, .highest_level = 9, .tar_filter = ARCHIVE_FILTER_NONE },
    { "tar.gz", "tgz", &pt_tar_writer, gzip_command,
      .lowest_level = 0, .highest_level = 9, .tar_filter = ARCHIVE_FILTER_GZIP },
    { "tar.bz2", "tbz2", &pt_tar_writer, bzip2_command,
      .lowest_level = 1, .highest_level = 9, .tar_filter = ARCHIVE_FILTER_BZIP2 },
    { "tar.xz", "txz", &pt_tar_writer, xz_command,
      .lowest_level = 0, .highest_level = 9, .tar_filter = ARCHIVE_FILTER_XZ },
    { "zip", "zip", &pt_zip_writer, unzip_command,
      .lowest_level = 0, .highest_level = 9, .lacks_hard_links = true,
      .may_lose_symlinks = true },
    { "squashfs", "sqsh", &pt_squashfs_writer, mount_command,
      .lowest_level = 1, .highest_level = 9, .is_image = true, .title = "SquashFS",
      .tool = &pt_mksquashfs },
};
// clang-format on

static const struct pt_output_format *find_format(const char *name)
{
    for (size_t i = 0; i < PT_COUNT(formats); i++)
        if (strcasecmp(name, formats[i].name) == 0 || strcasecmp(name, formats[i].alias) == 0)
            return &formats[i];
    return NULL;
}

static const struct pt_output_format *infer_format(const char *output)
{
    for (const char *dot = strchr(output, '.'); dot; dot = strchr(dot + 1, '.'))
        if (find_format(dot + 1))
            return find_format(dot + 1);
    static const char *const misleading[] = {
        ".gz", ".bz2", ".xz", ".lz4", ".7z", ".sif", ".parcel"
    };
    for (size_t i = 0; i < PT_COUNT(misleading); i++)
        if (pt_ends_with(output, misleading[i]))
            pt_warn("%s will be a tar.zst bundle, whatever its name; see --format", output);
    return &formats[0];
}

const struct pt_output_format *pt_output_format_choose(const char *name, const char *output,
                                                       struct pt_error *err)
{
    if (!name || pt_equal(name, "infer"))
        return infer_format(output ? output : "");
    const struct pt_output_format *format = find_format(name);
    if (format)
        return format;
    pt_auto(buffer) struct pt_buffer known = { 0 };
    for (size_t i = 0; i < PT_COUNT(formats); i++)
        pt_buffer_printf(&known, "%s%s", i ? ", " : "", formats[i].name);
    pt_error_set(err, PT_USAGE, "unknown format '%s'; the formats are %s", name, known.bytes);
    return NULL;
}

char *pt_bundle_stem(struct pt_arena *arena, const char *name)
{
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
        const struct pt_output_format *format = find_format(dot + 1);
        if (format && format->is_bundle)
            return pt_memdup(arena, name, (size_t)(dot - name));
    }
    return pt_strdup(arena, name);
}

bool pt_output_format_check_tool(const struct pt_output_format *format, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    if (!format->tool || pt_find_needed_tool(arena, format->tool))
        return true;
    pt_error_set(err, PT_FAILED, "the %s format needs %s, which is not in PATH", format->name,
                 format->tool->program);
    return pt_hint_install(err, format->tool);
}
