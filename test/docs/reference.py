# RUN: %python %root/scripts/write_reference.py | diff %root/docs/reference.md -
# RUN: %python %s %root/docs/reference.md | fmt-opt --split-input-file -o /dev/null
"""The reference is current. Prints each of its examples as a module, which must verify."""

import re
import sys
from pathlib import Path

ALIASES = """
#f16 = #fmt.format<"f16", exponent = 5, mantissa = 10, bias = 15>
#e6m9b31 = #fmt.format<"e6m9b31", exponent = 6, mantissa = 9, bias = 31>
"""


def in_function(example):
    """An operand that no line defines is an argument, of its line's first type."""
    arguments, defined = [], set()
    for line in example.splitlines():
        result, operand, type = re.match(r"(%\w+)?.*?(%\w+).* : \(?([^ )]+)", line).groups()
        if operand not in defined:
            arguments.append(f"{operand}: {type}")
        arguments += re.findall(r", (%\w+ : \w+)\)", line)
        defined |= {result, operand}
    return f"func.func @example({', '.join(arguments)}) {{\n{example}return\n}}"


examples = re.findall(r"```mlir\n(.*?)```", Path(sys.argv[1]).read_text(), re.DOTALL)
assert examples
for example in examples:
    if "..." in example:
        continue
    if "%" not in example:
        example = f"#example = {example}"
    elif "func.func" not in example:
        example = in_function(example)
    print(ALIASES, example, "\n// -----")
