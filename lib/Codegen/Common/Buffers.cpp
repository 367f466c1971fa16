//===- Buffers.cpp - How values lie in memory -----------------------------===//

#include "fmt-mlir/Codegen/Common/Buffers.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;

Type fmt::getStorageType(Type element) {
  if (!element.isIntOrIndex())
    return element;
  unsigned width = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  return IntegerType::get(element.getContext(),
                          llvm::PowerOf2Ceil(std::max(width, 8U)));
}

int64_t fmt::getElementBytes(MemRefType type) {
  return getStorageType(type.getElementType()).getIntOrFloatBitWidth() / 8;
}

std::optional<int64_t> fmt::getStaticBytes(MemRefType type) {
  constexpr int64_t kLimit = int64_t{1} << 44;
  if (!type.hasStaticShape())
    return std::nullopt;
  std::optional<int64_t> bytes = getElementBytes(type);
  for (int64_t size : type.getShape())
    bytes = bytes ? llvm::checkedMul(*bytes, size) : bytes;
  return bytes > kLimit ? std::nullopt : bytes;
}

Value fmt::skipReshapes(Value memref) {
  while (isa_and_present<memref::ExpandShapeOp, memref::CollapseShapeOp,
                         memref::CastOp>(memref.getDefiningOp()) &&
         isa<MemRefType>(memref.getDefiningOp()->getOperand(0).getType()))
    memref = memref.getDefiningOp()->getOperand(0);
  return memref;
}

LogicalResult fmt::verifyBufferized(func::FuncOp entry) {
  auto isBuffer = [](Type type) {
    auto buffer = dyn_cast<MemRefType>(type);
    return buffer && buffer.getLayout().isIdentity() &&
           buffer.getElementType().isIntOrIndexOrFloat();
  };
  if (llvm::all_of(entry.getResultTypes(), isBuffer) &&
      llvm::all_of(entry.getArgumentTypes(), [&](Type type) {
        return isBuffer(type) || type.isIntOrIndexOrFloat();
      }))
    return success();
  return emitError(entry.getLoc())
         << "this pass needs a function of dense buffers; run --fmt-bufferize "
            "first";
}
