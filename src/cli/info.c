/* info, of both programs: what a bundle holds, or what a tree was unpacked from. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "commands.h"
#include "ptpack/bundle/bundle.h"
#include "ptpack/bundle/tree.h"
#include "ptpack/format/project.h"
#include "ptpack/report/report.h"
#include "ptpack/report/sbom.h"
#include "ptpack/util/file.h"

/* A bundle or a tree. */
struct subject {
    bool is_tree;
    struct pt_manifest manifest;
    struct pt_trailer trailer; /* all zeros for a tree that plain tar opened */
    const char *prefix;        /* what its files are relocated for now, or NULL */
    pt_entries entries;        /* with --files */
};

static void print_field(struct pt_arena *arena, const char *label, const char *value)
{
    printf("%-16s%s\n", label, pt_printable(arena, value));
}

/* A field of several lines; nothing if it has none. */
static void print_fields(struct pt_arena *arena, const char *label, const pt_strings *values)
{
    pt_each(value, values)
        print_field(arena, value == values->items ? label : "", *value);
}

static const char *describe_signature(const struct pt_args *args, const struct subject *subject)
{
    const struct pt_signature *signature = &subject->trailer.signature;
    if (!pt_signature_present(signature))
        return "none";
    const char *standing = "not checked: add --trust";
    if (args->trusted)
        standing = subject->is_tree ? "trusted; ptunpack verify checks the files" : "trusted";
    return pt_format(args->arena, "key %s (%s)", pt_digest_to_hex(&signature->key_id).text,
                     standing);
}

static void print_summary(const struct pt_args *args, const struct subject *subject)
{
    struct pt_arena *arena = args->arena;
    const struct pt_manifest *manifest = &subject->manifest;
    const struct pt_header *header = &manifest->header;
    print_field(arena, "Name",
                pt_format(arena, "%s (%s)", header->name, pt_env_kind_name(manifest->env_kind)));
    print_field(arena, "ID", pt_digest_to_hex(&header->list_sha256).text);
    const char *size = pt_format(arena, "%s in %" PRIu64 " files and folders",
                                 pt_human_size(arena, header->size), header->entry_count);
    if (!subject->is_tree)
        size = pt_format(arena, "%s; unpacked, %s",
                         pt_human_size(arena, subject->trailer.bundle_size), size);
    print_field(arena, "Size", size);
    if (header->is_delta)
        print_field(arena, "Delta of",
                    pt_format(arena, "%s, ID %s", header->base_name,
                              pt_digest_to_hex(&header->base_sha256).text));
    print_field(arena, "Signature", describe_signature(args, subject));
    if (manifest->needs.arch)
        print_field(arena, "Architecture", manifest->needs.arch);
    const char *target = manifest->target ? manifest->target->label : "none named";
    print_field(arena, "Target", target ? target : "a profile");
    if (subject->prefix)
        print_field(arena, "Relocated for", subject->prefix);
    print_field(arena, "Longest prefix",
                manifest->longest_prefix < PATH_MAX - 1
                    ? pt_format(arena, "%" PRIu64 " bytes", manifest->longest_prefix)
                    : "any");
}

static void print_pack_options(struct pt_arena *arena, const struct pt_manifest *manifest)
{
    pt_strings roots = { 0 }, waivers = { 0 };
    pt_each(item, &manifest->roots) {
        const struct pt_root *root = *item;
        pt_push(arena, &roots,
                pt_format(arena, "%s (%s, %s)%s%s", root->source, pt_root_title(root),
                          pt_human_size(arena, root->size), *root->place ? " at " : "",
                          root->place));
    }
    pt_each(waiver, &manifest->policy.waivers)
        pt_push(arena, &waivers,
                pt_format(arena, "%s: %s%s%s", waiver->file ? waiver->file : "the env",
                          waiver->rule, waiver->version ? " " : "",
                          waiver->version ? waiver->version : ""));
    print_fields(arena, "Roots", &roots);
    print_fields(arena, "Waived", &waivers);
    print_fields(arena, "Provided", &manifest->policy.provided);
    print_fields(arena, "Variables", &manifest->variables);
    print_fields(arena, "Options", &manifest->options);
}

static void print_packages(struct pt_arena *arena, const pt_packages *packages)
{
    printf("\n%zu package%s\n", packages->count, pt_plural(packages->count));
    pt_each(item, packages) {
        const struct pt_package *package = *item;
        printf("  %-32s %-16s %-5s %s%s\n", pt_printable(arena, package->name),
               pt_printable(arena, package->version), pt_package_kind_name(package->kind),
               pt_printable(arena, package->build ? package->build : "-"),
               package->editable ? " (editable)" : "");
    }
}

