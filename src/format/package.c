#include "ptpack/format/package.h"

#include <ctype.h>
#include <string.h>

const char *pt_package_kind_name(enum pt_package_kind kind)
{
    return kind == PT_PACKAGE_CONDA ? "conda" : "pip";
}

bool pt_package_is_published(const struct pt_package *package)
{
    return package && (package->kind == PT_PACKAGE_CONDA ||
                       (package->build && strstr(package->build, "manylinux")));
}

json_t *pt_package_to_json(const struct pt_package *package)
{
    json_t *json = json_object();
    pt_json_set_text(json, "kind", pt_package_kind_name(package->kind));
    pt_json_set_text(json, "name", package->name);
    pt_json_set_text(json, "version", package->version);
    pt_json_set_text(json, "build", package->build);
    pt_json_set_text(json, "channel", package->channel);
    pt_json_set_text(json, "subdir", package->subdir);
    pt_json_set_text(json, "license", package->license);
    pt_json_set_text(json, "origin", package->origin);
    if (package->editable)
        json_object_set_new(json, "editable", json_true());
    return json;
}

struct pt_package *pt_package_from_json(struct pt_arena *arena, const json_t *json)
{
    const char *kind = json_string_value(json_object_get(json, "kind"));
    struct pt_package *package = pt_new(arena, struct pt_package);
    *package = (struct pt_package){
        .kind = pt_equal(kind, "conda") ? PT_PACKAGE_CONDA : PT_PACKAGE_PIP,
        .name = pt_json_get_text(arena, json, "name"),
        .version = pt_json_get_text(arena, json, "version"),
        .build = pt_json_get_text(arena, json, "build"),
        .channel = pt_json_get_text(arena, json, "channel"),
        .subdir = pt_json_get_text(arena, json, "subdir"),
        .license = pt_json_get_text(arena, json, "license"),
        .origin = pt_json_get_text(arena, json, "origin"),
        .editable = json_is_true(json_object_get(json, "editable")),
    };
    bool known_kind = pt_equal(kind, pt_package_kind_name(package->kind));
    return known_kind && package->name && package->version ? package : NULL;
}

const char *pt_fold_package_name(struct pt_arena *arena, const char *name)
{
    char *folded = pt_strdup(arena, name);
    size_t length = 0;
    for (; *name; name++) {
        if (!strchr("-_.", *name))
            folded[length++] = (char)tolower((unsigned char)*name);
        else if (length == 0 || folded[length - 1] != '-')
            folded[length++] = '-';
    }
    folded[length] = '\0';
    return folded;
}
