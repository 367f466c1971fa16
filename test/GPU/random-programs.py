# REQUIRES: stand-in
# RUN: %python %s 100 40
"""Checks that the GPU gives the CPU's bits, counts, histograms and origins on random programs.

The arguments are the first seed and the number of programs.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

from compiled import run_on_both
from programs import Generator

BATCH = 10

first, count = map(int, sys.argv[1:])


def check(start):
    model = Generator()
    seeds = range(start, min(start + BATCH, first + count))
    for seed in seeds:
        model.add_program(seed)
    flags = [f"--seed={start}", *["--histogram"] * (start // BATCH % 3 == 2)]
    try:
        results, _ = run_on_both(str(model), model.arguments, *flags, policy={"rules": model.rules})
    except Exception as error:
        error.add_note(f"in the seeds from {start}")
        raise
    assert len(results) >= len(seeds)


with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), 8)) as pool:
    list(pool.map(check, range(first, first + count, BATCH)))
print(f"{count} programs agree")
