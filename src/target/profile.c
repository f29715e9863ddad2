#include "ptpack/target/profile.h"

#include <stdlib.h>
#include <string.h>

#include "figures.h"
#include "pasted.h"
#include "ptpack/format/layout.h"
#include "ptpack/util/edit_distance.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/path.h"

enum kind {
    FIGURE,
    COUNT,
    GPUS,
    LIST,
    FLAG,
    REMARK,
};

static const struct key {
    const char *name;
    enum kind kind;
} keys[] = {
    { "glibc", FIGURE },     { "glibcxx", FIGURE },
    { "cxxabi", FIGURE },    { "libgcc", FIGURE },
    { "arch", FIGURE },      { "libc", FIGURE },
    { "kernel", FIGURE },    { "driver", FIGURE },
    { "cpu_level", COUNT },  { "page_size", COUNT },
    { "gpus", GPUS },        { "libraries", LIST },
    { "programs", LIST },    { "absent_programs", LIST },
    { "assumptions", LIST }, { "unverified", LIST },
    { "probed", FLAG },      { "lenient_loader", FLAG },
    { "format", REMARK },    { "name", REMARK },
    { "comment", REMARK },   { "updated_glibcxx", FIGURE },
};

/* A JSON number has lost its trailing zeros: 2.3 may have been 2.30, and 550.12 550.120. */
static const char *number_as_text(struct pt_arena *arena, const char *key, double number,
                                  struct pt_error *err)
{
    const char *text = pt_format(arena, "%.15g", number), *dot = strchr(text, '.');
    if (pt_equal(key, "gpus"))
        return dot ? text : pt_format(arena, "%s.0", text);
    size_t most_digits = pt_equal(key, "driver") ? 3 : 2;
    if (!dot || strlen(dot + 1) >= most_digits)
        return text;
    pt_error_set(err, PT_USAGE, "as a number it could be %s or %s0: put the version in quotes",
                 text, text);
    return NULL;
}

static const char *as_text(struct pt_arena *arena, const char *key, const json_t *value,
                           struct pt_error *err)
{
    if (json_is_number(value))
        return number_as_text(arena, key, json_number_value(value), err);
    if (!json_is_string(value))
        pt_error_set(err, PT_USAGE, "it must be a string");
    return pt_json_as_text(arena, value);
}

static json_t *normalize_figure(struct pt_arena *arena, const struct key *key, const json_t *value,
                                struct pt_error *err)
{
    const char *typed = as_text(arena, key->name, value, err);
    const char *plain = typed ? pt_figure_parse(arena, key->name, typed, err) : NULL;
    if (!plain)
        return NULL;
    return key->kind == COUNT ? json_integer(strtol(plain, NULL, 10)) : pt_json_text(plain);
}

/* One item stands for a list of it. */
static json_t *as_list(json_t *value)
{
    return json_is_array(value) ? json_incref(value) : json_pack("[O]", value);
}

static json_t *normalize_gpus(struct pt_arena *arena, json_t *value, struct pt_error *err)
{
    pt_auto(json) json_t *list = as_list(value);
    pt_strings gpus = { 0 };
    const json_t *item;
    size_t i;
    json_array_foreach(list, i, item) {
        const char *typed = as_text(arena, "gpus", item, err);
        if (!typed || !pt_figure_add_gpus(arena, &gpus, typed, err))
            return NULL;
    }
    return pt_json_texts(&gpus);
}

/* The value as ptpack would have written it, or NULL. */
static json_t *normalize_value(struct pt_arena *arena, const struct key *key, json_t *value,
                               bool probed, struct pt_error *err)
{
    /* What a probe found stands, even if this version has never heard of it. */
    bool is_open = pt_equal(key->name, "arch") || pt_equal(key->name, "kernel");
    if (json_is_null(value) || (probed && is_open) || (probed && key->kind == GPUS))
        return key->kind == GPUS ? as_list(value) : json_incref(value);
    if (key->kind == FIGURE || key->kind == COUNT)
        return normalize_figure(arena, key, value, err);
    if (key->kind == GPUS)
        return normalize_gpus(arena, value, err);
    if (key->kind == FLAG && !json_is_boolean(value)) {
        pt_error_set(err, PT_USAGE, "it must be true or false");
        return NULL;
    }
    return key->kind == LIST ? as_list(value) : json_incref(value);
}

static const struct key *nearest_key(const char *name)
{
    for (size_t i = 0; i < PT_COUNT(keys); i++)
        if (pt_equal(name, keys[i].name))
            return &keys[i];
    const struct key *nearest = NULL, *within = NULL;
    size_t least = strlen(name) > 4 ? 3 : 2;
    for (size_t i = 0; i < PT_COUNT(keys); i++) {
        size_t distance = pt_edit_distance(name, keys[i].name);
        if (distance < least && (!distance || keys[i].kind != REMARK)) {
            least = distance;
            nearest = &keys[i];
        }
        /* "glibc_version" and "target-glibc" mean glibc too. */
        if (keys[i].kind == FIGURE && strcasestr(name, keys[i].name) &&
            (!within || strlen(keys[i].name) > strlen(within->name)))
            within = &keys[i];
    }
    return nearest ? nearest : within;
}

