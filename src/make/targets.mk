libptpack_a_SOURCES += \
	src/model/finding.c \
	src/model/gcc_releases.c \
	src/model/glibc_releases.c \
	src/model/policy.c \
	src/model/target.c \
	src/model/target_json.c
