"""Fourier transforms, as matrix products on the parts of complex numbers."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch

from .complex_ops import Parts, multiply
from .functions import make_constant
from .private import disable_dispatch_modes

aten = torch.ops.aten

_LONGEST_PRODUCT = 64


def _get_roots(rows: int, columns: int, size: int, sign: int, dtype: torch.dtype) -> Parts:
    """exp(sign 2πi jk / size), for each row j and column k."""
    with disable_dispatch_modes():
        angles = torch.arange(size, dtype=torch.float64) * (sign * 2 * math.pi / size)
        # Rounding noise in place of a zero would count as an underflow.
        tables = [x.masked_fill(x.abs() < 1e-15, 0).to(dtype) for x in (angles.cos(), angles.sin())]
    places = torch.arange(rows)[:, None] * torch.arange(columns) % size
    return Parts(*(make_constant(table)[places] for table in tables))


def _transform_rows(z: Parts, sign: int) -> Parts:
    """A long row is folded into a matrix, whose columns and then rows are transformed."""
    size, dtype = int(z.real.shape[-1]), z.real.dtype
    rows = next(each for each in range(math.isqrt(size), 0, -1) if size % each == 0)
    if size <= _LONGEST_PRODUCT or rows == 1:
        return multiply(z, _get_roots(size, size, size, sign, dtype), torch.matmul)
    z = _transform_rows(z.map(lambda x: x.unflatten(-1, (rows, -1)).mT), sign)
    z = multiply(z, _get_roots(size // rows, rows, size, sign, dtype))
    return _transform_rows(z.map(lambda x: x.mT), sign).map(lambda x: x.mT.flatten(-2))


def _transform(z: Parts, dims: Sequence[int], is_forward: bool) -> Parts:
    for dim in dims:
        z = _transform_rows(
            Parts(*(x.movedim(dim, -1) for x in (z.real, z.imag))), 1 - 2 * is_forward
        )
        z = Parts(*(x.movedim(-1, dim) for x in (z.real, z.imag)))
    return z


def _normalize(z: Parts, dims: Sequence[int], mode: int) -> Parts:
    """`mode` is twice the power of the size by which to divide."""
    size = math.prod(int(z.real.shape[dim]) for dim in dims)
    return z.map(lambda part: part / size ** (mode / 2)) if mode else z


def _complex_to_complex(z: Parts, dims: Sequence[int], mode: int, is_forward: bool) -> Parts:
    return _normalize(_transform(z, dims, is_forward), dims, mode)


def _real_to_complex(values: Any, dims: Sequence[int], mode: int, is_one_sided: bool) -> Parts:
    z = _complex_to_complex(Parts(values, torch.zeros_like(values)), dims, mode, True)
    length = values.shape[dims[-1]] // 2 + 1
    return z.map(lambda part: part.narrow(dims[-1], 0, length)) if is_one_sided else z


def _complex_to_real(z: Parts, dims: Sequence[int], mode: int, size: int) -> Any:
    """The last dimension holds only the first half of its frequencies."""
    last, size = dims[-1], int(size)
    z = _transform(z, dims[:-1], False)

    def extend(part: Any, sign: int) -> Any:
        mirrored = part.narrow(last, 1, (size - 1) // 2).flip(last) * sign
        return torch.cat([part.narrow(last, 0, size // 2 + 1), mirrored], last)

    z = _transform(Parts(extend(z.real, 1), extend(z.imag, -1)), [last], False)
    return _normalize(z, dims, mode).real


RULES: dict[Any, Callable[..., Any]] = {
    aten._fft_c2c: _complex_to_complex,
    aten._fft_r2c: _real_to_complex,
    aten._fft_c2r: _complex_to_real,
}
