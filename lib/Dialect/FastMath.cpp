//===- FastMath.cpp - Keeping arithmetic as written -----------------------===//

#include "fmt-mlir/Dialect/FastMath.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

void fmt::dropFastMathFlags(ModuleOp module) {
  auto none = arith::FastMathFlagsAttr::get(module.getContext(),
                                            arith::FastMathFlags::none);
  module.walk([&](arith::ArithFastMathInterface op) {
    if (op.getFastMathFlagsAttr())
      op->setAttr(op.getFastMathAttrName(), none);
  });
}
