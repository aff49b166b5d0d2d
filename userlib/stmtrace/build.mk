# SPDX-License-Identifier: MIT

STMTRACE_OBJECTS := $(call objects,userlib/stmtrace)
$(STMTRACE_OBJECTS): PROJECT_CFLAGS += -fPIC -fvisibility=hidden -DSTM_TRACE_LIBRARY

$(O)/libstmtrace.a: $(STMTRACE_OBJECTS)
	$(ARCHIVE)

# Bound at load, so that no event waits for the dynamic linker. Never unloaded,
# so that a plug-in that comes and goes keeps one connection.
$(O)/libstmtrace.so.0: $(STMTRACE_OBJECTS) userlib/stmtrace/libstmtrace.map
	$(LINK) -shared -Wl,-soname,$(@F),-z,now,-z,nodelete,-Bsymbolic-functions \
		-Wl,--version-script=userlib/stmtrace/libstmtrace.map

$(O)/libstmtrace.so: $(O)/libstmtrace.so.0
	$(call show,LN)ln -sf $(<F) $@

all board-files: $(O)/libstmtrace.a $(O)/libstmtrace.so
