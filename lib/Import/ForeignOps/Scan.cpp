//===- Scan.cpp - Import cumulative ops -----------------------------------===//
//
// A scan becomes loops in which each element of the result is computed from the
// one before it.
//
//===----------------------------------------------------------------------===//

#include "ForeignOp.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

/// The results are the scan, and its last element along the dimension. An
/// exclusive scan starts from the third operand.
static FailureOr<Values> rewriteTorchScan(ImplicitLocOpBuilder &builder,
                                          ForeignOp op) {
  if (failed(op.expect(3, 2, 1)))
    return failure();
  Value input = op->getOperand(0), start = op->getOperand(2);
  Type element = getElementTypeOrSelf(input);
  FailureOr<int64_t> dim = op.getDimension(0);
  if (failed(dim) ||
      failed(op.expectScalarRegion(0, {element, element}, element)))
    return failure();
  auto inclusive = dyn_cast_if_present<BoolAttr>(op.get("inclusive"));
  if (!inclusive)
    return op.emitError() << "'inclusive' is missing";
  Integers lineShape(getTensorType(input).getShape());
  lineShape.erase(lineShape.begin() + *dim);
  if (failed(verifyCompatibleShape(input.getType(),
                                   op->getOperand(1).getType())) ||
      failed(verifyCompatibleShape(lineShape, getTensorType(start).getShape())))
    return op.emitError() << "the shapes of its operands ("
                          << op->getOperandTypes() << ") do not fit";

  auto step = [&](ValueRange here, ValueRange state) {
    Values line = withoutElement(here, *dim);
    Value first = inclusive.getValue() ? read(builder, input, here)
                                       : read(builder, state[1], line);
    Value isLater = arith::CmpIOp::create(builder, arith::CmpIPredicate::ne,
                                          here[*dim], buildIndex(builder, 0));
    Values sum = buildIf(builder, isLater, first, [&] {
      Values before = withElement(
          here, *dim,
          arith::SubIOp::create(builder, here[*dim], buildIndex(builder, 1)));
      Value previous = read(builder, state[0], before);
      Value term = inclusive.getValue() ? first : read(builder, input, before);
      return applyBlock(builder, op.getBlock(0), {previous, term});
    });
    Values scanned = writeEach(builder, sum, state[0], here);
    return join(scanned, writeEach(builder, sum, state[1], line));
  };
  return buildNest(builder, buildSizes(builder, input),
                   op->getOperands().drop_front(), step);
}

void fmt::addScanRewrites(ForeignRewrites &rewrites) {
  rewrites["tm_tensor.scan"] = rewriteTorchScan;
}
