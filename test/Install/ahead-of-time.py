# RUN: rm -rf %t
# RUN: %install %t/installed
# RUN: mv %t/installed %t/moved
# RUN: %configure -S %root/examples/embed/ahead-of-time -B %t/build -DFmtMlir_ROOT=%t/moved \
# RUN:   -DCMAKE_DISABLE_FIND_PACKAGE_MLIR=ON -DCMAKE_DISABLE_FIND_PACKAGE_LLVM=ON
# RUN: ninja -C %t/build
# RUN: not %configure -S %S/Inputs/careless -B %t/only-c -DFmtMlir_ROOT=%t/moved -DLANGUAGES=C \
# RUN:   2>&1 | grep 'add CXX to the LANGUAGES'
# RUN: not %configure -S %S/Inputs/careless -B %t/no-flags -DFmtMlir_ROOT=%t/moved \
# RUN:   2>&1 | grep 'write FLAGS'
# RUN: %python %s %t/scratch %t/build %root/examples/numerics/softmax.mlir
"""The C example links two models without LLVM, and counts what fmt-run counts."""

import re
import sys
from pathlib import Path

import numpy as np
from fmt_run import enter_scratch, report, results, run

enter_scratch()
build, model = map(Path, sys.argv[2:])
np.save("x.npy", np.arange(4096, dtype=np.float32) / -128)

printed = run(tool=build / "softmax").stdout.split("Format ")[1:]
for text, name, format in zip(printed, ["f16", "e6m9"], ["f16", "e6m9b31"], strict=True):
    flags = [model, "--input", "x.npy", "--format", format]
    expected = report(*flags)
    assert text.startswith(f"{format}: grade {expected['grade']}"), text
    assert f"softmax[0] = {results(*flags)['softmax'][0]:.9g}\n" in text, text
    assert expected["totals"]["underflow"] > 0
    assert re.findall(r"(softmax\.mlir:.*)", text) == [
        "{}: {underflow} of {total} underflow, {subnormal} subnormal".format(
            Path(site["location"]).name, **site["counts"]
        )
        for site in expected["sites"]
    ], text

    code = build / f"softmax_{name}.model/softmax_{name}.o"
    exported = run("--extern-only", "--defined-only", "-j", code, tool="llvm-nm").stdout
    assert exported.split() == [f"softmax_{name}_model"], exported

libraries = re.findall(r"^\s*(\S+)", run(build / "softmax", tool="ldd").stdout, re.MULTILINE)
assert "libc.so.6" in libraries, libraries
assert not [library for library in libraries if re.search("LLVM|MLIR", library)], libraries
symbols = run("--demangle", "-j", build / "softmax", tool="llvm-nm").stdout
assert "fmtRun" in symbols.split()
assert not re.search(r"\bllvm::|\bmlir::(?!fmt::)", symbols)
