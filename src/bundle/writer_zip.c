/* Zip. The state is a UTF-8 locale, or NULL on a machine that has none. */
#include <locale.h>

#include "writer.h"

static bool open_zip(struct pt_sink *sink, struct pt_error *err)
{
    sink->state = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!pt_writer_check(sink, archive_write_set_format_zip(sink->archive), err))
        return false;
    if (sink->options.forbids_zip64 &&
        !pt_writer_check(sink, archive_write_set_format_option(sink->archive, "zip", "zip64", NULL),
                         err))
        return false;
    return pt_writer_set_level(sink, err);
}

static bool is_utf8(const char *text)
{
    /* Jansson refuses any other string. */
    pt_auto(json) json_t *string = json_string(text);
    return string != NULL;
}

/* libarchive marks a member's name as UTF-8, as readers need it to, only in such a locale. */
static int write_header(struct pt_sink *sink, const struct pt_entry *entry)
{
    if (!sink->state || !is_utf8(entry->path))
        return archive_write_header(sink->archive, sink->member);
    locale_t previous = uselocale(sink->state);
    int result = archive_write_header(sink->archive, sink->member);
    uselocale(previous);
    return result;
}

static void drop_locale(struct pt_sink *sink)
{
    freelocale(sink->state);
}

const struct pt_writer pt_zip_writer = {
    .open = open_zip,
    .member = write_header,
    .drop = drop_locale,
};
