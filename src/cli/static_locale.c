/*
 * A static program cannot count on the host's locales: C.UTF-8 may be absent, or in the format of
 * another glibc. ptpack takes a locale only so that libarchive marks a zip's names as UTF-8, and
 * libarchive only asks for its codeset. So the linker's --wrap gives it the built-in C locale,
 * under that codeset's name.
 */
#include <langinfo.h>
#include <locale.h>
#include <stdbool.h>

// NOLINTBEGIN(bugprone-reserved-identifier): --wrap sets these
__typeof__(newlocale) __real_newlocale, __wrap_newlocale;
__typeof__(nl_langinfo) __real_nl_langinfo, __wrap_nl_langinfo;

locale_t __wrap_newlocale(int categories, const char *name, locale_t base)
{
    (void)name;
    return __real_newlocale(categories, "C", base);
}

char *__wrap_nl_langinfo(nl_item item)
{
    static char utf8[] = "UTF-8";
    bool has_own_locale = uselocale((locale_t)0) != LC_GLOBAL_LOCALE;
    return item == CODESET && has_own_locale ? utf8 : __real_nl_langinfo(item);
}
// NOLINTEND(bugprone-reserved-identifier)
