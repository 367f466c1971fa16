"""ATen's ops on complex numbers, as arithmetic on their real and imaginary parts."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import fx

aten, prims = torch.ops.aten, torch.ops.prims


@dataclass(frozen=True)
class Parts:
    """Each is a tensor or a number."""

    real: Any
    imag: Any

    def map(self, function: Callable[[Any], Any]) -> "Parts":
        return Parts(function(self.real), function(self.imag))


def split(value: Any) -> Parts:
    """Takes parts, or a real tensor, or any number."""
    if isinstance(value, Parts):
        return value
    return Parts(value.real, value.imag) if isinstance(value, complex) else Parts(value, 0.0)


def _as_tensors(value: Any, like: Any) -> Parts:
    dtype = torch.result_type(like, 1.0)
    return split(value).map(lambda x: x if torch.is_tensor(x) else torch.full((), x, dtype=dtype))


def multiply(left: Any, right: Any, product: Callable[..., Any] = lambda x, y: x * y) -> Parts:
    x, y = split(left), split(right)
    return Parts(
        product(x.real, y.real) - product(x.imag, y.imag),
        product(x.real, y.imag) + product(x.imag, y.real),
    )


def _add(left: Any, right: Any, *, alpha: Any = 1) -> Parts:
    x, y = split(left), split(right if alpha == 1 else multiply(right, alpha))
    return Parts(x.real + y.real, x.imag + y.imag)


def _subtract(left: Any, right: Any, *, alpha: Any = 1) -> Parts:
    x, y = split(left), split(right if alpha == 1 else multiply(right, alpha))
    return Parts(x.real - y.real, x.imag - y.imag)


def _divide(dividend: Any, divisor: Any) -> Parts:
    """By Smith's method, in which no square overflows."""
    x, y = split(dividend), split(divisor)
    if not isinstance(divisor, Parts | complex):
        return x.map(lambda part: part / divisor)
    like = next(each for each in (x.real, y.real) if torch.is_tensor(each))
    x, y = _as_tensors(x, like), _as_tensors(y, like)
    is_flat = y.real.abs() >= y.imag.abs()
    large, small = y.real.where(is_flat, y.imag), y.imag.where(is_flat, y.real)
    first, second = x.real.where(is_flat, x.imag), x.imag.where(is_flat, x.real)
    ratio = small / large.masked_fill(large == 0, 1)
    scale = large + small * ratio
    imag = (second - first * ratio) / scale
    return Parts((first + second * ratio) / scale, imag.where(is_flat, -imag))


def _polar(length: Any, angle: Any) -> Parts:
    return Parts(length * angle.cos(), length * angle.sin())


def _abs(z: Parts) -> Any:
    return z.real.hypot(z.imag)


def _angle(z: Parts) -> Any:
    return z.imag.atan2(z.real)


def _sign(z: Parts) -> Parts:
    length = _abs(z)
    return _divide(z, length.masked_fill(length == 0, 1))


def _exp(z: Parts) -> Parts:
    return _polar(z.real.exp(), z.imag)


def _log(z: Parts) -> Parts:
    return Parts(_abs(z).log(), _angle(z))


def _sqrt(z: Parts) -> Parts:
    large = (_abs(z) / 2 + z.real.abs() / 2).sqrt()
    small = z.imag.abs() / (2 * large).masked_fill(large == 0, 1)
    is_right = z.real >= 0
    return Parts(large.where(is_right, small), small.where(is_right, large).copysign(z.imag))


def _power(base: Any, exponent: Any) -> Parts:
    if isinstance(exponent, int | float) and exponent in (1, 2, 3):
        return functools.reduce(multiply, [base] * int(exponent))
    like = next(x for x in (split(base).real, split(exponent).real) if torch.is_tensor(x))
    x = _as_tensors(base, like)
    is_zero = (x.real == 0) & (x.imag == 0)
    powers = _exp(multiply(_log(Parts(x.real.masked_fill(is_zero, 1), x.imag)), exponent))
    at_zero = x.real.pow(split(exponent).real)
    return Parts(at_zero.where(is_zero, powers.real), powers.imag.masked_fill(is_zero, 0))


def _equal(left: Any, right: Any) -> Any:
    x, y = _as_tensors(left, split(left).real), split(right)
    return (x.real == y.real) & (x.imag == y.imag)


def _cast(value: Any, dtype: torch.dtype | None = None, **_: Any) -> Any:
    z = split(value)
    if dtype is None or dtype.is_complex:
        return z.map(torch.clone) if isinstance(value, Parts) else z
    return (z.real != 0) | (z.imag != 0) if dtype == torch.bool else z.real.to(dtype)


