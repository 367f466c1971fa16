"""Compares `dtype=` with eager mode in the real dtype, over PyTorch's OpInfo.

Prints the tables of docs/agreement.md. Names on the command line choose some ops.
"""

import argparse
import functools
import itertools
import multiprocessing
import os
import re
import textwrap
import warnings
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any

import fmt_mlir as fm
import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map

SAMPLES = 3
DTYPES = {"f16": torch.float16, "bf16": torch.bfloat16}
# Their results are random, come from a GPU, or read memory outside of their arguments.
_UNCOMPARABLE = (
    "rand|dropout|fractional|rrelu|bernoulli|multinomial|^(log_)?normal|uniform|cauchy"
    "|exponential|geometric|jiterator|partial_views"
)
# From best to worst. An op has the worst outcome of its samples.
OUTCOMES = (
    "Within one unit in the last place",
    "Eager mode is further from the exact result",
    "Eager mode is nearer to the exact result",
    "Runs without emulation, with a warning",
    "Refused with an error",
    "Crashed",
)
AGREES, IS_NEARER, IS_FURTHER, ESCAPES, REFUSED, CRASHED = range(len(OUTCOMES))


def count_steps(left: Any, right: Any) -> int:
    """The most values of their dtype between two elements in the same place."""
    if not left.is_floating_point() or left.itemsize != 2:
        return 0 if torch.allclose(left, right, rtol=1e-3, equal_nan=True) else 2
    codes = (each.contiguous().view(torch.int16).int() for each in (left, right))
    first, second = (torch.where(each < 0, -(each & 0x7FFF), each) for each in codes)
    steps = (first - second).abs().masked_fill(left.isnan() & right.isnan(), 0)
    return int(steps.max()) if steps.numel() else 0


def compare(info: Any, sample: Any, dtype: torch.dtype) -> int:
    def call(run: Any, wide: torch.dtype) -> list[Any]:
        def widen(value: Any) -> Any:
            if not torch.is_tensor(value):
                return value
            return value.to(wide if value.dtype == dtype else value.dtype, copy=True)

        args, kwargs = tree_map(widen, ((sample.input, *sample.args), sample.kwargs))
        torch.manual_seed(0)
        return [
            torch.as_tensor(each) for each in tree_leaves(run(*args, **kwargs)) if each is not None
        ]

    real = call(info.op, dtype)
    try:
        ours = call(fm.emulate(info.op, dtype=dtype, threads=1), torch.float32)
    except fm.EmulationWarning:
        return ESCAPES
    except fm.Error:
        return REFUSED
    if all(
        x.shape == y.shape and count_steps(x.to(y.dtype), y) <= 1
        for x, y in zip(ours, real, strict=True)
    ):
        return AGREES
    exact = call(info.op, torch.float64)
    mine, theirs = (
        sum(
            (x.double() - y).nan_to_num(0, 1e30, 1e30).norm()
            for x, y in zip(each, exact, strict=True)
        )
        for each in (ours, real)
    )
    return IS_NEARER if mine < theirs else IS_FURTHER


def is_comparable(dtype: torch.dtype, sample: Any) -> bool:
    """dtype= casts every float argument, so a sample must have no other float type."""
    tensors = list(filter(torch.is_tensor, tree_leaves((sample.input, sample.args, sample.kwargs))))
    floats = {each.dtype for each in tensors if each.is_floating_point() or each.is_complex()}
    return floats <= {dtype} and all(x.numel() and x.layout == torch.strided for x in tensors)


def judge(index: int, dtype: torch.dtype) -> int | None:
    info = op_db[index]
    warnings.simplefilter("ignore")
    warnings.filterwarnings("error", ".*without emulation", fm.EmulationWarning)
    torch.manual_seed(0)
    usable = (each for each in info.sample_inputs("cpu", dtype) if is_comparable(dtype, each))
    samples = list(itertools.islice(usable, 12))
    chosen = samples[:: max(len(samples) // SAMPLES, 1)][:SAMPLES]
    return max((compare(info, sample, dtype) for sample in chosen), default=None)


def judge_apart(index: int, dtype: torch.dtype) -> int | None:
    """In a process of its own, which may crash."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
        try:
            return process.submit(judge, index, dtype).result()
        except Exception as error:
            print(f"{op_db[index].full_name}: {error!r:.300}", flush=True)
            return CRASHED


def has_one_result(info: Any) -> bool:
    return not info.has_nondeterministic_output and not re.search(_UNCOMPARABLE, info.full_name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    names = parser.parse_args().names
    torch.set_num_threads(1)
    # Each process starts from this one, in which the compilers are loaded.
    fm.emulate(torch.neg, dtype="f16", threads=1)(torch.ones(1))
    for title, dtype in DTYPES.items():
        indices = [
            index
            for index, info in enumerate(op_db)
            if info.supports_dtype(dtype, "cpu")
            and has_one_result(info)
            and (not names or info.full_name in names)
        ]
        ops = defaultdict(list)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
            outcomes = threads.map(functools.partial(judge_apart, dtype=dtype), indices)
            for index, outcome in zip(indices, outcomes, strict=True):
                if outcome is not None:
                    ops[outcome].append(op_db[index].full_name.removeprefix("nn.functional."))
        print(f"\n{title}: {sum(map(len, ops.values()))} ops")
        for outcome, found in sorted(ops.items()):
            print(f"{OUTCOMES[outcome]}: {len(found)}", flush=True)
            if outcome != AGREES:
                print(
                    textwrap.fill(
                        ", ".join(found), 100, initial_indent="  ", subsequent_indent="  "
                    )
                )


if __name__ == "__main__":
    main()
