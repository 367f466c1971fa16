# RUN: %python %s %t
"""A model that nests too deeply is refused by both tools that read one."""

from pathlib import Path

from fmt_run import enter_scratch, fails, run

enter_scratch()
path = Path("deep.mlir")


def refused(reason):
    for tool in ["fmt-opt", "fmt-run"]:
        fails(path, tool=tool, saying=[path.name, reason])


def brackets(n):
    return f"#deep = {'[' * n}{']' * n}"


def negations(n):
    return f"#deep = affine_map<(i) -> ({'-' * (n - 2)}i)>"


def locations(n):
    return '#l1 = loc("a")\n' + "".join(f'#l{i + 1} = loc("a"(#l{i}))\n' for i in range(1, n // 2))


def regions(n):
    return "module {" * n + "}" * n


for nest in [brackets, negations, locations, regions]:
    path.write_text(nest(1000))
    run(path, "-o", "/dev/null", tool="fmt-opt")
    path.write_text(nest(1002))
    refused("nests more than 1000 levels")
path.write_text("\n\n" + "[" * 10**6)
refused("line 3")

# None of this is nesting.
many = 2000
path.write_text(
    f"// {'(' * many}\n"
    f'#text = "\\\\\\"{"{" * many}"\n'
    f"#numbers = dense<{[-1.5e-9] * many}> : tensor<{many}xf32>\n"
    + "".join(
        f"#s{i} = affine_set<(i) : (i - 1 >= 0, i <= 9)> !t{i} = tensor<*xf32>\n"
        for i in range(many)
    )
)
run(path, tool="fmt-opt")
