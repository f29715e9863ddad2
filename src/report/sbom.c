#include "ptpack/report/sbom.h"

#include <ctype.h>
#include <string.h>

#include "ptpack/util/path.h"

/* Packages spell licences freely, and an ID outside SPDX's list would void the whole document. */
static const char spdx_licenses[] =
    " 0BSD AFL-2.1 AGPL-3.0-only AGPL-3.0-or-later Apache-1.1 Apache-2.0 Artistic-1.0-Perl"
    " Artistic-2.0 BSD-1-Clause BSD-2-Clause BSD-3-Clause BSD-3-Clause-Clear BSD-4-Clause BSL-1.0"
    " CC-BY-4.0 CC0-1.0 CDDL-1.0 EPL-1.0 EPL-2.0 FTL GPL-1.0-or-later GPL-2.0-only"
    " GPL-2.0-or-later GPL-3.0-only GPL-3.0-or-later HPND ICU IJG ISC LGPL-2.0-only"
    " LGPL-2.0-or-later LGPL-2.1-only LGPL-2.1-or-later LGPL-3.0-only LGPL-3.0-or-later MIT MIT-0"
    " MIT-CMU MPL-1.1 MPL-2.0 NCSA OFL-1.1 OLDAP-2.8 OpenSSL PSF-2.0 PostgreSQL Python-2.0 TCL"
    " Unlicense X11 ZPL-2.1 Zlib blessing bzip2-1.0.6 curl libpng-2.0 libtiff"
    " zlib-acknowledgement ";
static const char spdx_exceptions[] =
    " Classpath-exception-2.0 GCC-exception-2.0 GCC-exception-3.1 LLVM-exception ";

static bool is_listed(struct pt_arena *arena, const char *list, const char *word)
{
    return !strchr(word, ' ') && strstr(list, pt_format(arena, " %s ", word));
}

static bool is_spdx_expression(struct pt_arena *arena, const char *text)
{
    const char *wanted = spdx_licenses; /* NULL where an operator must come */
    size_t depth = 0;
    while (*(text += strspn(text, " "))) {
        const char *word = pt_memdup(arena, text, PT_MAX(strcspn(text, " ()"), 1));
        text += strlen(word);
        if (*word == '(' && wanted == spdx_licenses)
            depth++;
        else if (*word == ')' && !wanted && depth)
            depth--;
        else if (wanted && is_listed(arena, wanted, word))
            wanted = NULL;
        else if (!wanted && is_listed(arena, " AND OR WITH ", word))
            wanted = pt_equal(word, "WITH") ? spdx_exceptions : spdx_licenses;
        else
            return false;
    }
    return !wanted && !depth;
}

json_t *pt_sbom_licenses(struct pt_arena *arena, const char *license)
{
    if (is_listed(arena, spdx_licenses, license))
        return json_pack("[{s{ss}}]", "license", "id", license);
    if (is_spdx_expression(arena, license))
        return json_pack("[{ss}]", "expression", license);
    return json_pack("[{s{so}}]", "license", "name", pt_json_text(license));
}

static void append_encoded(struct pt_buffer *url, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        pt_buffer_printf(url, isalnum(*at) || strchr(".-_~:", *at) ? "%c" : "%%%02X", *at);
}

static void append_qualifier(struct pt_buffer *url, const char *key, const char *value)
{
    if (!value || !*value)
        return;
    pt_buffer_printf(url, "%c%s=", strchr(url->bytes, '?') ? '&' : '?', key);
    append_encoded(url, value);
}

/* The package URL standard's spelling, which unlike pip's keeps dots. */
static const char *pypi_name(struct pt_arena *arena, const char *name)
{
    char *folded = pt_strdup(arena, name);
    for (char *at = folded; *at; at++)
        *at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
    return folded;
}

/* Installers record a name, an address, or an address with the subdir; scanners know the name. */
static const char *channel_name(struct pt_arena *arena, const struct pt_package *package)
{
    if (!package->channel)
        return NULL;
    const char *folded = pt_path_fold(arena, package->channel);
    if (pt_equal(pt_path_name(folded), package->subdir))
        folded = pt_path_parent(arena, folded);
    const char *label = strstr(folded, "/label/");
    return pt_path_name(label ? pt_memdup(arena, folded, (size_t)(label - folded)) : folded);
}

const char *pt_package_url(struct pt_arena *arena, const struct pt_package *package)
{
    bool is_conda = package->kind == PT_PACKAGE_CONDA;
    pt_auto(buffer) struct pt_buffer url = { 0 };
    pt_buffer_printf(&url, "pkg:%s/", is_conda ? "conda" : "pypi");
    append_encoded(&url, is_conda ? package->name : pypi_name(arena, package->name));
    if (*package->version)
        pt_buffer_printf(&url, "@");
    append_encoded(&url, package->version);
    if (is_conda) {
        append_qualifier(&url, "build", package->build);
        append_qualifier(&url, "channel", channel_name(arena, package));
        append_qualifier(&url, "subdir", package->subdir);
    }
    return pt_memdup(arena, url.bytes, url.size);
}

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
