# RUN: %python %s
"""What the IR leaves undefined is an error that names its line, in a kernel or outside."""

import compiled
import numpy as np

MAP = "affine_map<(i) -> (i)>"


def kernel(body, size="40"):
    """Maps the i32 elements of %a, as %x, to %y."""
    sizes = "%n" if size == "?" else ""
    return f"""
        %e = tensor.empty({sizes}) : tensor<{size}xi32>
        %r = linalg.generic {{indexing_maps = [{MAP}, {MAP}], iterator_types = ["parallel"]}}
            ins(%a : tensor<?xi32>) outs(%e : tensor<{size}xi32>) {{
        ^bb0(%x: i32, %o: i32):
          %i = arith.index_cast %x : i32 to index
          {body}
          linalg.yield %y : i32
        }} -> tensor<{size}xi32> loc("user.py":7:3)"""


def check(body, result, good, bad, message):
    """`good` and `bad` are the last element of %a, which is also %n."""
    ir = f"""
        func.func @main(%a: tensor<?xi32>) -> {result} {{
          %c0 = arith.constant 0 : index
          %c39 = arith.constant 39 : index
          %last = tensor.extract %a[%c39] : tensor<?xi32>
          %n = arith.index_cast %last : i32 to index
          {body.replace("HERE", 'loc("user.py":7:3)')}
          return %r : {result}
        }}"""
    compiled.run(ir, [np.array([1] * 39 + [good], "i4")])
    for value in bad:
        try:
            compiled.run(ir, [np.array([1] * 39 + [value], "i4")])
        except compiled.Refused as error:
            assert f"user.py:7:3: {message}" in str(error), error
        else:
            raise AssertionError(f"{value} was accepted by {body}")


FORTY, ANY = "tensor<40xi32>", "tensor<?xi32>"
READ = f"tensor.extract %a[%i] : {ANY} HERE"
check(kernel(f"%y = {READ}"), FORTY, 39, [40, -1, 2**31 - 1], "an index is out of range")
check(f"%r = {READ.replace('%i', '%n')}", "i32", 39, [40, -1], "an index is out of range")
check(
    f"%r = tensor.insert %last into %a[%n] : {ANY} HERE", ANY, 0, [40], "an index is out of range"
)
check(kernel("%y = arith.divsi %x, %x : i32 HERE"), FORTY, -1, [0], "an integer is divided by zero")
DISAGREE = "the sizes of this op's operands disagree: dimension 0 of operand 1"
check(kernel("%y = arith.addi %x, %x : i32", "?"), ANY, 40, [39, 41], DISAGREE)

ASSERT = '%ok = arith.cmpi ne, {0}, %c0 : index\ncf.assert %ok, "it is zero" HERE\n'
check(kernel(ASSERT.format("%i") + "%y = arith.addi %x, %x : i32"), FORTY, 1, [0], "it is zero")
check(ASSERT.format("%n") + "%r = arith.addi %last, %last : i32", "i32", 1, [0], "it is zero")

SLICE = f"%r = tensor.extract_slice %a[%n] [8] [2] : {ANY} to tensor<8xi32> HERE"
check(SLICE, "tensor<8xi32>", 25, [26, -1], "a slice is out of range")
PART = f"%p = tensor.extract_slice %a[0] [%n] [1] : {ANY} to {ANY}\n"
check(PART + f"%r = tensor.cast %p : {ANY} to {FORTY} HERE", FORTY, 40, [39], "a tensor does not")
FILLED = f"%p = tensor.splat %last[%n] : {ANY}\n%r = tensor.cast %p : {ANY} to {FORTY} HERE"
check(FILLED, FORTY, 40, [39, 10**6], "a tensor does not")
HUGE = "%r = tensor.splat %last[%n, %n, %n] : tensor<?x?x?xi32> HERE"
check(HUGE, "tensor<?x?x?xi32>", 0, [-2, 2**30], "there is not enough memory")

DIM = f"%d = tensor.dim %a, %n : {ANY} HERE\n%r = arith.index_cast %d : index to i32"
check(DIM, "i32", 0, [1, -1, 2**30], "the tensor has no such dimension")
LOOP = """%s = scf.for %k = %c0 to %c39 step {0} iter_args(%t = %last) -> i32 {{
            %u = arith.addi %t, %t : i32
            scf.yield %u : i32
          }} HERE
          {1} = arith.addi %s, %s : i32"""
check(LOOP.format("%n", "%r"), "i32", 2, [0, -1], "a loop's step is not positive")
check(kernel(LOOP.format("%i", "%y")), FORTY, 2, [0, -1], "a loop's step is not positive")

