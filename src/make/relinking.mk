libptpack_a_SOURCES += \
	src/pack/carry_glibc.c \
	src/pack/elf_compare.c \
	src/pack/elf_edit.c \
	src/pack/glibc_shim_bytes.c \
	src/pack/locales.c \
	src/pack/provided.c \
	src/pack/relink_apply.c \
	src/pack/relink_paths.c \
	src/pack/relink_plan.c \
	src/pack/vendor.c \
	src/pack/vendor_roots.c

# The shim runs inside other people's programs, so it takes none of this build's instrumentation.
EXTRA_DIST += src/carried/glibc_shim.c
CLEANFILES += libptpack-glibc.so

libptpack-glibc.so: $(srcdir)/src/carried/glibc_shim.c
	$(AM_V_CCLD)$(CC) -D_GNU_SOURCE -std=gnu11 -O2 -Wall -Wextra $(WERROR) -s -shared -fPIC -pthread \
		-Wl,-soname,$@ -o $@ $(srcdir)/src/carried/glibc_shim.c -ldl

src/pack/glibc_shim_bytes.$(OBJEXT): libptpack-glibc.so

check_PROGRAMS += tests/unit/relink_test
tests_unit_relink_test_LDADD = $(UNIT_LDADD)
CLI_TESTS += tests/cli/carry_glibc.bats tests/cli/search_paths.bats tests/cli/vendor.bats
dist_doc_DATA += doc/ways-out.md
