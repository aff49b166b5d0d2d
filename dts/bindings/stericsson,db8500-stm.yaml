# SPDX-License-Identifier: GPL-2.0-only
%YAML 1.2
---
$id: http://devicetree.org/schemas/stericsson,db8500-stm.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: ST-Ericsson DB8500 System Trace Module

maintainers:
  - The stmtrace developers <stmtrace@example.org>

description:
  Turns stores from several processors into MIPI STPv1 on a clock pin and four
  data pins. Software cannot read the trace back.

properties:
  compatible:
    const: stericsson,db8500-stm

  reg:
    items:
      - description: The registers.
      - description: One block of 256 channels, 16 bytes each.

  reg-names:
    items:
      - const: stm-base
      - const: stm-stimulus-base

  clocks:
    items:
      - description: The input of the trace port's divider.

  clock-names:
    items:
      - const: stm

  pinctrl-names:
    description: The pads carry the trace in the default state only.
    minItems: 1
    items:
      - const: default
      - const: sleep

  stericsson,reserved-channels:
    $ref: /schemas/types.yaml#/definitions/uint32-array
    description: Channels that other processors' firmware writes to.
    minItems: 1
    maxItems: 256
    items:
      maximum: 255

  stericsson,cpu-masters:
    $ref: /schemas/types.yaml#/definitions/uint32
    description: Bit n is set if a CPU that runs Linux has master ID n.
    minimum: 1

  stericsson,overflow-offset:
    $ref: /schemas/types.yaml#/definitions/uint32
    description:
      The offset of a register whose bit n is set once master n has lost data,
      until 1 is written to it. No public source confirms that the DB8500 has
      one, so leave this out unless the chip's manual does.
    maximum: 0xffc

required:
  - compatible
  - reg
  - reg-names
  - clocks
  - clock-names
  - stericsson,cpu-masters

additionalProperties: false
