/*
 * glibc has merged its small libraries into libc, where their symbols keep their old versions.
 * A probed profile says where each symbol is; for other targets this table does.
 */
#include "ptpack/platform/releases.h"

struct move {
    const char *glob;
    const char *home;    /* NULL if libc always had it */
    const char *release; /* the first that may have it in libc */
};

#define PTHREAD "libpthread.so.0"
#define RT "librt.so.1"
#define DL "libdl.so.2"
#define UTIL "libutil.so.1"
#define RESOLV "libresolv.so.2"
#define ANL "libanl.so.1"

/* The first row that matches counts. */
static const struct move moves[] = {
    { "pthread_attr_[gs]etdetachstate", NULL, NULL },
    { "pthread_attr_[gs]etinheritsched", NULL, NULL },
    { "pthread_attr_[gs]etsc[ho]*", NULL, NULL },
    { "pthread_attr_init", NULL, NULL },
    { "pthread_attr_destroy", NULL, NULL },
    { "pthread_cond_[bdistw]*", NULL, NULL },
    { "pthread_condattr_[di]*", NULL, NULL },
    { "pthread_equal", NULL, NULL },
    { "pthread_exit", NULL, NULL },
    { "pthread_self", NULL, NULL },
    { "pthread_[gs]etschedparam", NULL, NULL },
    { "pthread_mutex_[dilu]*", NULL, NULL },
    { "pthread_setcancel*", NULL, NULL },
    { "pthread_*affinity_np", PTHREAD, "2.32" },
    { "pthread_getattr_np", PTHREAD, "2.32" },
    { "pthread_sigmask", PTHREAD, "2.32" },
    { "pthread_*", PTHREAD, "2.34" },
    { "_pthread_*", PTHREAD, "2.34" },
    { "__pthread_*", PTHREAD, "2.34" },
    { "sem_*", PTHREAD, "2.34" },
    { "call_once", PTHREAD, "2.34" },
    { "cnd_*", PTHREAD, "2.34" },
    { "mtx_*", PTHREAD, "2.34" },
    { "tss_*", PTHREAD, "2.34" },
    { "thrd_create", PTHREAD, "2.34" },
    { "thrd_detach", PTHREAD, "2.34" },
    { "thrd_exit", PTHREAD, "2.34" },
    { "thrd_join", PTHREAD, "2.34" },
    { "clock_[gsn]*", RT, "2.17" },
    { "aio_*", RT, "2.34" },
    { "lio_listio*", RT, "2.34" },
    { "mq_*", RT, "2.34" },
    { "__mq_open_2", RT, "2.34" },
    { "shm_*", RT, "2.34" },
    { "timer_*", RT, "2.34" },
    { "dl[aceimosv]*", DL, "2.34" },
    { "forkpty", UTIL, "2.34" },
    { "openpty", UTIL, "2.34" },
    { "login", UTIL, "2.34" },
    { "login_tty", UTIL, "2.34" },
    { "logout", UTIL, "2.34" },
    { "logwtmp", UTIL, "2.34" },
    { "__dn_*", RESOLV, "2.34" },
    { "__res_*ok", RESOLV, "2.34" },
    { "__res_*query*", RESOLV, "2.34" },
    { "__res_*search", RESOLV, "2.34" },
    { "__res_*send", RESOLV, "2.34" },
    { "ns_name_*", RESOLV, "2.34" },
    { "gai_cancel", ANL, "2.34" },
    { "gai_error", ANL, "2.34" },
    { "gai_suspend", ANL, "2.34" },
    { "getaddrinfo_a", ANL, "2.34" },
};

const char *pt_glibc_library_before_move(const char *symbol, const char *release)
{
    for (const struct move *move = moves; move < moves + PT_COUNT(moves); move++)
        if (*move->glob == *symbol && pt_glob_match(move->glob, symbol))
            return move->home && pt_version_compare(release, move->release) < 0 ? move->home : NULL;
    return NULL;
}
