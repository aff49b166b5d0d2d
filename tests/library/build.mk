# SPDX-License-Identifier: MIT

$(O)/tests/host/format: $(O)/obj/tests/library/format_test.o
	$(LINK) -lcmocka

host-tests: $(O)/tests/host/format
