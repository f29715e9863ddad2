/* The verdict first, then its causes, and last what to type. */
#include <string.h>
#include <sys/utsname.h>

#include "gpu_summary.h"
#include "listing.h"
#include "ptpack/util/log.h"
#include "ptpack/util/table.h"
#include "remedies.h"

struct sorted {
    pt_finding_list errors, warnings, waived, notes;
    size_t routine_notes;
};

/* The first of the findings with one cause, with a count of the others in its detail. */
static const struct pt_finding *sum_up(struct pt_arena *arena, const struct pt_finding *first,
                                       const pt_finding_list *findings)
{
    pt_strings files = { 0 }, owners = { 0 };
    pt_each(each, findings) {
        const struct pt_finding *other = *each;
        if (!pt_equal(other->cause, first->cause) || !other->file ||
            pt_equal(other->file, first->file))
            continue;
        pt_strings_add(arena, &files, other->file);
        pt_strings_add(arena, &owners, other->package ? other->package->name : other->file);
    }
    if (!files.count)
        return first;
    struct pt_finding *sum = pt_new(arena, struct pt_finding);
    *sum = *first;
    sum->detail = pt_format(arena, "%s%sLikewise %zu more file%s: %s.", first->detail ?: "",
                            first->detail ? " " : "", files.count, pt_plural(files.count),
                            pt_first_few(arena, &owners, 4));
    return sum;
}

static pt_finding_list each_cause_once(struct pt_arena *arena, const pt_finding_list *findings)
{
    pt_finding_list told = { 0 };
    pt_strings causes = { 0 };
    pt_each(finding, findings) {
        const char *cause = (*finding)->cause;
        if (!cause) {
            pt_push(arena, &told, *finding);
        } else if (!pt_strings_contain(&causes, cause)) {
            pt_push(arena, &causes, cause);
            pt_push(arena, &told, sum_up(arena, *finding, findings));
        }
    }
    return told;
}

static struct sorted sort_findings(struct pt_arena *arena, const pt_findings *findings)
{
    struct sorted sorted = { 0 };
    pt_each(finding, findings) {
        if (finding->waived)
            pt_push(arena, &sorted.waived, finding);
        else if (finding->severity == PT_SEVERITY_ERROR)
            pt_push(arena, &sorted.errors, finding);
        else if (finding->severity == PT_SEVERITY_WARNING)
            pt_push(arena, &sorted.warnings, finding);
        else if (finding->is_routine)
            sorted.routine_notes++;
        else
            pt_push(arena, &sorted.notes, finding);
    }
    return sorted;
}

static const char *counted(struct pt_arena *arena, size_t count, const char *noun)
{
    return pt_format(arena, "%zu %s%s", count, noun, pt_plural(count));
}

static const char *describe_target(struct pt_arena *arena, const struct pt_target *target)
{
    if (!target->glibc || strstr(target->label, "glibc "))
        return target->label;
    return pt_format(arena, "%s (glibc %s)", target->label, target->glibc);
}

static const char *describe_errors(struct pt_arena *arena, const struct pt_report *report,
                                   const pt_finding_list *errors)
{
    struct pt_table objects = { 0 }, failing = { 0 };
    pt_each(object, &report->manifest->needs.objects)
        pt_table_put(arena, &objects, (*object)->path, *object);
    size_t count = 0;
    pt_each(error, errors) {
        const char *file = (*error)->file;
        if (!file || !pt_table_get(&objects, file))
            return counted(arena, each_cause_once(arena, errors).count, "error");
        count += !pt_table_get(&failing, file);
        pt_table_put(arena, &failing, file, file);
    }
    return pt_format(arena, "%zu of %s need%s more", count,
                     counted(arena, report->verdict.elf_count, "ELF file"), count == 1 ? "s" : "");
}

