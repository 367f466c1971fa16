//===- Kernel.h - Building and inspecting kernels ---------------*- C++ -*-===//

#ifndef FMT_MLIR_CODEGEN_COMMON_KERNEL_H
#define FMT_MLIR_CODEGEN_COMMON_KERNEL_H

#include "fmt-mlir/Dialect/KernelOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::fmt {

/// The kernels inside `root`, in program order.
SmallVector<KernelOp> collectKernels(Operation *root);

/// Creates a kernel that fills `output` with `element` of each index.
KernelOp createFillingKernel(OpBuilder &builder, Location loc, Value output,
                             function_ref<Value(ValueRange indices)> element);

/// Creates a kernel that copies one memref to another.
void createCopyKernel(OpBuilder &builder, Location loc, Value source,
                      Value target);

/// Removes the dimensions and loops of length 1, which would only keep equal
/// kernels from being recognised.
void dropUnitDims(KernelOp kernel);

/// The dimension of a kernel that `value` is the index of.
std::optional<unsigned> getKernelDim(Value value);

/// Moves into `kernel` the producers whose elements only it reads, once each.
void sinkProducers(KernelOp kernel);

/// The tensor that `tensor` is a reshape of, or else itself.
Value skipTensorReshapes(Value tensor);

/// Whether `tensor` is frozen, or comes from a prepared kernel.
bool isPrepared(Value tensor);

/// Whether a kernel that works in place can hold `op` and all that is in it.
bool isScalarCode(Operation *op);

/// Whether `op` is a loop or holds one.
bool hasLoops(Operation *op);

/// Whether `op`, or an op inside it, counts or asserts.
bool hasEffects(Operation *op);

/// Erases the unused ops inside `root` that neither count nor assert.
void eraseDeadCode(Operation *root);

/// `message`, after the source line of `loc` if it has one.
std::string locateMessage(Location loc, StringRef message);

} // namespace mlir::fmt

#endif // FMT_MLIR_CODEGEN_COMMON_KERNEL_H
