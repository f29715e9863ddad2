#include "ptpack/elf/edit.h"

#include <string.h>
#include <unistd.h>

#include "alignment.h"
#include "compare.h"
#include "ptpack/elf/read.h"
#include "ptpack/util/file.h"
#include "ptpack/util/process.h"
#include "ptpack/util/tools.h"

enum {
    LARGEST_ARM_PAGE = 65536,
};

/* A name in the dynamic string table that is to become another. */
struct change {
    const char *old_text; /* NULL if there was none */
    const char *new_text;
    uint64_t max_length;
    uint64_t index;       /* of the old text, in the table */
    size_t unshared_size; /* its first bytes, with the NUL, that no other name uses */
    bool in_place;
};

struct editor {
    struct pt_arena *arena;
    const struct pt_elf_edit *edit;
    const struct pt_elf_image *original;
    const char *copy;
    PT_VEC(struct change) changes;
    bool search_path_moves;
    bool ran_patchelf;
};

const struct pt_elf_string *pt_elf_search_path(const struct pt_elf_facts *facts)
{
    return facts->runpath.text ? &facts->runpath : &facts->rpath;
}

static uint64_t table_offset(const struct pt_elf_image *image)
{
    return (uint64_t)(image->strings - image->bytes);
}

/* If the name at `index` starts within the old text, the bytes from there on must stay. */
static void exclude_shared_tail(struct change *change, uint64_t index)
{
    if (index >= change->index && index - change->index < strlen(change->old_text))
        change->unshared_size = PT_MIN(change->unshared_size, index - change->index);
}

/* Linkers store a name that ends another only once: the symbol `lib` lies within "/opt/lib". */
static void find_unshared_size(const struct pt_elf_image *image, struct change *change)
{
    bool is_a_tail = change->index == 0 || image->strings[change->index - 1] != '\0';
    change->unshared_size = is_a_tail ? 0 : strlen(change->old_text) + 1;
    pt_each(tag, &image->tags) {
        bool names_other = tag->d_tag == DT_SONAME || tag->d_tag == DT_AUXILIARY ||
                           tag->d_tag == DT_FILTER ||
                           (tag->d_tag == DT_NEEDED && tag->d_un.d_val != change->index);
        if (names_other)
            exclude_shared_tail(change, tag->d_un.d_val);
    }
    pt_each(version, &image->versions)
        exclude_shared_tail(change, (uint64_t)(version->name - image->strings));
    GElf_Sym symbol;
    for (size_t i = 0; i < image->symbol_count && gelf_getsym(image->symbols, (int)i, &symbol); i++)
        exclude_shared_tail(change, symbol.st_name);
}

static struct change *add_change(struct editor *editor, struct change change)
{
    change.max_length = PT_MAX(change.max_length, strlen(change.new_text));
    if (change.old_text)
        find_unshared_size(editor->original, &change);
    change.in_place = change.max_length < change.unshared_size;
    pt_push(editor->arena, &editor->changes, change);
    return &editor->changes.items[editor->changes.count - 1];
}

static bool suggest_another_patchelf(struct pt_error *err)
{
    return pt_hint(err, "Put another patchelf first in PATH (conda install -c conda-forge "
                        "patchelf=0.17.2), or leave the file out with --exclude.");
}

/* NULL ends the options. One request a run: patchelf drops or garbles some that come together. */
static bool run_patchelf(struct editor *editor, const char *const *options, struct pt_error *err)
{
    const char *program = pt_find_needed_tool(editor->arena, &pt_patchelf);
    if (!program) {
        pt_error_set(err, PT_FAILED, "that takes patchelf, which is not in PATH");
        return pt_hint_install(err, &pt_patchelf);
    }
    pt_strings argv = { 0 };
    pt_push(editor->arena, &argv, program);
    /* A patchelf may have been built to assume this machine's pages. */
    if (editor->original->header.e_machine == EM_AARCH64) {
        pt_push(editor->arena, &argv, "--page-size");
        pt_push(editor->arena, &argv, pt_format(editor->arena, "%d", LARGEST_ARM_PAGE));
    }
    for (const char *const *option = options; *option; option++)
        pt_push(editor->arena, &argv, *option);
    pt_push(editor->arena, &argv, editor->copy);
    pt_push(editor->arena, &argv, NULL);
    editor->ran_patchelf = true;
    if (!pt_run_tool(argv.items, err))
        return suggest_another_patchelf(err);
    return pt_elf_mend_alignment(editor->original, editor->copy, err);
}

static const char *placeholder(struct pt_arena *arena, size_t length)
{
    return memset(pt_alloc(arena, length + 1), '/', length);
}

