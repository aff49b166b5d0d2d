# SPDX-License-Identifier: MIT

BINDIR     ?= $(PREFIX)/bin
LIBDIR     ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR    ?= $(PREFIX)/share
UDEVDIR    ?= $(PREFIX)/lib/udev

# $(call place,MODE,FOLDER,FILE...)
place = install -D -m $(1) -t $(DESTDIR)$(2) $(3)

# $(call place_library,NAME)
define place_library
	$(call place,644,$(LIBDIR),$(O)/lib$(1).a $(O)/lib$(1).so.0)
	ln -sf lib$(1).so.0 $(DESTDIR)$(LIBDIR)/lib$(1).so
	install -d $(DESTDIR)$(LIBDIR)/pkgconfig
	sed -e '/^#/d; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@VERSION@|$(VERSION)|' \
		-e 's|@LIBS@|$(STMDECODE_LIBS)|' packaging/$(1).pc.in \
		>$(DESTDIR)$(LIBDIR)/pkgconfig/$(1).pc
endef

install: install-board install-viewer

# What a board needs, which depends on the C library alone.
install-board: board-files
	$(call place,755,$(BINDIR),$(O)/stmctl)
	$(call place_library,stmtrace)
	$(call place,644,$(INCLUDEDIR),userlib/include/stm_trace.h)
	$(call place,644,$(INCLUDEDIR)/stm_trace,uapi/stm_trace/*.h)
	$(call place,644,$(UDEVDIR)/rules.d,packaging/60-stmtrace.rules)
	$(call place,644,$(DATADIR)/man/man1,packaging/stmctl.1)
	$(call place,644,$(DATADIR)/man/man3,packaging/stm_trace.3)
	install -D -m 644 packaging/completion.bash $(DESTDIR)$(DATADIR)/bash-completion/completions/stmctl

install-viewer: all
	$(call place,755,$(BINDIR),$(O)/stmview)
	$(call place_library,stmdecode)
	$(call place,644,$(INCLUDEDIR),userlib/include/stmdecode.h)
	$(call place,644,$(INCLUDEDIR)/stmdecode,userlib/include/stmdecode/*.h)
	$(call place,644,$(DATADIR)/man/man1,packaging/stmview.1)
	install -D -m 644 packaging/completion.bash $(DESTDIR)$(DATADIR)/bash-completion/completions/stmview

.PHONY: install install-board install-viewer