/* A misspelt key is refused, since ignoring it could turn a refusal into a pass. */
static bool normalize(struct pt_arena *arena, json_t *typed, json_t *normal, struct pt_error *err)
{
    bool probed = json_is_true(json_object_get(typed, "probed"));
    const char *name;
    json_t *value;
    json_object_foreach(typed, name, value) {
        const struct key *key = nearest_key(name);
        if (!key) {
            pt_warn("ignoring the profile's unknown key \"%.100s\"", name);
            continue;
        }
        if (!pt_equal(key->name, name))
            return pt_fail(err, PT_USAGE, "unknown key \"%.100s\"; did you mean \"%s\"?", name,
                           key->name);
        json_t *plain = normalize_value(arena, key, value, probed, err);
        if (!plain)
            return pt_wrap(err, "\"%s\"", name);
        json_object_set_new(normal, name, plain);
    }
    return true;
}

static json_t *parse_object(const char *text, size_t size, struct pt_error *err)
{
    static const char mark[] = "\xef\xbb\xbf";
    size_t skipped =
        size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    if (size && memchr(text, '\0', size)) {
        pt_error_set(err, PT_USAGE, "it is UTF-16 or not text at all; save it as UTF-8");
        return NULL;
    }
    if (!pt_json_fits(text, size, PT_USAGE, err))
        return NULL;
    json_error_t problem;
    json_t *json =
        json_loadb(size ? text + skipped : "", size - skipped, JSON_REJECT_DUPLICATES, &problem);
    if (json_is_object(json))
        return json;
    if (json)
        pt_error_set(err, PT_USAGE, "not a JSON object");
    else
        pt_error_set(err, PT_USAGE, "not valid JSON: line %d: %s", problem.line, problem.text);
    pt_error_set_hint(err, "A profile is what `ptunpack probe` prints, or as short as "
                           "{\"glibc\": \"2.17\"}, with versions in quotes.");
    json_decref(json);
    return NULL;
}

static bool check_format(const json_t *json, struct pt_error *err)
{
    const json_t *format = json_object_get(json, "format");
    if (format && !json_is_integer(format))
        return pt_fail(err, PT_USAGE, "\"format\" must be a whole number");
    if (json_integer_value(format) > PT_FORMAT_VERSION)
        return pt_fail(err, PT_USAGE, "it has format %lld, which needs a newer ptpack",
                       (long long)json_integer_value(format));
    return true;
}

static bool check_content(const struct pt_target *target, struct pt_error *err)
{
    if (target->probed && !target->libraries.count && target->glibc)
        return pt_fail(err, PT_USAGE, "it is marked \"probed\" but lists no \"libraries\"");
    if (target->glibc || target->glibcxx || target->arch || target->is_musl || target->kernel ||
        target->driver || target->gpus.count || target->cpu_level || target->page_size ||
        target->libraries.count)
        return true;
    pt_error_set(err, PT_USAGE, "it says nothing of a machine");
    return pt_hint(err, "Give at least one of glibc, glibcxx, arch, kernel, cpu_level, page_size, "
                        "driver, gpus and libraries.");
}

struct pt_target *pt_profile_parse(struct pt_arena *arena, const char *text, size_t size,
                                   struct pt_error *err)
{
    pt_auto(json) json_t *typed = parse_object(text, size, err);
    pt_auto(json) json_t *normal = json_object();
    struct pt_target *target = pt_new(arena, struct pt_target);
    if (typed && check_format(typed, err) && normalize(arena, typed, normal, err) &&
        pt_target_from_json(arena, normal, target, err) && check_content(target, err))
        return target;
    err->status = PT_USAGE;
    return NULL;
}

struct pt_target *pt_profile_read(struct pt_arena *arena, const char *path, struct pt_error *err)
{
    pt_auto(buffer) struct pt_buffer text = { 0 };
    if (!pt_read_file(AT_FDCWD, path, PT_PROFILE_LIMIT, &text, err)) {
        err->status = PT_USAGE;
        return NULL;
    }
    struct pt_target *target = text.size ? pt_pasted_target(arena, text.bytes) : NULL;
    if (target)
        return target;
    if (text.size && !strchr(text.bytes, '{') && strstr(text.bytes, "NAME=")) {
        pt_error_set(err, PT_USAGE, "%s names a distribution that has no preset", path);
        pt_error_set_hint(err, "Run `ptunpack probe >cluster.json` there, or give --target-glibc.");
        return NULL;
    }
    target = pt_profile_parse(arena, text.bytes, text.size, err);
    if (target)
        target->label = pt_path_name(path);
    else
        pt_error_prepend(err, "profile %s", path);
    return target;
}

static void write_value(struct pt_buffer *text, const json_t *value)
{
    pt_auto(heap) char *line = json_dumps(value, JSON_ENCODE_ANY);
    pt_buffer_printf(text, "%s", line);
}

void pt_profile_write(const struct pt_target *target, struct pt_buffer *text)
{
    pt_auto(json) json_t *json = pt_target_to_json(target);
    const char *key;
    const json_t *value;
    pt_buffer_printf(text, "{\n");
    json_object_foreach(json, key, value) {
        if (pt_equal(key, "libraries"))
            continue;
        pt_buffer_printf(text, "  \"%s\": ", key);
        write_value(text, value);
        pt_buffer_printf(text, ",\n");
    }
    pt_buffer_printf(text, "  \"libraries\": [");
    size_t i;
    json_array_foreach(json_object_get(json, "libraries"), i, value) {
        pt_buffer_printf(text, "%s\n    ", i ? "," : "");
        write_value(text, value);
    }
    pt_buffer_printf(text, "\n  ]\n}\n");
}
