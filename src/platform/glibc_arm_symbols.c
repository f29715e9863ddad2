/*
 * When each symbol came to glibc on aarch64, whose first release was 2.17. It dates the unversioned
 * references of an Arm env on a laptop that has no Arm libc. From the version tables of glibc 2.39.
 */
#include "ptpack/platform/releases.h"
#include "ptpack/util/path.h"

/* The first row with a glob that matches counts. */
static const struct {
    const char *version;
    const char *globs;
} additions[] = {
    { "GLIBC_2.17", "lockf64" },
    { "GLIBC_2.39", "pidfd_getpid pidfd_spawn* posix_spawnattr_[gs]etcgroup_np stdc_*" },
    { "GLIBC_2.38", "__isoc23_* __strlc*_chk __wcslc*_chk strlcat strlcpy wcslcat wcslcpy" },
    { "GLIBC_2.36", "arc4random* c8rtomb fsconfig fsmount fsopen fspick mbrtoc8 mount_setattr "
                    "move_mount open_tree pidfd_* process_madvise process_mrelease" },
    { "GLIBC_2.35", "__memcmpeq __rseq_* _dl_find_object [df]fma* [df]sqrt* f[36][24]*fmaf* "
                    "f[36][24]*sqrtf* epoll_pwait2 fmaximum* fminimum* "
                    "posix_spawn_file_actions_addtcsetpgrp_np" },
    { "GLIBC_2.34",
      "_Fork close_range closefrom dn_* execveat res_[dhmo]*ok res_*query* res_*search "
      "res_*send posix_spawn_file_actions_addclosefrom_np timespec_getres" },
    { "GLIBC_2.33", "fstat fstat64 fstatat fstatat64 lstat lstat64 mallinfo2 mknod mknodat stat "
                    "stat64" },
    { "GLIBC_2.32", "__libc_single_threaded pthread_attr_[gs]etsigmask_np sigabbrev_np "
                    "sigdescr_np strerrordesc_np strerrorname_np" },
    { "GLIBC_2.31", "pthread_clockjoin_np" },
    { "GLIBC_2.30", "getdents64 gettid pthread_*_clock* sem_clockwait tgkill twalk_r" },
    { "GLIBC_2.29", "getcpu posix_spawn_file_actions_add*chdir_np" },
    { "GLIBC_2.28", "call_once cnd_* mtx_* thrd_* tss_* [df]add* [df]div* [df]mul* [df]sub* "
                    "f[36][24]* fcntl64 renameat2 statx" },
    { "GLIBC_2.27", "*f32 *f32x *f64 *f64x *f128 *f32_[lr] *f32x_[lr] *f64_[lr] *f64x_[lr] "
                    "*f128_[lr] copy_file_range memfd_create mlock2 pkey_*" },
    { "GLIBC_2.26", "preadv2 preadv64v2 pwritev2 pwritev64v2 reallocarray" },
    { "GLIBC_2.25", "__explicit_bzero_chk __iseqsig* canonicalize canonicalize[fl] explicit_bzero "
                    "fe[gs]etmode fesetexcept fetestexceptflag fmaxmag* fminmag* *fromfp* "
                    "getentropy [gs]etpayload* getrandom llogb* roundeven* strfrom* totalorder*" },
    { "GLIBC_2.24", "nextdown* nextup*" },
    { "GLIBC_2.23", "__signgam fts64_*" },
    { "GLIBC_2.18", "__cxa_thread_atexit_impl __issignaling* _mcount "
                    "pthread_[gs]etattr_default_np" },
};

const char *pt_glibc_arm_version_of(const char *symbol)
{
    pt_auto(arena) struct pt_arena *work = pt_arena_new();
    for (size_t i = 0; i < PT_COUNT(additions); i++) {
        pt_strings globs = pt_split(work, additions[i].globs, ' ');
        pt_each(glob, &globs)
            if (pt_glob_match(*glob, symbol))
                return additions[i].version;
    }
    return "GLIBC_2.17";
}
