#include "metadata.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "ptpack/format/package.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

enum {
    LONGEST_LICENSE_NAME = 80,
};

bool pt_is_dist_name(const char *name)
{
    /* pip renames what it is about to remove to ~NAME, and may leave that behind. */
    return *name != '~' && (pt_ends_with(name, ".dist-info") || pt_ends_with(name, ".egg-info") ||
                            pt_ends_with(name, ".egg"));
}

const char *pt_metadata_path(struct pt_arena *arena, const char *info)
{
    if (pt_ends_with(info, ".dist-info"))
        return pt_path_join(arena, info, "METADATA");
    if (pt_ends_with(info, ".egg"))
        return pt_path_join(arena, info, "EGG-INFO/PKG-INFO");
    return pt_is_folder(info) ? pt_path_join(arena, info, "PKG-INFO") : info;
}

pt_strings pt_metadata_values(struct pt_arena *arena, const char *text, const char *key)
{
    pt_strings values = { 0 };
    size_t key_size = strlen(key);
    /* An empty line ends the headers. */
    for (const char *line = text; line && !strchr("\r\n", *line);) {
        const char *end = strchrnul(line, '\n');
        if (strncasecmp(line, key, key_size) == 0 && line[key_size] == ':') {
            const char *value = line + key_size + 1;
            pt_push(arena, &values, pt_trim(arena, pt_memdup(arena, value, (size_t)(end - value))));
        }
        line = *end ? end + 1 : end;
    }
    return values;
}

const char *pt_metadata_value(struct pt_arena *arena, const char *text, const char *key)
{
    pt_strings values = pt_metadata_values(arena, text, key);
    return values.count && *values.items[0] ? values.items[0] : NULL;
}

const char *pt_metadata_license(struct pt_arena *arena, const char *text)
{
    const char *license = pt_metadata_value(arena, text, "License-Expression");
    if (license)
        return license;
    /* Some projects put the whole text of their licence in this header. */
    license = pt_metadata_value(arena, text, "License");
    if (license && !pt_equal(license, "UNKNOWN") && !strcasestr(license, "copyright") &&
        strlen(license) <= LONGEST_LICENSE_NAME)
        return license;
    pt_strings classifiers = pt_metadata_values(arena, text, "Classifier");
    pt_each(classifier, &classifiers)
        if (pt_starts_with(*classifier, "License ::"))
            return pt_trim(arena, strrchr(*classifier, ':') + 1);
    return NULL;
}

const char *pt_project_name(struct pt_arena *arena, const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("-_.", text[length])))
        length++;
    return pt_fold_package_name(arena, pt_memdup(arena, text, length));
}

/* A comparison that we cannot read counts as true. */
static bool comparison_holds(const char *clause, const char *python)
{
    char name[32], sign[3], value[32];
    if (sscanf(clause + strspn(clause, " ("), "%31[a-z_.] %2[<>=!] %*1['\"]%31[^'\"]", name, sign,
               value) != 3)
        return true;
    int order;
    if (pt_equal(name, "python_version") || pt_equal(name, "python_full_version"))
        order = pt_version_compare(python, value);
    else if (pt_equal(name, "sys_platform") || pt_equal(name, "platform_system"))
        order = strcasecmp("linux", value);
    else if (pt_equal(name, "os_name"))
        order = strcmp("posix", value);
    else
        return true;
    if (*sign == '!')
        return order != 0;
    if (order == 0)
        return strchr(sign, '=') != NULL;
    return strchr(sign, order < 0 ? '<' : '>') != NULL;
}

bool pt_requirement_applies(const char *requirement, const char *python)
{
    const char *marker = strchr(requirement, ';');
    if (!marker)
        return true;
    if (strstr(marker, "extra"))
        return false;
    bool holds = comparison_holds(marker + 1, python);
    for (const char *at = marker; (at = strchr(at + 1, ' '));) {
        if (pt_starts_with(at, " and "))
            holds = holds && comparison_holds(at + strlen(" and "), python);
        else if (pt_starts_with(at, " or "))
            holds = holds || comparison_holds(at + strlen(" or "), python);
    }
    return holds;
}
