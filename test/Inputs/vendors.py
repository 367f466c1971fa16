"""Vendors' block formats in NumPy's f32, each along the last dimension."""

import ml_dtypes
import numpy as np

F = np.float32
LARGEST = np.finfo(F).max
E4M3, E5M2, E2M1 = ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, ml_dtypes.float4_e2m1fn


def cast(x, dtype):
    top = F(ml_dtypes.finfo(dtype).max)
    return np.clip(x, -top, top).astype(dtype).astype(F)


def over_tiles(x, tile, reduce=lambda block: np.abs(block).max()):
    """`reduce` of each element's tile, in a matrix. A size of None spans its dimension."""
    rows, columns = (size or whole for size, whole in zip(tile, x.shape, strict=True))
    result = np.empty_like(x)
    for i in range(0, x.shape[0], rows):
        for j in range(0, x.shape[1], columns):
            result[i : i + rows, j : j + columns] = reduce(x[i : i + rows, j : j + columns])
    return result


def power_below(x):
    return np.ldexp(F(1), np.frexp(x)[1] - 1)


def invert(d):
    return np.where(d == 0, F(0), 1 / d)


def half(x):
    return x.astype(np.float16).astype(F)


def q8_0(x):
    d = over_tiles(x, (1, 32)) / F(127)
    ratio = (x * invert(d)).astype("f8")
    return F(np.trunc(ratio + np.copysign(0.5, ratio))) * half(d)


def q4_0(x):
    d = over_tiles(x, (1, 32), lambda b: b.flat[np.abs(b).argmax()]) / F(-8)
    return (np.minimum(15, np.trunc(x * invert(d) + F(8.5))) - 8) * half(d)


def q4_1(x):
    low, high = (over_tiles(x, (1, 32), end) for end in (np.min, np.max))
    d = (high - low) / F(15)
    return np.minimum(15, np.trunc((x - low) * invert(d) + F(0.5))) * half(d) + half(low)


def nf4(x, table):
    flat = x.reshape(1, -1)
    amax = over_tiles(flat, (1, 64))
    divisor, is_short = np.maximum(amax, F(1e-38)), np.arange(x.size) >= x.size // 64 * 64
    ratio = np.where(is_short, flat / divisor, flat * (1 / divisor))
    return (table[np.searchsorted((table[1:] + table[:-1]) / 2, ratio)] * amax).reshape(x.shape)


def shared_exponent(x, bits, has_pairs):
    """MX6 and MX9, or without pairs Tenstorrent's formats."""
    top = power_below(over_tiles(x, (1, 16)))
    step = top / 2 ** (bits - 1) / np.where(has_pairs & (over_tiles(x, (1, 2)) < top), 2, 1)
    exact = x if has_pairs else np.trunc(x.astype("f8") / top * 2**23) * top / 2**23
    return F(np.clip(np.rint(exact / step), 1 - 2**bits, 2**bits - 1) * step)


def te_scale(amax, dtype):
    top = F(ml_dtypes.finfo(dtype).max)
    return np.where((amax > 0) & np.isfinite(amax), np.minimum(top / amax, LARGEST), F(1))


# These give the elements, and what each is multiplied by.


def te_current(x, dtype=E4M3, tile=(None, None), adjust=lambda s: s):
    s = adjust(te_scale(over_tiles(x, tile), dtype))
    return cast(x * s, dtype), 1 / s


def te_block(x, rows=1):
    return te_current(x, tile=(rows, 128), adjust=power_below)


def te_mxfp8(x):
    ratio = np.maximum(over_tiles(x, (1, 32)) * (1 / F(448)), F(2**-127))
    scale = power_below(ratio) * np.where(power_below(ratio) < ratio, F(2), F(1))
    return cast(x / scale, E4M3), scale


def te_nvfp4(x, rows=1):
    whole = np.abs(x).max()
    g = np.minimum(F(2688) / whole, LARGEST) if whole else F(1)
    b = cast(over_tiles(x, (rows, 16)) * (g * (1 / F(6))), E4M3)
    q = cast(x * np.minimum(1 / (b * (1 / g)), LARGEST), E2M1)
    return q, b.astype("f8") * (whole / F(2688))


def hadamard(x):
    signs = np.array([1 if each == "+" else -1 for each in "+++-+------+-+--"])
    matrix = np.array([[(-1) ** (i & j).bit_count() for j in range(16)] for i in range(16)])
    runs = x.astype(ml_dtypes.bfloat16).astype("f8").reshape(len(x), -1, 16)
    return F(runs * signs @ matrix / 4).astype(ml_dtypes.bfloat16).astype(F).reshape(x.shape)


def deepseek(x, rows=1):
    d = np.maximum(over_tiles(x, (rows, 128)), F(1e-4)) / F(448)
    return cast(x * (1 / d), E4M3), d


def torchao(x, dtype=E4M3, tile=(None, None)):
    s = F(float(ml_dtypes.finfo(dtype).max) / np.maximum(over_tiles(x, tile).astype("f8"), 1e-12))
    s = s if tile[0] is None else F(np.exp2(np.floor(F(np.log2(s.astype("f8"))))))
    return cast(x * s, dtype), 1 / s.astype("f8")


def value(parts):
    return parts[0].astype("f8") * parts[1]


# What each recipe does to X, W and dY, and then to X and dY in the weight's gradient.
RECIPES = {
    "te-fp8-current": (te_current, te_current, lambda g: te_current(g, E5M2)),
    "te-fp8-block": (te_block, lambda w: te_block(w, 128), te_block),
    "te-mxfp8": (te_mxfp8,) * 3,
    "te-nvfp4": (
        te_nvfp4,
        lambda w: te_nvfp4(w, 16),
        te_nvfp4,
        *[lambda x: te_nvfp4(hadamard(x))] * 2,
    ),
    "deepseek-v3": (
        *(deepseek, lambda w: deepseek(w, 128), deepseek),
        *(lambda x: deepseek(F(value(deepseek(x.T))).T), deepseek),
    ),
    "torchao-tensorwise": (torchao, torchao, lambda g: torchao(g, E5M2)),
    "torchao-rowwise": (lambda x: torchao(x, tile=(1, None)),) * 3,
}


def assert_product(actual, lhs, rhs, what=""):
    """Both hold their terms along the last dimension. Only the order of f32 sums is left open."""
    lhs, rhs = value(lhs), value(rhs).T
    bound = (len(rhs) + 6) * 2.0**-24 * (np.abs(lhs) @ np.abs(rhs))
    assert (np.abs(np.asarray(actual) - lhs @ rhs) <= bound).all(), what


def check_layer(steps, x, w, dy, y, dx, dw):
    """`w` is out by in features."""
    of_x, of_w, of_dy, *others = steps
    saved_x, saved_dy = others or (of_x, of_dy)
    with np.errstate(all="ignore"):
        assert_product(y, of_x(x), of_w(w), "forward")
        if dx is not None:
            assert_product(dx, of_dy(dy), of_w(w.T), "the input's gradient")
        assert_product(dw, saved_dy(dy.T), saved_x(x.T), "the weight's gradient")


def without_random_bits(policy):
    """Takes a policy's mapping."""
    for rule in policy["rules"]:
        for format in rule["inputs"].values():
            format["element"]["value"]["rounding"] = "nearest_even"
    return policy
