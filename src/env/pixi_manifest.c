/* Only the names of keys matter here, in the layout that pixi writes and its manual shows. */
#include "pixi_manifest.h"

#include <string.h>

struct setting {
    const char *key;   /* with its table's name, and without "tool.pixi." */
    const char *value; /* to the end of the manifest */
};

typedef PT_VEC(struct setting) settings;

static const char *unquoted(struct pt_arena *arena, const char *text, size_t size)
{
    char *plain = pt_alloc(arena, size + 1);
    size_t length = 0;
    for (size_t i = 0; i < size; i++)
        if (!strchr("\"' \t\r\n", text[i]))
            plain[length++] = text[i];
    plain[length] = '\0';
    return plain;
}

static const char *after(const char *text, const char *start)
{
    return pt_starts_with(text, start) ? text + strlen(start) : NULL;
}

static settings read_settings(struct pt_arena *arena, const char *text)
{
    settings all = { 0 };
    const char *table = "";
    for (const char *line = text; *line; line += strcspn(line, "\n")) {
        line += strspn(line, " \t\r\n");
        size_t key_size = strcspn(line, "=#\n");
        if (*line == '[') {
            table = pt_format(arena, "%s.", unquoted(arena, line + 1, strcspn(line + 1, "]\n")));
        } else if (line[key_size] == '=') {
            const char *key = pt_format(arena, "%s%s", table, unquoted(arena, line, key_size));
            const char *own = after(key, "tool.pixi.");
            pt_push(arena, &all, (struct setting){ own ? own : key, line + key_size + 1 });
        }
    }
    return all;
}

/* Of `gpu = ["a", "b"]`, `gpu = { features = ["a", "b"] }` or a table of its own. */
static pt_strings features_in(struct pt_arena *arena, const char *value)
{
    pt_strings features = { 0 };
    const char *list = value + strcspn(value, "[\n");
    if (*list != '[')
        return features;
    const pt_strings items =
        pt_split(arena, unquoted(arena, list + 1, strcspn(list + 1, "]")), ',');
    pt_each(item, &items)
        if (**item)
            pt_push(arena, &features, *item);
    return features;
}

static bool leaves_out_default(struct pt_arena *arena, const struct setting *setting)
{
    const char *value = unquoted(arena, setting->value, strcspn(setting->value, "#\n"));
    return strstr(pt_format(arena, "%s=%s", setting->key, value), "no-default-feature=true");
}

/* The environment's features, with "default" if it has that. Sets manager->feature. */
static pt_strings read_features(struct pt_arena *arena, const settings *all,
                                struct pt_manager *manager)
{
    pt_strings own = { 0 }, of_others = { 0 };
    bool has_default = true;
    pt_each(setting, all) {
        const char *name = after(setting->key, "environments.");
        if (!name)
            continue;
        bool is_own = pt_equal(pt_memdup(arena, name, strcspn(name, ".")), manager->environment);
        const pt_strings features = features_in(arena, setting->value);
        pt_each(feature, &features)
            pt_push(arena, is_own ? &own : &of_others, *feature);
        if (is_own && leaves_out_default(arena, setting))
            has_default = false;
    }
    pt_each(feature, &own)
        if (!manager->feature || pt_strings_contain(&of_others, manager->feature))
            manager->feature = *feature;
    if (has_default)
        pt_push(arena, &own, "default");
    return own;
}

void pt_pixi_manifest_read(struct pt_arena *arena, const char *text, struct pt_manager *manager)
{
    static const char *const tables[] = { "dependencies.", "pypi-dependencies.",
                                          "system-requirements." };
    const settings all = read_settings(arena, text);
    const pt_strings features = read_features(arena, &all, manager);
    pt_each(setting, &all) {
        const char *feature = "default", *key = setting->key, *named = after(key, "feature.");
        if (named && strchr(named, '.')) {
            feature = pt_memdup(arena, named, strcspn(named, "."));
            key = strchr(named, '.') + 1;
        }
        const char *platform = after(key, "target.");
        if (platform && strchr(platform, '.'))
            key = strchr(platform, '.') + 1;
        for (size_t i = 0; i < PT_COUNT(tables); i++)
            if (after(key, tables[i]) && pt_strings_contain(&features, feature))
                pt_strings_add(arena, &manager->specs, pt_format(arena, "%s.%s", feature, key));
    }
}
