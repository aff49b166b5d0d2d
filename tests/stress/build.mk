# SPDX-License-Identifier: MIT

$(O)/tests/stress-judge: $(O)/obj/tests/stress/judge.o $(O)/obj/tests/board/verify.o \
		$(O)/libstmdecode.a
	$(LINK) $(STMDECODE_LIBS)

host-tests: $(O)/tests/stress-judge
