#include "history.h"

#include <string.h>

#include "credentials.h"
#include "ptpack/format/spec.h"
#include "ptpack/util/path.h"

static enum pt_manager_kind kind_of_program(const char *path)
{
    const char *name = pt_path_name(path);
    if (pt_ends_with(path, "/conda/__main__.py") || pt_equal(name, "conda-env") ||
        pt_equal(name, "conda.exe") || pt_equal(name, "_conda"))
        return PT_MANAGER_CONDA;
    return pt_manager_named(name);
}

/* The line is not quoted, so the program's path may span several words. */
static void read_command(struct pt_arena *arena, const char *command, struct pt_manager *manager)
{
    const pt_strings words = pt_split(arena, command, ' ');
    for (size_t count = 1; count <= words.count && *words.items[count - 1] != '-'; count++) {
        const char *program = pt_join(arena, &(pt_strings){ words.items, count, count }, " ");
        enum pt_manager_kind kind = kind_of_program(program);
        if (kind != PT_MANAGER_UNKNOWN) {
            manager->kind = kind;
            manager->program = pt_manager_named(pt_path_name(program)) == kind ? program : NULL;
            break;
        }
    }
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.items[i], *before = words.items[i - 1];
        if (pt_equal(before, "-c") || pt_equal(before, "--channel"))
            pt_strings_add(arena, &manager->channels, word);
        else if (pt_starts_with(word, "--channel="))
            pt_strings_add(arena, &manager->channels, strchr(word, '=') + 1);
    }
}

/* The items of a list as Python prints it, in either kind of quotes. */
static pt_strings list_items(struct pt_arena *arena, const char *list)
{
    pt_strings items = { 0 };
    for (const char *open = strpbrk(list, "'\""); open;) {
        pt_auto(buffer) struct pt_buffer item = { 0 };
        const char *at = open + 1;
        for (; *at && *at != *open; at++) {
            if (*at == '\\' && at[1])
                at++;
            pt_buffer_append(&item, at, 1);
        }
        if (!*at)
            break;
        if (item.size)
            pt_push(arena, &items, pt_strdup(arena, item.bytes));
        open = strpbrk(at + 1, "'\"");
    }
    return items;
}

static void forget(struct pt_arena *arena, pt_strings *specs, const char *name)
{
    size_t kept = 0;
    pt_each(spec, specs)
        if (!pt_equal(pt_spec_name(arena, *spec), name))
            specs->items[kept++] = *spec;
    specs->count = kept;
}

static void read_specs(struct pt_arena *arena, const char *line, pt_strings *specs)
{
    const char *list = strstr(line, " specs: ");
    if (!list)
        return;
    bool removes = pt_starts_with(line, "# remove ") || pt_starts_with(line, "# uninstall ");
    const pt_strings items = list_items(arena, list);
    pt_each(spec, &items) {
        /* The URL of a package's file, from a lock file, says nothing of what the user wants. */
        if (pt_ends_with(*spec, ".conda") || pt_ends_with(*spec, ".tar.bz2") ||
            strchr(*spec, '#') || strstr(*spec, "url="))
            continue;
        forget(arena, specs, pt_spec_name(arena, *spec));
        if (!removes)
            pt_push(arena, specs, *spec);
    }
}

void pt_history_read(struct pt_arena *arena, const char *text, struct pt_manager *manager)
{
    static const char command[] = "# cmd: ";
    const char *clean = pt_cut_credentials(arena, text);
    const pt_strings lines = pt_split(arena, clean ? clean : text, '\n');
    pt_each(line, &lines) {
        if (pt_starts_with(*line, command))
            read_command(arena, *line + strlen(command), manager);
        else if (**line == '#')
            read_specs(arena, *line, &manager->specs);
    }
}
