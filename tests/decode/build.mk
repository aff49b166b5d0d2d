# SPDX-License-Identifier: MIT

DECODE_TESTS := $(patsubst tests/decode/%_test.c,$(O)/tests/host/decode-%,$(wildcard tests/decode/*_test.c))
CAPTURE_OBJECTS := $(O)/obj/tests/decode/encoder.o $(O)/obj/tests/decode/board.o
ALLOCATOR_LDFLAGS := -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=free

$(call objects,tests/decode): PROJECT_CFLAGS += -Iuserlib/stmdecode

# From an archive, so that a test can bring its own table of sources.
$(O)/obj/tests/decode/decoder.a: $(call objects,userlib/stmdecode)
	$(call show,AR)mkdir -p $(@D) && rm -f $@ && $(AR) rcs $@ $^

$(O)/tests/host/decode-%: $(O)/obj/tests/decode/%_test.o $(O)/obj/tests/decode/harness.o \
		$(CAPTURE_OBJECTS) $(O)/obj/tests/decode/decoder.a
	$(LINK) $(STMDECODE_LIBS) -lcmocka

$(O)/tests/make-%: $(O)/obj/tests/decode/make-%.o $(CAPTURE_OBJECTS) $(O)/obj/userlib/stmdecode/map.o
	$(LINK)

host-tests: $(DECODE_TESTS) $(O)/tests/make-capture $(O)/tests/make-excess
