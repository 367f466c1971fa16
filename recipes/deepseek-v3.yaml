notes: >-
  DeepSeek-V3's FP8 training, read from DeepGEMM's deep_gemm/utils/math.py and from arXiv 2412.19437.
  It was not compared with a run.
  The products are summed in f32. For a GPU's own sums, add its `unit` and `format` to `accumulate`.
formats:
  fp8-1x128:
    element: {value: f8E4M3FN, documented: DeepGEMM}
    scale: {value: f32, documented: DeepGEMM}
    block: {value: 128, documented: DeepGEMM}
    tensor_scale: {value: none, documented: DeepGEMM}
    steps:
      scale:
        value: max(amax, 1e-4) / 448
        documented: DeepGEMM
      element:
        value: x * (1 / scale)
        documented: DeepGEMM
  fp8-128x128:
    base: fp8-1x128
    block: {value: [128, 128], documented: DeepGEMM}
  fp8-saved:
    base: fp8-1x128
    requantize: {value: true, documented: section 3.3 of arXiv 2412.19437}
rules:
  - match: {op: linear, product: forward}
    inputs: {activation: fp8-1x128, weight: fp8-128x128}
    master_weights: true
    accumulate:
      rescale: {value: product, assumed: DeepGEMM does not say whether it fuses}
  - match: {op: linear, product: input_gradient}
    inputs: {gradient: fp8-1x128, weight: fp8-128x128}
    master_weights: true
    accumulate:
      rescale: {value: product, assumed: DeepGEMM does not say whether it fuses}
  - match: {op: linear, product: weight_gradient}
    inputs: {gradient: fp8-1x128, activation: fp8-saved}
    accumulate:
      rescale: {value: product, assumed: DeepGEMM does not say whether it fuses}