static const char *describe_verdict(struct pt_arena *arena, const struct pt_report *report,
                                    const struct sorted *sorted)
{
    const char *target = report->target ? describe_target(arena, report->target) : NULL;
    if (sorted->errors.count)
        return pt_format(arena, "cannot run on %s: %s%s", target ? target : "another machine",
                         describe_errors(arena, report, &sorted->errors),
                         report->manifest->policy.strict ? " (--strict)" : "");
    pt_strings counts = { 0 };
    pt_push(arena, &counts, counted(arena, report->verdict.elf_count, "ELF file"));
    if (sorted->warnings.count)
        pt_push(arena, &counts,
                counted(arena, each_cause_once(arena, &sorted->warnings).count, "warning"));
    if (sorted->waived.count)
        pt_push(arena, &counts,
                pt_format(arena, "%s waived", counted(arena, sorted->waived.count, "error")));
    const char *sum = pt_join(arena, &counts, ", ");
    if (target)
        return pt_format(arena, "%s on %s: %s", sorted->warnings.count ? "may run" : "can run",
                         target, sum);
    const struct pt_floor *glibc = pt_verdict_floor(&report->verdict, "glibc");
    return glibc ? pt_format(arena, "needs glibc %s or newer: %s", glibc->value, sum)
                 : pt_format(arena, "needs no particular glibc: %s", sum);
}

/* An env for another architecture passes every preset, so its reader has to see which. */
static const char *describe_env(struct pt_arena *arena, const struct pt_manifest *manifest)
{
    const char *platform = manifest->needs.other_system;
    struct utsname machine = { 0 };
    uname(&machine);
    if (!platform && !pt_equal(manifest->needs.arch, machine.machine))
        platform = manifest->needs.arch;
    return platform ? pt_format(arena, "%s (%s)", manifest->header.name, platform)
                    : manifest->header.name;
}

static void print_headline(const struct pt_printer *printer, const struct pt_report *report,
                           const struct sorted *sorted)
{
    enum pt_style style = PT_STYLE_BOLD;
    if (sorted->errors.count)
        style = PT_STYLE_RED;
    else if (sorted->warnings.count)
        style = PT_STYLE_YELLOW;
    else if (report->target)
        style = PT_STYLE_GREEN;
    pt_print_line(printer, 0, style,
                  pt_format(printer->arena, "%s: %s %s", pt_program(),
                            describe_env(printer->arena, report->manifest),
                            describe_verdict(printer->arena, report, sorted)));
}

static void print_section(const struct pt_printer *printer, const char *heading,
                          const pt_finding_list *findings, const struct pt_listing *listing)
{
    if (!findings->count)
        return;
    if (heading) {
        fputc('\n', printer->stream);
        pt_print_line(printer, 0, PT_STYLE_BOLD, heading);
    }
    const pt_finding_list told = each_cause_once(printer->arena, findings);
    pt_list_findings(printer, &told, listing);
}

static void print_row(const struct pt_printer *printer, const char *label, const char *text)
{
    pt_print_line(printer, 2, PT_STYLE_PLAIN, pt_format(printer->arena, "%-15s %s", label, text));
}

static const char *floor_label(const char *key)
{
    static const char *const labels[][2] = {
        { "glibcxx", "GLIBCXX" }, { "cxxabi", "CXXABI" },        { "libgcc", "libgcc" },
        { "cpu", "CPU" },         { "driver", "NVIDIA driver" },
    };
    for (size_t i = 0; i < PT_COUNT(labels); i++)
        if (pt_equal(labels[i][0], key))
            return labels[i][1];
    return key;
}

static void print_floor(const struct pt_printer *printer, const struct pt_report *report)
{
    struct pt_arena *arena = printer->arena;
    pt_each(floor, &report->verdict.floor) {
        const char *text = pt_format(arena, "%s or newer", floor->value);
        if (floor->set_by.count)
            text = pt_format(arena, "%s, for %s", text, pt_first_few(arena, &floor->set_by, 4));
        print_row(printer, floor_label(floor->key), text);
    }
    const pt_gpu_rows rows = pt_gpu_summary_rows(arena, &report->manifest->needs.gpu);
    pt_each(row, &rows)
        print_row(printer, row->label, row->text);
}

