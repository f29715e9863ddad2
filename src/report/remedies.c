#include "remedies.h"

#include <string.h>

#include "install_commands.h"
#include "ptpack/util/path.h"

enum {
    MOST_ADVICE = 6,
    MOST_ALLOWED = 12 /* past this many, waiving is no remedy */
};

struct advisor {
    struct pt_arena *arena;
    const struct pt_report *report;
    const pt_finding_list *findings;
    bool on_cluster;
    bool is_packed;
    pt_remedies remedies;
};

static void offer(struct advisor *advisor, const char *label, const char *action)
{
    pt_push(advisor->arena, &advisor->remedies, (struct pt_remedy){ label, action });
}

static void offer_rebuild(struct advisor *advisor)
{
    const struct pt_target *target = advisor->report->target;
    offer(advisor, "Build it for the target",
          pt_format(advisor->arena, "compile against glibc %s%s%s, as a manylinux container does",
                    target->glibc, target->glibcxx ? " and GLIBCXX_" : "",
                    target->glibcxx ? target->glibcxx : ""));
}

/* Nobody rebuilds the system's Python, or pyenv's, for another glibc. */
static bool is_of_base_python(const struct advisor *advisor, const struct pt_finding *finding)
{
    pt_each(root, &advisor->report->manifest->roots)
        if ((*root)->kind == PT_ROOT_BASE_PYTHON && !finding->package && finding->file &&
            pt_path_below(finding->file, (*root)->place))
            return true;
    return false;
}

static void offer_older_builds(struct advisor *advisor)
{
    struct pt_arena *arena = advisor->arena;
    pt_strings pins = { 0 }, wheels = { 0 };
    bool is_own_build = false, is_python = false;
    pt_each(finding, advisor->findings) {
        const struct pt_package *package = (*finding)->package;
        if (!((*finding)->ways_out & PT_WAY_OLDER_BUILD))
            continue;
        if (is_of_base_python(advisor, *finding))
            is_python = true;
        else if (!package || package->editable)
            is_own_build = true;
        else if (package->kind == PT_PACKAGE_PIP)
            pt_strings_add(arena, &wheels, package->name);
        else
            pt_strings_add(arena, &pins,
                           pt_format(arena, "%s<%s", package->name, package->version));
    }
    const char *where = advisor->on_cluster ? " on the laptop" : "";
    if (pins.count)
        offer(advisor,
              pt_format(arena, "%s%s",
                        pins.count <= PT_MOST_PINS ? "Install an older build" : "Make the env anew",
                        where),
              pt_conda_command(arena, advisor->report, &pins));
    if (wheels.count)
        offer(advisor, pt_format(arena, "Install an older wheel%s", where),
              pt_pip_command(arena, advisor->report, &wheels));
    if (is_python)
        offer(advisor, "Start anew on conda's Python",
              pt_conda_python_command(arena, advisor->report));
    if (is_own_build)
        offer_rebuild(advisor);
}

static const char *with_pack_flags(const struct advisor *advisor, const char *flags)
{
    return pt_format(advisor->arena, "%s %s", advisor->is_packed ? "pack again with" : "add",
                     flags);
}

/*
 * Whether a file needs a newer glibc, and the remedy is to carry glibc or to start on conda's
 * Python. Both bring the missing system libraries too.
 */
static bool glibc_remedy_brings_system_libraries(const struct advisor *advisor)
{
    pt_each(finding, advisor->findings)
        if ((*finding)->ways_out & PT_WAY_OLDER_BUILD &&
            ((*finding)->ways_out & PT_WAY_CARRY_GLIBC || is_of_base_python(advisor, *finding)))
            return true;
    return false;
}

static pt_strings libraries_with(const struct advisor *advisor, enum pt_way_out way)
{
    pt_strings libraries = { 0 };
    /* --vendor or --provided for those would then be needless, and by itself not enough. */
    bool skips_system = glibc_remedy_brings_system_libraries(advisor);
    pt_each(finding, advisor->findings)
        if ((*finding)->ways_out & way && (*finding)->library &&
            !(skips_system && pt_equal((*finding)->rule, "system-library")))
            pt_strings_add(advisor->arena, &libraries, (*finding)->library);
    return libraries;
}

