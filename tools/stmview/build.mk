# SPDX-License-Identifier: MIT

STMVIEW_OBJECTS := $(call objects,tools/stmview)

# It shares the decoder's containers and number printing, so it links the objects.
$(STMVIEW_OBJECTS): PROJECT_CFLAGS += -Iuserlib/stmdecode
$(STMVIEW_OBJECTS): LIBRARY_CFLAGS = $(shell $(PKG_CONFIG) --cflags expat inih)

$(O)/stmview: $(STMVIEW_OBJECTS) $(call objects,userlib/stmdecode)
	$(LINK) $(STMDECODE_LIBS) $(shell $(PKG_CONFIG) --libs inih)

all: $(O)/stmview
