#include "ptpack/platform/presets.h"

#include <ctype.h>
#include <string.h>

#include "ptpack/util/edit_distance.h"

#define RUNTIME (PT_FIGURE_GLIBCXX | PT_FIGURE_CXXABI | PT_FIGURE_LIBGCC)

// clang-format off
const struct pt_preset pt_presets[] = {
    /* name, title, aliases,
       glibc, GLIBCXX_, CXXABI_, GCC_, kernel, unverified, GLIBCXX_ after updates */
    { "centos6", "CentOS, RHEL 6", "rhel6 el6 manylinux2010",
      "2.12", "3.4.13", "1.3.3", "4.3.0", "2.6.32", 0, NULL },
    { "centos7", "CentOS, RHEL 7", "rhel7 el7 toss3 manylinux2014 manylinux_2_17",
      "2.17", "3.4.19", "1.3.7", "4.8.0", "3.10", 0, NULL },
    { "el8", "RHEL, Rocky, Alma 8", "rhel8 rocky8 alma8 centos8 anolis8 toss4 manylinux_2_28",
      "2.28", "3.4.25", "1.3.11", "7.0.0", "4.18", 0, NULL },
    { "el9", "RHEL, Rocky, Alma 9", "rhel9 rocky9 alma9 centos9 manylinux_2_34",
      "2.34", "3.4.29", "1.3.13", "7.0.0", "5.14", 0, NULL },
    { "el10", "RHEL, Rocky, Alma 10", "rhel10 rocky10 alma10",
      "2.39", "3.4.33", "1.3.15", "14.0.0", "6.12", 0, NULL },
    { "amazon2", "Amazon Linux 2", "amzn2 al2",
      "2.26", "3.4.24", "1.3.11", "7.0.0", "4.14", 0, NULL },
    { "amazon2023", "Amazon Linux 2023", "amzn2023 al2023",
      "2.34", "3.4.29", "1.3.13", "7.0.0", "6.1", 0, "3.4.33" },
    { "sles12sp3", "SLES 12 SP3 and later", "sles12 sles12sp4 sles12sp5 leap42.3",
      "2.22", "3.4.25", "1.3.11", "7.0.0", "4.4", 0, NULL },
    { "sles15", "SLES 15", "sles15ga leap15.0",
      "2.26", "3.4.25", "1.3.11", "7.0.0", "4.12", 0, NULL },
    { "sles15sp1", "SLES 15 SP1", "leap15.1",
      "2.26", "3.4.25", "1.3.11", "7.0.0", "4.12", 0, "3.4.28" },
    { "sles15sp2", "SLES 15 SP2", "leap15.2",
      "2.26", "3.4.27", "1.3.12", "7.0.0", "5.3", 0, "3.4.28" },
    { "sles15sp3", "SLES 15 SP3", "leap15.3",
      "2.31", "3.4.28", "1.3.12", "7.0.0", "5.3", 0, "3.4.29" },
    { "sles15sp4", "SLES 15 SP4", "leap15.4",
      "2.31", "3.4.29", "1.3.13", "7.0.0", "5.14", 0, "3.4.32" },
    { "sles15sp5", "SLES 15 SP5", "leap15.5",
      "2.31", "3.4.30", "1.3.13", "12.0.0", "5.14", 0, "3.4.32" },
    { "sles15sp6", "SLES 15 SP6", "leap15.6",
      "2.38", "3.4.32", "1.3.14", "13.0.0", "6.4", 0, "3.4.33" },
    { "sles15sp7", "SLES 15 SP7", "sles15.7",
      "2.38", "3.4.33", "1.3.15", "14.0.0", "6.4", PT_FIGURE_GLIBC | RUNTIME, NULL },
    { "sles16", "SLES 16", "leap16.0",
      "2.40", "3.4.34", "1.3.15", "14.0.0", "6.12", 0, NULL },
    { "ubuntu16.04", "Ubuntu 16.04", "xenial ubuntu16",
      "2.23", "3.4.21", "1.3.9", "4.8.0", "4.4", 0, NULL },
    { "ubuntu18.04", "Ubuntu 18.04", "bionic ubuntu18",
      "2.27", "3.4.25", "1.3.11", "7.0.0", "4.15", 0, NULL },
    { "ubuntu20.04", "Ubuntu 20.04", "focal ubuntu20",
      "2.31", "3.4.28", "1.3.12", "7.0.0", "5.4", 0, NULL },
    { "ubuntu22.04", "Ubuntu 22.04", "jammy ubuntu22",
      "2.35", "3.4.30", "1.3.13", "12.0.0", "5.15", 0, NULL },
    { "ubuntu24.04", "Ubuntu 24.04", "noble ubuntu24",
      "2.39", "3.4.33", "1.3.15", "14.0.0", "6.8", 0, NULL },
    { "ubuntu26.04", "Ubuntu 26.04", "resolute ubuntu26",
      "2.43", "3.4.35", "1.3.17", "14.0.0", "7.0", 0, NULL },
    { "debian10", "Debian 10", "buster",
      "2.28", "3.4.25", "1.3.11", "7.0.0", "4.19", 0, NULL },
    { "debian11", "Debian 11", "bullseye",
      "2.31", "3.4.28", "1.3.12", "7.0.0", "5.10", 0, NULL },
    { "debian12", "Debian 12", "bookworm",
      "2.36", "3.4.30", "1.3.13", "12.0.0", "6.1", 0, NULL },
    { "debian13", "Debian 13", "trixie",
      "2.41", "3.4.33", "1.3.15", "14.0.0", "6.12", 0, NULL },
    { "openeuler20.03", "openEuler 20.03", "openeuler20",
      "2.28", "3.4.24", "1.3.11", "7.0.0", "4.19", PT_FIGURE_GLIBC | RUNTIME, NULL },
    { "openeuler22.03", "openEuler 22.03", "openeuler22",
      "2.34", "3.4.28", "1.3.12", "7.0.0", "5.10", RUNTIME, NULL },
    { "openeuler24.03", "openEuler 24.03", "openeuler24",
      "2.38", "3.4.30", "1.3.13", "12.0.0", "6.6", 0, NULL },
    { "kylin10", "Kylin V10 SP1", "kylinv10",
      "2.28", "3.4.24", "1.3.11", "7.0.0", "4.19", PT_FIGURE_CXXABI | PT_FIGURE_LIBGCC, NULL },
    { 0 },
};
// clang-format on

