# RUN: %python %s
"""A block with very many roundings calls functions for them, with the same bits and counts."""

import numpy as np
from compiled import assert_same_bits, run
from lowered import pipe

STEPS = 150
CHAIN = "".join(
    f"%x{i + 1} = arith.{'mulf' if i % 2 else 'addf'} %x{i}, %y : f32\n" for i in range(STEPS)
)
SCALARS = f"func.func @main(%x0: f32, %y: f32) -> f32 {{ {CHAIN} return %x{STEPS} : f32 }}"
KERNEL = f"""func.func @main(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {{
  %r = linalg.map ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%a : tensor<?xf32>)
    (%x0: f32, %y: f32, %old: f32) {{ {CHAIN} linalg.yield %x{STEPS} : f32 }}
  return %r : tensor<?xf32>
}}"""

rng = np.random.default_rng(0)
for ir, shape in (SCALARS, ()), (KERNEL, (37,)):
    x, y = (np.array(rng.uniform(1.1, 1.3, shape), "f2") for _ in range(2))
    [result], counts = run(ir, [x.astype("f4"), y.astype("f4")], "--format=f16", "--every-step")
    overflows = 0
    with np.errstate(over="ignore"):
        for step in range(STEPS):
            before, x = x, x * y if step % 2 else x + y
            overflows += np.sum(np.isinf(x) & np.isfinite(before))
    assert_same_bits(result, x.astype("f4"))
    assert sum(site[3] for site in counts) == overflows > 0
    assert {site[0] for site in counts} == {x.size} and len(counts) >= STEPS

    passes = "--fmt-emulate=format=f16 every-step=true", "--fmt-instrument", "--fmt-to-cpu"
    assert pipe(ir, "fmt-opt", *passes).count(b'llvm.call @"round ') >= STEPS
