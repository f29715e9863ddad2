#include "printer.h"

void pt_print_line(const struct pt_printer *printer, int indent, enum pt_style style,
                   const char *text)
{
    static const char *const codes[] = {
        [PT_STYLE_BOLD] = "\033[1m",
        [PT_STYLE_RED] = "\033[1;31m",
        [PT_STYLE_YELLOW] = "\033[1;33m",
        [PT_STYLE_GREEN] = "\033[1;32m",
    };
    bool is_styled = printer->has_colour && style != PT_STYLE_PLAIN;
    fprintf(printer->stream, "%*s%s%s%s\n", indent, "", is_styled ? codes[style] : "",
            pt_printable(printer->arena, text), is_styled ? "\033[0m" : "");
}

const char *pt_first_few(struct pt_arena *arena, const pt_strings *texts, size_t most)
{
    if (texts->count <= most + 1)
        return pt_join(arena, texts, ", ");
    const pt_strings first = { texts->items, most, most };
    return pt_format(arena, "%s and %zu more", pt_join(arena, &first, ", "), texts->count - most);
}