/* Names that stand for one another ahead of a release number. */
static const struct {
    const char *name;
    const char *others;
} families[] = {
    { "el", "centos centosstream rhel redhat redhatenterprise rocky alma oracle ol scientific sl "
            "springdale springdaleopen euro" },
    { "sles", "sle sled slehpc slessap suse leap opensuse opensuseleap" },
};

/* Without what a system prints around its name and release: editions, and a code name. */
static const char *without_filler(struct pt_arena *arena, const char *typed)
{
    pt_strings filler = pt_split(arena,
                                 "release enterprise server workstation desktop client computenode "
                                 "advanced os gnu/linux high performance computing for sap "
                                 "applications",
                                 ' ');
    pt_strings words = pt_split(arena, pt_memdup(arena, typed, strcspn(typed, "(")), ' ');
    pt_strings kept = { 0 };
    pt_each(word, &words) {
        bool is_filler = false;
        pt_each(known, &filler)
            is_filler = is_filler || strcasecmp(*known, *word) == 0;
        if (!is_filler)
            pt_push(arena, &kept, *word);
    }
    return pt_join(arena, &kept, " ");
}

/* "Rocky Linux 8.6" becomes "el8.6", and "SLES 15 SP4" "sles15.4". */
static char *fold(struct pt_arena *arena, const char *typed)
{
    char *folded = pt_strdup(arena, typed), *to = folded;
    for (const char *at = typed; *at;) {
        if (strncasecmp(at, "linux", 5) == 0) {
            at += 5;
        } else if (strncasecmp(at, "lts", 3) == 0) {
            at += 3;
        } else if (strncasecmp(at, "sp", 2) == 0 && isdigit((unsigned char)at[2])) {
            *to++ = '.';
            at += 2;
        } else if (strchr(" \t\r\n-_:", *at)) {
            at++;
        } else {
            *to++ = (char)tolower((unsigned char)*at++);
        }
    }
    *to = '\0';
    size_t letters = strcspn(folded, "0123456789");
    for (size_t i = 0; i < PT_COUNT(families); i++) {
        pt_strings others = pt_split(arena, families[i].others, ' ');
        if (pt_strings_contain(&others, pt_memdup(arena, folded, letters)))
            return pt_format(arena, "%s%s", families[i].name, folded + letters);
    }
    return folded;
}

