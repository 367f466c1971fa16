"""Rounding 2^24 values on one thread, beside a memory copy and other libraries."""

import functools
from collections.abc import Callable
from pathlib import Path

import apytypes
import fmt_mlir as fm
import gfloat
import ml_dtypes
import numpy as np
import pychop
from gfloat.formats import format_info_mxfp8_e4m3
from harness import Job, show, take_turns, timer

SHAPE = 4096, 4096
E6M9B31 = gfloat.FormatInfo(
    "e6m9b31", 16, 10, bias=31, is_signed=True, domain=gfloat.Domain.Extended, has_nz=True,
    num_high_nans=2**9 - 1, has_subnormals=True, is_twos_complement=False,
)  # fmt: skip


def write(folder: Path) -> tuple[Job, np.ndarray]:
    rng = np.random.default_rng(0)
    x = (rng.choice([-1, 1], SHAPE) * 2 ** rng.uniform(-44, 0, SHAPE)).astype("f4")
    type = f"tensor<{SHAPE[0]}x{SHAPE[1]}xf32>"
    ir = f"func.func @main(%x: {type}) -> {type} {{ return %x : {type} }}"
    return Job.write(folder / "identity.mlir", ir, x).under("--threads=1"), x


def measure(folder: Path) -> None:
    identity, x = write(folder)
    nearest, stochastic, blocks = (
        identity.under_rule(match={"op": "argument"}, result=format)
        for format in ("e6m9b31", "e6m9b31:rounding=stochastic", "mxfp8_e4m3")
    )

    expected = gfloat.round_ndarray(E6M9B31, x)
    assert np.array_equal(nearest.results()[0], expected)
    assert nearest.report["totals"]["underflow"] == np.count_nonzero(expected == 0)
    # Stochastic rounding is unbiased, and takes the farther neighbour a quarter of the time.
    [drawn] = stochastic.results()
    assert abs(np.mean(abs(drawn) - abs(x), dtype="f8")) < 1e-7
    assert 0.2 < np.mean(drawn != expected) < 0.3
    rows = x[:8].astype("f8").reshape(-1, 32)
    mx = [
        gfloat.quantize_block(format_info_mxfp8_e4m3, row, gfloat.compute_scale_amax)
        for row in rows
    ]
    assert np.array_equal(blocks.results()[0][:8].reshape(-1, 32), mx)

    # Like fmt-run, the copy allocates its result.
    copy, ours, random, scaled = take_turns(timer(x.copy), nearest, stochastic, blocks)
    work = "Rounding 2^24 values to `e6m9b31`, counted, one thread"
    show(work, ours, "A memory copy", copy, 1.25)
    chop = pychop.Chop(exp_bits=6, sig_bits=9)
    peers: dict[str, Callable[[], object]] = {
        "ml_dtypes, to `bf16` and back": lambda: x.astype(ml_dtypes.bfloat16).astype("f4"),
        "gfloat": lambda: gfloat.round_ndarray(E6M9B31, x),
        "pychop": lambda: chop(x),
        "APyTypes": lambda: apytypes.APyFloatArray.from_array(x, 6, 9, 31).to_numpy(),
    }
    for name, peer in peers.items():
        show("The same", ours, name, min(timer(peer, 2)()))
    show("The same, stochastically", random, "A memory copy", copy, 2)
    show("The same, to `mxfp8_e4m3`", scaled, "A memory copy", copy, 2)

    y = np.empty_like(x)
    assert np.array_equal(fm.round(x, "e6m9b31", out=y), expected)
    for work, threads in ("`fm.round(x, out=y)` on those", 0), ("The same, one thread", 1):
        into = functools.partial(fm.round, x, "e6m9b31", out=y, threads=threads)
        ours, copy = take_turns(timer(into), timer(lambda: np.copyto(y, x)))
        show(work, ours, "`np.copyto`", copy, 0 if threads else 1.25)
