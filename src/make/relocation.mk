libptpack_a_SOURCES += \
	src/cli/relocate.c \
	src/cli/verify.c \
	src/model/placement.c \
	src/model/record.c \
	src/pack/survey.c \
	src/pack/survey_earlier.c \
	src/pack/survey_file.c \
	src/pack/survey_outside.c \
	src/relocate/bytecode.c \
	src/relocate/draft.c \
	src/relocate/matcher.c \
	src/relocate/plan.c \
	src/relocate/prefix.c \
	src/relocate/render.c \
	src/relocate/rewrite.c \
	src/relocate/search.c \
	src/relocate/search_path.c \
	src/relocate/shebang.c \
	src/relocate/state.c \
	src/relocate/stray.c \
	src/unpack/listing.c \
	src/unpack/move.c \
	src/unpack/move_apply.c \
	src/unpack/move_plan.c \
	src/unpack/replace.c \
	src/unpack/restore.c \
	src/unpack/settle.c \
	src/unpack/verify.c

check_PROGRAMS += tests/unit/matcher_test tests/unit/rewrite_test tests/unit/shebang_test
tests_unit_matcher_test_LDADD = $(UNIT_LDADD)
tests_unit_rewrite_test_LDADD = $(UNIT_LDADD)
tests_unit_shebang_test_LDADD = $(UNIT_LDADD)

CLI_TESTS += \
	tests/cli/relocate.bats \
	tests/cli/relocate_faults.bats \
	tests/cli/relocation_real.bats \
	tests/cli/relocation_rules.bats \
	tests/cli/verify.bats

dist_doc_DATA += doc/relocation.md
