libptpack_a_SOURCES += \
	src/model/package.c \
	src/model/root.c \
	src/util/error.c \
	src/util/file.c \
	src/util/interrupt.c \
	src/util/json.c \
	src/util/log.c \
	src/util/memory.c \
	src/util/path.c \
	src/util/pool.c \
	src/util/process.c \
	src/util/sha256.c \
	src/util/stage.c \
	src/util/table.c \
	src/util/text.c

check_PROGRAMS += tests/unit/util_test
tests_unit_util_test_LDADD = $(UNIT_LDADD)
