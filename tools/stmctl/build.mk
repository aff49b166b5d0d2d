# SPDX-License-Identifier: MIT

STMCTL_OBJECTS := $(call objects,tools/stmctl) $(call objects,tools/stmctl/sources) \
	$(call objects,tools/stmctl/gdb)
$(STMCTL_OBJECTS): PROJECT_CFLAGS += -iquote tools/stmctl -iquote userlib/stmdecode

# Of the decoder, only what needs nothing but libc. gdb/decoder_stubs.c stands in for the rest.
STMCTL_DECODER := channels clock container crc32c decoder detect dictionary events foreign \
	frames hw_events input lookahead loss map message ost owners printf printf_float queue \
	records replay scout slices sources stp stp_guess stream syst tfile told tracepoints

$(O)/stmctl: $(STMCTL_OBJECTS) $(STMCTL_DECODER:%=$(O)/obj/userlib/stmdecode/%.o) \
		$(O)/libstmtrace.a
	$(LINK) -lm

all board-files: $(O)/stmctl
