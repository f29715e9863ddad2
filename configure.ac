AC_INIT([ptpack], [1.0.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_SRCDIR([src/util/error.c])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
: ${ARFLAGS=cr}
AC_SUBST([ARFLAGS])
AC_PROG_AWK
AM_PROG_AR
AC_PROG_RANLIB

PKG_CHECK_MODULES([DEPS], [libarchive libzstd libelf libcrypto >= 3 jansson yaml-0.1 zlib])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([make check needs cmocka])])

# ptunpack uses libarchive's tar reader alone; pkg-config --static would ask for all its codecs.
AC_ARG_VAR([STATIC_LIBS], [the libraries to link the static ptunpack with])
: ${STATIC_LIBS="$DEPS_LIBS -lacl -lzstd -lz"}

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "x$enable_werror" = xyes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_WITH([sanitizers],
    [AS_HELP_STRING([--with-sanitizers=LIST],
        [build with -fsanitize=LIST; ptunpack is then not static])],
    [], [with_sanitizers=no])
AS_IF([test "x$with_sanitizers" != xno], [
    AC_SUBST([SANITIZERS], ["-fsanitize=$with_sanitizers -fno-sanitize-recover=all"])
    SANITIZERS="$SANITIZERS -fno-omit-frame-pointer"
    # Beside a shared ASan, GCC's shared UBSan writes no log. Clang's are static as it is.
    AS_IF([$CC --version | grep clang >/dev/null], [],
        [LIBS="$LIBS -static-libasan -static-libubsan"])
    LIBS="$LIBS -Wl,--undefined=pt_sanitizer_options"])
AM_CONDITIONAL([SANITIZED], [test "x$with_sanitizers" != xno])
AM_CONDITIONAL([STATIC_UNPACKER], [test "x$with_sanitizers" = xno])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
