#include "glibc_shim.h"

__asm__(".pushsection .rodata\n"
        ".globl pt_glibc_shim, pt_glibc_shim_size\n"
        "pt_glibc_shim: .incbin \"libptpack-glibc.so\"\n"
        "1: .balign 4\n"
        "pt_glibc_shim_size: .4byte 1b - pt_glibc_shim\n"
        ".popsection");
