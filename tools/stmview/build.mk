# SPDX-License-Identifier: MIT

# It shares the decoder's containers and number printing, so it links the objects.
$(call objects,tools/stmview): PROJECT_CFLAGS += -Iuserlib/stmdecode

$(O)/stmview: $(call objects,tools/stmview) $(call objects,userlib/stmdecode)
	$(LINK) $(STMDECODE_LIBS) -linih

all: $(O)/stmview
