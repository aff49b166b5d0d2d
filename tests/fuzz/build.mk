# SPDX-License-Identifier: MIT
# The fuzz targets have their own objects, as only clang has libFuzzer.
FUZZ_TARGETS := $(patsubst tests/fuzz/%_target.c,$(O)/fuzz/%,$(wildcard tests/fuzz/*_target.c))
FUZZ_CFLAGS := -O1 -g -fno-omit-frame-pointer $(SANITIZERS)

fuzz_objects = $(patsubst %.c,$(O)/obj/fuzz/%.o,$(1))
FUZZ_SUBJECTS := $(call fuzz_objects,$(wildcard userlib/stmdecode/*.c) tests/gdb/fake_target.c \
	tools/stmctl/util.c \
	$(patsubst %,tools/stmctl/gdb/%.c,definitions frames inspection memory_file packet \
		session tracing))
FUZZ_HELPERS := $(call fuzz_objects,$(addprefix tests/decode/,allocator.c board.c encoder.c) \
	$(filter-out %_target.c %_test.c,$(wildcard tests/fuzz/*.c)))

# Only the product's branches guide the fuzzer. The verifier is all in headers.
$(FUZZ_SUBJECTS) $(call fuzz_objects,tests/fuzz/bytecode_target.c): \
	FUZZ_CFLAGS += -fsanitize=fuzzer-no-link

$(O)/obj/fuzz/%.o: %.c
	$(call show,CLANG)mkdir -p $(@D) && clang $(PROJECT_CFLAGS) $(FUZZ_CFLAGS) -w \
		-iquote tools/stmctl -iquote userlib/stmdecode \
		-iquote tests/decode -MMD -MP -c -o $@ $<

$(O)/obj/fuzz/all.a: $(sort $(FUZZ_SUBJECTS) $(FUZZ_HELPERS))
	$(ARCHIVE)

$(FUZZ_TARGETS): $(O)/fuzz/%: $(O)/obj/fuzz/tests/fuzz/%_target.o $(O)/obj/fuzz/all.a
	$(call show,LD)mkdir -p $(@D) && clang $(FUZZ_CFLAGS) -fsanitize=fuzzer -o $@ $^ \
		$(ALLOCATOR_LDFLAGS) $(STMDECODE_LIBS)

fuzz-targets: $(FUZZ_TARGETS)

# The seeds are also the widest set of captures that an ordinary test can have.
MEMORY_TEST_OBJECTS := $(patsubst %,$(O)/obj/tests/fuzz/%.o,memory_test inputs script script_seeds)
$(MEMORY_TEST_OBJECTS): PROJECT_CFLAGS += -iquote userlib/stmdecode -iquote tests/decode

$(O)/tests/host/decode-memory: $(MEMORY_TEST_OBJECTS) $(CAPTURE_OBJECTS) \
		$(addprefix $(O)/obj/tests/decode/,allocator.o harness.o decoder.a)
	$(LINK) $(ALLOCATOR_LDFLAGS) $(STMDECODE_LIBS) -lcmocka

host-tests: $(O)/tests/host/decode-memory
