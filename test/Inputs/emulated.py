"""Builds small models, and runs them under a policy."""

import json
import re
import tempfile

import numpy as np
from compiled import COUNTS, assert_same_bits, run_with_sites
from lowered import pipe, run

ELEMENTS = {"float32": "f32", "float64": "f64", "int32": "i32", "int64": "i64"}


def tensor(shape, element="f32"):
    return f"tensor<{''.join(f'{n}x' for n in shape)}{element}>"


class Model:
    """A function `@main`, written one op at a time, with its arguments."""

    def __init__(self):
        self.arguments, self.parameters, self.lines, self.results = [], [], [], []
        self.types = {}

    def argument(self, array, dynamic=False):
        """If `dynamic`, the ops see a tensor of unknown sizes."""
        name = f"%arg{len(self.arguments)}"
        self.arguments.append(array)
        shape = "?" * array.ndim if dynamic else array.shape
        self.types[name] = tensor(shape, ELEMENTS[array.dtype.name])
        self.parameters.append(f"{name}: {self.types[name]}")
        return name

    def op(self, text, type, name=""):
        value = f"%v{len(self.lines)}"
        self.lines.append(f"{value} = {text}" + (f' loc("{name}")' if name else ""))
        self.types[value] = type
        return value

    def linalg(self, op, inputs, init, name, attributes=""):
        types, result = ", ".join(self.types[x] for x in inputs), self.types[init]
        operands = f"ins({', '.join(inputs)} : {types}) outs({init} : {result})"
        return self.op(f"linalg.{op} {attributes} {operands} -> {result}", result, name)

    def cast(self, op, value, element):
        type = re.sub(r"[a-z]+\d+>", f"{element}>", self.types[value].replace("x", " x "))
        type = type.replace(" x ", "x")
        return self.op(f"{op} {value} : {self.types[value]} to {type}", type)

    def result(self, value, shape=None):
        """A `shape` makes a dynamic tensor static."""
        if shape is not None:
            type = tensor(shape, self.types[value].rsplit("x", 1)[1][:-1])
            value = self.op(f"tensor.cast {value} : {self.types[value]} to {type}", type)
        self.results.append(value)

    def __str__(self):
        types = ", ".join(self.types[value] for value in self.results)
        head = f"func.func @main({', '.join(self.parameters)}) -> ({types}) {{"
        return "\n".join([head, *self.lines, f"return {', '.join(self.results)} : {types}", "}"])

    def run(self, *flags, **policy):
        return emulate(str(self), self.arguments, *flags, **policy)


class Sites(list):
    def counts(self, **fields):
        """The six counts, summed over the sites that have `fields`."""
        return [sum(site[key] for site in self.having(**fields)) for key in COUNTS]

    def cut_terms(self, **fields):
        return sum(site["cut_terms"] for site in self.having(**fields))

    def having(self, **fields):
        return [site for site in self if fields.items() <= site.items()]


def storage(format):
    return [{"inputs": format, "result": format}]


def every_step(format):
    return [{"inputs": format, "compute": format, "accumulate": format, "result": format}]


def run_lowered(ir, arguments, policy):
    """Returns the results of --fmt-lower's output, and each site's counts and cut terms."""
    with tempfile.NamedTemporaryFile("w") as file:
        print(json.dumps(policy), file=file, flush=True)
        passes = [f"--fmt-emulate=policy={file.name}", "--fmt-instrument", "--fmt-lower"]
        ir = pipe(ir, "fmt-opt", "--fmt-import", *passes).decode()
    seed_and_call = [1, 0] if "fmt.added_arguments" in ir else []
    results = run(ir, *arguments, *seed_and_call)
    cuts = results.pop() if "cut_terms" in ir else np.zeros(len(results[-1]), int)
    counts = np.column_stack([results.pop(), cuts])
    return results, counts


def emulate(ir, arguments, *flags, **policy):
    """Returns the results of `@main` and its sites, on which both back ends must agree."""
    results, sites = run_with_sites(ir, arguments, "--seed=1", *flags, policy=policy)
    sites = Sites({"cut_terms": 0} | site | site["counts"] for site in sites)
    lowered, counts = run_lowered(ir, arguments, policy)
    for index, (result, other) in enumerate(zip(results, lowered, strict=True)):
        assert_same_bits(result, other, f"result {index}")
    for site, row in zip(sites, counts, strict=True):
        assert [site[key] for key in (*COUNTS, "cut_terms")] == list(row), (site, row)
    return results, sites
