/* libFuzzer targets for the parsers that read untrusted bytes. FUZZ_TARGET names the one to run. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <zstd.h>

#include "ptpack/bundle/patch.h"
#include "ptpack/bundle/reader.h"
#include "ptpack/bundle/trailer.h"
#include "ptpack/elf/fatbin.h"
#include "ptpack/elf/read.h"
#include "ptpack/format/trace.h"
#include "ptpack/platform/queries.h"
#include "ptpack/relocate/leftover.h"
#include "ptpack/relocate/plan.h"
#include "ptpack/relocate/prefix.h"
#include "ptpack/relocate/render.h"
#include "ptpack/relocate/rewrite.h"
#include "ptpack/relocate/shebang.h"
#include "ptpack/report/report.h"
#include "ptpack/system/loader_cache.h"
#include "ptpack/target/flags.h"
#include "ptpack/target/profile.h"
#include "ptpack/util/file.h"
#include "ptpack/util/pool.h"
#include "src/activation/shell_reader.h"
#include "src/elf/fatbin_parsers.h"
#include "src/env/conda_record.h"
#include "src/pack/conda_rows.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct pt_error err;

static int as_file(const char *bytes, size_t size)
{
    int fd = memfd_create("input", 0);
    if (fd < 0 || !pt_write_at(fd, bytes, size, 0, &err))
        abort();
    return fd;
}

static void fuzz_trailer(struct pt_arena *arena, const char *bytes, size_t size)
{
    uint8_t *trailer = pt_alloc(arena, PT_TRAILER_SIZE);
    memcpy(trailer, bytes, PT_MIN(size, PT_TRAILER_SIZE));
    /* No mutation would ever get past the checksum. */
    const struct pt_digest checksum = pt_sha256(trailer, PT_TRAILER_SIZE - sizeof checksum);
    memcpy(trailer + PT_TRAILER_SIZE - sizeof checksum, &checksum, sizeof checksum);
    struct pt_trailer decoded;
    if (pt_trailer_decode(trailer, NULL, &decoded, &err) && !pt_trailer_has_magic(trailer))
        abort();
}

static bool hash_piece(const struct pt_piece *piece, struct pt_error *failure)
{
    (void)failure;
    pt_sha256(piece->bytes, piece->size);
    return true;
}

static void append_frame(struct pt_buffer *stream, const char *plain, size_t size)
{
    size_t bound = ZSTD_compressBound(size);
    stream->size += ZSTD_compress(pt_buffer_reserve(stream, bound), bound, plain, size, 1);
}

/* Few mutations of a frame survive its checksum, so an input that is plain tar is framed here. */
static void fuzz_pipe(struct pt_arena *arena, const char *bytes, size_t size)
{
    const size_t header_size = 1024;
    pt_auto(buffer) struct pt_buffer stream = { 0 };
    if (size > header_size && *bytes == '.') {
        append_frame(&stream, bytes, header_size);
        append_frame(&stream, bytes + header_size, size - header_size);
        pt_trailer_encode(&(struct pt_trailer){ 0 }, NULL,
                          (uint8_t *)pt_buffer_reserve(&stream, PT_TRAILER_SIZE), &err);
        stream.size += PT_TRAILER_SIZE;
    } else {
        pt_buffer_append(&stream, bytes, size);
    }
    pt_set_threads(1);
    pt_auto(fd) int fd = as_file(stream.bytes, stream.size);
    pt_auto(reader) struct pt_reader *reader = pt_reader_open(arena, NULL, fd, &err);
    if (reader && pt_header_is_patched(&pt_reader_contents(reader)->header)) {
        pt_auto(fd) int patches = as_file("", 0);
        if (!pt_reader_save_patches(reader, patches, &err))
            return;
    }
    struct archive_entry *member;
    while (reader && pt_reader_next(reader, &member, &err)) {
        if (!member) {
            pt_reader_finish(reader, NULL, &err);
            return;
        }
        if (!pt_reader_deliver(reader, (struct pt_piece){ .deliver = hash_piece }, &err))
            return;
    }
}

static void check_round_trip(const struct pt_patch_input *input)
{
    const struct pt_buffer old = { .bytes = (char *)input->bytes, .size = input->old_size };
    pt_auto(buffer) struct pt_buffer patch = { 0 };
    pt_auto(buffer) struct pt_buffer result = { 0 };
    if (!pt_patch_make(input, 1, ZSTD_compressBound(input->new_size), &patch, &err) ||
        !pt_patch_apply(&old, &patch, input->new_size, &result, &err) ||
        result.size != input->new_size ||
        memcmp(result.bytes, input->bytes + input->old_size, result.size) != 0)
        abort();
}

