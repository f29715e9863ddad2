#include "ptpack/format/finding.h"

static const char *const severity_names[] = {
    [PT_SEVERITY_NOTE] = "note",
    [PT_SEVERITY_WARNING] = "warning",
    [PT_SEVERITY_ERROR] = "error",
};

/* In the order of enum pt_way_out's bits. */
static const char *const way_names[] = { "older-build",     "carry-glibc", "vendor",
                                         "provided",        "allow",       "recreate",
                                         "lower-cpu-level", "older-cuda",  "gpu-torch",
                                         "older-sysroot",   "install",     "allow-unloaded",
                                         "carry-sysroot" };

const char *pt_severity_name(enum pt_severity severity)
{
    return severity_names[severity];
}

const struct pt_floor *pt_verdict_floor(const struct pt_verdict *verdict, const char *key)
{
    pt_each(floor, &verdict->floor)
        if (pt_equal(floor->key, key))
            return floor;
    return NULL;
}

bool pt_verdict_ok(const struct pt_verdict *verdict)
{
    pt_each(finding, &verdict->findings)
        if (finding->severity == PT_SEVERITY_ERROR && !finding->waived)
            return false;
    return true;
}

static json_t *ways_to_json(unsigned ways_out)
{
    json_t *names = json_array();
    for (size_t i = 0; i < PT_COUNT(way_names); i++)
        if (ways_out & 1u << i)
            json_array_append_new(names, json_string(way_names[i]));
    return names;
}

json_t *pt_finding_to_json(const struct pt_finding *finding)
{
    const struct pt_package *package = finding->package;
    json_t *json = json_object();
    json_object_set_new(json, "rule", pt_json_text(finding->rule));
    json_object_set_new(json, "severity", json_string(pt_severity_name(finding->severity)));
    json_object_set_new(json, "file", pt_json_text(finding->file));
    json_object_set_new(json, "package", pt_json_text(package ? package->name : NULL));
    if (package) {
        pt_json_set_text(json, "package_version", package->version);
        pt_json_set_text(json, "package_kind", pt_package_kind_name(package->kind));
    }
    json_object_set_new(json, "library", pt_json_text(finding->library));
    json_object_set_new(json, "version", pt_json_text(finding->version));
    json_object_set_new(json, "symbols", pt_json_texts(&finding->symbols));
    pt_json_set_text(json, "message", finding->message);
    pt_json_set_text(json, "detail", finding->detail);
    pt_json_set_texts(json, "chain", &finding->chain);
    json_object_set_new(json, "ways_out", ways_to_json(finding->ways_out));
    json_object_set_new(json, "remedy", pt_json_text(finding->remedy));
    json_object_set_new(json, "waived", json_boolean(finding->waived));
    return json;
}

static const struct pt_package *read_package(struct pt_arena *arena, const json_t *json)
{
    pt_auto(json) json_t *package = json_pack(
        "{sO? sO? sO?}", "name", json_object_get(json, "package"), "version",
        json_object_get(json, "package_version"), "kind", json_object_get(json, "package_kind"));
    return pt_package_from_json(arena, package);
}

bool pt_finding_from_json(struct pt_arena *arena, const json_t *json, struct pt_finding *finding)
{
    *finding = (struct pt_finding){
        .rule = pt_json_get_text(arena, json, "rule"),
        .file = pt_json_get_text(arena, json, "file"),
        .package = read_package(arena, json),
        .library = pt_json_get_text(arena, json, "library"),
        .version = pt_json_get_text(arena, json, "version"),
        .symbols = pt_json_get_texts(arena, json, "symbols"),
        .message = pt_json_get_text(arena, json, "message"),
        .detail = pt_json_get_text(arena, json, "detail"),
        .chain = pt_json_get_texts(arena, json, "chain"),
        .remedy = pt_json_get_text(arena, json, "remedy"),
    };
    pt_strings ways = pt_json_get_texts(arena, json, "ways_out");
    for (size_t i = 0; i < PT_COUNT(way_names); i++)
        if (pt_strings_contain(&ways, way_names[i]))
            finding->ways_out |= 1u << i;
    for (size_t i = 0; i < PT_COUNT(severity_names); i++) {
        if (pt_equal(json_string_value(json_object_get(json, "severity")), severity_names[i])) {
            finding->severity = (enum pt_severity)i;
            return finding->rule && finding->message;
        }
    }
    return false;
}
