# RUN: %python %s %t
"""Only guesses are varied, and only some of them matter."""

from pathlib import Path

import numpy as np
from fmt_run import enter_scratch, lab

enter_scratch()
np.save("x.npy", np.float32([1, 2**-24, 2**-27]))
Path("guess.yaml").write_text(
    """base: f16
bias: {value: 15, inferred: a hunch}
subnormals: {value: gradual, measured: a test}
overflow: {value: standard, assumed: a habit}
"""
)
guesses = lab("sensitivity", "guess.yaml", "--values", "x.npy")["guesses"]
assert {name: guess["matters"] for name, guess in guesses.items()} == {
    "bias": True,
    "overflow": False,
}
assert {
    other["value"]: (other["changed"], other["counts"]["underflow"])
    for other in guesses["bias"]["alternatives"]
} == {7: (1, 2), 11: (1, 2), 14: (1, 2), 16: (0, 1), 19: (1, 0), 23: (1, 0)}
np.testing.assert_allclose(guesses["bias"]["largest_change"], 2**-24)
assert len(guesses["overflow"]["alternatives"]) == 3

assert lab("sensitivity", "f16", "--values", "x.npy")["guesses"] == {}

# Recorded outputs rule out every other bias.
np.save("probe.npy", np.float32([2**-24, 2**-25]))
np.save("device.npy", np.float32([2**-24, 0]))
with Path("guess.yaml").open("a") as file:
    file.write("evidence: {probe: probe.npy, observed: device.npy}\n")
bias = lab("sensitivity", "guess.yaml", "--values", "x.npy")["guesses"]["bias"]
assert not bias["matters"]
assert [bool(other["ruled_out"]) for other in bias["alternatives"]] == [True] * 6
