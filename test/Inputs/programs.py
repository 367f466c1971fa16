"""Generates seeded random linalg programs, each with a random policy.

They have inexact sums of every order, elementary functions, narrow builtin floats and the corner
cases of integers.
"""

import math
import random

import numpy as np
from emulated import Model, tensor

SIZES = [1, 1, 2, 3, 4, 5, 7, 8, 13, 16, 17, 31, 32, 37, 64, 70, 130]
MAX_POINTS = 30_000
# Each function, after what keeps most arguments in its domain.
FUNCTIONS = {
    "math.absf": ["log", "log2", "log10", "log1p", "rsqrt", "sqrt", "powf"],
    "math.tanh": ["acos", "asin", "atanh"],
    "math.cosh": ["acosh"],
    "arith.negf": [
        "exp",
        "exp2",
        "expm1",
        "sin",
        "cos",
        "tan",
        "sinh",
        "tanh",
        "asinh",
        "atan",
        "atan2",
        "cbrt",
        "erf",
        "erfc",
    ],
}


def affine_map(rank, results):
    return f"affine_map<({', '.join(f'd{d}' for d in range(rank))}) -> ({', '.join(results)})>"


def dims(numbers):
    return [f"d{number}" for number in numbers]


class Generator(Model):
    """Appends independent programs to one function, as each compilation costs time."""

    def __init__(self):
        super().__init__()
        self.shapes, self.rules, self.seeds = {}, [], []

    def add_program(self, seed):
        self.random, self.name, self.pool = random.Random(seed), f"p{seed}/", []
        self.dynamic = self.random.choice([0, 0, 0.5])
        self.add_rules()
        value = self.fresh(self.draw_shape(self.random.randint(0, 4)))
        steps = [self.map] * 4 + [self.reduce, self.contract] * 2
        steps += [self.window, self.pad, self.slice, self.concat, self.reshape]
        steps += [self.gather, self.loop, self.branch]
        steps += [self.function] * 3 + [self.narrow, self.integers, self.long_sum, self.softmax]
        for _ in range(self.random.randint(1, 5)):
            value = self.random.choice(steps)(self.random.choice([value, value, *self.pool]))
            self.pool.append(value)
        for result in {value: 0, self.random.choice(self.pool): 0}:
            self.results.append(self.static(result))
            self.seeds.append(seed)

    def draw_format(self):
        choice = self.random.choice
        if self.random.random() < 0.4:
            return choice(["f16", "bf16", "f8E4M3FN", "f8E5M2", "f8E4M3FNUZ", "e6m9b31"])
        exponent = self.random.randint(5, 7)
        modes = ["nearest_even", "nearest_away", "toward_zero", "up", "down", "odd", "stochastic"]
        return (
            f"e{exponent}m{self.random.randint(1, 12)}b{self.random.randint(3, 15)}"
            f":rounding={choice(modes)}:overflow={choice(['standard', 'saturate'])}"
            f":subnormals={choice(['gradual', 'gradual', 'flush_before', 'flush_after'])}"
        )

    def add_rules(self):
        formats = [self.draw_format(), self.draw_format()]
        for op in "elementwise", "contraction", "reduction":
            rule = {"match": {"op": op, "name": self.name + "*"}}
            fields = {"inputs": 0.5, "result": 0.7, "compute": 0.2}
            if op != "elementwise":
                fields["accumulate"] = 0.4
            for field, chance in fields.items():
                if self.random.random() < chance:
                    rule[field] = self.random.choice(formats)
            if "accumulate" in rule and self.random.random() < 0.3:
                chunks = {"chunk": self.random.choice([2, 5, 16]), "outer": formats[0]}
                rule["accumulate"] = {"format": rule["accumulate"], **chunks}
            self.rules.append(rule)

    # Values

    def draw_shape(self, rank, points=1):
        shape = []
        for _ in range(rank):
            room = MAX_POINTS // max(points * math.prod(shape), 1)
            shape.append(self.random.choice([n for n in SIZES if n <= room] or [1]))
        return shape

    def define(self, text, shape, type=None):
        value = self.op(text, type or tensor(shape), self.name + str(len(self.lines)))
        self.shapes[value] = list(shape)
        return value

    def index(self, number):
        return self.op(f"arith.constant {number} : index", "index")

    def fresh(self, shape):
        """A new argument, or a slice of one where the shape is empty."""
        rng = np.random.default_rng(self.random.getrandbits(32))
        full = [max(n, 1) for n in shape]
        data = rng.normal(size=full) * 2.0 ** rng.integers(self.random.choice([-3, -20]), 4, full)
        value = self.argument(np.asarray(data, "f4"), self.random.random() < self.dynamic)
        self.shapes[value] = full
        return value if full == shape else self.cut(value, [0] * len(shape), shape)

    def find(self, shape):
        known = [value for value in self.pool if self.shapes[value] == shape]
        return self.random.choice(known) if known else self.fresh(shape)

    def static(self, value):
        shape = self.shapes[value]
        if self.types[value] == tensor(shape):
            return value
        return self.define(f"tensor.cast {value} : {self.types[value]} to {tensor(shape)}", shape)

    def empty(self, shape):
        loose = ["?" if self.random.random() < self.dynamic else n for n in shape]
        sizes = [self.index(n) for n, kind in zip(shape, loose, strict=True) if kind == "?"]
        return self.define(
            f"tensor.empty({', '.join(sizes)}) : {tensor(loose)}", shape, tensor(loose)
        )

    def generic(self, sizes, inputs, outputs, body, reduced=()):
        """Operands are pairs of a value and the results of its map."""
        maps = ", ".join(affine_map(len(sizes), results) for _, results in inputs + outputs)
        kinds = ", ".join(
            '"reduction"' if d in reduced else '"parallel"' for d in range(len(sizes))
        )

        def listed(operands):
            values = [value for value, _ in operands]
            return ", ".join(values), ", ".join(self.types[value] for value in values)

        names = [f"%x{i}" for i in range(len(inputs))] + [f"%o{i}" for i in range(len(outputs))]
        elements = ["i32" if "i32" in self.types[value] else "f32" for value, _ in inputs + outputs]
        results = [f"%v{len(self.lines)}_{i}" for i in range(len(outputs))]
        self.lines.append(
            f"{', '.join(results)} = linalg.generic {{indexing_maps = [{maps}], "
            f"iterator_types = [{kinds}]}} ins({' : '.join(listed(inputs))}) "
            f"outs({' : '.join(listed(outputs))}) {{\n"
            f"^bb0({', '.join(map(': '.join, zip(names, elements, strict=True)))}):\n{body}\n"
            f'}} -> ({listed(outputs)[1]}) loc("{self.name}{len(self.lines)}")'
        )
        for result, (init, _) in zip(results, outputs, strict=True):
            self.types[result], self.shapes[result] = self.types[init], self.shapes[init]
        return results

    def shuffled(self, items):
        return self.random.sample(list(items), len(items))

    def start(self, shape):
        if self.random.random() < 0.3:
            return self.fresh(shape)
        zero, init = self.op("arith.constant 0.0 : f32", "f32"), self.empty(shape)
        type = self.types[init]
        return self.define(
            f"linalg.fill ins({zero} : f32) outs({init} : {type}) -> {type}", shape, type
        )

    # Steps

    def map(self, value):
        sizes = self.shapes[value]
        if len(sizes) < 4 and self.random.random() < 0.2:
            sizes = sizes + self.draw_shape(1, math.prod(sizes))
        everything = range(len(sizes))
        inputs = [(value, dims(range(len(self.shapes[value]))))]
        for _ in range(self.random.randint(0, 2)):
            used = [d for d in everything if self.random.random() < 0.8]
            used = self.shuffled(used) if self.random.random() < 0.3 else used
            inputs.append((self.find([sizes[d] for d in used]), dims(used)))
        names, lines = [f"%x{i}" for i in range(len(inputs))], []
        for i in range(self.random.randint(0, 3)):
            op = self.random.choice(["addf", "subf", "mulf", "mulf", "divf", "maximumf"])
            lines.append(f"%t{i} = arith.{op} {names[-1]}, {self.random.choice(names)} : f32")
            names.append(f"%t{i}")
        outputs = []
        for _ in range(self.random.choice([1, 1, 1, 2])):
            order = self.shuffled(everything) if self.random.random() < 0.3 else everything
            outputs.append((self.empty([sizes[d] for d in order]), dims(order)))
        yielded = [names[-1], self.random.choice(names)][: len(outputs)]
        lines.append(f"linalg.yield {', '.join(yielded)} : {', '.join(['f32'] * len(outputs))}")
        first, *others = self.generic(sizes, inputs, outputs, "\n".join(lines))
        self.pool += others
        return first

    def pointwise(self, value, *lines):
        """`lines` compute `%y` from `%x0` and `%x1`."""
        shape = self.shapes[value]
        whole = dims(range(len(shape)))
        inputs = [(value, whole), (self.find(shape), whole)]
        body = "\n".join([*lines, "linalg.yield %y : f32"])
        return self.generic(shape, inputs, [(self.empty(shape), whole)], body)[0]

    def in_type(self, value, type, *lines):
        """`lines` compute `%c` from `%a` and `%b`, in the float `type`."""
        casts = {"f32": ["arith.bitcast"] * 2, "f64": ["arith.extf", "arith.truncf"]}
        there, back = casts.get(type, ["arith.truncf", "arith.extf"])
        return self.pointwise(
            value,
            f"%a = {there} %x0 : f32 to {type}",
            f"%b = {there} %x1 : f32 to {type}",
            *(f"{line} : {type}" for line in lines),
            f"%y = {back} %c : {type} to f32",
        )

    def function(self, value):
        before, name = self.random.choice([(b, n) for b in FUNCTIONS for n in FUNCTIONS[b]])
        if self.random.random() < 0.2:
            before, name = "arith.negf", "exp"
        lines = [f"%t = {before} %a", f"%c = math.{name} %t"]
        if name == "powf" and self.random.random() < 0.5:
            lines[1:] = [f"%n = arith.constant {self.random.randint(-3, 5)}.0", lines[1] + ", %n"]
        elif name in ("powf", "atan2"):
            lines[1] += ", %b"
        return self.in_type(value, self.random.choice(["f32", "f32", "f64", "f16"]), *lines)

    def narrow(self, value):
        type = self.random.choice(["f16", "bf16", "f8E5M2", "f8E4M3FN", "f4E2M1FN"])
        op = self.random.choice(["arith.addf", "arith.divf", "arith.mulf"])
        return self.in_type(value, type, f"%t = {op} %a, %b", "%c = math.fma %t, %a, %b")

    def integers(self, value):
        type, sign = self.random.choice(["i8", "i32"]), self.random.choice("su")
        op = self.random.choice(["shli", f"shr{sign}i", f"div{sign}i", f"rem{sign}i", "muli"])
        return self.pointwise(
            value,
            "%large = arith.constant 64.0 : f32",
            "%wide = arith.mulf %x0, %large : f32",
            f"%a = arith.fpto{sign}i %wide : f32 to {type}",
            f"%b = arith.fptosi %x1 : f32 to {type}",
            f"%one = arith.constant 1 : {type}",
            f"%odd = arith.ori %b, %one : {type}",
            f"%c = arith.{op} %a, %odd : {type}",
            f"%y = arith.{sign}itofp %c : {type} to f32",
        )

    def softmax(self, value):
        value, shape = self.static(value), self.shapes[value]
        if not shape or 0 in shape:
            return value
        type = tensor(shape)
        return self.define(
            f"linalg.softmax dimension({self.random.randrange(len(shape))})"
            f" ins({value} : {type}) outs({value} : {type}) -> {type}",
            shape,
        )

    def long_sum(self, _):
        """Long enough for 256 parts, or for chunks."""
        length = self.random.randint(8190, 9300)
        if self.random.random() < 0.5:
            return self.reduce(self.fresh(self.random.choice([[length], [length, 2]])))
        left, right = (self.fresh([length]), dims([0])), (self.fresh([length, 2]), dims([0, 1]))
        return self.multiply_add([length, 2], left, right, [1])

    def reduce(self, value):
        sizes = self.shapes[value]
        kept = self.shuffled([d for d in range(len(sizes)) if self.random.random() < 0.5])
        op = self.random.choice(["addf", "addf", "maximumf"])
        return self.generic(
            sizes,
            [(value, dims(range(len(sizes))))],
            [(self.start([sizes[d] for d in kept]), dims(kept))],
            f"%s = arith.{op} %o0, %x0 : f32\nlinalg.yield %s : f32",
            [d for d in range(len(sizes)) if d not in kept],
        )[0]

    def multiply_add(self, sizes, left, right, kept):
        reduced = [d for d in range(len(sizes)) if d not in kept]
        if math.prod(sizes) > 10 * MAX_POINTS:
            return left[0]
        return self.generic(
            sizes,
            self.shuffled([left, right]),
            [(self.start([sizes[d] for d in kept]), dims(kept))],
            "%p = arith.mulf %x0, %x1 : f32\n%s = arith.addf %o0, %p : f32\nlinalg.yield %s : f32",
            reduced,
        )[0]

    def contract(self, value):
        own = range(len(self.shapes[value]))
        roles = [self.random.choice("mmkkb") for _ in own]
        kept = [d for d in own if roles[d] != "k"]
        right = [d for d in own if roles[d] != "m"]
        points = max(math.prod(self.shapes[value][d] for d in side) for side in (kept, right))
        sizes = self.shapes[value] + self.draw_shape(int(len(kept) < 4), points)
        added = list(range(len(own), len(sizes)))
        right, kept = self.shuffled(right + added), self.shuffled(kept + added)
        other = self.find([sizes[d] for d in right])
        return self.multiply_add(sizes, (value, dims(own)), (other, dims(right)), kept)

    def window(self, value):
        sizes = list(self.shapes[value])
        if not sizes or 0 in sizes:
            return value
        rank, axis = len(sizes), self.random.randrange(len(sizes))
        width, stride = self.random.randint(1, min(sizes[axis], 5)), self.random.randint(1, 2)
        sizes[axis] = (sizes[axis] - width) // stride + 1
        results = dims(range(rank))
        results[axis] = f"d{axis} * {stride} + d{rank}"
        weights = self.fresh([width]), dims([rank])
        return self.multiply_add([*sizes, width], (value, results), weights, range(rank))

    def cut(self, value, offsets, shape, strides=None):
        return self.define(
            f"tensor.extract_slice {value}{offsets} {shape} {strides or [1] * len(shape)}"
            f" : {self.types[value]} to {tensor(shape)}",
            shape,
        )

    def slice(self, value):
        offsets = [self.random.randrange(max(n, 1)) // 2 for n in self.shapes[value]]
        strides = [self.random.choice([1, 1, 2]) for _ in offsets]
        shape = [
            len(range(*bounds)) if self.random.random() < 0.9 else 0
            for bounds in zip(offsets, self.shapes[value], strides, strict=True)
        ]
        return value if 0 in self.shapes[value] else self.cut(value, offsets, shape, strides)

    def pad(self, value):
        value, shape = self.static(value), self.shapes[value]
        if not shape or 0 in shape or math.prod(shape) > MAX_POINTS // 4:
            return value
        low, high = ([self.random.randint(0, 1) for _ in shape] for _ in range(2))
        padded = [sum(parts) for parts in zip(shape, low, high, strict=True)]
        fill = self.op("arith.constant 0.5 : f32", "f32")
        indices = ", ".join(f"%i{d}: index" for d in range(len(shape)))
        return self.define(
            f"tensor.pad {value} low{low} high{high} {{\n^bb0({indices}):\n"
            f"tensor.yield {fill} : f32\n}} : {tensor(shape)} to {tensor(padded)}",
            padded,
        )

    def concat(self, value):
        shape = list(self.shapes[value])
        if not shape or 0 in shape or math.prod(shape) > MAX_POINTS // 2:
            return value
        parts, type = [self.static(value), self.static(self.find(list(shape)))], tensor(shape)
        axis = self.random.randrange(len(shape))
        shape[axis] *= 2
        return self.define(
            f"tensor.concat dim({axis}) {', '.join(parts)} : ({type}, {type}) -> {tensor(shape)}",
            shape,
        )

    def reshape(self, value):
        value, shape = self.static(value), self.shapes[value]
        if not shape or 0 in shape:
            return value
        axis = self.random.randrange(len(shape))
        collapses = axis + 1 < len(shape) and (len(shape) >= 4 or self.random.random() < 0.5)
        if collapses:
            new = [*shape[:axis], shape[axis] * shape[axis + 1], *shape[axis + 2 :]]
        else:
            factor = self.random.choice([n for n in (1, 2, 4, 5) if shape[axis] % n == 0])
            new = [
                *shape[:axis],
                *self.shuffled([factor, shape[axis] // factor]),
                *shape[axis + 1 :],
            ]
        groups = [[d] for d in range(max(len(shape), len(new)))]
        groups[axis : axis + 2] = [[axis, axis + 1]]
        op = f"collapse_shape {value} {groups}"
        if not collapses:
            op = f"expand_shape {value} {groups} output_shape {new}"
        return self.define(f"tensor.{op} : {tensor(shape)} into {tensor(new)}", new)

    def gather(self, value):
        shape = list(self.shapes[value])
        if not shape or 0 in shape:
            return value
        axis = self.random.randrange(len(shape))
        count = self.draw_shape(1, math.prod(shape) // shape[axis])[0]
        rows = self.argument(np.array(self.random.choices(range(shape[axis]), k=count), "i4"))
        shape[axis], whole = count, range(len(shape))
        lines = [f"%i{d} = linalg.index {d} : index" for d in whole if d != axis]
        lines += [
            f"%i{axis} = arith.index_cast %x0 : i32 to index",
            f"%e = tensor.extract {value}[{', '.join(f'%i{d}' for d in whole)}] : {self.types[value]}",
            "linalg.yield %e : f32",
        ]
        outputs = [(self.empty(shape), dims(whole))]
        return self.generic(shape, [(rows, dims([axis]))], outputs, "\n".join(lines))[0]

    def combine(self, value, other):
        type = self.types[value]
        op = self.random.choice(["addf", "mulf"])
        return self.define(f"arith.{op} {value}, {other} : {type}", self.shapes[value])

    def with_regions(self, head, shape, count, regions):
        """`regions` are pairs of the text before one, and a function that gives what it yields."""
        results, types = [f"%v{len(self.lines)}_{i}" for i in range(count)], [tensor(shape)] * count
        self.lines.append(f"{', '.join(results)} = {head} -> ({', '.join(types)})")
        for before, build in regions:
            self.lines.append(before + " {")
            self.lines.append(f"scf.yield {', '.join(build())} : {', '.join(types)} }}")
        for result in results:
            self.types[result], self.shapes[result] = tensor(shape), shape
        self.pool += results[1:]
        return results[0]

    def loop(self, value):
        shape = self.shapes[value]
        first, second = self.static(value), self.static(self.find(shape))
        bounds = self.index(0), self.index(self.random.randint(0, 4)), self.index(1)
        for name in "%a_", "%b_":
            self.types[name], self.shapes[name] = tensor(shape), shape
        head = "scf.for %n_ = {} to {} step {}".format(*bounds)
        head += f" iter_args(%a_ = {first}, %b_ = {second})"

        def build():
            kept = self.random.choice(["%a_", "%b_", second])
            return self.shuffled([self.combine(self.combine("%a_", "%b_"), second), kept])

        return self.with_regions(head, shape, 2, [("", build)])

    def branch(self, value):
        shape, value = self.shapes[value], self.static(value)
        flag = self.argument(np.array(self.random.randint(0, 1), "i4"))
        flag = self.op(f"tensor.extract {flag}[] : tensor<i32>", "i32")
        flag = self.op(f"arith.trunci {flag} : i32 to i1", "i1")
        sides = self.shuffled([lambda: [self.combine(value, value)], lambda: [value]])
        return self.with_regions(f"scf.if {flag}", shape, 1, zip(["", "else"], sides, strict=True))
