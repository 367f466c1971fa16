"""Compares with eager mode over PyTorch's OpInfo: `dtype=` with the real dtype, and in f32 the
backend with no format, which shows what the export alone refuses or changes.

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
from torch._dynamo.exc import BackendCompilerFailed
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map

DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
# Their results are random, come from a GPU, or read memory outside of their arguments.
_UNCOMPARABLE = (
    "rand|dropout|fractional|rrelu|bernoulli|multinomial|^(log_)?normal|uniform|cauchy"
    "|exponential|geometric|jiterator|partial_views"
)
# From best to worst. An op has the worst outcome of its samples.
OUTCOMES = (
    "Agrees",
    "Eager mode is further from the exact result",
    "Eager mode is nearer to the exact result",
    "Runs without emulation, with a warning",
    "Refused with an error",
    "Crashed",
)
AGREES, IS_NEARER, IS_FURTHER, ESCAPES, REFUSED, CRASHED = range(len(OUTCOMES))


def agree(ours: Any, real: Any) -> bool:
    """In a 16-bit type, to one unit in the last place. In others, to the noise of a sum's order."""
    if ours.shape != real.shape:
        return False
    ours, real = ours.to_dense().to(real.dtype), real.to_dense()
    if not real.is_floating_point() and not real.is_complex():
        return torch.equal(ours, real)
    if real.itemsize != 2:
        ours, real = ours.cdouble(), real.cdouble()
        return torch.allclose(ours, real, rtol=1e-4, atol=1e-5, equal_nan=True)
    codes = (each.contiguous().view(torch.int16).int() for each in (ours, real))
    first, second = (torch.where(each < 0, -(each & 0x7FFF), each) for each in codes)
    return bool((((first - second).abs() <= 1) | (ours.isnan() & real.isnan())).all())


def emulate(op: Any, dtype: torch.dtype) -> Any:
    if dtype != torch.float32:
        return fm.emulate(op, dtype=dtype, threads=1)
    torch.compiler.reset()
    backend = fm.torch_backend(threads=1)
    return torch.compile(lambda *args, **kwargs: op(*args, **kwargs), backend=backend)


def compare(info: Any, sample: Any, dtype: torch.dtype) -> tuple[int, str]:
    """The outcome, and the message if there is one."""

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
        with warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", ".*without emulation", fm.EmulationWarning)
            ours = call(emulate(info.op, dtype), torch.float32)
    except (fm.Error, BackendCompilerFailed) as error:
        if not isinstance(cause := getattr(error, "inner_exception", error), fm.Error):
            raise
        return REFUSED, str(cause)
    if caught:
        return ESCAPES, str(caught[0].message)
    if all(itertools.starmap(agree, zip(ours, real, strict=True))):
        return AGREES, ""
    exact = call(info.op, torch.float64)
    mine, theirs = (
        sum(
            (x.cdouble() - y).abs().nan_to_num(0, 1e30).norm()
            for x, y in zip(each, exact, strict=True)
        )
        for each in (ours, real)
    )
    return IS_NEARER if mine < theirs else IS_FURTHER, f"errors of {mine:.3g} and {theirs:.3g}"


def is_comparable(dtype: torch.dtype, sample: Any) -> bool:
    """dtype= casts every float argument, so a sample must have no other float type."""
    tensors = list(filter(torch.is_tensor, tree_leaves((sample.input, sample.args, sample.kwargs))))
    floats = {each.dtype for each in tensors if each.is_floating_point() or each.is_complex()}
    return floats <= {dtype} and all(x.numel() and x.layout == torch.strided for x in tensors)


def judge(index: int, dtype: torch.dtype, count: int) -> tuple[int, str] | None:
    info = op_db[index]
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    usable = (each for each in info.sample_inputs("cpu", dtype) if is_comparable(dtype, each))
    samples = list(itertools.islice(usable, 4 * count))
    chosen = samples[:: max(len(samples) // count, 1)][:count]
    return max((compare(info, sample, dtype) for sample in chosen), default=None)


def judge_apart(index: int, dtype: torch.dtype, count: int) -> tuple[int, str] | None:
    """In a process of its own, which may crash."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
        try:
            return process.submit(judge, index, dtype, count).result()
        except Exception as error:
            return CRASHED, repr(error)


def has_one_result(info: Any) -> bool:
    return not info.has_nondeterministic_output and not re.search(_UNCOMPARABLE, info.full_name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--dtype", action="append", choices=DTYPES, help="by default, all")
    parser.add_argument("--samples", type=int, default=3, help="the most for each op")
    parser.add_argument("--reasons", action="store_true", help="say why an op does not agree")
    options = parser.parse_args()
    torch.set_num_threads(1)
    # Each process starts from this one, in which the compilers are loaded.
    fm.emulate(torch.neg, dtype="f16", threads=1)(torch.ones(1))
    for title in options.dtype or DTYPES:
        dtype = DTYPES[title]
        indices = [
            index
            for index, info in enumerate(op_db)
            if info.supports_dtype(dtype, "cpu")
            and has_one_result(info)
            and (not options.names or info.full_name in options.names)
        ]
        ops = defaultdict(list)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
            judge_op = functools.partial(judge_apart, dtype=dtype, count=options.samples)
            for index, judged in zip(indices, threads.map(judge_op, indices), strict=True):
                if judged is None:
                    continue
                (outcome, reason), name = judged, op_db[index].full_name
                ops[outcome].append(name.removeprefix("nn.functional."))
                if outcome == CRASHED or (options.reasons and outcome != AGREES):
                    print(f"{name}: {OUTCOMES[outcome]}: {reason!r:.400}", flush=True)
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