static void offer_carrying_and_vendoring(struct advisor *advisor)
{
    bool glibc_suffices = false, vendor_needs_glibc = false;
    pt_each(finding, advisor->findings) {
        unsigned ways = (*finding)->ways_out;
        if ((ways & PT_WAY_CARRY_GLIBC) && (ways & PT_WAY_VENDOR))
            vendor_needs_glibc = true;
        else if (ways & PT_WAY_CARRY_GLIBC)
            glibc_suffices = true;
    }
    pt_strings libraries = libraries_with(advisor, PT_WAY_VENDOR);
    if (glibc_suffices)
        offer(advisor, "Bring glibc along", with_pack_flags(advisor, "--carry-glibc"));
    if (!libraries.count)
        return;
    /* A bare --vendor takes only the libraries whose absence is an error by itself. */
    bool is_bare = advisor->findings->items[0]->severity == PT_SEVERITY_ERROR &&
                   !advisor->report->manifest->policy.strict;
    const char *flags =
        is_bare ? "--vendor" : pt_shell_words(advisor->arena, "--vendor=", &libraries);
    offer(advisor, libraries.count == 1 ? "Bring the library along" : "Bring the libraries along",
          with_pack_flags(advisor, pt_format(advisor->arena, "%s%s", flags,
                                             vendor_needs_glibc ? " --carry-glibc" : "")));
}

static void offer_provided(struct advisor *advisor)
{
    pt_strings libraries = libraries_with(advisor, PT_WAY_PROVIDED);
    if (!libraries.count)
        return;
    if (advisor->on_cluster)
        offer(advisor, "If a module supplies it", "load that module before you run the env");
    else
        offer(advisor, "If the cluster supplies it",
              pt_format(advisor->arena, "add %s",
                        pt_shell_words(advisor->arena, "--provided ", &libraries)));
}

/* NULL if --allow cannot name it. A path needs a slash, to tell it from a package. */
static const char *allow_pattern(struct pt_arena *arena, const struct pt_finding *finding)
{
    if (finding->package)
        return finding->package->name;
    if (!finding->file)
        return NULL;
    return strchr(finding->file, '/') ? finding->file : pt_format(arena, "./%s", finding->file);
}

/* Only where it would clear every error. */
static void offer_allow(struct advisor *advisor)
{
    pt_strings patterns = { 0 };
    pt_each(finding, advisor->findings) {
        const char *pattern = allow_pattern(advisor->arena, *finding);
        if (!pattern || !((*finding)->ways_out & PT_WAY_ALLOW) ||
            (*finding)->severity != PT_SEVERITY_ERROR || patterns.count > MOST_ALLOWED)
            return;
        pt_strings_add(advisor->arena, &patterns, pattern);
    }
    if (patterns.count)
        offer(advisor, patterns.count == 1 ? "If you never load it" : "If you never load them",
              pt_format(advisor->arena, "add %s",
                        pt_shell_words(advisor->arena, "--allow ", &patterns)));
}

pt_remedies pt_remedies_for(struct pt_arena *arena, const struct pt_report *report,
                            const pt_finding_list *findings)
{
    bool on_cluster = report->target && report->target->is_this_host;
    struct advisor advisor = {
        .arena = arena,
        .report = report,
        .findings = findings,
        .on_cluster = on_cluster,
        .is_packed = on_cluster || report->manifest->frames.count,
    };
    pt_strings advice = { 0 };
    pt_each(finding, findings)
        if ((*finding)->remedy && advice.count < MOST_ADVICE)
            pt_strings_add(arena, &advice, (*finding)->remedy);
    pt_each(sentence, &advice)
        offer(&advisor, NULL, *sentence);
    if (report->target && report->target->glibc)
        offer_older_builds(&advisor);
    offer_carrying_and_vendoring(&advisor);
    offer_provided(&advisor);
    offer_allow(&advisor);
    return advisor.remedies;
}