void pt_report_print_floor(const struct pt_report *report, FILE *stream)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    print_floor(&(struct pt_printer){ arena, stream, pt_wants_colour(stream) }, report);
}

static void print_paragraph(const struct pt_printer *printer, const pt_strings *lines)
{
    if (lines->count)
        fputc('\n', printer->stream);
    pt_each(line, lines)
        pt_print_line(printer, 2, PT_STYLE_PLAIN, *line);
}

static void print_caveats(const struct pt_printer *printer, const struct pt_report *report,
                          const struct sorted *sorted, enum pt_report_length length)
{
    const struct pt_target *target = report->target;
    pt_strings lines = { 0 };
    if (target)
        pt_each(assumption, &target->assumptions)
            pt_push(printer->arena, &lines, *assumption);
    if (!target)
        pt_push(printer->arena, &lines,
                "No target is named. To judge one, add --target centos7, el8, PROFILE.json, ...");
    else if (!target->glibc && !target->is_musl)
        pt_push(printer->arena, &lines, "The target's glibc is not known, and so was not judged.");
    if (length == PT_REPORT_BRIEF && sorted->notes.count)
        pt_push(printer->arena, &lines,
                pt_format(printer->arena, "`%s check` also lists %s.", pt_program(),
                          counted(printer->arena,
                                  each_cause_once(printer->arena, &sorted->notes).count, "note")));
    if (length == PT_REPORT_FULL && sorted->routine_notes)
        pt_push(printer->arena, &lines,
                pt_format(printer->arena, "--json also lists %s.",
                          counted(printer->arena, sorted->routine_notes, "routine note")));
    print_paragraph(printer, &lines);
}

static void print_remedies(const struct pt_printer *printer, const struct pt_report *report,
                           const pt_finding_list *findings)
{
    const pt_remedies remedies = pt_remedies_for(printer->arena, report, findings);
    size_t width = 0;
    pt_each(remedy, &remedies)
        width = PT_MAX(width, remedy->label ? strlen(remedy->label) : 0);
    pt_strings lines = { 0 };
    pt_each(remedy, &remedies)
        pt_push(printer->arena, &lines,
                remedy->label
                    ? pt_format(printer->arena, "%s:%*s%s", remedy->label,
                                (int)(width + 3 - strlen(remedy->label)), "", remedy->action)
                    : remedy->action);
    print_paragraph(printer, &lines);
}

void pt_report_print(const struct pt_report *report, enum pt_report_length length, FILE *stream)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    const struct pt_printer printer = { arena, stream, pt_wants_colour(stream) };
    const struct sorted sorted = sort_findings(arena, &report->verdict.findings);
    bool fails = sorted.errors.count > 0, is_terse = length == PT_REPORT_PROBLEMS;
    if (is_terse && !fails && !sorted.warnings.count)
        return;
    print_headline(&printer, report, &sorted);
    if (!is_terse && !fails)
        print_floor(&printer, report);
    const struct pt_listing errors = { .style = PT_STYLE_RED,
                                       .most_in_full = 24,
                                       .most_per_package = 3 };
    const struct pt_listing warnings = {
        .style = PT_STYLE_YELLOW, .most_in_full = 12, .most_per_package = 2, .shows_advice = fails
    };
    const struct pt_listing others = { .style = PT_STYLE_BOLD,
                                       .most_in_full = 8,
                                       .most_per_package = 1 };
    print_section(&printer, NULL, &sorted.errors, &errors);
    print_section(&printer, "Warnings", &sorted.warnings, &warnings);
    if (!is_terse)
        print_section(&printer, "Waived", &sorted.waived, &others);
    if (length == PT_REPORT_FULL)
        print_section(&printer, "Notes", &sorted.notes, &others);
    print_caveats(&printer, report, &sorted, length);
    print_remedies(&printer, report, fails ? &sorted.errors : &sorted.warnings);
}
