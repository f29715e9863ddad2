/* Carries out the plan, on copies. */
#include <string.h>
#include <sys/stat.h>

#include "plan.h"
#include "ptpack/env/content.h"
#include "ptpack/util/file.h"
#include "ptpack/util/log.h"
#include "ptpack/util/pool.h"
#include "ptpack/util/process.h"

struct job {
    struct pt_relink *relink;
    const char *scratch;
    bool has_patchelf;
};

static bool changes_anything(struct pt_arena *arena, const struct pt_elf_edit *edit)
{
    return edit->max_search_length > 0 || edit->max_interpreter_length > 0 ||
           !pt_equal(edit->before->rpath.text, edit->after->rpath.text) ||
           !pt_equal(edit->before->runpath.text, edit->after->runpath.text) ||
           !pt_equal(pt_join(arena, &edit->before->needed, "\n"),
                     pt_join(arena, &edit->after->needed, "\n"));
}

static struct pt_record *add_record(struct pt_arena *arena, pt_records *records,
                                    enum pt_record_kind kind, const struct pt_elf_string *string,
                                    uint64_t max_length)
{
    struct pt_record *record = pt_append(arena, records);
    *record = (struct pt_record){
        .kind = kind, .offset = string->offset, .max_length = max_length, .packed = string->text
    };
    return record;
}

static pt_records make_records(struct pt_arena *arena, const char *prefix,
                               const struct pt_relinked *relinked, const struct pt_elf_facts *facts)
{
    pt_records records = { 0 };
    const struct pt_elf_edit *edit = &relinked->edit;
    if (edit->max_search_length > 0) {
        struct pt_record *record = add_record(arena, &records, PT_RECORD_SEARCH_PATH,
                                              pt_elf_search_path(facts), edit->max_search_length);
        const char *rest = record->packed, *mark = pt_format(arena, ":%s/", prefix);
        for (const char *at; relinked->names_prefix && (at = strstr(rest, mark));) {
            pt_push(arena, &record->parts, pt_memdup(arena, rest, (size_t)(at + 1 - rest)));
            rest = at + 1 + strlen(prefix);
        }
        pt_push(arena, &record->parts, rest);
    }
    if (edit->max_interpreter_length > 0) {
        struct pt_record *record = add_record(arena, &records, PT_RECORD_PADDED,
                                              &facts->interpreter, edit->max_interpreter_length);
        pt_push(arena, &record->parts, "");
        pt_push(arena, &record->parts, pt_format(arena, "/%s", relinked->interpreter_place));
    }
    pt_records_sort(&records);
    return records;
}

/* conda's padded strings are still in the copy, so its word on the source holds for that too. */
static bool adopt_copy(struct pt_arena *arena, struct pt_file *file, const char *copy,
                       struct pt_error *err)
{
    if (file->claims && !pt_file_hash(file, err))
        return false;
    const struct pt_claim *claim = file->claims ? pt_file_vouched(file) : NULL;
    struct stat status;
    if (stat(copy, &status) < 0)
        return pt_fail_errno(err, "reading %s", copy);
    file->copy = copy;
    file->content = NULL;
    file->entry.size = (uint64_t)status.st_size;
    file->hashed = false;
    file->claims = NULL;
    if (!claim)
        return true;
    if (!pt_file_hash(file, err))
        return false;
    struct pt_claim *renewed = pt_new(arena, struct pt_claim);
    *renewed = *claim;
    renewed->sha256_in_prefix = file->entry.sha256;
    renewed->next = NULL;
    file->claims = renewed;
    return true;
}

static bool apply_one(void *context, size_t index, struct pt_error *err)
{
    const struct job *job = context;
    struct pt_arena *arena = job->relink->arena;
    struct pt_relinked *relinked = job->relink->files.items[index];
    struct pt_file *file = relinked->file;
    if (relinked->padding_is_optional && !job->has_patchelf)
        relinked->edit.max_search_length = 0;
    if (!changes_anything(arena, &relinked->edit))
        return true;
    pt_auto(fd) int source = pt_file_open(file, err);
    if (source < 0)
        return false;
    const char *copy = pt_format(arena, "%s/relinked-%zu", job->scratch, index);
    struct pt_elf_facts *facts = pt_elf_edit_copy(arena, &relinked->edit, source, copy, err);
    if (!facts)
        return pt_wrap(err, "changing where %s looks for its libraries", file->entry.path);
    if (!pt_file_check_unchanged(file, source, err) || !adopt_copy(arena, file, copy, err))
        return false;
    file->elf_as_shipped = facts;
    file->entry.records = make_records(arena, job->relink->env->prefix, relinked, facts);
    return true;
}

static void list_vendored(const struct pt_relink *relink)
{
    struct pt_arena *arena = relink->arena;
    if (relink->vendored.count > 0)
        pt_say("Libraries that travel with the env:");
    pt_each(library, &relink->vendored)
        pt_say("  %8s  %s", pt_human_size(arena, (*library)->file->entry.size),
               (*library)->laptop_path);
    if (!relink->glibc)
        return;
    uint64_t size = 0;
    pt_each(file, &relink->env->files) {
        if ((*file)->root == relink->glibc && pt_entry_has_content(&(*file)->entry))
            size += (*file)->entry.size;
    }
    pt_say("  %8s  glibc from %s, with its loader, locales and iconv modules",
           pt_human_size(arena, size), relink->glibc->source);
}

bool pt_relink_apply(struct pt_relink *relink, const char *scratch, struct pt_error *err)
{
    struct job job = { .relink = relink,
                       .scratch = scratch,
                       .has_patchelf = pt_find_tool(relink->arena, "patchelf") };
    if (!pt_parallel(relink->files.count, apply_one, &job, err))
        return false;
    list_vendored(relink);
    return true;
}
