# SPDX-License-Identifier: MIT

STMCTL_OBJECTS := $(call objects,tools/stmctl) $(call objects,tools/stmctl/sources)
$(STMCTL_OBJECTS): PROJECT_CFLAGS += -iquote tools/stmctl -iquote userlib/stmdecode

# Of the decoder, only the two layers that need nothing but libc.
$(O)/stmctl: $(STMCTL_OBJECTS) $(addprefix $(O)/obj/userlib/stmdecode/,frames.o stp.o)
	$(LINK)

all board-files: $(O)/stmctl
