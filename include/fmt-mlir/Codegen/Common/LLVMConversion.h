//===- LLVMConversion.h - The way to the LLVM dialect -----------*- C++ -*-===//

#ifndef FMT_MLIR_CODEGEN_COMMON_LLVMCONVERSION_H
#define FMT_MLIR_CODEGEN_COMMON_LLVMCONVERSION_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::fmt {

/// Nothing is ever undone, and keeping the means for it is slow.
ConversionConfig getOneWayConfig();

/// Rewrites the `affine` and `scf` ops in `root` with `arith` and branches.
LogicalResult lowerControlFlow(Operation *root);

/// Adds the patterns for functions, branches, scalars and vectors. A float op
/// becomes the instruction or intrinsic that IEEE 754 defines.
void populateScalarPatterns(const LLVMTypeConverter &converter,
                            RewritePatternSet &patterns,
                            SymbolTableCollection &symbols);

/// Removes the casts between converted types, or emits an error at the first op
/// that has stayed. A nested module is left alone.
LogicalResult finishConversion(Block &body);

} // namespace mlir::fmt

#endif // FMT_MLIR_CODEGEN_COMMON_LLVMCONVERSION_H
