notes: >-
  NVIDIA Transformer Engine 2.21, NVFP4BlockScaling. The number of tokens must be a multiple of 16.
  The products are summed in f32. For a GPU's own sums, write `accumulate: {unit: b200, format: f32}`.
formats:
  nvfp4-1x16:
    element: {value: f4E2M1FN, documented: NVFP4BlockScaling}
    scale:
      value: {base: f8E4M3FN, overflow: {value: saturate, documented: reference_nvfp4.py}}
      documented: NVFP4BlockScaling
    block: {value: 16, documented: NVFP4BlockScaling}
    tensor_scale: {value: f32, documented: NVFP4BlockScaling}
    steps:
      g:
        value: 1 if tensor_amax == 0 or tensor_amax == inf else min(2688 / tensor_amax, f32_max)
        documented: reference_nvfp4.py
      tensor_scale:
        value: tensor_amax / 2688
        documented: reference_nvfp4.py
      scale:
        value: amax * (g * (1 / 6))
        documented: reference_nvfp4.py
      # Under a scale of zero, the vendor's elements saturate. These underflow, as their values do.
      element:
        value: x * (g if scale == 0 else min(1 / (scale * (1 / g)), f32_max))
        documented: reference_nvfp4.py
  nvfp4-16x16:
    base: nvfp4-1x16
    block: {value: [16, 16], documented: NVFP4BlockScaling}
  nvfp4-stochastic:
    base: nvfp4-1x16
    element:
      value:
        base: f4E2M1FN
        rounding: {value: stochastic, documented: NVFP4BlockScaling}
        random_bits: {value: 16, assumed: the bits that an element gets from cvt.rs are not known}
      documented: NVFP4BlockScaling
  nvfp4-hadamard:
    base: nvfp4-1x16
    hadamard: {value: "+++-+------+-+--", documented: reference_nvfp4.py}
    hadamard_format: {value: bf16, documented: reference_nvfp4.py}
  nvfp4-hadamard-stochastic:
    base: nvfp4-stochastic
    hadamard: {value: "+++-+------+-+--", documented: reference_nvfp4.py}
    hadamard_format: {value: bf16, documented: reference_nvfp4.py}
rules:
  - match: {op: linear, product: forward}
    inputs: {activation: nvfp4-1x16, weight: nvfp4-16x16}
    master_weights: true
    accumulate:
      rescale: {value: product, documented: reference_nvfp4.py}
  - match: {op: linear, product: input_gradient}
    inputs: {gradient: nvfp4-stochastic, weight: nvfp4-16x16}
    master_weights: true
    accumulate:
      rescale: {value: product, documented: reference_nvfp4.py}
  - match: {op: linear, product: weight_gradient}
    inputs: {gradient: nvfp4-hadamard-stochastic, activation: nvfp4-hadamard}
    accumulate:
      rescale: {value: product, documented: reference_nvfp4.py}
