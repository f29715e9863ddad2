AC_INIT([ptpack], [1.1.0])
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

AC_CHECK_FUNC([tgkill], [], [AC_MSG_ERROR([building ptpack takes glibc 2.30 or later.
The programs of a release run on any: see Install in README.md.])])

# The newest that the code uses of each: libarchive's level for zip, zstd's forceIgnoreChecksum,
# libelf's notes of 8-byte alignment, OpenSSL's EVP_PKEY_is_a, Jansson's json_object_update_new.
m4_define([OTHER_MODULES],
    [libzstd >= 1.4.7 libelf >= 0.175 libcrypto >= 3 jansson >= 2.13 yaml-0.1 zlib])
PKG_CHECK_MODULES([DEPS], [libarchive >= 3.4 OTHER_MODULES], [], [AC_MSG_ERROR([$DEPS_PKG_ERRORS
ptpack needs pkg-config, and the development files of
  libarchive >= 3.4 OTHER_MODULES
The programs of a release need none of them: see Install in README.md.])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([make check needs cmocka])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "x$enable_werror" = xyes], [
    AC_SUBST([WERROR], [-Werror])
    AC_SUBST([LINK_WERROR], [-Wl,--fatal-warnings])])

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

AC_ARG_ENABLE([static-unpacker],
    [AS_HELP_STRING([--disable-static-unpacker],
        [link ptunpack dynamically; bundles then need a static one, named in PTPACK_UNPACKER])],
    [], [enable_static_unpacker=yes])
AC_ARG_ENABLE([static-ptpack],
    [AS_HELP_STRING([--enable-static-ptpack], [link ptpack statically too, as a release does])],
    [], [enable_static_ptpack=no])
AS_IF([test "x$with_sanitizers" != xno], [enable_static_unpacker=no])
AS_IF([test "x$enable_static_ptpack$enable_static_unpacker" = xyesno],
    [AC_MSG_ERROR([--enable-static-ptpack goes with neither a dynamic ptunpack nor sanitizers])])
AM_CONDITIONAL([STATIC_UNPACKER], [test "x$enable_static_unpacker" = xyes])
AM_CONDITIONAL([STATIC_PACKER], [test "x$enable_static_ptpack" = xyes])

AC_ARG_VAR([STATIC_LIBS], [the libraries to link the static programs with])
AS_IF([test "x$enable_static_unpacker" = xyes], [
    AS_IF([test "x$enable_static_ptpack" = xyes], [
        archive_libs=`$PKG_CONFIG --static --libs libarchive`
        archive_calls='archive_write_add_filter(0, 0); archive_write_set_format_zip(0);'
    ], [
        # ptunpack uses the tar reader alone; pkg-config --static would ask for all the codecs.
        archive_libs="`$PKG_CONFIG --libs libarchive` -lacl"
        archive_calls=
    ])
    : ${STATIC_LIBS="$archive_libs `$PKG_CONFIG --static --libs 'OTHER_MODULES'` -lzstd -lz"}

    AC_MSG_CHECKING([whether the libraries link statically])
    saved_CFLAGS=$CFLAGS saved_LIBS=$LIBS
    CFLAGS="$CFLAGS $DEPS_CFLAGS -pthread" LIBS="-static -Wl,--gc-sections $STATIC_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[
        #include <archive.h>
        #include <jansson.h>
        #include <libelf.h>
        #include <openssl/evp.h>
        #include <zstd.h>
    ]], [[
        archive_read_support_format_tar(archive_read_new());
        $archive_calls
        json_object();
        elf_begin(0, ELF_C_READ, 0);
        EVP_PKEY_is_a(0, "ED25519");
        ZSTD_createDCtx();
    ]])], [AC_MSG_RESULT([yes])], [
        AC_MSG_RESULT([no])
        complaints=`grep -E 'cannot find|unable to find|undefined (reference|symbol)' conftest.err |
            sed 's/^/  /; 8q'`
        AC_MSG_ERROR([the static libraries are missing, and ptunpack must be static to start on a cluster.
$complaints
Install them, or list what they need in STATIC_LIBS; config.log has the linker's command.
Or configure with --disable-static-unpacker, and when you pack, name a static ptunpack
(from a release, or built on Debian 12) in PTPACK_UNPACKER.])
    ])
    CFLAGS=$saved_CFLAGS LIBS=$saved_LIBS
], [test "x$with_sanitizers" = xno], [
    AC_MSG_WARN([this ptunpack will not start on a cluster: name a static one in PTPACK_UNPACKER])
])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