static const char *without_dots(struct pt_arena *arena, const char *text)
{
    pt_strings parts = pt_split(arena, text, '.');
    return pt_join(arena, &parts, "");
}

static pt_strings names_of(struct pt_arena *arena, const struct pt_preset *preset)
{
    return pt_split(arena, pt_format(arena, "%s %s", preset->name, preset->aliases), ' ');
}

static const struct pt_preset *find_folded(struct pt_arena *arena, const char *folded)
{
    for (const struct pt_preset *preset = pt_presets; preset->name; preset++) {
        pt_strings names = names_of(arena, preset);
        pt_each(name, &names) {
            const char *known = fold(arena, *name);
            if (pt_equal(folded, known) || pt_equal(folded, without_dots(arena, known)))
                return preset;
        }
    }
    return NULL;
}

const struct pt_preset *pt_preset_find(struct pt_arena *arena, const char *typed)
{
    char *folded = fold(arena, without_filler(arena, typed));
    for (;;) {
        const struct pt_preset *preset = find_folded(arena, folded);
        char *dot = strrchr(folded, '.');
        /* Point releases keep their glibc, but SUSE's service packs do not. */
        if (preset || !dot || !isdigit((unsigned char)dot[1]) || pt_starts_with(folded, "sles"))
            return preset;
        *dot = '\0';
    }
}

const struct pt_preset *pt_preset_nearest(struct pt_arena *arena, const char *typed)
{
    const struct pt_preset *nearest = NULL;
    size_t least = strlen(typed) / 2 + 1;
    for (const struct pt_preset *preset = pt_presets; preset->name; preset++) {
        pt_strings names = names_of(arena, preset);
        pt_each(name, &names) {
            size_t distance = pt_edit_distance(typed, *name);
            if (distance < least) {
                least = distance;
                nearest = preset;
            }
        }
    }
    return nearest;
}

const struct pt_preset *pt_preset_for_glibc(const char *glibc)
{
    const struct pt_preset *best = pt_presets;
    for (const struct pt_preset *preset = pt_presets; preset->name; preset++) {
        if (preset->unverified & PT_FIGURE_GLIBCXX || pt_version_compare(preset->glibc, glibc) > 0)
            continue;
        int order = pt_version_compare(preset->glibc, best->glibc);
        if (order > 0 || (order == 0 && pt_version_compare(preset->glibcxx, best->glibcxx) < 0))
            best = preset;
    }
    return best;
}

struct pt_target *pt_preset_target(struct pt_arena *arena, const struct pt_preset *preset)
{
    /* Elsewhere sites install newer kernels; CentOS 6 stayed on its first to the end. */
    bool is_kernel_fixed = pt_equal(preset->name, "centos6");
    struct pt_target *target = pt_new(arena, struct pt_target);
    *target = (struct pt_target){
        .label = preset->name,
        .glibc = preset->glibc,
        .lenient_loader = pt_equal(preset->name, "el8"),
        .glibcxx = preset->glibcxx,
        .updated_glibcxx = preset->updated_glibcxx,
        .cxxabi = preset->cxxabi,
        .libgcc = preset->libgcc,
        .kernel = preset->kernel,
        .unverified = preset->unverified | (is_kernel_fixed ? 0 : PT_FIGURE_KERNEL),
    };
    static const char *const everywhere[] = { "/bin/bash", "bash" };
    for (size_t i = 0; i < PT_COUNT(everywhere); i++)
        pt_push(arena, &target->programs, (struct pt_target_program){ everywhere[i], true });
    return target;
}
