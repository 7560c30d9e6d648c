# Defines library_sources, program_sources, support_sources, check_PROGRAMS, script_tests, plot_scripts and data_files.
include build-aux/sources.am

AM_CPPFLAGS = -include config.h -I$(srcdir)/src -I$(srcdir)/tests -I$(builddir) $(DEPS_CFLAGS) $(TEST_DEPS_CFLAGS) \
	-DKS_SOURCE_DIR='"$(abs_srcdir)"'
# A fused multiply-add would round scores differently from Kubernetes. Nothing reads errno or floating-point traps
# after arithmetic, and the compiler vectorises more when it knows that.
AM_CFLAGS = -std=gnu11 -ffp-contract=off -fno-math-errno -fno-trapping-math -ftree-vectorize \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla -Wundef -Wwrite-strings \
	-Wno-missing-field-initializers -Wpointer-arith -Wimplicit-fallthrough $(WERROR)
ARFLAGS = cr

noinst_LIBRARIES = libksim.a
libksim_a_SOURCES = $(library_sources)
nodist_libksim_a_SOURCES = plot_scripts.c
CLEANFILES = plot_scripts.c

# The gnuplot scripts go into the program, which then needs no file beside it.
plot_scripts.c: $(plot_scripts) Makefile
	$(AM_V_GEN){ echo '#include "report/charts/gnuplot.h"' && echo 'const KsScript ks_scripts[] = {' && \
	for script in $(plot_scripts); do \
		echo "{\"`basename $$script`\"," && sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$(srcdir)/$$script" && echo '},' || exit; \
	done && echo '{0}};'; } >$@.new && mv $@.new $@

bin_PROGRAMS = ksim
ksim_SOURCES = $(program_sources)
ksim_LDADD = libksim.a $(DEPS_LIBS)

check_LIBRARIES = libsupport.a
libsupport_a_SOURCES = $(support_sources)
LDADD = libsupport.a libksim.a $(DEPS_LIBS) $(TEST_DEPS_LIBS)
TESTS = $(check_PROGRAMS) $(script_tests)
AM_TESTS_ENVIRONMENT = export KSIM='$(abs_builddir)/ksim' KS_SOURCE_DIR='$(abs_srcdir)' G_SLICE=always-malloc \
	PYTHONDONTWRITEBYTECODE=1;

EXTRA_DIST = $(script_tests) $(plot_scripts) $(data_files) build-aux/list-sources dev README.md
