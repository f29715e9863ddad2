#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What can stop a file from loading, whatever its libraries. */
struct pt_elf_gates {
    uint64_t os_abi;
    uint64_t abi_version;
    uint64_t cpu_level;    /* x86-64-vN; 0 if the file does not say */
    uint64_t alignment;    /* the least p_align of its segments */
    uint64_t largest_page; /* above this page size its segments cannot be mapped */
    uint64_t static_tls;   /* bytes of initial-exec thread-local storage */
    bool is_misaligned;    /* a segment's address and offset differ modulo its own p_align */
    bool has_relr;
    bool has_executable_stack;
    bool is_pie;
    bool forbids_dlopen;
    bool lacks_tail; /* it ends after its segments but before its section headers */
};
