#include "ptpack/report/sbom.h"

static void add_property(json_t *properties, const char *name, const char *value)
{
    if (value)
        json_array_append_new(properties,
                              json_pack("{ss so}", "name", name, "value", pt_json_text(value)));
}

static json_t *component(struct pt_arena *arena, const struct pt_package *package)
{
    const char *url = pt_package_url(arena, package);
    json_t *json = json_pack("{ss ss so so ss}", "type", "library", "bom-ref", url, "name",
                             pt_json_text(package->name), "version", pt_json_text(package->version),
                             "purl", url);
    if (package->license && *package->license)
        json_object_set_new(json, "licenses", pt_sbom_licenses(arena, package->license));
    pt_auto(json) json_t *properties = json_array();
    add_property(properties, "ptpack:channel", package->channel);
    add_property(properties, "ptpack:editable", package->editable ? "true" : NULL);
    if (json_array_size(properties))
        json_object_set(json, "properties", properties);
    return json;
}

/* Shaped as a name-based UUID, which is all that CycloneDX's pattern lets through. */
static const char *serial_number(struct pt_arena *arena, const struct pt_digest *digest)
{
    const struct pt_digest_hex hex = pt_digest_to_hex(digest);
    return pt_format(arena, "urn:uuid:%.8s-%.4s-5%.3s-8%.3s-%.12s", hex.text, hex.text + 8,
                     hex.text + 13, hex.text + 17, hex.text + 20);
}

json_t *pt_sbom(struct pt_arena *arena, const struct pt_manifest *manifest)
{
    json_t *components = json_array();
    pt_each(package, &manifest->packages)
        json_array_append_new(components, component(arena, *package));
    json_t *metadata = json_pack("{s{s[{ss ss}]} s{ss so}}", "tools", "components", "type",
                                 "application", "name", "ptpack", "component", "type",
                                 "application", "name", pt_json_text(manifest->header.name));
    return json_pack("{ss ss ss si so so}", "bomFormat", "CycloneDX", "specVersion", "1.5",
                     "serialNumber", serial_number(arena, &manifest->header.list_sha256), "version",
                     1, "metadata", metadata, "components", components);
}