/* The input is a table, a NUL, and the patches. Each is tried on the table's text as old bytes. */
static void fuzz_patch(struct pt_arena *arena, const char *bytes, size_t size)
{
    check_round_trip(&(struct pt_patch_input){ bytes, size / 3, size - size / 3 });
    const char *end = memchr(bytes, '\0', size);
    pt_patch_table table;
    if (!end || !pt_patch_table_read(arena, bytes, (size_t)(end - bytes), &table, &err))
        return;
    const struct pt_buffer old = { .bytes = (char *)bytes, .size = (size_t)(end - bytes) };
    const size_t patches_size = size - old.size - 1;
    pt_entries entries = { 0 };
    pt_each(patch, &table) {
        struct pt_entry *entry = pt_new(arena, struct pt_entry);
        *entry = (struct pt_entry){ .path = patch->path, .size = PT_MIB };
        pt_push(arena, &entries, entry);
    }
    if (pt_patch_table_size(&table) > patches_size ||
        !pt_patch_table_resolve(&table, &entries, &entries, &err))
        return;
    pt_auto(fd) int patches = as_file(end + 1, patches_size);
    pt_each(patch, &table)
        /* No bytes have the hash of all zeros that the entries claim. */
        if (pt_patch_file(patch, patches, &old, -1, &err) || err.status != PT_DAMAGED)
            abort();
}

/* What is read is then judged and reported, as `check` would. */
static void fuzz_manifest(struct pt_arena *arena, const char *bytes, size_t size)
{
    struct pt_manifest manifest;
    if (!pt_manifest_read(arena, bytes, size, &manifest, &err))
        return;
    struct pt_target_flags flags = { .target = "centos7", .driver = "470.42.01" };
    pt_push(arena, &flags.gpus, "v100");
    struct pt_target *targets[] = { NULL, manifest.target };
    if (!pt_target_choose(arena, &flags, NULL, &targets[0], &err))
        abort();
    for (size_t i = 0; i < PT_COUNT(targets); i++) {
        const struct pt_report *report = pt_report_new(arena, &manifest, targets[i]);
        pt_report_print(report, PT_REPORT_FULL, stdout);
        json_decref(pt_report_to_json(report));
    }
}

static void fuzz_records(struct pt_arena *arena, const char *bytes, size_t size)
{
    pt_entries entries;
    struct pt_placement placement = { .prefix = "/a new/prefix" };
    if (!pt_entries_read(arena, bytes, size, &entries, &err))
        return;
    if (!pt_placement_add_map(arena, &placement, "/opt=/cluster/modules", &err))
        abort();
    pt_placement_check(&placement, false, &entries, &err);
    pt_each(entry, &entries) {
        if ((*entry)->type == PT_ENTRY_SYMLINK)
            pt_relocated_link(arena, *entry, &placement);
        if ((*entry)->type != PT_ENTRY_FILE)
            continue;
        pt_relocated_size(*entry, &placement);
        pt_auto(fd) int in = as_file(bytes, PT_MIN(size, (*entry)->size));
        pt_rewrite(*entry, in, &(struct pt_placement){ 0 }, -1, &placement, &err);
    }
}

static void fuzz_conda(struct pt_arena *arena, const char *bytes, size_t size)
{
    const char *text = pt_memdup(arena, bytes, size);
    struct pt_conda_record record = { 0 };
    if (pt_conda_record_parse(arena, text, &record, &err) && !record.package.name)
        abort();
    pt_conda_rows_find(arena, text);
}

