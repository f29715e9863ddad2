libptpack_a_SOURCES += \
	src/cli/diff.c \
	src/cli/info.c \
	src/cli/run.c \
	src/model/difference.c \
	src/model/module.c \
	src/model/sbom.c \
	src/pack/activation.c \
	src/pack/variables.c \
	src/unpack/cache.c \
	src/unpack/sample.c \
	src/util/turn.c

embedded_files = \
	$(srcdir)/src/pack/scripts/activate.csh \
	$(srcdir)/src/pack/scripts/activate.fish \
	$(srcdir)/src/pack/scripts/activate.sh \
	$(srcdir)/src/pack/scripts/changes.sh \
	$(srcdir)/src/pack/scripts/conda_unpack.sh \
	$(srcdir)/src/pack/scripts/deactivate.sh \
	$(srcdir)/src/pack/scripts/functions.sh \
	$(srcdir)/src/pack/scripts/launch.sh \
	$(srcdir)/src/pack/scripts/module.sh \
	$(srcdir)/src/pack/scripts/modulefile.lua \
	$(srcdir)/src/pack/scripts/modulefile.tcl \
	$(srcdir)/src/pack/scripts/switch.csh
EXTRA_DIST += src/pack/embed-scripts $(embedded_files)
nodist_libptpack_a_SOURCES = embedded_scripts.c
CLEANFILES += embedded_scripts.c

embedded_scripts.c: $(srcdir)/src/pack/embed-scripts $(embedded_files)
	$(AM_V_GEN)$(SHELL) $(srcdir)/src/pack/embed-scripts $(embedded_files) >$@.new && mv $@.new $@

check_PROGRAMS += tests/unit/describe_test
tests_unit_describe_test_LDADD = $(UNIT_LDADD)
CLI_TESTS += \
	tests/cli/activation.bats \
	tests/cli/completions.bats \
	tests/cli/info.bats \
	tests/cli/modulefile.bats \
	tests/cli/run.bats
EXTRA_DIST += tests/bench/run-start
dist_doc_DATA += doc/activation.md doc/cluster.md doc/inspecting.md

# bash loads a completion by the command's name, so the one script goes in under both.
bashcompletiondir = $(datadir)/bash-completion/completions
bashcompletion_DATA = src/cli/bash/ptpack src/cli/bash/ptunpack
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = src/cli/completions/_ptpack
EXTRA_DIST += src/cli/completions/ptpack.bash
CLEANFILES += $(bashcompletion_DATA)

$(bashcompletion_DATA): $(srcdir)/src/cli/completions/ptpack.bash
	$(AM_V_GEN)$(MKDIR_P) src/cli/bash && cat $(srcdir)/src/cli/completions/ptpack.bash >$@
