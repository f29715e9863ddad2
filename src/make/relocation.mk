libptpack_a_SOURCES += \
	src/model/placement.c \
	src/model/record.c \
	src/relocate/bytecode.c \
	src/relocate/flush.c \
	src/relocate/matcher.c \
	src/relocate/plan.c \
	src/relocate/prefix.c \
	src/relocate/render.c \
	src/relocate/rewrite.c \
	src/relocate/search.c \
	src/relocate/shebang.c \
	src/relocate/state.c \
	src/relocate/stray.c \
	src/unpack/replace.c \
	src/unpack/restore.c \
	src/unpack/settle.c
