# fp8-training.yaml, with the sums of an H100's FP8 matrix unit. That keeps only
# 13 bits below the largest term, so kernels move its sum to f32 every 128 terms.
formats:
  forward: ../formats/fp8-e4m3-per-tensor.yaml
  gradient: ../formats/fp8-e5m2-per-tensor.yaml
rules:
  - match: {op: contraction, pass: backward}
    inputs: {gradient: gradient, activation: forward, weight: forward}
    accumulate:
      {unit: h100, format: f32, chunk: {value: 128, assumed: the kernel's choice}, outer: f32}
  - match: {op: contraction}
    inputs: forward
    accumulate:
      {unit: h100, format: f32, chunk: {value: 128, assumed: the kernel's choice}, outer: f32}
