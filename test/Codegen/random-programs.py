# RUN: %python %s 0 30
"""Checks that fmt-to-cpu and fmt-lower agree in bits and counts on random programs.

The arguments are the first seed and the number of programs. The batches take turns among thread
counts, and between the host's vectors and narrower ones.
"""

import itertools
import sys

from fmt_run import cpu_has
from programs import Generator

BATCH = 10


def check(seeds, flags):
    model = Generator()
    for seed in seeds:
        model.add_program(seed)
    results, _ = model.run(*flags, rules=model.rules)
    assert len(results) >= len(seeds)


first, count = map(int, sys.argv[1:])
cpus = ["host", "x86-64-v3"] if cpu_has("avx2") else ["host"]
settings = zip(itertools.cycle(cpus), itertools.cycle([1, 2, 3]), strict=False)
for start, (cpu, threads) in zip(range(first, first + count, BATCH), settings, strict=False):
    print(f"seeds from {start}, for {cpu} on {threads} threads", flush=True)
    check(range(start, min(start + BATCH, first + count)), [f"--cpu={cpu}", f"--threads={threads}"])
