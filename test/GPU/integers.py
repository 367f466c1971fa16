# REQUIRES: stand-in
# RUN: %python %s
"""Integer ops, casts and comparisons give the CPU's results, in every width and at its ends."""

import itertools

import numpy as np
from compiled import run_on_both

BINARY = ["addi", "subi", "muli", "andi", "ori", "xori", "shli", "shrsi", "shrui", "maxsi", "maxui"]
BINARY += [
    "minsi",
    "minui",
    "divsi",
    "divui",
    "remsi",
    "remui",
    "ceildivsi",
    "ceildivui",
    "floordivsi",
]
ORDERS = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
FLOAT_ORDERS = [
    "oeq",
    "one",
    "olt",
    "ole",
    "ogt",
    "oge",
    "ord",
    "ueq",
    "une",
    "ult",
    "ule",
    "ugt",
    "uge",
    "uno",
]


def check(bodies, left, right, element):
    """Each body computes the i64 `%y` from `%a` and `%b`."""
    given, made = f"tensor<{left.size}x{element}>", f"tensor<{left.size}xi64>"
    maps = ", ".join(["affine_map<(i) -> (i)>"] * 3)
    ops = [
        f"""%r{number} = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel"]}}
            ins(%left, %right : {given}, {given}) outs(%empty : {made}) {{
        ^bb0(%a: {element}, %b: {element}, %unused: i64):
          {body}
          linalg.yield %y : i64
        }} -> {made}"""
        for number, body in enumerate(bodies)
    ]
    names, types = ", ".join(f"%r{i}" for i in range(len(ops))), ", ".join([made] * len(ops))
    head = f"func.func @main(%left: {given}, %right: {given}) -> ({types}) {{"
    ir = "\n".join(
        [head, f"%empty = tensor.empty() : {made}", *ops, f"return {names} : {types}", "}"]
    )
    assert len(run_on_both(ir, [left, right])[0]) == len(bodies)


def widen(type, sign="s"):
    return f"%y = arith.{'bitcast' if type == 'i64' else f'ext{sign}i'} %c : {type} to i64"


def list_integer_bodies(type):
    yield from (f"%c = arith.{op} %a, %b : {type}\n{widen(type)}" for op in BINARY)
    yield from (
        f"%c = math.{op} %a : {type}\n{widen(type, 'u')}"
        for op in ("absi", "ctlz", "cttz", "ctpop")
    )
    yield from (f"%c = arith.cmpi {each}, %a, %b : {type}\n{widen('i1')}" for each in ORDERS)
    yield f"%c = math.ipowi %a, %b : {type}\n{widen(type)}"
    for sign in "su":
        yield f"%low, %c = arith.mul{sign}i_extended %a, %b : {type}\n{widen(type, sign)}"
        for op in "div", "rem":
            yield f"%k = arith.constant 7 : {type}\n%c = arith.{op}{sign}i %a, %k : {type}\n{widen(type)}"
        for real, bits in ("f32", "i32"), ("f64", "i64"):
            cast = f"%f = arith.{sign}itofp %a : {type} to {real}"
            yield f"{cast}\n%c = arith.bitcast %f : {real} to {bits}\n{widen(bits)}"
    for sign in "su":
        cast = f"%t = arith.trunci %a : {type} to i1\n%f = arith.{sign}itofp %t : i1 to f64"
        yield f"{cast}\n%y = arith.bitcast %f : f64 to i64"
    yield f"%sum, %c = arith.addui_extended %a, %b : {type}, i1\n{widen('i1', 'u')}"
    cases = "".join(
        f"case {k} {{ %d = arith.{op} %a, %b : {type}\nscf.yield %d : {type} }}\n"
        for k, op in enumerate(BINARY[:6])
    )
    yield f"""%k = arith.index_cast %b : {type} to index
        %c = scf.index_switch %k -> {type}\n{cases} default {{ scf.yield %a : {type} }}\n{widen(type)}"""


def list_float_bodies(type):
    yield from (f"%c = arith.cmpf {each}, %a, %b : {type}\n{widen('i1')}" for each in FLOAT_ORDERS)
    yield from (f"%c = math.is{each} %a : {type}\n{widen('i1')}" for each in ("nan", "finite"))
    for sign, whole in itertools.product("su", ["i1", "i8", "i16", "i32", "i64"]):
        yield f"%c = arith.fpto{sign}i %a : {type} to {whole}\n{widen(whole, sign)}"


for width in 8, 16, 32, 64:
    info, rng = np.iinfo(f"int{width}"), np.random.default_rng(width)
    values = [
        info.min,
        info.min + 1,
        -7,
        -1,
        1,
        2,
        3,
        5,
        width,
        info.max,
        *rng.integers(1, info.max, 7),
    ]
    pairs = np.array(list(itertools.product([0, *values], values)), info.dtype)
    check(list(list_integer_bodies(f"i{width}")), *pairs.T.copy(), f"i{width}")

for dtype, type in ("f4", "f32"), ("f8", "f64"):
    values = np.array(
        [0, 1e-40, 0.5, 1.5, 127.5, 256, 7e4, 2.0**31, 2.0**32, 2.0**63, 1e30, np.inf, np.nan]
    )
    pairs = np.array(list(itertools.product([*values, *-values], repeat=2)), dtype)
    check(list(list_float_bodies(type)), *pairs.T.copy(), type)
