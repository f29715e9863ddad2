#include "../helpers/unit.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ptpack/elf/read.h"
#include "ptpack/elf/symbols.h"
#include "ptpack/util/file.h"

static struct pt_buffer bytes_of(const char *soname)
{
    void *library = dlopen(soname, RTLD_NOW);
    char folder[4096];
    assert_int_equal(dlinfo(library, RTLD_DI_ORIGIN, folder), 0);
    dlclose(library);
    pt_auto(fd) int dir = open(folder, O_RDONLY | O_DIRECTORY);
    struct pt_buffer bytes = { 0 };
    struct pt_error err;
    assert_true(pt_read_file(dir, soname, 64 * PT_MIB, &bytes, &err));
    return bytes;
}

static int file_holding(const char *bytes, size_t size)
{
    int fd = memfd_create("elf", 0);
    assert_int_equal(write(fd, bytes, size), size);
    return fd;
}

static void other_files_are_not_elf(void **state)
{
    pt_auto(fd) int script = file_holding("INPUT(-lc)\n", 11);
    pt_auto(fd) int stump = file_holding(ELFMAG, SELFMAG - 1);
    assert_null(pt_elf_read(*state, script));
    assert_null(pt_elf_read(*state, stump));
}

static void strings_lie_at_their_offsets(void **state)
{
    pt_auto(buffer) struct pt_buffer bytes = bytes_of("libc.so.6");
    pt_auto(fd) int fd = file_holding(bytes.bytes, bytes.size);
    const struct pt_elf_facts *facts = pt_elf_read(*state, fd);
    assert_string_equal(facts->soname, "libc.so.6");
    assert_string_equal(bytes.bytes + facts->interpreter.offset, facts->interpreter.text);
    assert_string_equal(bytes.bytes + facts->needed_offsets.items[0], facts->needed.items[0]);
    assert_true(pt_strings_contain(&facts->defined_versions, "GLIBC_2.17"));
    assert_false(pt_strings_contain(&facts->defined_versions, "libc.so.6"));
    assert_non_null(facts->minimum_kernel);
}

struct lookups {
    const struct pt_elf_image *image;
    size_t count;
};

static void look_up(void *context, const char *name, const char *version, bool is_default)
{
    (void)is_default;
    struct lookups *lookups = context;
    struct pt_elf_query query = pt_elf_query_for(name, version);
    assert_true(pt_elf_defines(lookups->image, &query, NULL));
    query.version = "NO_SUCH_VERSION";
    assert_int_equal(pt_elf_defines(lookups->image, &query, NULL), !version);
    lookups->count++;
}

static void the_hash_table_finds_each_export_under_its_version(void **state)
{
    (void)state;
    pt_auto(buffer) struct pt_buffer bytes = bytes_of("libc.so.6");
    pt_auto(fd) int fd = file_holding(bytes.bytes, bytes.size);
    pt_auto(elf_image) struct pt_elf_image *image = pt_elf_image_open(fd);
    struct lookups lookups = { image, 0 };
    assert_true(pt_elf_each_export(fd, look_up, &lookups));
    assert_true(lookups.count > 2000);

    const char *oldest;
    struct pt_elf_query query = pt_elf_query_for("sched_getaffinity", NULL);
    assert_true(pt_elf_defines(image, &query, &oldest));
    assert_true(pt_equal(oldest, "GLIBC_2.3.3") || pt_equal(oldest, "GLIBC_2.17"));
    query = pt_elf_query_for("no_such_symbol", NULL);
    assert_false(pt_elf_defines(image, &query, NULL));
}

static void a_file_cut_anywhere_is_noticed(void **state)
{
    pt_auto(buffer) struct pt_buffer bytes = bytes_of("libz.so.1");
    pt_auto(fd) int fd = file_holding(bytes.bytes, bytes.size);
    for (size_t size = bytes.size - 1; size >= SELFMAG; size -= size > 1024 ? 251 : 1) {
        assert_int_equal(ftruncate(fd, (off_t)size), 0);
        const struct pt_elf_facts *facts = pt_elf_read(*state, fd);
        assert_true(facts->defect || facts->gates.lacks_tail);
    }
}

static void damage(struct pt_buffer *bytes, const GElf_Phdr *dynamic, uint64_t *seed)
{
    const size_t tables_size = 8192;
    for (size_t left = 1 + unit_random(seed, 24); left; left--) {
        size_t at = unit_random(seed, 4) ? SELFMAG + unit_random(seed, tables_size)
                                         : dynamic->p_offset + unit_random(seed, dynamic->p_filesz);
        bytes->bytes[at] = (char)(unit_random(seed, 2) ? 0xff : unit_random(seed, 256));
    }
}

static void damaged_tables_give_facts_or_a_defect(void **state)
{
    (void)state;
    pt_auto(buffer) struct pt_buffer bytes = bytes_of("libz.so.1");
    pt_auto(fd) int whole = file_holding(bytes.bytes, bytes.size);
    pt_auto(elf_image) struct pt_elf_image *original = pt_elf_image_open(whole);
    const size_t rounds = 2000;
    uint64_t seed = 1;
    size_t defects = 0;
    for (size_t round = 0; round < rounds; round++) {
        memcpy(bytes.bytes, original->bytes, bytes.size);
        damage(&bytes, pt_elf_segment(original, PT_DYNAMIC), &seed);
        pt_auto(arena) struct pt_arena *arena = pt_arena_new();
        pt_auto(fd) int fd = file_holding(bytes.bytes, bytes.size);
        pt_auto(elf_image) struct pt_elf_image *image = pt_elf_image_open(fd);
        struct pt_elf_query query = pt_elf_query_for("inflate", NULL);
        const char *oldest;
        bool is_found = pt_elf_defines(image, &query, &oldest);
        assert_false(is_found && image->defect);
        defects += pt_elf_read(arena, fd)->defect != NULL;
    }
    assert_in_range(defects, 1, rounds - 1);
}

static void a_file_that_is_cut_short_while_mapped_gives_an_error(void **state)
{
    (void)state;
    pt_auto(buffer) struct pt_buffer bytes = bytes_of("libc.so.6");
    pt_auto(fd) int fd = file_holding(bytes.bytes, bytes.size);
    pt_auto(elf_image) struct pt_elf_image *image = pt_elf_image_open(fd);
    pt_elf_image_keep_only_symbols(image);
    struct pt_elf_query query = pt_elf_query_for("malloc", NULL);
    assert_true(pt_elf_defines(image, &query, NULL));
    assert_int_equal(pt_elf_image_error(image), 0);

    assert_int_equal(ftruncate(fd, 0), 0);
    assert_false(pt_elf_defines(image, &query, NULL));
    assert_int_equal(pt_elf_image_error(image), EIO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        /* First, as cmocka takes SIGBUS for itself around each later test. */
        arena_test(a_file_that_is_cut_short_while_mapped_gives_an_error),
        arena_test(other_files_are_not_elf),
        arena_test(strings_lie_at_their_offsets),
        arena_test(the_hash_table_finds_each_export_under_its_version),
        arena_test(a_file_cut_anywhere_is_noticed),
        arena_test(damaged_tables_give_facts_or_a_defect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
