//===- Buffers.h - How values lie in memory ---------------------*- C++ -*-===//

#ifndef FMT_MLIR_CODEGEN_COMMON_BUFFERS_H
#define FMT_MLIR_CODEGEN_COMMON_BUFFERS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::fmt {

/// The type that an element has in memory: whole bytes, and no `index`.
Type getStorageType(Type element);
int64_t getElementBytes(MemRefType type);

/// The size of a buffer, if that is static and could be allocated.
std::optional<int64_t> getStaticBytes(MemRefType type);

/// What `memref` is a reshape or cast of, or else itself.
Value skipReshapes(Value memref);

/// Emits an error unless `entry` is as fmt-bufferize leaves it.
LogicalResult verifyBufferized(func::FuncOp entry);

} // namespace mlir::fmt

#endif // FMT_MLIR_CODEGEN_COMMON_BUFFERS_H
