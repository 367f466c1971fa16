# REQUIRES: stand-in
# RUN: %python %s 100 40
"""Checks that the GPU gives the CPU's bits, counts, histograms and origins on random programs.

The arguments are the first seed and the number of programs.
"""

import sys

from compiled import run_on_both
from programs import Generator

BATCH = 10

first, count = map(int, sys.argv[1:])
for number, start in enumerate(range(first, first + count, BATCH)):
    print(f"seeds from {start}", flush=True)
    model = Generator()
    seeds = range(start, min(start + BATCH, first + count))
    for seed in seeds:
        model.add_program(seed)
    flags = [f"--seed={start}", *["--histogram"] * (number % 3 == 2)]
    results, _ = run_on_both(str(model), model.arguments, *flags, policy={"rules": model.rules})
    assert len(results) >= len(seeds)
