"""What a user would write without a compiler: round and count the result of each eager op."""

from collections import Counter
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only


class RoundResults(TorchDispatchMode):  # type: ignore[misc]
    """To nearest even, in a format with IEEE 754's specials. Weights are left as they are."""

    def __init__(self, exponent: int, mantissa: int, bias: int) -> None:
        super().__init__()
        self._mantissa, self._least_normal = mantissa, 2.0 ** (1 - bias)
        self._largest = (2 - 2.0**-mantissa) * 2.0 ** (2**exponent - 2 - bias)
        self.counts: Counter[str] = Counter()

    def _round(self, x: Any) -> Any:
        if x.dtype != torch.float32:
            return x
        binade = (x.view(torch.int32) & 0x7F800000).view(torch.float32)
        step = binade.clamp(self._least_normal, self._largest) * 2.0**-self._mantissa
        y = (x / step).round() * step
        overflows, inexact = y.abs() > self._largest, y != x
        self.counts.update(
            overflow=int((overflows & x.isfinite()).count_nonzero()),
            underflow=int((inexact & (y == 0)).count_nonzero()),
            subnormal=int(((y.abs() < self._least_normal) & (y != 0)).count_nonzero()),
            inexact=int(inexact.count_nonzero()),
            nan=int(y.isnan().count_nonzero()),
        )
        return torch.where(overflows, y * torch.inf, y)

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = op(*args, **(kwargs or {}))
        if op.is_view or op._schema.is_mutable:
            return result
        return tree_map_only(torch.Tensor, self._round, result)
