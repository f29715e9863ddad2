#include "old_files.h"

#include <unistd.h>

#include "ptpack/bundle/patch.h"
#include "ptpack/bundle/reader.h"
#include "ptpack/relocate/render.h"
#include "ptpack/relocate/rewrite.h"
#include "ptpack/util/budget.h"
#include "ptpack/util/file.h"
#include "ptpack/util/interrupt.h"
#include "ptpack/util/log.h"
#include "ptpack/util/pool.h"

#define PATCHES_NAME "patches"
#define RELOCATED_NAME "relocated"

/* What to take from one bundle. */
struct step {
    const struct pt_chain_bundle *bundle;
    struct pt_table planned; /* hashes */
    struct pt_table whole;   /* from a path to its entry */
    size_t whole_count;
    PT_VEC(const struct pt_patch *) patches;
    int store;
    int patches_fd;
    struct pt_budget budget;
};

struct plan {
    struct pt_arena *arena;
    struct step *steps;
    size_t step_count;
    struct pt_table last_use; /* from a hash to the last step that needs it, or to the plan */
};

static const char *name_of(struct pt_arena *arena, const struct pt_entry *entry)
{
    return pt_strdup(arena, pt_digest_to_hex(&entry->sha256).text);
}

/* Follows the file back through its patches, as far as the chain goes. */
static void plan_file(struct plan *plan, const struct pt_entry *entry)
{
    const char *name = name_of(plan->arena, entry);
    pt_table_put(plan->arena, &plan->last_use, name, plan);
    for (size_t i = plan->step_count; i-- > 0;) {
        struct step *step = &plan->steps[i];
        const struct pt_chain_file *stored = pt_table_get(&step->bundle->stored, name);
        if (!stored)
            continue;
        if (pt_table_get(&step->planned, name))
            return;
        pt_table_put(plan->arena, &step->planned, name, stored);
        if (!stored->patch) {
            pt_table_put(plan->arena, &step->whole, stored->entry->path, stored->entry);
            step->whole_count++;
            return;
        }
        pt_push(plan->arena, &step->patches, stored->patch);
        name = name_of(plan->arena, stored->patch->source);
        const void *user = pt_table_get(&plan->last_use, name);
        if (!user || (user != plan && (const struct step *)user < step))
            pt_table_put(plan->arena, &plan->last_use, name, step);
    }
}

static int create_in_store(const struct step *step, const char *name, struct pt_error *err)
{
    int fd = openat(step->store, name, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        pt_error_set_errno(err, "creating a temporary file");
    return fd;
}

static bool is_in_store(const struct step *step, const struct pt_entry *entry)
{
    return faccessat(step->store, pt_digest_to_hex(&entry->sha256).text, F_OK, 0) == 0;
}

static bool apply_patch(void *context, size_t index, struct pt_error *err)
{
    struct step *step = context;
    const struct pt_patch *patch = step->patches.items[index];
    /* It is, if the file has come back to an earlier state. */
    if (is_in_store(step, patch->entry))
        return true;
    pt_auto(reservation) struct pt_reservation reservation =
        pt_budget_take(&step->budget, pt_patch_file_size(patch));
    (void)reservation; /* It lasts until it is dropped. */
    pt_auto(buffer) struct pt_buffer old = { 0 };
    if (!pt_load_if_packed(step->store, pt_digest_to_hex(&patch->source->sha256).text,
                           patch->source, pt_buffer_reserve(&old, patch->source->size)))
        return true;
    old.size = patch->source->size;
    pt_auto(fd) int out = create_in_store(step, pt_digest_to_hex(&patch->entry->sha256).text, err);
    return out >= 0 && pt_not_interrupted(err) &&
           pt_patch_file(patch, step->patches_fd, &old, out, err) && pt_close(&out, err);
}

static bool save_member(const struct step *step, struct pt_reader *reader,
                        const struct pt_entry *entry, struct pt_error *err)
{
    pt_auto(fd) int out = create_in_store(step, pt_digest_to_hex(&entry->sha256).text, err);
    if (out < 0)
        return false;
    /* The members of a bundle that was packed with --dest-prefix are relocated. */
    const struct pt_contents *contents = pt_reader_contents(reader);
    const struct pt_placement *placement = &contents->header.placement;
    const struct pt_entry *listed = pt_entries_find(&contents->entries, entry->path);
    if (!placement->prefix || !listed || !listed->records.count)
        return pt_reader_save(reader, out, err) && pt_close(&out, err);
    pt_auto(fd) int relocated = create_in_store(step, RELOCATED_NAME, err);
    return relocated >= 0 && pt_reader_save(reader, relocated, err) &&
           pt_rewrite(listed, relocated, placement, out, &pt_as_packed, err) && pt_close(&out, err);
}

static bool read_members(struct step *step, struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    pt_auto(bundle) struct pt_bundle *bundle = pt_bundle_open(work, step->bundle->path, NULL, err);
    if (!bundle)
        return false;
    pt_auto(reader) struct pt_reader *reader = pt_reader_open(work, bundle, -1, err);
    if (!reader)
        return false;
    if (pt_header_is_patched(&bundle->manifest.header) &&
        !pt_reader_save_patches(reader, step->patches_fd, err))
        return false;
    for (size_t left = step->whole_count; left > 0;) {
        struct archive_entry *member;
        if (!pt_not_interrupted(err) || !pt_reader_next(reader, &member, err))
            return false;
        if (!member)
            break; /* a delta whose base is not here */
        const struct pt_entry *entry = pt_table_get(&step->whole, archive_entry_pathname(member));
        if (!entry)
            continue;
        left--;
        if (!save_member(step, reader, entry, err))
            return false;
    }
    return true;
}

static bool take_step(struct step *step, struct pt_error *err)
{
    pt_auto(fd) int patches = create_in_store(step, PATCHES_NAME, err);
    if (patches < 0)
        return false;
    step->patches_fd = patches;
    if (read_members(step, err) && pt_parallel(step->patches.count, apply_patch, step, err))
        return true;
    if (err->status != PT_DAMAGED)
        return pt_wrap(err, "reading old files from %s", step->bundle->path);
    pt_warn("%s: %s", step->bundle->path, err->message);
    return true;
}

/* A file that changes every week would otherwise fill the disk with its history. */
static void remove_spent(const struct plan *plan, const struct step *step)
{
    pt_each(patch, &step->patches) {
        const struct pt_digest_hex name = pt_digest_to_hex(&(*patch)->source->sha256);
        if (pt_table_get(&plan->last_use, name.text) == step)
            unlinkat(step->store, name.text, 0);
    }
}

bool pt_fetch_old_files(const struct pt_chain *chain, const pt_entries *wanted, int store,
                        struct pt_error *err)
{
    pt_auto(arena) struct pt_arena *arena = pt_arena_new();
    struct plan plan = { .arena = arena,
                         .steps = pt_alloc(arena, chain->bundles.count * sizeof *plan.steps),
                         .step_count = chain->bundles.count };
    for (size_t i = 0; i < plan.step_count; i++)
        plan.steps[i] = (struct step){ .bundle = chain->bundles.items[i],
                                       .store = store,
                                       .budget = pt_budget_of(PT_PATCH_MEMORY) };
    pt_each(entry, wanted)
        plan_file(&plan, *entry);
    for (size_t i = 0; i < plan.step_count; i++) {
        if (plan.steps[i].planned.count && !take_step(&plan.steps[i], err))
            return false;
        remove_spent(&plan, &plan.steps[i]);
    }
    return true;
}
