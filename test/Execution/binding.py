# RUN: %python %s %t
"""How tensors find their arguments, and what is said when they do not fit."""

import ml_dtypes
import numpy as np
from fmt_run import assert_same_bytes, enter_scratch, fails, identity, results

enter_scratch()
model = identity({"a": "2xf32", "w": "?x3xf32", "n": "2xi32"})
a, w, n = np.float32([1, 2]), np.ones((5, 3), np.float32), np.int32([-7, 8])


def inputs(a=a, w=w, n=n):
    np.save("a.npy", a)
    np.save("n.npy", n)
    np.savez("w.npz", w=w, other=a)
    return [model, "--input", "a.npy", "--input", "n.npy", "--input", "w.npz"]


def check(actual):
    for name, array in {"a": a, "w": w, "n": n}.items():
        assert_same_bytes(actual[name], array)


# Names bind first, wherever their file stands. NumPy's default types are exact.
check(results(*inputs()))
check(results(*inputs(np.array([1, 2]), np.ones((5, 3)), np.array([-7, 8]))))

fails(
    *inputs(w=np.ones((7, 5), np.float32)),
    saying=["argument 'w' expects ?x3xf32, but 'w.npz' holds 7x5xf32"],
)
fails(*inputs(a=np.float32(1)), saying=["'a' expects 2xf32, but 'a.npy' holds f32"])
fails(
    *inputs(a=np.array([1, 0.1])),
    saying=["argument 'a'", "holds 2xf64", "element 1 is 0.1", "--round-inputs"],
)
rounded = results(*inputs(a=np.array([1, 0.1])), "--round-inputs")
assert_same_bytes(rounded["a"], np.float32([1, 0.1]))
fails(
    *inputs(n=np.array([0, 2**31])),
    "--round-inputs",
    saying=["argument 'n'", "2147483648, which is outside the range of i32"],
)
fails(
    *inputs(a=a.astype(ml_dtypes.float8_e4m3fn)),
    saying=["argument 'a'", "which one-byte float"],
)

inputs()
fails(
    model,
    "--input",
    "w.npz",
    saying=["no input for arguments 'a' (2xf32), 'n' (2xi32)", "also hold 'other'"],
)
fails(*inputs(), "--input", "a.npy", saying=["no argument is left for 'a.npy'"])
fails(*inputs(), "--input", "w.npz", saying=["argument 'w' is given twice"])
