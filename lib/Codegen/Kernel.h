//===- Kernel.h - The form in which kernels are fused -----------*- C++ -*-===//
//
// A kernel is a linalg.generic without inputs whose dimensions are all parallel
// and longer than 1. Its body computes one point: it reads with tensor.extract
// or memref.load, and reduces in scf.for loops, so the order of every sum is
// explicit. Each output has one element for each point, and the linalg.index
// ops stand at the top level of the body.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LIB_CODEGEN_KERNEL_H
#define FMT_MLIR_LIB_CODEGEN_KERNEL_H

#include "fmt-mlir/Dialect/Marks.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fmt {

/// Unit attribute of a kernel.
inline constexpr llvm::StringLiteral kKernelAttrName = "fmt.kernel";

/// Attribute of a kernel with packed operands: the fields of LaneChoice.
inline constexpr llvm::StringLiteral kLanesAttrName = "fmt.lanes";

/// Unit attribute of a memref.load that may read a whole tile's width.
inline constexpr llvm::StringLiteral kPaddedAttrName = "fmt.padded";

/// Null unless `op` is a kernel.
linalg::GenericOp asKernel(Operation *op);

/// The kernels inside `root`, in program order.
SmallVector<linalg::GenericOp> collectKernels(Operation *root);

/// Creates a kernel with an empty body. Its results are the tensors among
/// `outputs`.
linalg::GenericOp createKernel(OpBuilder &builder, Location loc,
                               ValueRange outputs, ArrayRef<AffineMap> maps);

/// Creates a kernel that fills `output` with `element` of each index.
linalg::GenericOp
createFillingKernel(OpBuilder &builder, Location loc, Value output,
                    function_ref<Value(ValueRange indices)> element);

/// Creates a kernel that copies one memref to another.
void createCopyKernel(OpBuilder &builder, Location loc, Value source,
                      Value target);

/// Makes a kernel of a generic that lacks only its mark, and may still have
/// dimensions or loops of length 1.
void markAsKernel(linalg::GenericOp op);

/// For each dimension, where it stands in the first output.
SmallVector<unsigned> getOutputPositions(linalg::GenericOp kernel);

/// The length of each dimension, or ShapedType::kDynamic.
SmallVector<int64_t> getDomain(linalg::GenericOp kernel);

/// Whether `op` is a loop or holds one.
bool hasLoops(Operation *op);

/// Whether `op`, or an op inside it, counts or asserts.
bool hasEffects(Operation *op);

/// Erases the unused ops inside `root` that neither count nor assert.
void eraseDeadCode(Operation *root);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_KERNEL_H
