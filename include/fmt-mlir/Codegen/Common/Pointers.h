//===- Pointers.h - Memory through LLVM's pointers --------------*- C++ -*-===//

#ifndef FMT_MLIR_CODEGEN_COMMON_POINTERS_H
#define FMT_MLIR_CODEGEN_COMMON_POINTERS_H

#include "fmt-mlir/Codegen/Common/Buffers.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::fmt {

inline Type getPointerType(Builder &builder) {
  return LLVM::LLVMPointerType::get(builder.getContext());
}

/// Converts a scalar or vector to or from its storage type.
Value toStorage(ImplicitLocOpBuilder &builder, Value value);
Value fromStorage(ImplicitLocOpBuilder &builder, Value stored, Type element);

/// The address of the element at `index`, which is a constant, or a scalar or
/// vector of integers.
Value emitAddress(ImplicitLocOpBuilder &builder, Value base, Type element,
                  OpFoldResult index);

/// Reads or writes a scalar in an array of 8-byte slots.
Value loadSlot(ImplicitLocOpBuilder &builder, Value slots, int64_t index,
               Type type);
void storeSlot(ImplicitLocOpBuilder &builder, Value slots, int64_t index,
               Value value);

/// Reserves `count` values of `type` on the stack, at the start of `entry`.
Value createStackArray(Block &entry, Type type, int64_t count);

} // namespace mlir::fmt

#endif // FMT_MLIR_CODEGEN_COMMON_POINTERS_H
