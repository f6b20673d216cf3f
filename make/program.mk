# The driftguard program. It is a client, so it takes none of the server's flags or libraries,
# and a machine without its libraries still builds and installs the extension.

CLI_LIBRARIES = libpq json-c libmicrohttpd libcurl libcrypto libarchive zlib
CLI_SOURCES := $(call sources_in,src/program)
CLI_OBJS = $(CLI_SOURCES:.c=.o)
CLI_ASSETS := $(patsubst $(TOP)/%,%,$(wildcard $(TOP)/src/program/queries/*.sql))
CLI_ASSET_OBJS = $(CLI_ASSETS:=.o)
CLI_WEB_FILES := $(sort $(wildcard $(TOP)/src/program/web/*/*))
CLI_BINDIR ?= $(bindir)
CLI_CFLAGS ?= -O2 -g -Wall -Wmissing-prototypes -Wdeclaration-after-statement \
	-fstack-protector-strong
CLI_CPPFLAGS = -I$(TOP)/src -I. -D_GNU_SOURCE -DDG_VERSION='"$(EXTVERSION)"' \
	$(shell $(PKG_CONFIG) --cflags $(CLI_LIBRARIES))
CLI_LIBS = $(shell $(PKG_CONFIG) --libs $(CLI_LIBRARIES)) -lm

.PHONY: program install-program uninstall-program clean-program

ifneq ($(CLI_SOURCES),)
ifeq ($(shell $(PKG_CONFIG) --exists $(CLI_LIBRARIES) && echo found),found)
program: driftguard
install: install-program
else
program:
	@echo "Leaving out the driftguard program, which needs: $(CLI_LIBRARIES)"
endif
endif

all: program
uninstall: uninstall-program
clean: clean-program

driftguard: $(CLI_OBJS) $(CLI_ASSET_OBJS) web_files.o
	$(CC) $(CLI_CFLAGS) $(COPT) -pthread -o $@ $^ $(CLI_LIBS)

$(CLI_OBJS): %.o: %.c $(TOP)/driftguard.control
	@$(MKDIR_P) $(@D)
	$(CC) $(CLI_CFLAGS) $(COPT) -pthread $(CLI_CPPFLAGS) -MMD -MP -c -o $@ $<

src/program/support/private_server.o: CLI_CPPFLAGS += -DDG_SERVER_BINDIR='"$(bindir)"'

# Each asset becomes a string, which support/assets.h declares: report.sql is dg_report_sql.
$(CLI_ASSET_OBJS): %.o: $(TOP)/%
	@$(MKDIR_P) $(@D)
	od -An -v -to1 $< | sed -e 's/  */\\/g; s/.*/"&"/; $$s/$$/;/' \
		-e '1s/^/const char dg_$(subst .,_,$(*F))[] = /' | $(CC) $(CLI_CFLAGS) -x c -c -o $@ -

web_files.o: $(TOP)/make/embed-web $(CLI_WEB_FILES)
	$< $(TOP)/src/program/web $(CLI_WEB_FILES) | $(CC) $(CLI_CFLAGS) -I$(TOP)/src -x c -c -o $@ -

# Or make would try to link report.sql from report.sql.o, and delete it when that fails.
$(CLI_ASSETS:%=$(TOP)/%): ;

-include $(CLI_OBJS:.o=.d)

install-program: driftguard
	$(MKDIR_P) '$(DESTDIR)$(CLI_BINDIR)'
	$(INSTALL_PROGRAM) driftguard '$(DESTDIR)$(CLI_BINDIR)/'

uninstall-program:
	rm -f '$(DESTDIR)$(CLI_BINDIR)/driftguard'

clean-program:
	rm -f driftguard web_files.o $(CLI_OBJS) $(CLI_ASSET_OBJS) $(CLI_OBJS:.o=.d)
