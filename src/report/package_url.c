/* Package URLs, by which scanners know a package. */
#include <ctype.h>
#include <string.h>

#include "ptpack/report/sbom.h"
#include "ptpack/util/path.h"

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
