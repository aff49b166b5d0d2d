# SPDX-License-Identifier: MIT
# Too slow for "make test", so these suites are not named *.sh.

test-kernels:
	$(call need,tests/packages tests/*/packages)
	@$(MAKE) $(PARALLEL) all host-tests
	@tests/kernels/run

.PHONY: test-kernels
