# The built-in block formats that have steps. `documented` holds for each of a format's parameters.

# Where the vendor's own rounding is not to nearest even, `code` spells it out. `element` gets the
# unrounded value wherever that gives the same code, so that its counts say what was lost.
q8_0:
  documented: GGUF's Q8_0, as gguf 0.19 implements it
  element: int8:rounding=nearest_away
  scale: f16
  block: 32
  steps:
    d: amax / 127
    scale: d
    ratio: x * (0 if d == 0 else 1 / d)
    element: ratio if abs(ratio) < inf else 0

q4_0:
  documented: GGUF's Q4_0, as gguf 0.19 implements it
  element: int4
  scale: f16
  block: 32
  steps:
    d: peak / -8
    scale: d
    ratio: x * (0 if d == 0 else 1 / d)
    code: trunc(ratio + 8.5) - 8
    element: (ratio if rint(ratio) == code else code) if abs(code) < inf else -8

q4_1:
  documented: GGUF's Q4_1, as gguf 0.19 implements it
  element: uint4
  scale: f16
  block: 32
  steps:
    d: (high - low) / 15
    scale: d
    offset: low
    ratio: (x - low) * (0 if d == 0 else 1 / d)
    code: trunc(ratio + 0.5)
    element: ratio if rint(ratio) == code else code if abs(code) < inf else 0
    value: element * scale + offset

nf4:
  documented: NormalFloat4, as bitsandbytes 0.51 implements it
  element:
    name: nf4's table
    table: [-1, -0.6961928, -0.52507305, -0.3949175, -0.28444138, -0.18477343, -0.091050036, 0,
            0.0795803, 0.1609302, 0.2461123, 0.33791524, 0.44070983, 0.562617, 0.72295684, 1]
  scale: f32
  block: 64
  flatten: true
  steps:
    scale: amax
    divisor: max(amax, 1e-38)
    element: x * (1 / divisor) if size == 64 else x / divisor

mx6:
  documented: MX6, as amd-quark 0.13 implements it
  element: e1m3b-2:specials=finite
  scale: f8E8M0FNU
  block: 16
  sub_block: 2
  steps:
    scale: max(pow2_floor(finite_amax), 0x1p-127)
    step: scale / (element_max + 1) * (1 if sub_amax < scale else 2)
    element: abs(x) if abs(x) < 0x1p-126 else x / step if abs(x) < inf else 0
    value: element * step if abs(x) < inf else x

mx9:
  documented: MX9, as amd-quark 0.13 implements it
  base: mx6
  element: e1m6b-5:specials=finite

# The exponent of an infinity or a NaN is 128, like any other.
bfp8_b:
  documented: Tenstorrent's block floats, as the host of tt-metal converts to them
  element: e1m6b-5:specials=finite
  scale: f8E8M0FNU:overflow=saturate
  block: 16
  steps:
    top: max(pow2_floor(amax), 0x1p-127)
    scale: top
    units: (element_max + 1) / 2
    ratio: x / scale * (1 if top < inf else 0.5)
    cut: trunc(ratio * 0x1p23) * 0x1p-23 * units
    element: min(abs(x), 0x1p-126) if cut == 0 or abs(x) < 0x1p-126 else cut
    value: element * (scale / units * (1 if top < inf else 2)) + 0 if abs(x) < inf else x

bfp4_b:
  documented: Tenstorrent's block floats, as the host of tt-metal converts to them
  base: bfp8_b
  element: e1m2b-1:specials=finite
