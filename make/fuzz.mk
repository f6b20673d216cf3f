# libFuzzer targets for the readers that we parse by hand, under ASan and UBSan.
# "make fuzz" is a short pass that is the same every time; "make fuzz-x12 FUZZ_SECONDS=600" explores.

FUZZ_FORMATS = x12 kv csv
FUZZ_TASKS = $(FUZZ_FORMATS:%=fuzz-%)
TASKS += fuzz $(FUZZ_TASKS)

FUZZ_OBJECTS := $(patsubst %.c,build/fuzz/%.o,\
	$(call sources_in,src/core) $(PLAIN_READERS) test/unit/test_host.c)
FUZZ_CC = clang -g -O1 $(SANITIZERS) $(UNIT_CPPFLAGS) -Itest/unit
FUZZ_EFFORT = $(if $(FUZZ_SECONDS),-max_total_time=$(FUZZ_SECONDS),-seed=1 -runs=50000)

build/fuzz/%.o: %.c
	@mkdir -p $(@D)
	@$(FUZZ_CC) $(if $(filter src/document/%,$<),-fsanitize=fuzzer-no-link) -MMD -MP -c -o $@ $<

-include $(wildcard $(FUZZ_OBJECTS:.o=.d))

$(FUZZ_FORMATS:%=build/fuzz/%): build/fuzz/%: test/fuzz/fuzz_reader.c $(FUZZ_OBJECTS)
	@$(FUZZ_CC) -fsanitize=fuzzer -DFUZZ_TARGET='"$*"' -o $@ $^ $(UNIT_LIBS)

fuzz: $(FUZZ_TASKS)
	@echo "$(words $^) passed, 0 failed"

$(FUZZ_TASKS): fuzz-%: build/fuzz/%
	@rm -rf $<.corpus && mkdir $<.corpus
	@$< $(FUZZ_EFFORT) -max_len=2048 -timeout=10 -artifact_prefix=$<. \
		$<.corpus test/fuzz/seeds/$* >$<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
	@echo "$*: $$(tail -n 1 $<.log)"
