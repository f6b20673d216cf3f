# The extension: its library, its install script and its regression tests.

EXTENSION = driftguard
MODULE_big = driftguard
PGFILEDESC = "driftguard - schema contracts"

SOURCES := $(patsubst $(TOP)/%,%,$(sort $(wildcard $(TOP)/src/*.c))) \
	$(call sources_in,$(addprefix src/,core server document catalog exchange store judge observe guard api))
OBJS = $(SOURCES:.c=.o)
RELEASES := $(basename $(notdir $(wildcard $(TOP)/sql/updates/[0-9]*.sql)))
DATA_built = driftguard--$(EXTVERSION).sql $(RELEASES:%=driftguard--%--$(EXTVERSION).sql)
EXTRA_CLEAN = $(OBJS:.o=.d) build

LIBRARIES = json-c libxml-2.0 yaml-0.1
LIBRARY_FLAGS := $(shell $(PKG_CONFIG) --silence-errors --libs $(LIBRARIES))
PG_CPPFLAGS := -I$(TOP)/src -DDG_VERSION='"$(EXTVERSION)"' \
	$(shell $(PKG_CONFIG) --silence-errors --cflags $(LIBRARIES))
SHLIB_LINK := $(LIBRARY_FLAGS) -lcsv -lm

REGRESS = $(sort $(basename $(notdir $(wildcard $(TOP)/test/sql/*.sql))))
ISOLATION = $(sort $(basename $(notdir $(wildcard $(TOP)/test/specs/*.spec))))
REGRESS_OPTS = --inputdir=$(TOP)/test --outputdir=build/installcheck --encoding=UTF8 --no-locale \
	--load-extension=driftguard
ISOLATION_OPTS := $(REGRESS_OPTS)
REGRESS_PREP = build/installcheck/expected

# Nothing here gains from being inlined by the JIT, and bitcode would need clang.
override with_llvm = no

PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error PostgreSQL's development files are missing: set PG_CONFIG, or run "make setup")
endif
include $(PGXS)

# A server from conda-forge names a newer compiler, and an older C library, than this machine's.
ifeq ($(shell command -v $(firstword $(CC))),)
CC = gcc
override CFLAGS := $(filter-out -Wmissing-variable-declarations,$(CFLAGS))
override CPPFLAGS += -idirafter $(TOP)/make/include
endif

# A build in another folder takes sources from the tree, but never the tree's own objects.
VPATH =
vpath %.c $(TOP)
vpath %.control $(TOP)

$(OBJS): %.o: %.c $(TOP)/driftguard.control
	$(if $(LIBRARY_FLAGS),,$(error $(PKG_CONFIG) cannot find all of $(LIBRARIES): run "make setup"))
	@$(MKDIR_P) $(@D)
	$(CC) $(CFLAGS) $(CPPFLAGS) -MMD -MP -c -o $@ $<

-include $(OBJS:.o=.d)

SQL_PARTS := $(wildcard $(addprefix $(TOP)/sql/,*.sql */*.sql */*/*.sql))

# The scripts pin search_path, so the public functions must name the schema that they go in.
NAME_SCHEMA = -e 's/FUNCTION drift_/FUNCTION @extschema@.drift_/' \
	-e 's/AGGREGATE drift_/AGGREGATE @extschema@.drift_/'

driftguard--$(EXTVERSION).sql: $(SQL_PARTS)
	$(TOP)/make/assemble-sql $(TOP)/sql/install.sql >$@.parts
	sed $(NAME_SCHEMA) $@.parts >$@ && rm $@.parts

driftguard--%--$(EXTVERSION).sql: $(SQL_PARTS)
	$(TOP)/make/assemble-sql $(TOP)/sql/updates/$*.sql >$@.parts
	sed $(NAME_SCHEMA) -E -e 's/^CREATE (FUNCTION|VIEW|AGGREGATE)/CREATE OR REPLACE \1/' \
		$@.parts >$@ && rm $@.parts

# pg_regress looks in its output folder first. Were that the top of the tree, it would find
# expected/, but would also take sql/NAME.sql for the test of that name.
build/installcheck/expected:
	@$(MKDIR_P) $(@D)
	ln -sfn '$(abspath $(TOP))/expected' $@
