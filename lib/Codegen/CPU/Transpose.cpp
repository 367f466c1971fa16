//===- Transpose.cpp - Columns of memory as vectors -----------------------===//

#include "Transpose.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fmt;

/// Exchanges the two blocks off the diagonal of each square of 2 * `size` rows.
static void swapBlocks(ImplicitLocOpBuilder &builder,
                       MutableArrayRef<Value> rows, int64_t size) {
  int64_t width = std::ssize(rows);
  SmallVector<int64_t> upper, lower;
  for (int64_t lane = 0; lane < width; ++lane) {
    upper.push_back(lane & size ? width + lane - size : lane);
    lower.push_back(upper.back() + size);
  }
  for (int64_t row = 0; row < width; ++row) {
    if (row & size)
      continue;
    Value top = rows[row], bottom = rows[row + size];
    rows[row] = vector::ShuffleOp::create(builder, top, bottom, upper);
    rows[row + size] = vector::ShuffleOp::create(builder, top, bottom, lower);
  }
}

void fmt::emitTransposition(ImplicitLocOpBuilder &builder, Value source,
                            int64_t stride, Value target, int width,
                            Externals &externals) {
  auto emitBody = [&](ImplicitLocOpBuilder &body, ValueRange arguments) {
    auto type = VectorType::get(width, body.getF32Type());
    SmallVector<Value> rows;
    for (int row = 0; row < width; ++row) {
      Value start = Expr(body, arguments[1]) * row;
      rows.push_back(LLVM::LoadOp::create(
          body, type,
          emitAddress(body, arguments[0], type.getElementType(), start),
          kLoadAlignment));
    }
    for (int size = width / 2; size > 0; size /= 2)
      swapBlocks(body, rows, size);
    for (auto [index, column] : llvm::enumerate(rows))
      LLVM::StoreOp::create(
          body, column,
          emitAddress(body, arguments[2], type, body.getIndexAttr(index)));
    return Value();
  };
  externals.callHelper(
      builder, "transpose" + std::to_string(width), /*result=*/nullptr,
      {source, arith::ConstantIntOp::create(builder, stride, 64), target},
      emitBody);
}
