# SPDX-License-Identifier: GPL-2.0-only
%YAML 1.2
---
$id: http://devicetree.org/schemas/arm,coresight-stm.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Arm CoreSight STM, as stm_trace reads it

maintainers:
  - The stmtrace developers <stmtrace@example.org>

description:
  The node that Linux's binding of the same name describes, with two optional
  properties for facts that no register reports.

select:
  properties:
    compatible:
      contains:
        const: arm,coresight-stm
  required:
    - compatible

properties:
  compatible:
    items:
      - const: arm,coresight-stm
      - const: arm,primecell

  reg:
    items:
      - description: The registers.
      - description: The stimulus ports that the CPUs can reach, 256 bytes each.

  reg-names:
    items:
      - const: stm-base
      - const: stm-stimulus-base

  clocks:
    minItems: 1
    maxItems: 2

  clock-names:
    minItems: 1
    items:
      - const: apb_pclk
      - const: atclk

  power-domains:
    maxItems: 1

  out-ports:
    $ref: /schemas/graph.yaml#/properties/ports

  arm,hw-event-names:
    description:
      What is wired to each hardware event input, from input 0 up. An empty
      string leaves an input unnamed.
    minItems: 1
    maxItems: 64

  arm,timestamp-frequency:
    $ref: /schemas/types.yaml#/definitions/uint32
    description: The rate of the timestamp counter, in Hz.
    minimum: 1

required:
  - compatible
  - reg
  - reg-names
  - clocks
  - clock-names
  - out-ports

additionalProperties: false
