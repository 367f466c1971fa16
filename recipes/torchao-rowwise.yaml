notes: >-
  torchao 0.18's float8 training with the recipe rowwise, as its own emulation computes it.
  The logarithm is rounded to f32, so a ratio just below a power of two gives that power.
formats:
  fp8-row:
    element: {value: f8E4M3FN, documented: torchao.float8}
    scale: {value: f32, documented: torchao.float8}
    block: {value: row, documented: torchao.float8}
    tensor_scale: {value: none, documented: torchao.float8}
    steps:
      s:
        value: exp2(floor(log2(element_max / max(amax, 1e-12))))
        documented: torchao.float8
      scale:
        value: 1 / s
        documented: torchao.float8
      element:
        value: x * s
        documented: torchao.float8
rules:
  - match: {op: linear, product: forward}
    inputs: {activation: fp8-row, weight: fp8-row}
    master_weights: true
  - match: {op: linear, product: input_gradient}
    inputs: {gradient: fp8-row, weight: fp8-row}
    master_weights: true
  - match: {op: linear, product: weight_gradient}
    inputs: {gradient: fp8-row, activation: fp8-row}
