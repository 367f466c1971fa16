# FP8 training with NVIDIA Transformer Engine's hybrid recipe: weights and
# activations enter a contraction as E4M3, gradients as E5M2. Nothing else is
# rounded.
formats:
  forward: ../formats/fp8-e4m3-per-tensor.yaml
  gradient: ../formats/fp8-e5m2-per-tensor.yaml
rules:
  - match: {op: contraction, pass: backward}
    inputs: {gradient: gradient, activation: forward, weight: forward}
  - match: {op: contraction}
    inputs: forward
