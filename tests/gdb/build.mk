# SPDX-License-Identifier: MIT

# All that fake_connection() needs.
GDB_PROTOCOL_OBJECTS := $(patsubst %,$(O)/obj/%.o,tests/gdb/fake_target tools/stmctl/util \
	$(addprefix tools/stmctl/gdb/,definitions frames inspection memory_file packet session tracing) \
	$(addprefix userlib/stmdecode/,replay tfile))
$(O)/obj/tests/gdb/fake_target.o: PROJECT_CFLAGS += -iquote tools/stmctl -iquote userlib/stmdecode

$(O)/tests/host/gdb-protocol: $(O)/obj/tests/gdb/protocol_test.o $(GDB_PROTOCOL_OBJECTS)
	$(LINK) -lcmocka

host-tests: $(O)/tests/host/gdb-protocol
