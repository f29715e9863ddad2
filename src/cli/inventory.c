/* ptunpack list and clean: the generations of an env, or the trees that `run` keeps. */
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "commands.h"
#include "parse.h"
#include "ptpack/cache/clean.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

enum {
    /* Longer than most clusters let a job run. */
    DEFAULT_DAYS = 14,
    MOST_DAYS = 100000,
    MOST_FILES_SHOWN = 20,
};

static bool take_inventory(const struct pt_args *args, struct pt_inventory *inventory,
                           struct pt_error *err)
{
    if (args->operands.count && args->dir)
        return pt_fail(err, PT_USAGE, "name an env or --dir, not both");
    return args->operands.count
               ? pt_inventory_of_env(args->arena, args->operands.items[0], inventory, err)
               : pt_inventory_of_cache(args->arena, args->dir, inventory, err);
}

static json_t *tree_to_json(const struct pt_stored_tree *tree)
{
    const struct pt_header *header = tree->header;
    return json_pack("{so so? sb so? so? so? so? sI sI}", "path", pt_json_text(tree->path),
                     "generation", tree->generation ? json_integer(tree->generation) : NULL,
                     "current", tree->is_current, "name",
                     header ? pt_json_text(header->name) : NULL, "id",
                     header ? pt_json_digest(&header->list_sha256) : NULL, "bytes",
                     header ? json_integer((json_int_t)header->size) : NULL, "entries",
                     header ? json_integer((json_int_t)header->entry_count) : NULL, "unpacked",
                     (json_int_t)tree->unpacked, "last_used", (json_int_t)tree->last_used);
}

static void print_json(const struct pt_inventory *inventory)
{
    json_t *trees = json_array();
    pt_each(tree, &inventory->trees)
        json_array_append_new(trees, tree_to_json(tree));
    pt_auto(json) json_t *json =
        json_pack("{so so so}", "env", pt_json_text(inventory->env), "folder",
                  pt_json_text(inventory->folder), "trees", trees);
    pt_json_print(json);
}

static const char *shown_date(struct pt_arena *arena, int64_t seconds)
{
    struct tm local;
    char text[32];
    if (!localtime_r(&(time_t){ seconds }, &local) ||
        !strftime(text, sizeof text, "%Y-%m-%d %H:%M", &local))
        return "?";
    return pt_strdup(arena, text);
}

static const char *shown_name(struct pt_arena *arena, const struct pt_stored_tree *tree)
{
    return tree->header ? pt_printable(arena, tree->header->name) : "?";
}

static void print_table(const struct pt_inventory *inventory)
{
    struct pt_arena *arena = inventory->arena;
    int width = (int)strlen("NAME");
    pt_each(tree, &inventory->trees)
        width = PT_MAX(width, (int)strlen(shown_name(arena, tree)));
    printf("%-*s  %-12s  %7s  %-16s  %-16s  %s\n", width, "NAME", "ID", "SIZE", "UNPACKED",
           "LAST USED", "PATH");
    pt_each(tree, &inventory->trees) {
        const struct pt_header *header = tree->header;
        printf("%-*s  %-12.12s  %7s  %-16s  %-16s  %s\n", width, shown_name(arena, tree),
               header ? pt_digest_to_hex(&header->list_sha256).text : "?",
               header ? pt_human_size(arena, header->size) : "?", shown_date(arena, tree->unpacked),
               tree->is_current ? "current" : shown_date(arena, tree->last_used),
               pt_printable(arena, tree->path));
    }
}

static void print_none(const struct pt_inventory *inventory)
{
    printf("No trees in %s.\n", pt_printable(inventory->arena, inventory->folder));
}

bool pt_command_list(const struct pt_args *args, struct pt_error *err)
{
    struct pt_inventory inventory;
    if (!take_inventory(args, &inventory, err))
        return false;
    if (args->json)
        print_json(&inventory);
    else if (inventory.trees.count)
        print_table(&inventory);
    else
        print_none(&inventory);
    return true;
}

static void print_result(struct pt_arena *arena, const struct pt_cleaned *result)
{
    const char *path = pt_printable(arena, result->tree->path);
    if (!result->why_kept) {
        printf("Removed %s (%s)\n", path, shown_name(arena, result->tree));
        return;
    }
    const pt_strings *files = &result->only_there;
    printf("Kept %s: %s%s\n", path, pt_printable(arena, result->why_kept), files->count ? ":" : "");
    for (size_t i = 0; i < PT_MIN(files->count, MOST_FILES_SHOWN); i++)
        printf("  %s\n", pt_printable(arena, files->items[i]));
    if (files->count > MOST_FILES_SHOWN)
        printf("  and %zu more, which ptunpack verify names\n", files->count - MOST_FILES_SHOWN);
}

static int in_listed_order(const void *a, const void *b)
{
    const struct pt_cleaned *left = a, *right = b;
    return (left->tree > right->tree) - (left->tree < right->tree);
}

static void print_results(struct pt_arena *arena, pt_cleanings *results)
{
    pt_sort(results, in_listed_order);
    bool has_files = false;
    pt_each(result, results) {
        print_result(arena, result);
        has_files |= result->only_there.count > 0;
    }
    if (has_files)
        puts("\nMove out or delete the files that are named, and clean again.");
}

bool pt_command_clean(const struct pt_args *args, struct pt_error *err)
{
    long days = DEFAULT_DAYS;
    struct pt_inventory inventory;
    if ((args->older_than &&
         !pt_parse_number("--older-than", args->older_than, 0, MOST_DAYS, &days, err)) ||
        !take_inventory(args, &inventory, err))
        return false;
    pt_cleanings results;
    bool ok = pt_clean(&inventory, (unsigned)days, &results, err);
    if (args->quiet)
        return ok;
    if (ok && !inventory.trees.count)
        print_none(&inventory);
    print_results(args->arena, &results);
    return ok;
}
