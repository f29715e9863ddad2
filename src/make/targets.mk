libptpack_a_SOURCES += \
	src/check/figures.c \
	src/check/presets.c \
	src/check/profile.c \
	src/check/spelling.c \
	src/check/targets.c \
	src/cli/probe.c \
	src/cli/targets.c \
	src/elf/loader_cache.c \
	src/model/finding.c \
	src/model/gcc_releases.c \
	src/model/glibc_releases.c \
	src/model/gpu_models.c \
	src/model/policy.c \
	src/model/target.c \
	src/model/target_json.c
