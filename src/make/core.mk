libptpack_a_SOURCES += \
	src/bundle/bundle.c \
	src/bundle/decoder.c \
	src/bundle/delta.c \
	src/bundle/encoder.c \
	src/bundle/frame.c \
	src/bundle/member.c \
	src/bundle/pipe.c \
	src/bundle/reader.c \
	src/bundle/signature.c \
	src/bundle/trailer.c \
	src/bundle/tree.c \
	src/model/entry.c \
	src/model/manifest.c \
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
