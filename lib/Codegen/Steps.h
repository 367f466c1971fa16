//===- Steps.h - The steps of fmt-to-cpu ------------------------*- C++ -*-===//
//
// In the order in which they run. docs/design.md explains the whole.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LIB_CODEGEN_STEPS_H
#define FMT_MLIR_LIB_CODEGEN_STEPS_H

#include "Target.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fmt {

class Externals;

/// Rewrites `affine` ops with `arith` and `scf`, which the other steps know.
LogicalResult lowerAffineOps(func::FuncOp entry);

/// Asserts that dynamic sizes agree, in the ops that decomposeTensorOps
/// rewrites.
void insertShapeChecks(func::FuncOp entry);

/// Rewrites the ops on tensors that have no code of their own.
void decomposeTensorOps(func::FuncOp entry);

/// Gives a value to the integer ops that could give poison. They must work on
/// scalars by now.
void defineIntegerOps(func::FuncOp entry);

/// Replaces each builtin float narrower than f32 by f32 and roundings that do
/// not count. The entry function takes and gives their codes.
LogicalResult widenNarrowFloats(func::FuncOp entry);

/// Adds an argument that raises the bias of every rounding.
void addBiasShift(func::FuncOp entry);

/// Asserts what the IR leaves undefined: indices and slices out of range, sizes
/// that disagree, and integer division by zero. formKernels calls this.
void insertChecks(func::FuncOp entry);

/// Turns structured ops into kernels, as Kernel.h describes them. Those that
/// cannot become one stay.
LogicalResult formKernels(func::FuncOp entry);

void fuseKernels(func::FuncOp entry);

/// Moves into `kernel` the producers whose elements only it reads, once each.
void sinkProducers(linalg::GenericOp kernel);

/// Copies operands that a kernel's loops read many times into the order in
/// which they read them.
void packOperands(func::FuncOp entry, const Target &target);

/// Leaves memrefs instead of tensors, and an entry function that takes the
/// runtime's context. Its last arguments come from the runtime's `getters`.
LogicalResult bufferize(func::FuncOp entry, ArrayRef<StringRef> getters,
                        Externals &externals);

/// Gives each allocation and result its memory, and returns the arena's size.
FailureOr<int64_t> planMemory(func::FuncOp entry, Externals &externals);

/// Replaces each kernel by the launch of a vectorised function.
void outlineKernels(func::FuncOp entry, const Target &target, bool histogram,
                    Externals &externals);

/// Replaces the functions of `math` by code that gives the same bits at every
/// vector width.
void expandMath(Operation *root, Externals &externals);

/// Lets the function that starts with `entry` return from its long loops when
/// the call is interrupted. `state` is its FmtThreadState.
void insertPolls(Block &entry, Value state, Externals &externals);

/// Lowers all that is left to the LLVM dialect, and defines `fmt_model`.
LogicalResult lowerToLLVM(func::FuncOp entry, int64_t arenaBytes,
                          int64_t numSites, bool histogram,
                          Externals &externals);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_STEPS_H
