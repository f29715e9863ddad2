AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/include $(DEPS_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wwrite-strings -Wvla -Wundef $(WERROR) $(SANITIZERS)
LDADD = libptpack.a $(DEPS_LIBS)

noinst_LIBRARIES = libptpack.a
libptpack_a_SOURCES =
bin_PROGRAMS =
check_PROGRAMS =
dist_man_MANS =
dist_doc_DATA =
CLI_TESTS =
CLEANFILES =
EXTRA_DIST = include fixtures tests/helpers

# Each area lists its own sources, tests and manuals.
include src/make/core.mk
include src/make/envs.mk
include src/make/loader.mk
include src/make/targets.mk
include src/make/relocation.mk
include src/make/relinking.mk
include src/make/jobs.mk

TESTS = $(check_PROGRAMS) $(CLI_TESTS)
EXTRA_DIST += $(CLI_TESTS)
TEST_EXTENSIONS = .bats
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
BATS_LOG_DRIVER = $(LOG_DRIVER)
BATS_LOG_COMPILER = bats --tap --timing --print-output-on-failure
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP PTPACK_BUILD='$(abs_builddir)';
UNIT_LDADD = $(LDADD) $(CMOCKA_LIBS)
