notes: >-
  torchao 0.18's float8 training with the recipe tensorwise, as its own emulation computes it.
  That divides by max(amax, 1e-12) in f64, for which `s_max` stands here.
formats:
  fp8-e4m3:
    element: {value: f8E4M3FN, documented: torchao.float8}
    scale: {value: f32, documented: torchao.float8}
    block: {value: tensor, documented: torchao.float8}
    tensor_scale: {value: none, documented: torchao.float8}
    steps:
      s_max:
        value: 448e12
        documented: torchao.float8
      s:
        value: s_max if amax <= 1e-12 else element_max / amax
        documented: torchao.float8
      scale:
        value: 1 / s
        documented: torchao.float8
      element:
        value: x * s
        documented: torchao.float8
      value:
        value: element / s
        documented: torchao.float8
  fp8-e5m2:
    base: fp8-e4m3
    element: {value: f8E5M2, documented: torchao.float8}
    steps:
      s_max:
        value: 57344e12
        documented: torchao.float8
rules:
  - match: {op: linear, product: forward}
    inputs: {activation: fp8-e4m3, weight: fp8-e4m3}
    master_weights: true
  - match: {op: linear, product: input_gradient}
    inputs: {gradient: fp8-e5m2, weight: fp8-e4m3}
    master_weights: true
  - match: {op: linear, product: weight_gradient}
    inputs: {gradient: fp8-e5m2, activation: fp8-e4m3}