def _copy(target: Any, source: Any, non_blocking: bool = False) -> Any:
    if not isinstance(target, Parts):
        return _cast(source, target.dtype).expand(target.shape)
    return _as_tensors(source, target.real).map(lambda part: part.expand(target.real.shape))


def _norm(z: Parts, *args: Any, dtype: torch.dtype | None = None) -> Any:
    return aten.linalg_vector_norm(_abs(z), *args, dtype=dtype and dtype.to_real())


def _on_each_part(op: Any, positions: tuple[int, ...], *args: Any, **kwargs: Any) -> Any:
    """For an op that is linear in the arguments at `positions`, and takes no other values."""
    if dtype := kwargs.get("dtype"):
        kwargs["dtype"] = dtype.to_real()

    def run(name: str) -> Any:
        def select(value: Any) -> Any:
            if name == "imag" and torch.is_tensor(value):
                return torch.zeros_like(value)
            return getattr(split(value), name)

        chosen = (
            fx.node.map_aggregate(each, select) if at in positions else each
            for at, each in enumerate(args)
        )
        return op(*chosen, **kwargs)

    real, imag = run("real"), run("imag")
    return Parts(real, imag) if torch.is_tensor(real) else list(map(Parts, real, imag))


_LINEAR: dict[tuple[int, ...], tuple[Any, ...]] = {
    (): (aten.empty, aten.empty_strided, aten.empty_permuted),
    (0,): (
        *(aten.permute, aten.expand, aten.slice, aten.select, aten.squeeze, aten.unsqueeze),
        *(aten.alias, aten.detach, aten.clone, aten.lift_fresh_copy, aten.split_with_sizes),
        *(aten.cat, aten.index, aten.index_select, aten.gather, aten.embedding, aten.flip),
        *(
            aten.repeat,
            aten.diagonal,
            aten.unfold,
            prims.squeeze,
            aten.scalar_tensor,
            aten.empty_like,
        ),
        *(aten.neg, aten._neg_view, aten.sum, aten.mean, aten.cumsum, aten.masked_select),
    ),
    (1,): (aten.full,),
    (0, 1): (aten.full_like, aten.slice_scatter, aten.select_scatter),
    (0, 2): (aten.index_put, aten.constant_pad_nd),
    (0, 3): (aten.scatter_add,),
    (1, 2): (aten.where,),
}

# By packet. Each takes the op's arguments, with `Parts` for each complex tensor. A part of its
# result may still need a cast, and a broadcast to the shape of the other.
RULES: dict[Any, Callable[..., Any]] = {
    **{
        op: functools.partial(_on_each_part, op, positions)
        for positions, ops in _LINEAR.items()
        for op in ops
    },
    # A part has other strides than the whole.
    **dict.fromkeys(
        (aten.view, aten._unsafe_view), functools.partial(_on_each_part, aten.reshape, (0,))
    ),
    aten.view_as_complex: lambda pairs: Parts(pairs[..., 0], pairs[..., 1]),
    aten.view_as_real: lambda z: torch.stack([z.real, z.imag], -1),
    aten.complex: Parts,
    aten.polar: _polar,
    **dict.fromkeys((aten._to_copy, prims.convert_element_type), _cast),
    aten.copy: _copy,
    **dict.fromkeys(
        (aten._conj, aten._conj_physical, aten.conj_physical), lambda z: Parts(z.real, -z.imag)
    ),
    aten.add: _add,
    aten.sub: _subtract,
    aten.mul: multiply,
    aten.div: _divide,
    aten.mm: functools.partial(multiply, product=torch.mm),
    aten.bmm: functools.partial(multiply, product=torch.bmm),
    aten.abs: _abs,
    aten.angle: _angle,
    aten.sgn: _sign,
    aten.linalg_vector_norm: _norm,
    aten.exp: _exp,
    aten.log: _log,
    aten.sqrt: _sqrt,
    aten.rsqrt: lambda z: _divide(1.0, _sqrt(z)),
    aten.pow: _power,
    aten.sin: lambda z: Parts(z.real.sin() * z.imag.cosh(), z.real.cos() * z.imag.sinh()),
    aten.cos: lambda z: Parts(z.real.cos() * z.imag.cosh(), -z.real.sin() * z.imag.sinh()),
    aten.eq: _equal,
    aten.ne: lambda left, right: ~_equal(left, right),
    aten.isnan: lambda z: z.real.isnan() | z.imag.isnan(),
    aten.isinf: lambda z: (z.real.abs() == math.inf) | (z.imag.abs() == math.inf),
}
