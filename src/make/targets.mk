libptpack_a_SOURCES += \
	src/check/figures.c \
	src/check/gpu_images.c \
	src/check/gpu_rules.c \
	src/check/gpu_summary.c \
	src/check/listing.c \
	src/check/presets.c \
	src/check/probe.c \
	src/check/probe_gpus.c \
	src/check/probe_libraries.c \
	src/check/profile.c \
	src/check/remedies.c \
	src/check/report.c \
	src/check/report_text.c \
	src/check/spelling.c \
	src/check/targets.c \
	src/cli/probe.c \
	src/cli/targets.c \
	src/elf/fatbin.c \
	src/elf/fatbin_cuda.c \
	src/elf/fatbin_hip.c \
	src/elf/loader_cache.c \
	src/elf/span.c \
	src/model/cuda.c \
	src/model/finding.c \
	src/model/gcc_releases.c \
	src/model/glibc_releases.c \
	src/model/gpu.c \
	src/model/gpu_image.c \
	src/model/gpu_models.c \
	src/model/policy.c \
	src/model/target.c \
	src/model/target_json.c \
	src/scan/gpu.c \
	src/scan/torch.c

check_PROGRAMS += tests/unit/gpu_test tests/unit/report_test tests/unit/target_test
tests_unit_gpu_test_LDADD = $(UNIT_LDADD)
tests_unit_report_test_LDADD = $(UNIT_LDADD)
tests_unit_target_test_LDADD = $(UNIT_LDADD)

CLI_TESTS += tests/cli/gpu.bats tests/cli/targets.bats
EXTRA_DIST += tests/bench/gpu-headers
dist_doc_DATA += doc/gpu.md doc/targets.md
