#include "ptpack/format/policy.h"

#include <string.h>

#include "ptpack/util/path.h"
#include "ptpack/util/table.h"

bool pt_policy_provides(const struct pt_policy *policy, const char *soname)
{
    pt_each(pattern, &policy->provided)
        if (pt_glob_match(*pattern, soname))
            return true;
    return false;
}

static bool allows(struct pt_arena *arena, const char *pattern, const struct pt_finding *finding)
{
    /* Only a pattern of stars and slashes covers a fault of the whole env. */
    bool matches_everything = strchr(pattern, '*') && strspn(pattern, "*/") == strlen(pattern);
    if (matches_everything)
        return true;
    if (finding->is_of_whole_env)
        return false;
    if (!strchr(pattern, '/'))
        return finding->package &&
               pt_glob_match(pt_fold_package_name(arena, pattern),
                             pt_fold_package_name(arena, finding->package->name));
    if (!finding->file)
        return false;
    const char *glob = pt_path_fold(arena, pattern);
    return pt_equal(glob, finding->file) || pt_glob_match(glob, finding->file) ||
           pt_glob_match(pt_format(arena, "%s/*", glob), finding->file);
}

static const char *waiver_key(struct pt_arena *arena, const struct pt_waiver *waiver)
{
    return pt_format(arena, "%d %s\n%s\n%s", waiver->if_unloaded, waiver->rule,
                     waiver->version ? waiver->version : "", waiver->file ? waiver->file : "");
}

struct waiving {
    struct pt_arena *arena;
    struct pt_policy *policy;
    struct pt_table recorded; /* by waiver_key() */
    pt_strings used;          /* patterns */
};

/* Whether the waiver is among the policy's, which it joins if it `is_granted` now. */
static bool holds(struct waiving *waiving, struct pt_waiver waiver, bool is_granted)
{
    const char *key = waiver_key(waiving->arena, &waiver);
    if (is_granted && !pt_table_get(&waiving->recorded, key)) {
        pt_push(waiving->arena, &waiving->policy->waivers, waiver);
        pt_table_put(waiving->arena, &waiving->recorded, key, key);
    }
    return pt_table_get(&waiving->recorded, key) != NULL;
}

static bool waive(struct waiving *waiving, const struct pt_finding *finding)
{
    struct pt_arena *arena = waiving->arena;
    bool is_allowed = false;
    pt_each(pattern, &waiving->policy->allow) {
        if (!allows(arena, *pattern, finding))
            continue;
        pt_strings_add(arena, &waiving->used, *pattern);
        is_allowed = true;
    }
    struct pt_waiver waiver = { finding->rule, finding->file, finding->version, false };
    if (holds(waiving, waiver, is_allowed))
        return true;
    waiver.if_unloaded = true;
    is_allowed = waiving->policy->allow_unloaded && (finding->ways_out & PT_WAY_ALLOW_UNLOADED);
    return !finding->may_be_loaded && holds(waiving, waiver, is_allowed);
}

pt_strings pt_apply_policy(struct pt_arena *arena, struct pt_policy *policy, pt_findings *findings)
{
    struct waiving waiving = { .arena = arena, .policy = policy };
    pt_each(waiver, &policy->waivers)
        pt_table_put(arena, &waiving.recorded, waiver_key(arena, waiver), waiver->rule);
    pt_each(finding, findings) {
        if (policy->strict && finding->severity == PT_SEVERITY_WARNING)
            finding->severity = PT_SEVERITY_ERROR;
        if (finding->severity == PT_SEVERITY_ERROR && waive(&waiving, finding)) {
            finding->severity = PT_SEVERITY_NOTE;
            finding->waived = true;
        }
    }
    pt_strings unused = { 0 };
    pt_each(pattern, &policy->allow)
        if (!pt_strings_contain(&waiving.used, *pattern))
            pt_strings_add(arena, &unused, *pattern);
    return unused;
}

json_t *pt_policy_to_json(const struct pt_policy *policy)
{
    json_t *waivers = json_array();
    pt_each(waiver, &policy->waivers) {
        json_t *json = json_object();
        pt_json_set_text(json, "rule", waiver->rule);
        pt_json_set_text(json, "file", waiver->file);
        pt_json_set_text(json, "version", waiver->version);
        if (waiver->if_unloaded)
            json_object_set_new(json, "if_unloaded", json_true());
        json_array_append_new(waivers, json);
    }
    return json_pack("{so so}", "waivers", waivers, "provided", pt_json_texts(&policy->provided));
}

bool pt_policy_from_json(struct pt_arena *arena, const json_t *json, struct pt_policy *policy,
                         struct pt_error *err)
{
    *policy = (struct pt_policy){ .provided = pt_json_get_texts(arena, json, "provided") };
    const json_t *waivers = json_object_get(json, "waivers"), *item;
    size_t i;
    json_array_foreach(waivers, i, item) {
        const struct pt_waiver waiver = {
            .rule = pt_json_get_text(arena, item, "rule"),
            .file = pt_json_get_text(arena, item, "file"),
            .version = pt_json_get_text(arena, item, "version"),
            .if_unloaded = json_is_true(json_object_get(item, "if_unloaded")),
        };
        if (!waiver.rule)
            return pt_fail(err, PT_DAMAGED, "waiver %zu names no rule", i + 1);
        pt_push(arena, &policy->waivers, waiver);
    }
    return true;
}
