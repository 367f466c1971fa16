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
