# SPDX-License-Identifier: MIT

PKG_CONFIG ?= pkg-config
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

STMDECODE_OBJECTS := $(call objects,userlib/stmdecode)
STMDECODE_SONAME := libstmdecode.so.0
STMDECODE_REQUIRES := libzstd expat libtraceevent
STMDECODE_LIBS = $(shell $(PKG_CONFIG) --libs $(STMDECODE_REQUIRES)) -lm

# Vectors speed up loops, but only slow the copying of an event's fields.
$(STMDECODE_OBJECTS): PROJECT_CFLAGS += -fPIC -fvisibility=hidden -fno-semantic-interposition \
	-ftree-vectorize -fno-tree-slp-vectorize \
	$(if $(findstring clang,$(CC)),,-fvect-cost-model=dynamic)

# stmctl shares the other objects, and must build where those libraries are not.
$(filter %/compressed.o %/collateral.o $(O)/obj/userlib/stmdecode/kernel_%,$(STMDECODE_OBJECTS)): \
	LIBRARY_CFLAGS = $(shell $(PKG_CONFIG) --cflags $(STMDECODE_REQUIRES))

# One object in which only the API is global, so that no inner name clashes with a program's.
$(O)/obj/stmdecode.o: $(STMDECODE_OBJECTS)
	$(call show,LD)$(CC) -r -nostdlib -o $@ $^ && $(OBJCOPY) --localize-hidden $@

$(O)/libstmdecode.a: $(O)/obj/stmdecode.o
	$(ARCHIVE)

$(O)/$(STMDECODE_SONAME): $(STMDECODE_OBJECTS) userlib/stmdecode/libstmdecode.map
	$(LINK) -shared -Wl,-soname,$(STMDECODE_SONAME),--no-undefined $(STMDECODE_LIBS) \
		-Wl,--version-script=userlib/stmdecode/libstmdecode.map

$(O)/libstmdecode.so: $(O)/$(STMDECODE_SONAME)
	$(call show,LN)ln -sf $(STMDECODE_SONAME) $@

all: $(O)/libstmdecode.a $(O)/libstmdecode.so
