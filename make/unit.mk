# The unit tests: src/core on malloc, with no server. ONLY=word runs those whose name holds it.

TASKS += unit unit-valgrind

# The document readers that include no server header.
PLAIN_READERS := $(addprefix src/document/,\
	csv.c csv_doubts.c csv_layout.c csv_rows.c csv_sample.c dates.c kv.c outline.c reader.c \
	scalar.c sniff.c values.c x12.c x12_scanner.c xml_screen.c)

UNIT_SOURCES := $(call sources_in,src/core test/unit) $(PLAIN_READERS)
UNIT_CFLAGS = -g -O1 -Wall -Wextra -Wmissing-prototypes -Wdeclaration-after-statement
UNIT_CPPFLAGS = -Isrc -D_GNU_SOURCE -DDG_VERSION='"$(EXTVERSION)"' \
	$(shell $(PKG_CONFIG) --cflags json-c)
UNIT_LIBS = $(shell $(PKG_CONFIG) --libs json-c) -lcsv -lm
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# The rules for one build of the tests, given its folder and its extra flags.
define unit_build
$(1)/run: $(UNIT_SOURCES:%.c=$(1)/%.o)
	@$$(CC) $(2) -o $$@ $$^ $$(UNIT_LIBS)

$(1)/%.o: %.c
	@mkdir -p $$(@D)
	@$$(CC) $$(UNIT_CFLAGS) $(2) $$(UNIT_CPPFLAGS) -MMD -MP -c -o $$@ $$<

-include $(wildcard $(UNIT_SOURCES:%.c=$(1)/%.d))
endef

$(eval $(call unit_build,build/unit-sanitize,$$(SANITIZERS)))
$(eval $(call unit_build,build/unit-strict,-Werror))

unit: build/unit-sanitize/run
	@$< $(ONLY)

unit-valgrind: build/unit-strict/run
	@valgrind --quiet --error-exitcode=1 --leak-check=full $< $(ONLY)
