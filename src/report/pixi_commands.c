#include "pixi_commands.h"

#include <string.h>

#include "ptpack/format/spec.h"
#include "ptpack/util/table.h"

struct script {
    struct pt_arena *arena;
    const struct pt_report *report;
    const struct pt_manager *manager;
    pt_strings steps;
};

static struct script new_script(struct pt_arena *arena, const struct pt_report *report)
{
    return (struct script){ arena, report, .manager = &report->manifest->manager };
}

static void add_step(struct script *script, const char *command, const char *arguments)
{
    const char *project = script->manager->project;
    pt_push(script->arena, &script->steps,
            pt_format(script->arena, "pixi %s --manifest-path %s %s", command,
                      pt_shell_quote(script->arena, project ? project : "."), arguments));
}

static const char *environment_option(const struct script *script)
{
    const char *name = script->manager->environment;
    return pt_format(script->arena, "-e %s",
                     pt_shell_quote(script->arena, name ? name : "default"));
}

static const char *feature_option(struct pt_arena *arena, const char *feature)
{
    return pt_equal(feature, "default")
               ? ""
               : pt_format(arena, "-f %s ", pt_shell_quote(arena, feature));
}

/* The env's features that set a key of a table. */
static pt_strings features_setting(const struct script *script, const char *table, const char *key)
{
    struct pt_arena *arena = script->arena;
    const char *wanted = pt_fold_package_name(arena, pt_format(arena, ".%s.%s", table, key));
    pt_strings features = { 0 };
    pt_each(spec, &script->manager->specs) {
        size_t size = strcspn(*spec, ".");
        if (pt_equal(pt_fold_package_name(arena, *spec + size), wanted))
            pt_strings_add(arena, &features, pt_memdup(arena, *spec, size));
    }
    return features;
}

/* pixi joins what all features say, so each that sets the key has to change; else the env's own. */
static pt_strings features_to_change(const struct script *script, const char *table,
                                     const char *key)
{
    pt_strings features = features_setting(script, table, key);
    const char *own = script->manager->feature;
    if (!features.count)
        pt_push(script->arena, &features, own ? own : "default");
    return features;
}

static void require(struct script *script, const char *name, const char *key, const char *version)
{
    struct pt_arena *arena = script->arena;
    if (!version)
        return;
    const pt_strings features = features_to_change(script, "system-requirements", key);
    pt_each(feature, &features)
        add_step(script, "workspace system-requirements add",
                 pt_format(arena, "%s%s %s", feature_option(arena, *feature), name,
                           pt_shell_quote(arena, version)));
}

/* pixi installs nothing on a machine that falls short of the requirements. */
static void require_glibc(struct script *script)
{
    const char *glibc = pt_target_glibc(script->report);
    const char *laptop = script->report->manifest->needs.laptop_glibc;
    if (glibc && (!laptop || pt_version_compare(glibc, laptop) <= 0))
        require(script, "glibc", "libc", glibc);
}

/* Nothing is solved until all is written. Other platforms of the project keep what they have. */
static void add_specs(struct script *script, const pt_strings *specs, bool are_wheels)
{
    struct pt_arena *arena = script->arena;
    const char *table = are_wheels ? "pypi-dependencies" : "dependencies";
    const char *subdir = pt_linux_subdir(arena, script->report->manifest->needs.arch);
    pt_strings features = { 0 };
    struct pt_table by_feature = { 0 };
    pt_each(spec, specs) {
        const pt_strings changed = features_to_change(script, table, pt_spec_name(arena, *spec));
        pt_each(feature, &changed) {
            if (!pt_table_get(&by_feature, *feature)) {
                pt_table_put(arena, &by_feature, *feature, pt_new(arena, pt_strings));
                pt_push(arena, &features, *feature);
            }
            pt_strings *list = pt_table_get(&by_feature, *feature);
            pt_push(arena, list, *spec);
        }
    }
    pt_each(feature, &features)
        add_step(script, "add",
                 pt_format(arena, "%s%s--frozen --no-install --platform %s %s",
                           feature_option(arena, *feature), are_wheels ? "--pypi " : "",
                           pt_shell_quote(arena, subdir),
                           pt_shell_words(arena, "", pt_table_get(&by_feature, *feature))));
}

/* `cuda` may be NULL. The variable stands in for the GPU that a laptop may lack. */
static const char *finish(struct script *script, const char *cuda)
{
    add_step(script, "install", environment_option(script));
    const char **last = &script->steps.items[script->steps.count - 1];
    if (cuda)
        *last = pt_format(script->arena, "CONDA_OVERRIDE_CUDA=%s %s",
                          pt_shell_quote(script->arena, cuda), *last);
    return pt_join(script->arena, &script->steps, " && ");
}

bool pt_pixi_names(struct pt_arena *arena, const struct pt_report *report, const char *name)
{
    const struct script script = new_script(arena, report);
    return features_setting(&script, "dependencies", name).count > 0;
}

const char *pt_pixi_install_command(struct pt_arena *arena, const struct pt_report *report,
                                    const struct pt_change *change)
{
    struct script script = new_script(arena, report);
    require_glibc(&script);
    require(&script, "cuda", "cuda", change->cuda);
    pt_each(name, &change->removed) {
        const pt_strings features = features_setting(&script, "dependencies", *name);
        pt_each(feature, &features)
            add_step(&script, "remove",
                     pt_format(arena, "%s--frozen --no-install %s", feature_option(arena, *feature),
                               pt_shell_quote(arena, *name)));
    }
    add_specs(&script, &change->specs, false);
    return finish(&script, change->cuda ? change->cuda : pt_cuda_to_keep(report));
}

const char *pt_pixi_wheel_command(struct pt_arena *arena, const struct pt_report *report,
                                  const pt_strings *requirements)
{
    struct script script = new_script(arena, report);
    require_glibc(&script);
    add_specs(&script, requirements, true);
    return finish(&script, pt_cuda_to_keep(report));
}

const char *pt_pixi_create_command(struct pt_arena *arena, const struct pt_report *report,
                                   const char *prefix, const char *arch)
{
    struct script script = new_script(arena, report);
    const char *subdir = pt_shell_quote(arena, pt_linux_subdir(arena, arch));
    pt_push(arena, &script.steps, "specs=$(mktemp -d)");
    require_glibc(&script);
    add_step(&script, "workspace platform add", pt_format(arena, "--no-install %s", subdir));
    add_step(&script, "workspace export conda-explicit-spec",
             pt_format(arena, "%s --platform %s --ignore-pypi-errors \"$specs\"",
                       environment_option(&script), subdir));
    /* pixi itself installs only for the machine that it runs on. */
    pt_push(arena, &script.steps,
            pt_format(arena,
                      "pixi exec micromamba create -p %s --platform %s -f \"$specs\"/*.txt%s",
                      pt_shell_quote(arena, prefix), subdir, pt_create_confirmation(report)));
    return pt_join(arena, &script.steps, " && ");
}
