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
	src/cli/check.c \
	src/cli/check_host.c \
	src/cli/options.c \
	src/cli/pack.c \
	src/cli/parse.c \
	src/cli/program.c \
	src/cli/source.c \
	src/cli/unpack.c \
	src/cli/verdict.c \
	src/model/entry.c \
	src/model/manifest.c \
	src/model/package.c \
	src/model/root.c \
	src/pack/format.c \
	src/pack/inspect.c \
	src/pack/members.c \
	src/pack/output.c \
	src/pack/pack.c \
	src/pack/sink.c \
	src/pack/unpacker.c \
	src/unpack/base.c \
	src/unpack/create.c \
	src/unpack/destination.c \
	src/unpack/extract.c \
	src/unpack/host.c \
	src/unpack/publish.c \
	src/unpack/room.c \
	src/unpack/unpack.c \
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

bin_PROGRAMS += ptpack ptunpack
ptpack_SOURCES = src/cli/ptpack.c
ptunpack_SOURCES = src/cli/ptunpack.c
if STATIC_UNPACKER
# It travels in every bundle, so it carries no debug information.
ptunpack_LDFLAGS = -static -Wl,--gc-sections,--strip-debug
ptunpack_LDADD = libptpack.a $(STATIC_LIBS)
else
ptunpack_LDADD = $(LDADD)
endif

check_PROGRAMS += tests/unit/util_test
tests_unit_util_test_LDADD = $(UNIT_LDADD)

CLI_TESTS += \
	tests/cli/damage.bats \
	tests/cli/delta.bats \
	tests/cli/faults.bats \
	tests/cli/format1.bats \
	tests/cli/outputs.bats \
	tests/cli/pack.bats \
	tests/cli/pytorch.bats \
	tests/cli/signature.bats \
	tests/cli/threads.bats \
	tests/cli/usage.bats

dist_man_MANS += doc/ptpack.1 doc/ptunpack.1 doc/ptpack.5
dist_doc_DATA += doc/architecture.md doc/limits.md doc/performance.md doc/updates.md
EXTRA_DIST += doc/quickstart tests/run tests/layering tests/dist.bats tests/bench/run tests/fuzz/run

# Built only by tests/fuzz/run, with clang.
EXTRA_PROGRAMS = tests/fuzz/fuzz
tests_fuzz_fuzz_LDFLAGS = -fsanitize=fuzzer