static bool rename_libraries(struct editor *editor, struct pt_error *err)
{
    const struct pt_elf_facts *before = editor->edit->before;
    const pt_strings *after = &editor->edit->after->needed;
    for (size_t i = 0; i < before->needed.count; i++) {
        struct change change = {
            .old_text = before->needed.items[i],
            .new_text = after->items[after->count - before->needed.count + i],
            .index = before->needed_offsets.items[i] - table_offset(editor->original),
        };
        if (pt_equal(change.old_text, change.new_text))
            continue;
        if (add_change(editor, change)->in_place)
            continue;
        const char *options[] = { "--replace-needed", change.old_text, change.new_text, NULL };
        if (!run_patchelf(editor, options, err))
            return false;
    }
    return true;
}

static bool add_libraries(struct editor *editor, struct pt_error *err)
{
    const pt_strings *after = &editor->edit->after->needed;
    pt_strings options = { 0 };
    for (size_t i = 0; i < after->count - editor->edit->before->needed.count; i++) {
        pt_push(editor->arena, &options, "--add-needed");
        pt_push(editor->arena, &options, after->items[i]);
    }
    if (options.count == 0)
        return true;
    pt_push(editor->arena, &options, NULL);
    return run_patchelf(editor, options.items, err);
}

static bool reserve_search_path(struct editor *editor, struct pt_error *err)
{
    const struct pt_elf_edit *edit = editor->edit;
    const struct pt_elf_string *was = pt_elf_search_path(edit->before);
    const char *wanted = pt_elf_search_path(edit->after)->text;
    bool same_kind = !edit->before->runpath.text == !edit->after->runpath.text;
    if (!wanted || (pt_equal(was->text, wanted) && same_kind && edit->max_search_length == 0))
        return true;
    struct change *change = add_change(
        editor, (struct change){ .old_text = was->text,
                                 .new_text = wanted,
                                 .max_length = edit->max_search_length,
                                 .index = was->offset - table_offset(editor->original) });
    change->in_place &= same_kind;
    if (change->in_place)
        return true;
    editor->search_path_moves = true;
    /* Given a string no longer than the old one, patchelf would write over a shared tail. */
    size_t length = PT_MAX(change->max_length, was->text ? strlen(was->text) + 1 : 1);
    const char *text = placeholder(editor->arena, length);
    const char *as_runpath[] = { "--set-rpath", text, NULL };
    const char *as_rpath[] = { "--force-rpath", "--set-rpath", text, NULL };
    return run_patchelf(editor, edit->after->runpath.text ? as_runpath : as_rpath, err);
}

static bool reserve_interpreter(struct editor *editor, struct pt_error *err)
{
    const GElf_Phdr *segment = pt_elf_segment(editor->original, PT_INTERP);
    uint64_t max_length = editor->edit->max_interpreter_length;
    if (max_length == 0 || (segment && segment->p_filesz > max_length))
        return true;
    const char *options[] = { "--set-interpreter", placeholder(editor->arena, max_length), NULL };
    return run_patchelf(editor, options, err);
}

static bool write_padded(const struct editor *editor, int fd, uint64_t offset, const char *text,
                         size_t size, struct pt_error *err)
{
    char *padded = pt_alloc(editor->arena, size);
    memcpy(padded, text, strnlen(text, size));
    return pt_write_at(fd, padded, size, offset, err);
}

/*
 * Erases or replaces the old text, which names the laptop. It is first written again whole,
 * because patchelf may have erased the tail that other names share.
 */
static bool write_change(const struct editor *editor, int fd, uint64_t table,
                         const struct change *change, struct pt_error *err)
{
    if (!change->old_text)
        return true;
    uint64_t offset = table + change->index;
    if (!pt_write_at(fd, change->old_text, strlen(change->old_text), offset, err))
        return false;
    const char *text = change->in_place ? change->new_text : "";
    return write_padded(editor, fd, offset, text, change->unshared_size, err);
}

static bool write_search_path(const struct editor *editor, int fd, const struct pt_elf_facts *facts,
                              struct pt_error *err)
{
    const struct pt_elf_string *reserved = pt_elf_search_path(facts);
    const char *wanted = pt_elf_search_path(editor->edit->after)->text;
    if (!reserved->text ||
        strlen(reserved->text) < PT_MAX(editor->edit->max_search_length, strlen(wanted)))
        return pt_fail(err, PT_FAILED, "it has no room for the search path");
    return write_padded(editor, fd, reserved->offset, wanted, strlen(reserved->text), err);
}

static bool write_interpreter(const struct editor *editor, int fd, const struct pt_elf_image *image,
                              struct pt_error *err)
{
    const GElf_Phdr *reserved = pt_elf_segment(image, PT_INTERP);
    if (!reserved || reserved->p_filesz <= editor->edit->max_interpreter_length)
        return pt_fail(err, PT_FAILED, "it has no room for the interpreter");
    return write_padded(editor, fd, reserved->p_offset, editor->edit->after->interpreter.text,
                        reserved->p_filesz, err);
}

