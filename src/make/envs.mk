libptpack_a_SOURCES += \
	src/env/conda.c \
	src/env/conda_record.c \
	src/env/content.c \
	src/env/env.c \
	src/env/filter.c \
	src/env/links.c \
	src/env/locate.c \
	src/env/open.c \
	src/env/resolve.c \
	src/env/secrets.c \
	src/env/walk.c