static void print_files(struct pt_arena *arena, const pt_entries *entries)
{
    static const char letters[] = {
        [PT_ENTRY_FILE] = '-',
        [PT_ENTRY_FOLDER] = 'd',
        [PT_ENTRY_SYMLINK] = 'l',
        [PT_ENTRY_HARDLINK] = 'h',
    };
    pt_each(item, entries) {
        const struct pt_entry *entry = *item;
        printf("%c %03" PRIo32 " %11" PRIu64 " %s", letters[entry->type], entry->mode, entry->size,
               pt_printable(arena, entry->path));
        if (entry->link)
            printf(" -> %s", pt_printable(arena, entry->link));
        printf("\n");
    }
}

/* Each as its line in the file list has it. */
static json_t *files_to_json(const pt_entries *entries)
{
    json_t *files = json_array();
    pt_each(entry, entries) {
        struct pt_entry plain = **entry;
        plain.records = (pt_records){ 0 };
        pt_auto(buffer) struct pt_buffer line = { 0 };
        pt_entry_write(&plain, &line);
        json_array_append_new(files, json_loadb(line.bytes, line.size, 0, NULL));
    }
    return files;
}

/* The manifest, less its frames and raw needs, and with what the trailer and the rules add. */
static json_t *subject_to_json(const struct pt_args *args, const struct subject *subject,
                               const struct pt_report *report)
{
    const struct pt_manifest *manifest = &subject->manifest;
    pt_auto(buffer) struct pt_buffer text = { 0 };
    pt_manifest_write(manifest, &text);
    json_t *json = json_loadb(text.bytes, text.size, 0, NULL);
    json_object_update(json, json_object_get(json, "policy"));
    json_object_del(json, "policy");
    json_object_del(json, "frames");
    json_object_del(json, "needs");

    const struct pt_signature *signature = &subject->trailer.signature;
    pt_auto(json) json_t *verdict = pt_report_to_json(report);
    json_object_update_missing_new(
        json,
        json_pack("{sn sn s[] sI so sO? so? so?}", "base", "target", "variables", "bundle_bytes",
                  (json_int_t)subject->trailer.bundle_size, "arch",
                  pt_json_text(manifest->needs.arch), "floor", json_object_get(verdict, "floor"),
                  "gpu", pt_gpu_stack_to_json(&manifest->needs.gpu), "signature",
                  pt_signature_present(signature)
                      ? json_pack("{so sb}", "key_id", pt_json_digest(&signature->key_id),
                                  "trusted", args->trusted != NULL)
                      : NULL));
    if (!subject->trailer.bundle_size)
        json_object_set_new(json, "bundle_bytes", json_null());
    if (subject->is_tree)
        json_object_set_new(json, "relocated_for", pt_json_text(subject->prefix));
    return json;
}

static void print_text(const struct pt_args *args, const struct subject *subject,
                       const struct pt_report *report)
{
    print_summary(args, subject);
    print_pack_options(args->arena, &subject->manifest);
    printf("\nFloor\n");
    pt_report_print_floor(report, stdout);
    print_packages(args->arena, &subject->manifest.packages);
}

static bool read_bundle(const struct pt_args *args, const char *path, struct subject *subject,
                        struct pt_error *err)
{
    pt_auto(bundle) struct pt_bundle *bundle =
        pt_bundle_open(args->arena, path, args->trusted, err);
    if (!bundle || (args->files && !pt_bundle_entries(bundle, &subject->entries, err)))
        return false;
    subject->manifest = bundle->manifest;
    subject->trailer = bundle->trailer;
    subject->prefix = bundle->manifest.header.placement.prefix;
    /* The output calls the bundle trusted, so all of it is checked, not only what is shown. */
    return !args->trusted || pt_bundle_verify(bundle, err);
}

static bool read_tree(const struct pt_args *args, const char *path, struct subject *subject,
                      struct pt_error *err)
{
    pt_auto(tree) struct pt_tree *tree = pt_tree_open(args->arena, path, args->trusted, err);
    if (!tree)
        return false;
    struct pt_state state;
    if (!pt_tree_read_state(tree, &state, err))
        return pt_wrap(err, "%s", path);
    *subject = (struct subject){ .is_tree = true,
                                 .manifest = tree->manifest,
                                 .trailer = tree->trailer,
                                 .prefix = state.current.prefix,
                                 .entries = tree->entries };
    return true;
}

bool pt_command_info(const struct pt_args *args, struct pt_error *err)
{
    if (args->sbom && args->files)
        return pt_fail(err, PT_USAGE, "--sbom lists packages, and cannot go with --files");
    const char *path = args->operands.items[0];
    struct subject subject = { 0 };
    if (!(pt_is_folder(path) ? read_tree(args, path, &subject, err)
                             : read_bundle(args, path, &subject, err)))
        return false;

    const struct pt_report *report = pt_report_new(args->arena, &subject.manifest, NULL);
    if (args->sbom || args->json) {
        pt_auto(json) json_t *json = args->sbom ? pt_sbom(args->arena, &subject.manifest)
                                                : subject_to_json(args, &subject, report);
        if (args->files)
            json_object_set_new(json, "files", files_to_json(&subject.entries));
        pt_json_print(json);
    } else if (args->files) {
        print_files(args->arena, &subject.entries);
    } else {
        print_text(args, &subject, report);
    }
    return true;
}
