notes: >-
  NVIDIA Transformer Engine 2.21, Float8BlockScaling.
  The products are summed in f32. For a GPU's own sums, add its `unit` and `format` to `accumulate`.
formats:
  fp8-1x128:
    element: {value: f8E4M3FN, documented: Float8BlockScaling}
    scale: {value: f32, documented: Float8BlockScaling}
    block: {value: 128, documented: Float8BlockScaling}
    tensor_scale: {value: none, documented: Float8BlockScaling}
    steps:
      s:
        value: pow2_floor(min(element_max / amax, f32_max)) if amax > 0 and amax < inf else 1
        documented: recipe_common.cuh
      scale:
        value: 1 / s
        documented: the blockwise reference of its tests
      element:
        value: x * s
        documented: the blockwise reference of its tests
  fp8-128x128:
    base: fp8-1x128
    block: {value: [128, 128], documented: Float8BlockScaling}
rules:
  - match: {op: linear, product: forward}
    inputs: {activation: fp8-1x128, weight: fp8-128x128}
    master_weights: true
    accumulate:
      rescale: {value: in_turn, documented: the blockwise reference of its tests}
  - match: {op: linear, product: input_gradient}
    inputs: {gradient: fp8-1x128, weight: fp8-128x128}
    master_weights: true
    accumulate:
      rescale: {value: in_turn, documented: the blockwise reference of its tests}
  - match: {op: linear, product: weight_gradient}
    inputs: {gradient: fp8-1x128, activation: fp8-1x128}
    accumulate:
      rescale: {value: in_turn, documented: the blockwise reference of its tests}
