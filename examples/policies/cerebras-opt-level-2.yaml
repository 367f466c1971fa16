# Cerebras's precision_opt_level 2, for a model that says float16.
# Sums without a rule, such as layer-norm statistics, stay in f32.
# The globs expect a PyTorch module "attn" or "attention", or a JAX scope "attn"
# with a scope "softmax" in it.
# Change them to your model's names, which --explain lists.
formats:
  cb16: ../formats/cbfloat16-bias31.yaml
proxy: {f16: cb16}
rules:
  - match: {name: ["*attn*softmax*", "*ward/*[aA]ttention*softmax*"]}
    notes: Softmax is in half precision; rounding each step is assumed.
    inputs: cb16
    compute: cb16
    result: cb16
  - match: {op: contraction}
    accumulate:
      format:
        value: cb16
        assumed: Cerebras mixes half and f32 in these sums, and does not say how
      chunk: {value: 32, assumed: not published}
      outer: {value: f32, assumed: not published}
