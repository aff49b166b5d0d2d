# SPDX-License-Identifier: MIT

STMDECODE_OBJECTS := $(call objects,userlib/stmdecode)
STMDECODE_LIBS := -lzstd -lexpat -ltraceevent -lm
STMDECODE_SONAME := libstmdecode.so.0

$(STMDECODE_OBJECTS): PROJECT_CFLAGS += -fPIC -fvisibility=hidden -fno-semantic-interposition \
	-ftree-vectorize -fvect-cost-model=dynamic

# One object in which only the API is global, so that no inner name clashes with a program's.
$(O)/obj/stmdecode.o: $(STMDECODE_OBJECTS)
	$(call show,LD)$(CC) -r -nostdlib -o $@ $^ && $(CROSS_COMPILE)objcopy --localize-hidden $@

$(O)/libstmdecode.a: $(O)/obj/stmdecode.o
	$(ARCHIVE)

$(O)/$(STMDECODE_SONAME): $(STMDECODE_OBJECTS)
	$(LINK) -shared -Wl,-soname,$(STMDECODE_SONAME) -Wl,--no-undefined $(STMDECODE_LIBS)

$(O)/libstmdecode.so: $(O)/$(STMDECODE_SONAME)
	$(call show,LN)ln -sf $(STMDECODE_SONAME) $@

all: $(O)/libstmdecode.a $(O)/libstmdecode.so
