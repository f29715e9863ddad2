/* Which of the packages' licence texts are valid SPDX. */
#include <string.h>

#include "ptpack/report/sbom.h"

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
