#include "../helpers/unit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "ptpack/system/system.h"
#include "ptpack/util/file.h"
#include "src/elf/compare.h"
#include "src/relink/glibc_shim.h"

/* The shim is a real shared library that is always at hand. */
static char *copy_of_shim(struct pt_arena *arena)
{
    return pt_memdup(arena, pt_glibc_shim, pt_glibc_shim_size);
}

static Elf64_Phdr *segment(char *bytes, uint32_t type, size_t nth)
{
    Elf64_Ehdr *header = (void *)bytes;
    Elf64_Phdr *segments = (void *)(bytes + header->e_phoff);
    for (size_t i = 0; i < header->e_phnum; i++) {
        if (segments[i].p_type == type && nth-- == 0)
            return &segments[i];
    }
    abort();
}

static struct pt_elf_image *image_of(const char *bytes)
{
    struct pt_error err;
    pt_auto(fd) int fd = memfd_create("elf", 0);
    assert_true(pt_write(fd, bytes, pt_glibc_shim_size, &err));
    return pt_elf_image_open(fd);
}

static void assert_caught(const char *copy, const char *complaint)
{
    struct pt_error err = { 0 };
    pt_auto(elf_image) struct pt_elf_image *before = image_of(pt_glibc_shim);
    pt_auto(elf_image) struct pt_elf_image *after = image_of(copy);
    assert_true(pt_elf_compare(before, before, &err));
    assert_false(pt_elf_compare(before, after, &err));
    if (!strstr(err.message, complaint))
        fail_msg("%s", err.message);
}

static void a_segment_aligned_only_to_a_page_is_caught(void **state)
{
    char *copy = copy_of_shim(*state);
    Elf64_Phdr *load = segment(copy, PT_LOAD, 1);
    load->p_align = 0x200000;
    load->p_vaddr += 0x1000;
    assert_caught(copy, "misaligned");
}

static void overlapping_segments_are_caught(void **state)
{
    char *copy = copy_of_shim(*state);
    segment(copy, PT_LOAD, 0)->p_memsz = segment(copy, PT_LOAD, 1)->p_vaddr + 1;
    assert_caught(copy, "overlap");
}

static void code_that_may_no_longer_run_is_caught(void **state)
{
    char *copy = copy_of_shim(*state);
    segment(copy, PT_LOAD, 0)->p_flags &= ~PF_X;
    segment(copy, PT_LOAD, 1)->p_flags &= ~PF_X;
    assert_caught(copy, "is damaged");
}

static void changed_data_is_caught(void **state)
{
    char *copy = copy_of_shim(*state);
    *(char *)memmem(copy, pt_glibc_shim_size, "LOCPATH", 7) = 'R';
    assert_caught(copy, ".rodata is damaged");
}

static void an_executable_stack_is_caught(void **state)
{
    char *copy = copy_of_shim(*state);
    segment(copy, PT_GNU_STACK, 0)->p_flags |= PF_X;
    assert_caught(copy, "PT_GNU_STACK");
}

static void a_renamed_symbol_is_caught(void **state)
{
    char *copy = copy_of_shim(*state);
    *(char *)memmem(copy, pt_glibc_shim_size, "iconv_open", 10) = 'X';
    assert_caught(copy, "symbol iconv_open is lost");
}

static void only_the_loaders_own_folders_are_default_folders(void **state)
{
    assert_true(pt_is_default_folder(*state, "/lib"));
    assert_true(pt_is_default_folder(*state, "/usr/lib64"));
    assert_true(pt_is_default_folder(*state, "/usr/lib/x86_64-linux-gnu"));
    assert_false(pt_is_default_folder(*state, "/usr/lib/x86_64-linux-gnu/openmpi/lib"));
    assert_false(pt_is_default_folder(*state, "/usr/lib64/mpich/lib"));
    assert_false(pt_is_default_folder(*state, "/usr/local/lib"));
    assert_false(pt_is_default_folder(*state, "/library"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(a_segment_aligned_only_to_a_page_is_caught),
        arena_test(overlapping_segments_are_caught),
        arena_test(code_that_may_no_longer_run_is_caught),
        arena_test(changed_data_is_caught),
        arena_test(an_executable_stack_is_caught),
        arena_test(a_renamed_symbol_is_caught),
        arena_test(only_the_loaders_own_folders_are_default_folders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
