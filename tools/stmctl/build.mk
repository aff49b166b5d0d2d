# SPDX-License-Identifier: MIT

$(O)/stmctl: $(call objects,tools/stmctl) $(call objects,tools/stmctl/sources)
	$(LINK)

all board-files: $(O)/stmctl
