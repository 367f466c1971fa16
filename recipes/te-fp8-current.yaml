notes: >-
  NVIDIA Transformer Engine 2.21, Float8CurrentScaling with the format HYBRID.
  The products are summed in f32. For a GPU's own sums, add its `unit` and `format` to `accumulate`.
formats:
  fp8-e4m3:
    element: {value: f8E4M3FN, documented: Float8CurrentScaling}
    scale: {value: f32, documented: Float8CurrentScaling}
    block: {value: tensor, documented: Float8CurrentScaling}
    tensor_scale: {value: none, documented: Float8CurrentScaling}
    steps:
      s:
        value: min(element_max / amax, f32_max) if amax > 0 and amax < inf else 1
        documented: recipe_common.cuh
      scale:
        value: 1 / s
        documented: reference_current_scaling.py
      element:
        value: x * s
        documented: reference_current_scaling.py
  fp8-e5m2:
    base: fp8-e4m3
    element: {value: f8E5M2, documented: the format HYBRID}
rules:
  - match: {op: linear, product: forward}
    inputs: {activation: fp8-e4m3, weight: fp8-e4m3}
    master_weights: true
    accumulate:
      rescale: {value: product, assumed: the order of cuBLAS is not published}
  - match: {op: linear, product: input_gradient}
    inputs: {gradient: fp8-e5m2, weight: fp8-e4m3}
    master_weights: true
    accumulate:
      rescale: {value: product, assumed: the order of cuBLAS is not published}
  - match: {op: linear, product: weight_gradient}
    inputs: {gradient: fp8-e5m2, activation: fp8-e4m3}
    accumulate:
      rescale: {value: product, assumed: the order of cuBLAS is not published}