static bool write_strings(const struct editor *editor, int fd, struct pt_error *err)
{
    const struct pt_elf_facts *facts = pt_elf_read_outline(editor->arena, fd);
    if (facts && facts->defect)
        return pt_fail(err, PT_FAILED, "%s", facts->defect);
    if (!facts || !facts->is_dynamic)
        return pt_fail(err, PT_FAILED, "it is no dynamic ELF file");
    pt_auto(elf_image) struct pt_elf_image *image = pt_elf_image_open(fd);
    pt_each(change, &editor->changes) {
        if (!write_change(editor, fd, table_offset(image), change, err))
            return false;
    }
    if (editor->search_path_moves && !write_search_path(editor, fd, facts, err))
        return false;
    if (editor->edit->max_interpreter_length > 0 && !write_interpreter(editor, fd, image, err))
        return false;
    return true;
}

static bool has_same_needs(struct pt_arena *arena, const struct pt_elf_facts *facts,
                           const struct pt_elf_facts *wanted)
{
    if (!pt_equal(pt_join(arena, &facts->needed, "\n"), pt_join(arena, &wanted->needed, "\n")) ||
        !pt_equal(facts->soname, wanted->soname) ||
        facts->needed_versions.count != wanted->needed_versions.count)
        return false;
    for (size_t i = 0; i < facts->needed_versions.count; i++) {
        const struct pt_version_need *a = &facts->needed_versions.items[i];
        const struct pt_version_need *b = &wanted->needed_versions.items[i];
        if (!pt_equal(a->library, b->library) || !pt_equal(a->version, b->version))
            return false;
    }
    return true;
}

/* The verdict on page sizes was given for the original. */
static bool suits_same_pages(const struct editor *editor, const struct pt_elf_gates *copy)
{
    const struct pt_elf_gates *original = &editor->edit->before->gates;
    const uint64_t page = LARGEST_ARM_PAGE;
    return editor->original->header.e_machine != EM_AARCH64 ||
           (copy->largest_page >= PT_MIN(original->largest_page, page) &&
            copy->alignment >= PT_MIN(original->alignment, page));
}

static bool check_copy(const struct editor *editor, int fd, const struct pt_elf_facts *facts,
                       struct pt_error *err)
{
    const struct pt_elf_facts *wanted = editor->edit->after;
    pt_auto(elf_image) struct pt_elf_image *image = pt_elf_image_open(fd);
    if (!pt_elf_compare(editor->original, image, err))
        return false;
    if (!suits_same_pages(editor, &facts->gates))
        return pt_fail(err, PT_FAILED, "it is aligned for smaller pages than the original");
    if (!pt_equal(pt_elf_search_path(facts)->text, pt_elf_search_path(wanted)->text) ||
        !facts->runpath.text != !wanted->runpath.text ||
        !pt_equal(facts->interpreter.text, wanted->interpreter.text))
        return pt_fail(err, PT_FAILED, "its search path or interpreter is not the one asked for");
    return has_same_needs(editor->arena, facts, wanted) ||
           pt_fail(err, PT_FAILED, "it needs other libraries or versions than it should");
}

static bool copy_file(int source, const char *path, struct pt_error *err)
{
    pt_auto(fd) int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0 || lseek(source, 0, SEEK_SET) < 0)
        return pt_fail_errno(err, "creating %s", path);
    return (pt_copy(source, fd, err) && pt_close(&fd, err)) || pt_wrap(err, "writing %s", path);
}

static bool finish_copy(const struct editor *editor, struct pt_elf_facts **facts,
                        struct pt_error *err)
{
    pt_auto(fd) int fd = open(editor->copy, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return pt_fail_errno(err, "opening %s", editor->copy);
    if (write_strings(editor, fd, err)) {
        *facts = pt_elf_read(editor->arena, fd);
        if (check_copy(editor, fd, *facts, err))
            return pt_close(&fd, err);
    }
    if (!editor->ran_patchelf || err->errnum != 0)
        return false;
    pt_error_prepend(err, "patchelf made a broken copy");
    return suggest_another_patchelf(err);
}

struct pt_elf_facts *pt_elf_edit_copy(struct pt_arena *arena, const struct pt_elf_edit *edit,
                                      int source, const char *copy, struct pt_error *err)
{
    pt_auto(elf_image) struct pt_elf_image *original = pt_elf_image_open(source);
    if (!original || original->defect || !original->strings) {
        pt_error_set(err, PT_FAILED, "it is not a sound dynamic ELF file");
        return NULL;
    }
    struct editor editor = { .arena = arena, .edit = edit, .original = original, .copy = copy };
    if (!copy_file(source, copy, err))
        return NULL;
    /* patchelf makes space for what does not fit; the final strings are ours to write. */
    if (!rename_libraries(&editor, err) || !add_libraries(&editor, err))
        return NULL;
    if (!reserve_search_path(&editor, err) || !reserve_interpreter(&editor, err))
        return NULL;
    struct pt_elf_facts *facts = NULL;
    return finish_copy(&editor, &facts, err) ? facts : NULL;
}
