//===- Integers.cpp - Integer ops that never give poison ------------------===//
//
// LLVM may delete a check of an index that was computed from poison.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "fmt-mlir/Dialect/Expr.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fmt;

/// Makes a shift by the type's width or more move every bit out.
static void boundShift(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Expr shifted(builder, op->getOperand(0)), amount(builder, op->getOperand(1));
  uint64_t last = amount.getElementType().isIndex()
                      ? IndexType::kInternalStorageBitWidth - 1
                      : amount.getWidth() - 1;
  if (APInt known;
      matchPattern(amount, m_ConstantInt(&known)) && known.ule(last))
    return;
  if (!isa<arith::ShRSIOp, index::ShrSOp>(op))
    op->setOperand(0, shifted.unless(amount.isAboveUnsigned(last), 0));
  op->setOperand(1, amount.apply<arith::MinUIOp>(last));
}

void fmt::defineIntegerOps(func::FuncOp entry) {
  entry.walk([](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case([](arith::ArithIntegerOverflowFlagsInterface flagged) {
          flagged->setAttr(
              flagged.getIntegerOverflowAttrName(),
              arith::IntegerOverflowFlagsAttr::get(
                  flagged.getContext(), arith::IntegerOverflowFlags::none));
        })
        .Case<arith::DivSIOp, arith::DivUIOp, arith::ShRSIOp, arith::ShRUIOp>(
            [](auto flagged) { flagged.setIsExact(false); });
    if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp, index::ShlOp,
            index::ShrSOp, index::ShrUOp>(op))
      boundShift(op);
  });
}
