# RUN: %python %s %t %root/test/Inputs/product.mlir
"""Models as editors save them, in both tools that read them."""

import sys
from pathlib import Path

import numpy as np
from fmt_run import enter_scratch, fails, report, run

enter_scratch()
x = np.float32([2**-13, 2**-10, 2**10, 3])
np.savez("in.npz", x=x, y=x)
text = Path(sys.argv[2]).read_text().replace("layer/mul", "couche/é")
path = Path("mon modèle.mlir")


def read():
    sites = report(path, "--input", "in.npz", "--format", "f16")["sites"]
    return sites, run(path, "--fmt-import", "--mlir-print-debuginfo", tool="fmt-opt").stdout


def refused(*saying):
    for tool in ["fmt-opt", "fmt-run"]:
        fails(path, tool=tool, saying=[path.name, *saying])


path.write_text(text, encoding="utf-8")
clean = read()
assert clean[0][-1]["name"] == "couche/é"
path.write_text(text + "\n\n \t\n", encoding="utf-8-sig", newline="\r\n")
assert read() == clean
run(path, "--emit-bytecode", "-o", path, tool="fmt-opt")
assert read() == clean

path.write_text(text, encoding="utf-16")
refused("UTF-16")
path.write_text(text[: text.index("linalg.yield")], encoding="utf-8")
refused("error:")
