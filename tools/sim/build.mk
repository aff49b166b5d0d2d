# SPDX-License-Identifier: MIT
# stmsim builds what a board lacks. The two 32-bit boards share all of it.

sim:
	@tools/sim/stmsim --board arm64 build
	@tools/sim/stmsim --board armv7 build
	@tools/need-packages g++-aarch64-linux-gnu g++-arm-linux-gnueabihf

.PHONY: sim