ROWS = "%p = tensor.splat %last[%n] : tensor<2x?xi32>\n%q = tensor.splat %last : tensor<3x5xi32>\n"
JOIN = "%r = tensor.concat dim(0) %q, %p : (tensor<3x5xi32>, tensor<2x?xi32>) -> {} HERE"
check(
    ROWS + JOIN.format("tensor<5x5xi32>"), "tensor<5x5xi32>", 5, [4, 6], "the sizes of the joined"
)
JOIN = f"%r = tensor.concat dim(0) %p, %p : ({ANY}, {ANY}) -> {FORTY} HERE"
check(PART + JOIN, FORTY, 20, [19, 21], "the sizes of the joined")
PAD = f"""%r = tensor.pad %p low[1] high[2] {{ ^bb0(%k: index): tensor.yield %last : i32 }}
    : {ANY} to {FORTY} HERE"""
check(PART + PAD, FORTY, 37, [36, 38], "the padded tensor does not")
TILES = "tensor<5x4xi32>"
PACK = f"""%e = tensor.empty() : {TILES}
    %r = linalg.pack %p {{}} inner_dims_pos = [0] inner_tiles = [4] into %e : {ANY} -> {TILES} HERE"""
check(PART + PACK.format(""), TILES, 20, [4, 19, 21], "the tensor does not fit its tiles")
check(PART + PACK.format("padding_value(%last : i32)"), TILES, 17, [16, 21], "the tensor does not")


def mapped(index, writes):
    """Reads or writes the first %n elements of %a at `index`, for i and j below 8."""
    square = "tensor<8x8xi32>"
    operands = [(f"%q : {square}", "i, j"), (f"%p : {ANY}", index)][:: 1 if writes else -1]
    maps = ", ".join(f"affine_map<(i, j) -> ({map})>" for _, map in operands)
    return (
        f"""{PART} %q = tensor.splat %last : {square}
        %r = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel"]}}
            ins({operands[0][0]}) outs({operands[1][0]}) {{
        ^bb0(%x: i32, %o: i32):
          linalg.yield %x : i32
        }} -> {ANY if writes else square} HERE""",
        ANY if writes else square,
    )


for index, needed in ("2 * i + j", 22), ("(i + j) mod 9", 9), ("i - j + 7", 15):
    for writes in False, True:
        check(*mapped(index, writes), needed, [needed - 1, 0], "the sizes of this op's")

WIDE = "tensor<3x?xi32>"
INSERT = f"""{ROWS} %five = arith.constant 5 : index
    %w = tensor.splat %last[%c39] : {WIDE}
    %r = tensor.insert_slice %p into %w[1, 0] [2, %five] [1, 1] : tensor<2x?xi32> into {WIDE} HERE"""
check(INSERT, WIDE, 5, [2, 6], "a slice is out of range")

RESHAPE = f"""%p = tensor.extract_slice %a[0] [8] [1] : {ANY} to tensor<8xi32>
    %eight = arith.constant 8 : i32
    %rows = arith.divsi %eight, %last : i32
    %shape = tensor.from_elements %rows, %last : tensor<2xi32>
    %r = tensor.reshape %p(%shape) : (tensor<8xi32>, tensor<2xi32>) -> {{}} HERE"""
for type, bad in ("tensor<?x4xi32>", [1, 8, 3]), ("tensor<?x?xi32>", [3, -2]):
    check(RESHAPE.format(type), type, 4, bad, "a reshape changes")
STRIDE = f"""%one = arith.constant 1 : index
    %stride = arith.shli %one, %n : index
    %r = tensor.extract_slice %a[0] [5] [%stride] : {ANY} to tensor<5xi32> HERE"""
check(STRIDE, "tensor<5xi32>", 3, [4, 62, 63], "a slice is out of range")
PAD = f"""%r = tensor.pad %a low[%n] high[2] {{ ^bb0(%k: index): tensor.yield %last : i32 }}
    : {ANY} to {ANY} HERE"""
check(PAD, ANY, 0, [-1], "the padding is negative")

CAST = "\n%r = arith.index_cast %q : index to i32"
for division in (
    "affine.apply affine_map<(d)[s] -> (d mod s)>(%c39)[%n]",
    "affine.min affine_map<(d)[s] -> (d floordiv s, 3)>(%c39)[%n]",
    "index.divs %c39, %n",
    "index.remu %c39, %n",
):
    check(f"%q = {division} HERE" + CAST, "i32", 2, [0], "an integer is divided by zero")
UNRANKED = f"""%u = tensor.cast %p : {ANY} to tensor<*xi32>
    %r = tensor.cast %u : tensor<*xi32> to {{}} HERE"""
check(PART + UNRANKED.format(FORTY), FORTY, 40, [39], "a tensor does not have the shape")
SQUARE = "tensor<?x?xi32>"
BRANCH = f"""{PART} %skip = arith.cmpi eq, %n, %c0 : index
    %s = scf.if %skip -> {SQUARE} {{
      %r = tensor.splat %last[%n, %n] : {SQUARE}
      scf.yield %r : {SQUARE}
    }} else {{
      {UNRANKED.format(SQUARE)}
      scf.yield %r : {SQUARE}
    }}
    %r = tensor.cast %s : {SQUARE} to {SQUARE}"""
check(BRANCH, SQUARE, 0, [1], "a tensor does not have the shape")
