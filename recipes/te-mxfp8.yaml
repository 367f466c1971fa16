notes: >-
  NVIDIA Transformer Engine 2.21, MXFP8BlockScaling. It was read from the source.
  The products are summed in f32. For a GPU's own sums, add `accumulate: {unit: b200, format: f32}`.
formats:
  mxfp8:
    element: {value: f8E4M3FN, documented: MXFP8BlockScaling}
    scale: {value: f8E8M0FNU, documented: MXFP8BlockScaling}
    block: {value: 32, documented: MXFP8BlockScaling}
    tensor_scale: {value: none, documented: MXFP8BlockScaling}
    steps:
      ratio:
        value: amax * (1 / element_max)
        documented: ptx.cuh
      scale:
        value: 0x1p-127 if ratio <= 0x1p-127 else min(pow2_ceil(ratio), 0x1p127) if ratio <= inf else ratio
        documented: ptx.cuh
      element:
        value: x * (1 / scale)
        documented: ptx.cuh
rules:
  - match: {op: linear, product: forward}
    inputs: {activation: mxfp8, weight: mxfp8}
    master_weights: true
  - match: {op: linear, product: input_gradient}
    inputs: {gradient: mxfp8, weight: mxfp8}
    master_weights: true
  - match: {op: linear, product: weight_gradient}
    inputs: {gradient: mxfp8, activation: mxfp8}
