libptpack_a_SOURCES += \
	src/env/added.c \
	src/env/aliases.c \
	src/env/base_python.c \
	src/env/conda.c \
	src/env/conda_record.c \
	src/env/content.c \
	src/env/dists.c \
	src/env/earlier.c \
	src/env/editable.c \
	src/env/env.c \
	src/env/filter.c \
	src/env/links.c \
	src/env/locate.c \
	src/env/metadata.c \
	src/env/open.c \
	src/env/pointers.c \
	src/env/python_data.c \
	src/env/resolve.c \
	src/env/secrets.c \
	src/env/user_site.c \
	src/env/venv.c \
	src/env/walk.c
