#include "direct_url.h"

#include <string.h>

#include "credentials.h"
#include "ptpack/util/file.h"
#include "ptpack/util/path.h"

const char *pt_dist_direct_url(struct pt_arena *arena, const char *info)
{
    const char *text = pt_read_text_in(arena, info, "direct_url.json");
    struct pt_error ignored;
    pt_auto(json) json_t *json =
        text ? pt_json_parse(text, strlen(text), PT_FAILED, &ignored) : NULL;
    const char *url = pt_json_get_text(arena, json, "url");
    if (!url)
        return NULL;
    /* In ssh://git@host the user is no secret, and is needed. */
    const char *clean = pt_starts_with(url, "ssh://git@") ? NULL : pt_cut_credentials(arena, url);
    if (clean)
        url = clean;
    const json_t *repository = json_object_get(json, "vcs_info");
    const char *system = pt_json_get_text(arena, repository, "vcs");
    const char *commit = pt_json_get_text(arena, repository, "commit_id");
    if (system && commit)
        url = pt_format(arena, "%s+%s@%s", system, url, commit);
    const char *folder = pt_json_get_text(arena, json, "subdirectory");
    return folder ? pt_format(arena, "%s#subdirectory=%s", url, folder) : url;
}
