# SPDX-License-Identifier: MIT

BINDIR      ?= $(PREFIX)/bin
LIBDIR      ?= $(PREFIX)/lib
INCLUDEDIR  ?= $(PREFIX)/include
DATADIR     ?= $(PREFIX)/share
MANDIR      ?= $(DATADIR)/man
UDEVDIR     ?= $(PREFIX)/lib/udev
SYSUSERSDIR ?= $(PREFIX)/lib/sysusers.d
MODPROBEDIR ?= /lib/modprobe.d
DKMSDIR     ?= /usr/src/stmtrace-$(VERSION)

# $(call place,MODE,FOLDER,FILE...)
place = install -D -m $(1) -t "$(DESTDIR)$(2)" $(3)

# $(call place_as,PATH,FILE)
place_as = install -D -m 644 $(2) "$(DESTDIR)$(1)"

# $(call place_template,PATH,FILE)
place_template = $(call place_as,$(1),$(2)) && sed -i -e 's|@LIBDIR@|$(LIBDIR)|' \
	-e 's|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@VERSION@|$(VERSION)|' \
	-e 's|@REQUIRES@|$(STMDECODE_REQUIRES)|' "$(DESTDIR)$(1)"

# $(call place_library,NAME)
define place_library
	$(call place,644,$(LIBDIR),$(O)/lib$(1).a)
	$(call place,755,$(LIBDIR),$(O)/lib$(1).so.0)
	ln -sf lib$(1).so.0 "$(DESTDIR)$(LIBDIR)/lib$(1).so"
	$(call place_template,$(LIBDIR)/pkgconfig/$(1).pc,packaging/$(1).pc.in)
endef

# $(call place_tool,NAME)
define place_tool
	$(call place,755,$(BINDIR),$(O)/$(1))
	$(call place,644,$(MANDIR)/man1,packaging/man/$(1).1)
	$(call place_as,$(DATADIR)/bash-completion/completions/$(1),packaging/completion.bash)
endef

install: install-board install-viewer

# What a board needs, which depends on the C library alone.
install-board: $(O)/stmctl install-library
	$(call place_tool,stmctl)
	$(call place,644,$(UDEVDIR)/rules.d,packaging/60-stmtrace.rules)
	$(call place_as,$(SYSUSERSDIR)/stmtrace.conf,packaging/stmtrace.sysusers)

install-library: $(O)/libstmtrace.a $(O)/libstmtrace.so install-uapi
	$(call place_library,stmtrace)
	$(call place,644,$(INCLUDEDIR),userlib/include/stm_trace.h)
	$(call place,644,$(MANDIR)/man3,packaging/man/stm_trace.3)

install-viewer: $(O)/stmview $(O)/libstmdecode.a $(O)/libstmdecode.so install-uapi
	$(call place_tool,stmview)
	$(call place_library,stmdecode)
	$(call place,644,$(INCLUDEDIR),userlib/include/stmdecode.h)
	$(call place,644,$(INCLUDEDIR)/stmdecode,userlib/include/stmdecode/*.h)

install-uapi:
	$(call place,644,$(INCLUDEDIR)/stm_trace,uapi/stm_trace/*.h)

# The driver's source, and none of what "make modules" leaves beside it.
install-dkms:
	find drivers uapi \( -name '*.[chS]' ! -name '*.mod.c' -o -name Makefile \) -print0 | \
		xargs -0 -I {} $(call place_as,$(DKMSDIR)/{},{})
	$(call place_template,$(DKMSDIR)/dkms.conf,packaging/dkms/dkms.conf)
	$(call place,644,$(DKMSDIR),packaging/dkms/list-modules.mk)
	$(call place,755,$(DKMSDIR),packaging/dkms/keep-symvers)
	$(call place_as,$(MODPROBEDIR)/stmtrace.conf,packaging/dkms/modprobe.conf)

.PHONY: install install-board install-library install-viewer install-uapi install-dkms
