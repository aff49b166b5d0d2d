# SPDX-License-Identifier: MIT

$(O)/tests/self-check: $(O)/obj/tests/board/self-check.o $(O)/obj/tests/board/verify.o
	$(LINK)

host-tests: $(O)/tests/self-check
