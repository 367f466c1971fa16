# RUN: %python %s 0 20
"""With `keep`, a proxy's values travel in f32. That must change nothing for ops that are not kept.

The arguments are the first seed and the number of random programs.
"""

import sys

import compiled
import numpy as np
from programs import Generator

BATCH = 10
KEEP = {"match": {"op": "return"}, "keep": True}

first, count = map(int, sys.argv[1:])
for start in range(first, first + count, BATCH):
    model = Generator()
    for seed in range(start, start + BATCH):
        model.add_program(seed)
    proxy = {"f32": ["e6m9b31", "f8E4M3FNUZ", "e9m30b255"][start // BATCH % 3]}
    (typed, counts), (carried, same_counts) = (
        compiled.run(str(model), model.arguments, policy={"proxy": proxy, "rules": rules})
        for rules in ([], [KEEP])
    )
    for ours, theirs, seed in zip(carried, typed, model.seeds, strict=True):
        compiled.assert_same_bits(ours, theirs, f"seed {seed}")
    # A maximum of rounded values is a site only where one of them might have been kept.
    assert (np.sum(counts, 0) == np.sum(same_counts, 0))[[1, 3, 5]].all(), start
