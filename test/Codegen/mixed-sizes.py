# RUN: %python %s
"""Ops that move data give NumPy's results, whichever of their sizes are static."""

import compiled
import numpy as np

rng = np.random.default_rng(0)


class Function:
    def __init__(self):
        self.arguments, self.ports, self.lines, self.results = [], [], [], []

    def add(self, value, type):
        self.ports.append(f"%a{len(self.ports)}: {type}")
        self.arguments.append(value)
        return f"%a{len(self.ports) - 1}"

    def tensor(self, shape, known):
        value = np.float32(rng.integers(-99, 99, shape))
        return value, self.add(value, spell(shape, known)), spell(shape, known)

    def numbers(self, values, known):
        """Each as a literal if it is known, and else as an argument."""
        pairs = zip(values, known, strict=True)
        return ", ".join(str(n) if k else self.add(np.int64(n), "index") for n, k in pairs)

    def give(self, op, type, expected):
        self.lines.append(f"%r{len(self.results)} = {op}")
        self.results.append((type, expected))

    def check(self, *flags):
        types = ", ".join(type for type, _ in self.results)
        values = ", ".join(f"%r{index}" for index in range(len(self.results)))
        body = "\n".join(["%zero = arith.constant 0.0 : f32", *self.lines])
        ir = f"""func.func @main({", ".join(self.ports)}) -> ({types}) {{
            {body}
            return {values} : {types} }}"""
        actual, _ = compiled.run(ir, self.arguments, *flags)
        for ours, (_, expected), line in zip(actual, self.results, self.lines, strict=True):
            compiled.assert_same_bits(ours, expected, line)


def spell(shape, known):
    sizes = (f"{size}x" if k else "?x" for size, k in zip(shape, known, strict=True))
    return f"tensor<{''.join(sizes)}f32>"


def toss():
    return rng.integers(0, 2, 3) == 1


def add_slices(f, shape):
    known, offsets, strides = toss(), rng.integers(0, 3, 3), rng.integers(1, 3, 3)
    whole, name, type = f.tensor(offsets + shape * strides + 1, toss())
    part, part_name, part_type = f.tensor(shape, known)
    lists = (offsets, toss()), (shape, known), (strides, toss())
    place = " ".join(f"[{f.numbers(*each)}]" for each in lists)
    index = tuple(map(slice, offsets, offsets + shape * strides, strides))
    f.give(f"tensor.extract_slice {name}{place} : {type} to {part_type}", part_type, whole[index])
    changed = whole.copy()
    changed[index] = part
    insert = f"tensor.insert_slice {part_name} into {name}{place} : {part_type} into {type}"
    f.give(insert, type, changed)


def add_concat(f, shape):
    dim, known = rng.integers(3), toss()
    (a, a_name, a_type), (b, b_name, b_type) = (
        f.tensor(shape + extra * (np.arange(3) == dim), each)
        for extra, each in ((0, known), (2, toss()))
    )
    joined = np.concatenate([a, b], dim)
    type = spell(joined.shape, toss() | known & (np.arange(3) != dim))
    op = f"tensor.concat dim({dim}) {a_name}, {b_name} : ({a_type}, {b_type}) -> {type}"
    f.give(op, type, joined)


def add_pad(f, shape):
    known, low, high = [toss() for _ in range(3)], rng.integers(0, 3, 3), rng.integers(0, 3, 3)
    x, name, type = f.tensor(shape, known[0])
    padded = spell(low + shape + high, np.all(known, 0) | toss())
    op = f"""tensor.pad {name} low[{f.numbers(low, known[1])}] high[{f.numbers(high, known[2])}] {{
        ^bb0(%i: index, %j: index, %k: index): tensor.yield %zero : f32 }} : {type} to {padded}"""
    f.give(op, padded, np.pad(x, np.stack([low, high], 1)))


def add_expand(f, shape):
    known = toss()
    x, name, type = f.tensor([shape[:2].prod(), shape[2]], [known[:2].all(), known[2]])
    op = f"tensor.expand_shape {name} [[0, 1], [2]] output_shape [{f.numbers(shape, known)}]"
    f.give(f"{op} : {type} into {spell(shape, known)}", spell(shape, known), x.reshape(shape))


def add_pack(f, shape):
    known = toss()
    x, name, type = f.tensor(shape * [1, 2, 1], known)
    _, tiles, packed = f.tensor([*shape, 2], [*known, True])
    op = f"linalg.pack {name} inner_dims_pos = [1] inner_tiles = [2] into {tiles}"
    f.give(f"{op} : {type} -> {packed}", packed, x.reshape(*shape[:2], 2, shape[2]).swapaxes(2, 3))


for flags in [], ["--format=f16"], ["--proxy=f32=bf16"]:
    function = Function()
    for add in [add_slices, add_concat, add_pad, add_expand, add_pack] * 6:
        add(function, rng.integers(0, 6, 3))
    function.check(*flags)
