# The top folder is on the include path for unit tests, which may use a folder's private headers.
AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/include -I$(srcdir) $(DEPS_CFLAGS)
AM_CFLAGS = -std=gnu11 -pipe -pthread -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wwrite-strings -Wvla -Wundef $(WERROR) $(SANITIZERS)
# For the unit tests; the two programs name their own.
LDADD = libptpack.a $(DEPS_LIBS) $(CMOCKA_LIBS)

noinst_LIBRARIES = libptpack.a
libptpack_a_SOURCES =
CLEANFILES =
EXTRA_DIST = include fixtures packaging tests/release

include src/activation/Makemodule.am
include src/bundle/Makemodule.am
include src/cache/Makemodule.am
include src/carried/Makemodule.am
include src/cli/Makemodule.am
include src/elf/Makemodule.am
include src/env/Makemodule.am
include src/format/Makemodule.am
include src/loader/Makemodule.am
include src/locate/Makemodule.am
include src/pack/Makemodule.am
include src/platform/Makemodule.am
include src/relink/Makemodule.am
include src/relocate/Makemodule.am
include src/report/Makemodule.am
include src/rules/Makemodule.am
include src/sandbox/Makemodule.am
include src/scan/Makemodule.am
include src/system/Makemodule.am
include src/target/Makemodule.am
include src/trace/Makemodule.am
include src/tree/Makemodule.am
include src/unpack/Makemodule.am
include src/update/Makemodule.am
include src/util/Makemodule.am
include doc/Makemodule.am
include tests/Makemodule.am