/* Whatever is planned for a script, or any other file, must be readable and must invert. */
static void fuzz_shebang(struct pt_arena *arena, const char *bytes, size_t size)
{
    static const struct pt_placement placements[] = { { .prefix = "/new" },
                                                      { .prefix = "/a néw/prefix" } };
    struct pt_matcher matcher = { 0 };
    pt_matcher_add(arena, &matcher, "/home/me/env", "");
    pt_matcher_add(arena, &matcher, "/home/研究/env", "roots/研究");
    struct pt_record unbound;
    pt_shebang_plan_unbound(arena, pt_matcher_above(&matcher, "/home/me/env"),
                            pt_memdup(arena, bytes, size), &unbound);

    pt_auto(fd) int in = as_file(bytes, size);
    struct pt_file_search search;
    pt_records records = { 0 };
    enum pt_leftover leftover;
    if (!pt_search_file(arena, &matcher, "file", in, size, &search, &err) ||
        (search.is_text && !pt_plan_text(arena, &search, size % 2 ? "" : NULL, &records, &err)) ||
        !pt_find_leftover(&search, size % 2 ? "a.rdb" : "a.rds", &records, &leftover, &err))
        abort();
    struct pt_entry entry = { .path = "script", .size = size, .sha256 = search.sha256 };
    pt_auto(json) json_t *json = pt_records_to_json(&records);
    if (!pt_records_from_json(arena, json, size, &entry.records, &err))
        abort();
    for (size_t i = 0; i < PT_COUNT(placements); i++) {
        pt_auto(fd) int out = as_file("", 0);
        if (!pt_rewrite(&entry, in, &pt_as_packed, out, &placements[i], &err) ||
            !pt_rewrite(&entry, out, &placements[i], -1, &pt_as_packed, &err))
            abort();
    }
}

static void fuzz_profile(struct pt_arena *arena, const char *bytes, size_t size)
{
    const struct pt_target *target = pt_profile_parse(arena, bytes, size, &err);
    if (!target)
        return;
    pt_target_has_version(target, "libc.so.6", "GLIBC_2.27");
    pt_target_has_symbol(target, "libc.so.6", "getrandom", NULL);
    json_decref(pt_target_to_json(target));
}

/* What was read must read again once it is written. */
static void fuzz_trace(struct pt_arena *arena, const char *bytes, size_t size)
{
    const struct pt_trace *trace = pt_trace_parse(arena, bytes, size, &err);
    if (!trace)
        return;
    pt_auto(buffer) struct pt_buffer text = { 0 };
    pt_trace_format(trace, &text);
    if (!pt_trace_parse(arena, text.bytes, text.size, &err))
        abort();
}

static void fuzz_hook(struct pt_arena *arena, const char *bytes, size_t size)
{
    struct pt_shell shell = { .arena = arena, .watched = "LD_LIBRARY_PATH" };
    pt_shell_read(&shell, NULL, "/env/hook.sh", pt_memdup(arena, bytes, size));
}

static void ignore_export(void *context, const char *name, const char *version, bool is_default)
{
    *(size_t *)context += strlen(name) + (version ? strlen(version) : 0) + is_default;
}

static void fuzz_elf(struct pt_arena *arena, const char *bytes, size_t size)
{
    pt_auto(fd) int fd = as_file(bytes, size);
    size_t total = 0;
    pt_elf_read(arena, fd);
    pt_elf_each_export(fd, ignore_export, &total);
    pt_fatbin_read(arena, fd, &(struct pt_gpu_code){ 0 }, &(struct pt_kpack_reference){ 0 },
                   &(struct pt_error){ 0 });
    pt_loader_cache_parse(arena, bytes, size, "x86_64");
}

static void fuzz_gpu(struct pt_arena *arena, const char *bytes, size_t size)
{
    const struct pt_span section = { .bytes = bytes, .size = size };
    pt_fatbin_parse_cuda(arena, &section, &(struct pt_gpu_code){ 0 });
    pt_fatbin_parse_hip(arena, &section, &(struct pt_gpu_code){ 0 });
    pt_fatbin_parse_kpack_reference(arena, &section);
}

static const struct {
    const char *name;
    void (*run)(struct pt_arena *arena, const char *bytes, size_t size);
} targets[] = {
    { "trailer", fuzz_trailer }, { "pipe", fuzz_pipe },       { "manifest", fuzz_manifest },
    { "records", fuzz_records }, { "profile", fuzz_profile }, { "elf", fuzz_elf },
    { "gpu", fuzz_gpu },         { "conda", fuzz_conda },     { "shebang", fuzz_shebang },
    { "trace", fuzz_trace },     { "hook", fuzz_hook },       { "patch", fuzz_patch },
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < PT_COUNT(targets); i++) {
        if (pt_equal(getenv("FUZZ_TARGET"), targets[i].name)) {
            pt_auto(arena) struct pt_arena *arena = pt_arena_new();
            targets[i].run(arena, (const char *)data, size);
            return 0;
        }
    }
    abort();
}
