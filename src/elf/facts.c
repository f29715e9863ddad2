#include "ptpack/elf/facts.h"

#include <elf.h>
#include <string.h>

#include "ptpack/util/path.h"

const char *pt_elf_arch(const struct pt_elf_facts *facts)
{
    switch (facts->machine) {
    case EM_X86_64:
        return facts->is_64_bit ? "x86_64" : "x32";
    case EM_AARCH64:
        return facts->is_big_endian ? "aarch64_be" : "aarch64";
    case EM_PPC64:
        return facts->is_big_endian ? "ppc64" : "ppc64le";
    case EM_S390:
        return facts->is_64_bit ? "s390x" : "s390";
    case EM_RISCV:
        return facts->is_64_bit ? "riscv64" : "riscv32";
    case EM_386:
        return "i686";
    case EM_ARM:
        return "arm";
    default:
        return "unknown";
    }
}

bool pt_elf_is_foreign(const struct pt_elf_facts *facts, const char *arch)
{
    return facts->machine && !pt_equal(pt_elf_arch(facts), arch);
}

bool pt_elf_is_program(const struct pt_elf_facts *facts, const char *path)
{
    if (facts->type == ET_EXEC || facts->gates.is_pie)
        return true;
    /* Old linkers set no DF_1_PIE, and some libraries (libc, libcap) can be run as well. */
    bool looks_like_library = facts->soname || strstr(pt_path_name(path), ".so");
    return facts->interpreter.text && !looks_like_library;
}
