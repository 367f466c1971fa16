"""The values and the rounding of formats that are no floats, in exact arithmetic."""

import bisect
import itertools
import math
from fractions import Fraction

TWO = Fraction(2)


def read_posit(code, width):
    """From the text of its bits."""
    if code >= 2 ** (width - 1):
        return math.nan if code == 2 ** (width - 1) else -read_posit(2**width - code, width)
    if code == 0:
        return Fraction(0)
    bits = format(code, f"0{width - 1}b")
    run = len(bits) - len(bits.lstrip(bits[0]))
    rest = bits[run + 1 :].ljust(3, "0")
    regime = run - 1 if bits[0] == "1" else -run
    fraction = Fraction(int(rest[2:], 2), 2 ** len(rest[2:]))
    return TWO ** (4 * regime + int(rest[:2], 2)) * (1 + fraction)


def round_posit(width):
    """Gives the inputs on which something changes, and a function to a value."""
    values = [read_posit(code, width) for code in range(1, 2 ** (width - 1))]
    ties = [read_posit(2 * code + 1, width + 1) for code in range(1, len(values))]

    def nearest(x):
        below = bisect.bisect_left(ties, abs(x))
        is_odd_tie = below < len(ties) and ties[below] == abs(x) and below % 2 == 0
        return x and math.copysign(values[below + is_odd_tie], x)

    return values + ties, nearest


def round_hif8():
    widths = {e: 3 if abs(e) < 4 else 2 if abs(e) < 8 else int(abs(e) < 16) for e in range(-22, 16)}
    values = [0] + [
        TWO**e * (1 + Fraction(k, 2**m)) for e, m in widths.items() for k in range(2**m)
    ]
    ties = [(a + b) / 2 for a, b in itertools.pairwise(values)]

    def nearest(x):
        value = values[bisect.bisect_right(ties, abs(x))]
        return value and math.copysign(math.inf if value > 2**15 else value, x)

    return values + ties, nearest


def round_integer(low, high, mode):
    ways = {
        "nearest_even": round,
        "nearest_away": lambda x: math.trunc(x + Fraction(1 if x > 0 else -1, 2)),
        "toward_zero": math.trunc,
        "up": math.ceil,
        "down": math.floor,
        "odd": lambda x: x if x == math.floor(x) else math.floor(x) | 1,
    }
    ends = [Fraction(k, 2) + at for k in range(-5, 6) for at in (low, 0, high)]
    return ends, lambda x: min(max(ways[mode](x), low), high)


def round_to_table(table):
    ties = [Fraction(a + b) / 2 for a, b in itertools.pairwise(table)]
    return [*table, *ties], lambda x: table[bisect.bisect_left(ties, x)]
