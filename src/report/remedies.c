#include "remedies.h"

#include <string.h>

#include "command.h"
#include "conda_commands.h"
#include "install_commands.h"
#include "ptpack/platform/releases.h"
#include "ptpack/platform/sysroots.h"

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

static const char *with_pack_flags(const struct advisor *advisor, const char *flags)
{
    if (advisor->on_cluster)
        return pt_format(advisor->arena, "on the laptop, pack again with %s", flags);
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
            ((*finding)->ways_out & PT_WAY_CARRY_GLIBC ||
             pt_is_of_base_python(advisor->report, *finding)))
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

/* The release of conda's sysroot that serves the whole env, if a finding asks for one; or NULL. */
static const char *sysroot_to_carry(const struct advisor *advisor)
{
    const struct pt_report *report = advisor->report;
    const struct pt_floor *floor = pt_verdict_floor(&report->verdict, "glibc");
    const char *needed = floor ? floor->value : "2.0";
    bool is_wanted = false;
    pt_each(finding, advisor->findings) {
        is_wanted |= ((*finding)->ways_out & PT_WAY_CARRY_SYSROOT) != 0;
        /* What a carried glibc is asked for sets no floor. */
        const char *version = (*finding)->version;
        const char *number = version ? pt_version_number(version, "GLIBC_") : NULL;
        if (number && pt_version_compare(number, needed) > 0)
            needed = number;
    }
    return is_wanted ? pt_sysroot_to_carry(report->manifest->needs.arch, needed, report->target)
                     : NULL;
}

static void offer_sysroot(struct advisor *advisor, const char *release)
{
    struct pt_arena *arena = advisor->arena;
    const char *folder =
        pt_format(arena, "\"$HOME\"/sysroot-%s-%s", advisor->report->manifest->needs.arch, release);
    offer(
        advisor,
        pt_format(arena, "Fetch glibc %s%s", release, advisor->on_cluster ? " on the laptop" : ""),
        pt_conda_sysroot_command(arena, advisor->report, folder, release));
    offer(advisor, "and bring it along",
          with_pack_flags(advisor, pt_format(arena, "--carry-glibc=%s", folder)));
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
    const char *sysroot = sysroot_to_carry(advisor);
    if (sysroot)
        offer_sysroot(advisor, sysroot);
    else if (glibc_suffices)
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

static void offer_allow_unloaded(struct advisor *advisor)
{
    size_t count = 0;
    pt_each(finding, advisor->findings)
        count += !(*finding)->waived && ((*finding)->ways_out & PT_WAY_ALLOW_UNLOADED);
    if (!count || advisor->on_cluster)
        return;
    const char *action = "add --allow-unloaded";
    if (count < advisor->findings->count)
        action = pt_format(advisor->arena, "%s (it waives %zu of the %zu errors)", action, count,
                           advisor->findings->count);
    offer(advisor, "If the traces cover your job", action);
}

pt_remedies pt_remedies_for(struct pt_arena *arena, const struct pt_report *report,
                            const pt_finding_list *findings)
{
    bool on_cluster = pt_report_is_on_cluster(report);
    struct advisor advisor = {
        .arena = arena,
        .report = report,
        .findings = findings,
        .on_cluster = on_cluster,
        .is_packed = on_cluster || report->manifest->frames.count,
    };
    pt_strings advice = { 0 };
    pt_each(finding, findings) {
        /* A job fails for want of any one of the things that its trace took from outside. */
        bool is_traced = (*finding)->file && *(*finding)->file == '/';
        if ((*finding)->remedy && (is_traced || advice.count < MOST_ADVICE))
            pt_strings_add(arena, &advice, (*finding)->remedy);
    }
    pt_each(sentence, &advice)
        offer(&advisor, NULL, *sentence);
    pt_offer_installs(arena, report, findings, &advisor.remedies);
    offer_carrying_and_vendoring(&advisor);
    offer_provided(&advisor);
    offer_allow_unloaded(&advisor);
    offer_allow(&advisor);
    return advisor.remedies;
}
