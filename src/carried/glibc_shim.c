/*
 * Travels beside a carried glibc, and is the first library of every program that runs on it.
 *
 * glibc finds its locales and iconv modules in fixed folders of the host, unless LOCPATH and
 * GCONV_PATH say otherwise. Exporting those would hand our files to the host's own programs and
 * their older glibc, so each variable exists only during the calls that read it.
 *
 * It is linked against no glibc, so that it asks for no symbol version and loads on any. It may
 * therefore call only what glibc 2.17 exports, and nothing of libc_nonshared.a.
 */
#include <dlfcn.h>
#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What pthread_atfork(), of libc_nonshared.a, calls. */
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                      void *owner);

static char locale_variable[PATH_MAX];
static char *(*glibc_setlocale)(int, const char *);
static locale_t (*glibc_newlocale)(int, const char *, locale_t);
static pthread_once_t once = PTHREAD_ONCE_INIT;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char **own_environ;
static char **lent_environ;
static size_t lent_capacity;

/* Adds NAME=VALUE to the environment, after any that the user has set, until take_back(). */
static void lend(char *variable)
{
    pthread_mutex_lock(&lock);
    own_environ = environ;
    size_t count = 0;
    while (own_environ && own_environ[count])
        count++;
    if (count + 2 > lent_capacity) {
        /* The old array is never freed: another thread may still be in getenv(). */
        char **larger = calloc(2 * count + 2, sizeof *larger);
        if (!larger)
            return;
        lent_environ = larger;
        lent_capacity = 2 * count + 2;
    }
    for (size_t i = 0; i < count; i++)
        lent_environ[i] = own_environ[i];
    lent_environ[count] = variable;
    lent_environ[count + 1] = NULL;
    environ = lent_environ;
}

/* Keeps whatever another thread has set or unset meanwhile. */
static void take_back(const char *variable)
{
    char **entry = environ;
    char **array = entry == lent_environ ? own_environ : entry;
    if (array) {
        size_t count = 0;
        for (; *entry; entry++) {
            if (*entry != variable)
                array[count++] = *entry;
        }
        array[count] = NULL;
    }
    environ = array;
    pthread_mutex_unlock(&lock);
}

static void hold_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void start(void)
{
    static char gconv_variable[PATH_MAX];
    glibc_setlocale = dlsym(RTLD_NEXT, "setlocale");
    glibc_newlocale = dlsym(RTLD_NEXT, "newlocale");
    /* A child must inherit neither a lent variable nor a held lock. */
    __register_atfork(hold_lock, release_lock, release_lock, NULL);
    Dl_info self;
    const char *slash = dladdr(locale_variable, &self) ? strrchr(self.dli_fname, '/') : NULL;
    const char *folder = slash ? self.dli_fname : "";
    int length = slash ? (int)(slash - folder) : 0;
    snprintf(locale_variable, sizeof locale_variable, "LOCPATH=%.*s/locale", length, folder);
    snprintf(gconv_variable, sizeof gconv_variable, "GCONV_PATH=%.*s/gconv", length, folder);

    /* glibc reads its list of modules once, for the first conversion of any kind. */
    int saved_errno = errno;
    lend(gconv_variable);
    iconv_t conversion = iconv_open("UTF-8", "ASCII");
    take_back(gconv_variable);
    if (conversion != (iconv_t)-1) // NOLINT(performance-no-int-to-ptr): POSIX's failure value
        iconv_close(conversion);
    errno = saved_errno;
}

__attribute__((constructor)) static void start_once(void)
{
    pthread_once(&once, start);
}

/*
 * Whether this is the user's own locale, and a UTF-8 one: if we do not carry it, C.UTF-8 is the
 * nearest. libstdc++ reads the variables itself, and asks by name.
 */
static bool is_users_utf8(const char *locale)
{
    static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *name = getenv(variables[i]);
        if (name && *name)
            return (!*locale || strstr(locale, name)) &&
                   (strcasestr(name, "utf-8") || strcasestr(name, "utf8"));
    }
    return false;
}

char *setlocale(int category, const char *locale)
{
    start_once();
    if (!locale)
        return glibc_setlocale(category, NULL);
    lend(locale_variable);
    char *result = glibc_setlocale(category, locale);
    if (!result && is_users_utf8(locale))
        result = glibc_setlocale(category, "C.UTF-8");
    take_back(locale_variable);
    return result;
}

locale_t newlocale(int category_mask, const char *locale, locale_t base)
{
    start_once();
    /* Libraries ask for this one all the time, and it takes no file. */
    if (!locale || strcmp(locale, "C") == 0)
        return glibc_newlocale(category_mask, locale, base);
    lend(locale_variable);
    locale_t result = glibc_newlocale(category_mask, locale, base);
    if (!result && is_users_utf8(locale))
        result = glibc_newlocale(category_mask, "C.UTF-8", base);
    take_back(locale_variable);
    return result;
}

/* libstdc++ calls it by this name. */
extern __typeof__(newlocale) __newlocale __THROW __attribute__((alias("newlocale")));
