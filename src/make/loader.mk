libptpack_a_SOURCES += \
	src/check/env_rules.c \
	src/check/floor.c \
	src/check/former_homes.c \
	src/check/gate_rules.c \
	src/check/host.c \
	src/check/judge.c \
	src/check/library_rules.c \
	src/check/order_rules.c \
	src/check/symbol_rules.c \
	src/check/trial.c \
	src/check/version_rules.c \
	src/elf/facts.c \
	src/elf/gates.c \
	src/elf/image.c \
	src/elf/symbols.c \
	src/elf/versions.c \
	src/model/libraries.c \
	src/model/needs.c \
	src/model/needs_fields.c \
	src/model/needs_read.c \
	src/model/needs_write.c \
	src/scan/cxx_abi.c \
	src/scan/folders.c \
	src/scan/laptop.c \
	src/scan/linker.c \
	src/scan/links.c \
	src/scan/load.c \
	src/scan/loadable.c \
	src/scan/modules.c \
	src/scan/read.c \
	src/scan/scan.c \
	src/scan/scripts.c \
	src/scan/search.c \
	src/scan/symbols.c

check_PROGRAMS += tests/unit/elf_facts_test tests/unit/judge_test
tests_unit_elf_facts_test_LDADD = $(UNIT_LDADD)
tests_unit_judge_test_LDADD = $(UNIT_LDADD)

CLI_TESTS += tests/cli/differential.bats tests/cli/real_verdicts.bats tests/cli/rules.bats

dist_doc_DATA += doc/needs.md doc/rules.md
