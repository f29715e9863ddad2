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

check_PROGRAMS += tests/unit/env_test
tests_unit_env_test_LDADD = $(UNIT_LDADD)

CLI_TESTS += tests/cli/conda_envs.bats tests/cli/editables.bats tests/cli/envs.bats tests/cli/venvs.bats
dist_doc_DATA += doc/envs.md
