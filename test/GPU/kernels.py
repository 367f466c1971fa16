# REQUIRES: stand-in
# RUN: %python %s
"""Each way to give points to threads, at the sizes that choose it and at ragged ones."""

import numpy as np
from compiled import run_on_both
from emulated import Model, every_step, storage, tensor

rng = np.random.default_rng(0)


def draw(*shape):
    return (rng.normal(size=shape) * 2.0 ** rng.integers(-18, 3, shape)).astype("f4")


def check(model, *flags, rules=None):
    policy = None if rules is None else {"rules": rules}
    return run_on_both(str(model), model.arguments, *flags, policy=policy)


def add_product(model, m, k, n, maps="", dynamic=False):
    a = draw(k, m) if "a" in maps else draw(m, k)
    b = draw(n, k) if "b" in maps else draw(k, n)
    places = ["k, m" if "a" in maps else "m, k", "n, k" if "b" in maps else "k, n", "m, n"]
    listed = ", ".join(f"affine_map<(m, n, k) -> ({each})>" for each in places)
    inputs = [model.argument(a, dynamic), model.argument(b, dynamic)]
    init = model.argument(draw(m, n), dynamic)
    model.result(model.linalg("matmul", inputs, init, "product", f"indexing_maps = [{listed}]"))


# The first has tiles of 8x8 in a thread, and the others smaller and ragged ones.
model = Model()
add_product(model, 1536, 16, 1408)
add_product(model, 1500, 11, 1411, "b")
add_product(model, 640, 36, 900, "ab")
add_product(model, 70, 50, 37, "a", dynamic=True)
add_product(model, 5, 9000, 4)
[product, *_], _ = check(model)
a, b, c = (each.astype("f8") for each in model.arguments[:3])
assert np.linalg.norm(product - (a @ b + c)) < 1e-6 * np.linalg.norm(product)

model = Model()
add_product(model, 64, 32, 64)
add_product(model, 37, 45, 52, "b")
add_product(model, 21, 19, 30, "a", dynamic=True)
units = [{"unit": "h100", "format": "f32"}, {"format": "f16", "chunk": 8, "outer": "f32"}]
for rules in (
    every_step("e6m9b31:rounding=stochastic"),
    *([{"match": {"op": "contraction"}, "inputs": "f16", "accumulate": each}] for each in units),
):
    _, sites = check(model, "--histogram", "--seed=3", rules=rules)
    assert any(site["counts"]["total"] >= 37 * 52 * 3 for site in sites)

model = Model()
image, filters = model.argument(draw(2, 5, 11, 14)), model.argument(draw(12, 5, 3, 3))
model.result(
    model.linalg("conv_2d_nchw_fchw", [image, filters], model.argument(draw(2, 12, 9, 12)), "conv")
)
for shape in (70, 128), (33, 35):
    init = model.argument(draw(*shape[::-1]))
    source = model.argument(draw(*shape))
    model.result(
        model.op(
            f"linalg.transpose ins({source} : {tensor(shape)}) outs({init} : {model.types[init]}) permutation = [1, 0]",
            model.types[init],
        )
    )
# A wide load would be misaligned in all but the first.
vector = model.argument(draw(3000))
for start in 0, 1, 2, 7:
    type = tensor([2051])
    part = model.op(
        f"tensor.extract_slice {vector}[{start}] [2051] [1] : {tensor([3000])} to {type}", type
    )
    model.result(model.op(f"arith.mulf {part}, {part} : {type}", type))
check(model, rules=storage("f16"))
check(model, rules=every_step("f8E4M3FN"))

# So many values that a thread takes several items, in which every count goes up.
model = Model()
values = draw(4_200_003) * 2**14
values[::1001] = np.nan
model.result(model.argument(values[:4_200_000]))
model.result(model.argument(values[:2_200_003], dynamic=True))
_, sites = check(model, rules=storage("f8E4M3FN"))
assert all(count > 2000 for site in sites for count in site["counts"].values()), sites

# More sites in one kernel than have their counts added at once, or their bins in shared memory.
model = Model()
value = first = model.argument(draw(300))
for op in ["mulf", "addf"] * 10:
    value = model.op(f"arith.{op} {value}, {first} : {tensor([300])}", tensor([300]))
model.result(value)
assert len(check(model, "--histogram", rules=storage("bf16"))[1]) > 20

model = Model()
model.result(model.argument(draw(9, 96)))
model.result(model.argument(draw(5, 70), dynamic=True))
for format in "mxfp8_e4m3", "nvfp4":
    check(model, rules=[{"match": {"op": "argument"}, "result": format}])
