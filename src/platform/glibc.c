#include "ptpack/platform/glibc.h"

#include "ptpack/util/text.h"

/* Version names belong to one file each, and have gaps. */
const struct pt_glibc_library pt_glibc_libraries[] = {
    { "libc.so.6", PT_GLIBC_LIBC,
      .versions = "2.2.5 2.2.6 2.3 2.3.2 2.3.3 2.3.4 2.4 2.5 2.6 2.7 2.8 2.9 2.10 2.11 2.12 2.13 "
                  "2.14 2.15 2.16 2.17 2.18 2.22 2.23 2.24 2.25 2.26 2.27 2.28 2.29 2.30 2.31 "
                  "2.32 2.33 2.34 2.35 2.36 2.38 2.39 2.41 2.42 2.43" },
    { "libm.so.6", PT_GLIBC_COMMON,
      .versions = "2.2.5 2.4 2.15 2.18 2.23 2.24 2.25 2.26 2.27 2.28 2.29 2.31 2.32 2.35 2.38 "
                  "2.39 2.40 2.41 2.42 2.43" },
    { "libpthread.so.0", PT_GLIBC_COMMON,
      .versions = "2.2.5 2.2.6 2.3.2 2.3.3 2.3.4 2.4 2.11 2.12 2.18 2.28 2.30 2.31" },
    { "libdl.so.2", PT_GLIBC_COMMON, .versions = "2.2.5 2.3.3 2.3.4" },
    { "librt.so.1", PT_GLIBC_COMMON, .versions = "2.2.5 2.3.3 2.3.4 2.4 2.7" },
    { "libresolv.so.2", PT_GLIBC_COMMON, .versions = "2.2.5 2.3.2 2.9" },
    { "libmvec.so.1", PT_GLIBC_COMMON, .versions = NULL },
    { "libutil.so.1", PT_GLIBC_COMMON, .versions = "2.2.5" },
    { "libnsl.so.1", PT_GLIBC_COMMON, .versions = "2.2.5" },
    { "libanl.so.1", PT_GLIBC_COMMON, .versions = "2.2.5" },
    { "libcrypt.so.1", PT_GLIBC_SPLIT_OFF, .versions = "2.2.5" },
    { "libBrokenLocale.so.1", PT_GLIBC_RARE, .versions = "2.2.5" },
    { "libthread_db.so.1", PT_GLIBC_RARE, .versions = NULL },
    /* Other NSS modules (sss, ldap) speak to a host's daemons, and fit any glibc. */
    { "libnss_compat.so.2", PT_GLIBC_NSS, .versions = NULL },
    { "libnss_dns.so.2", PT_GLIBC_NSS, .versions = NULL },
    { "libnss_files.so.2", PT_GLIBC_NSS, .versions = NULL },
    { "libnss_hesiod.so.2", PT_GLIBC_NSS, .versions = NULL },
    { "ld-linux-x86-64.so.2", PT_GLIBC_LOADER, "2.2.5 2.3 2.4 2.34 2.35", "x86_64",
      "/lib64/ld-linux-x86-64.so.2" },
    { "ld-linux-aarch64.so.1", PT_GLIBC_LOADER, NULL, "aarch64", "/lib/ld-linux-aarch64.so.1" },
    { "ld64.so.2", PT_GLIBC_LOADER, NULL, "ppc64le", "/lib64/ld64.so.2" },
    { "ld64.so.1", PT_GLIBC_LOADER, NULL, "s390x", "/lib/ld64.so.1" },
    { "ld-linux-riscv64-lp64d.so.1", PT_GLIBC_LOADER, NULL, "riscv64",
      "/lib/ld-linux-riscv64-lp64d.so.1" },
    { "ld-linux.so.2", PT_GLIBC_LOADER, NULL, "i686", "/lib/ld-linux.so.2" },
    { 0 },
};

const char *const pt_other_loader_paths[] = {
    "/lib/ld-linux-x86-64.so.2", "/lib64/ld-linux-aarch64.so.1", "/lib64/ld-lsb-x86-64.so.3",
    "/lib/ld-musl-x86_64.so.1",  "/lib/ld-musl-aarch64.so.1",    NULL,
};

const struct pt_glibc_library *pt_glibc_library_find(const char *soname)
{
    for (const struct pt_glibc_library *library = pt_glibc_libraries; library->soname; library++)
        if (pt_equal(library->soname, soname))
            return library;
    return NULL;
}

bool pt_is_glibc_library(const char *soname)
{
    const struct pt_glibc_library *library = pt_glibc_library_find(soname);
    return library && library->kind != PT_GLIBC_SPLIT_OFF;
}

bool pt_has_glibc_versions(const char *soname)
{
    const struct pt_glibc_library *library = pt_glibc_library_find(soname);
    return library && library->kind != PT_GLIBC_NSS;
}

bool pt_is_loader_name(const char *soname)
{
    const struct pt_glibc_library *library = pt_glibc_library_find(soname);
    return library && library->kind == PT_GLIBC_LOADER;
}

const char *pt_standard_loader(const char *arch)
{
    for (const struct pt_glibc_library *library = pt_glibc_libraries; library->soname; library++)
        if (library->kind == PT_GLIBC_LOADER && pt_equal(library->arch, arch))
            return library->path;
    return NULL;
}
