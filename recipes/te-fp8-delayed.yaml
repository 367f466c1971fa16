notes: >-
  NVIDIA Transformer Engine 2.21, DelayedScaling with the format HYBRID. It was read from the source,
  and not compared with a run. `history: 1` gives the algorithm most_recent.
  The products are summed in f32. For a GPU's own sums, add its `unit` and `format` to `accumulate`.
formats:
  fp8-e4m3:
    element: {value: f8E4M3FN, documented: DelayedScaling}
    scale: {value: f32, documented: DelayedScaling}
    block: {value: tensor, documented: DelayedScaling}
    tensor_scale: {value: none, documented: DelayedScaling}
    history: {value: 1024, documented: DelayedScaling}
    steps:
      margin:
        value: 0
        documented: DelayedScaling
      s:
        value: min(element_max * exp2(-margin) / past_amax, f32_max) if past_amax > 0 else 1
        documented: delayed_scaling.cu
      scale:
        value: 1 / s
        documented: delayed_scaling.cu
      element:
        value: x * s
        documented: delayed_scaling.cu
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
