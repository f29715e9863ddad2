#include "observations.h"

#include "findings.h"
#include "host.h"
#include "ptpack/util/path.h"

struct meaning {
    const char *rule;
    const char *cause; /* NULL for any; the first row that fits is taken */
    enum pt_severity severity;
    unsigned ways_out;
    const char *advice;
    bool names_subject; /* the advice ends with the subject, quoted for a shell */
};

static const struct meaning meanings[] = {
    { "activation-not-understood", NULL, PT_SEVERITY_WARNING,
      .advice = "Assign it plainly there, or pack with --env LD_LIBRARY_PATH=FOLDERS" },
    { "activation-outside-path", "indirect", PT_SEVERITY_WARNING, .advice = "Write it out there as",
      .names_subject = true },
    { "activation-outside-path", NULL, PT_SEVERITY_WARNING,
      .advice = "To bring it along, pack with --add", .names_subject = true },
    { "added-file", "library", PT_SEVERITY_ERROR,
      .advice = "Have the code take its path from a variable, and pack with --env",
      .names_subject = true },
    { "added-file", "program", PT_SEVERITY_WARNING,
      .advice = "To have it on PATH, pack with --add PATH=bin/NAME" },
    { "added-file", NULL, .severity = PT_SEVERITY_NOTE },
    { "dependency-not-understood", NULL, PT_SEVERITY_WARNING,
      .advice = "Compare it with the cluster's machines yourself" },
    { "editable-builds-on-import", NULL, PT_SEVERITY_WARNING,
      .advice = "Install the package without -e, and pack again" },
    /* Loggers read the commit, and do without it. */
    { "excluded-file", "git", .severity = PT_SEVERITY_NOTE },
    { "excluded-file", "project-code", PT_SEVERITY_ERROR,
      .advice = "If git ignores it or an --exclude matches it, pack with --include",
      .names_subject = true },
    { "excluded-file", "project", PT_SEVERITY_WARNING,
      .advice = "If git ignores it or an --exclude matches it, pack with --include",
      .names_subject = true },
    { "excluded-file", "code", PT_SEVERITY_ERROR, .advice = "See that no --exclude matches it" },
    { "excluded-file", NULL, PT_SEVERITY_WARNING, .advice = "See that no --exclude matches it" },
    { "ignored-file", NULL, PT_SEVERITY_WARNING, .advice = "To bring it along, pack with --include",
      .names_subject = true },
    { "outside-link", "dangling", .severity = PT_SEVERITY_NOTE },
    { "outside-link", NULL, PT_SEVERITY_WARNING, .advice = "To bring it along, pack with --add",
      .names_subject = true },
    /* Packages ship .pth files that name the machine they were built on. */
    { "path-left-behind", "shipped", .severity = PT_SEVERITY_NOTE },
    { "path-left-behind", "gone", PT_SEVERITY_WARNING,
      .advice = "Put it back, or remove what names it" },
    { "path-left-behind", NULL, PT_SEVERITY_WARNING,
      .advice = "Move the modules into a folder of their own, and name that there" },
    { "pixi-activation", "envs", PT_SEVERITY_WARNING, .advice = "Use $CONDA_PREFIX there" },
    { "pixi-activation", NULL, PT_SEVERITY_WARNING,
      .advice = "Pack where `pixi shell-hook` works, or set the variables with --env" },
    { "project-env-path", NULL, PT_SEVERITY_WARNING,
      .advice = "Have the script use the active env, or name the env by its whole path" },
    { "secret-file", NULL, PT_SEVERITY_WARNING, .advice = "To keep it at home, pack with --exclude",
      .names_subject = true },
    { "user-site-package", "r", PT_SEVERITY_WARNING,
      .advice = "Copy it into the env, with that active: cp -Rt \"$(R RHOME)/library\"",
      .names_subject = true },
    { "user-site-package", "own-build", PT_SEVERITY_WARNING,
      .advice = "Install it in the env, from where you built or fetched it" },
    { "user-site-package", NULL, PT_SEVERITY_WARNING, .ways_out = PT_WAY_INSTALL },
};

static const struct meaning *meaning_of(const struct pt_observation *observation)
{
    /* What a later release observes is not to be passed over. */
    static const struct meaning unknown = { .severity = PT_SEVERITY_WARNING };
    for (size_t i = 0; i < PT_COUNT(meanings); i++)
        if (pt_equal(meanings[i].rule, observation->rule) &&
            (!meanings[i].cause || pt_equal(meanings[i].cause, observation->cause)))
            return &meanings[i];
    return &unknown;
}

static const char *advice_for(struct pt_arena *arena, const struct meaning *meaning,
                              const char *subject)
{
    if (!meaning->names_subject)
        return meaning->advice;
    if (!subject)
        return NULL;
    return pt_format(arena, "%s %s", meaning->advice, pt_shell_quote(arena, subject));
}

/* The folder is meant to stay behind, if --provided names a library in it. */
static bool is_folder_of_provided(const struct pt_rule_context *context,
                                  const struct pt_observation *observation)
{
    if (!pt_equal(observation->rule, "activation-outside-path") || !observation->subject)
        return false;
    pt_each(object, &context->needs->objects)
        pt_each(link, &(*object)->links)
            if (link->laptop_path && pt_path_below(link->laptop_path, observation->subject) &&
                pt_link_is_provided(context, link))
                return true;
    return false;
}

void pt_judge_observations(struct pt_rule_context *context)
{
    struct pt_arena *arena = context->arena;
    pt_findings *findings = &context->verdict->findings;
    pt_each(observation, &context->needs->observations) {
        if (is_folder_of_provided(context, observation))
            continue;
        const struct meaning *meaning = meaning_of(observation);
        const char *advice = advice_for(arena, meaning, observation->subject);
        *pt_append(arena, findings) = (struct pt_finding){
            .rule = observation->rule,
            .severity = meaning->severity,
            .ways_out = meaning->ways_out,
            .file = observation->file,
            .package = observation->package,
            .message = observation->message,
            .detail = observation->detail,
            .wanted = observation->subject,
            .remedy = pt_laptop_advice(context, advice),
        };
    }
    pt_each(finding, &context->needs->stored_findings) {
        struct pt_finding *added = pt_append(arena, findings);
        *added = *finding;
        added->remedy = pt_laptop_advice(context, finding->remedy);
    }
}
