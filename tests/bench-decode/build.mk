# SPDX-License-Identifier: MIT

$(O)/tests/decode-race: $(O)/obj/tests/bench-decode/race.o $(O)/libstmdecode.a
	$(LINK) $(STMDECODE_LIBS) -lopencsd_c_api

$(O)/tests/cpu-time: $(O)/obj/tests/bench-decode/cpu-time.o
	$(LINK)

host-benchmarks: $(O)/tests/decode-race $(O)/tests/cpu-time $(O)/tests/make-capture
