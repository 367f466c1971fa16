//===- Steps.h - The steps of fmt-import ------------------------*- C++ -*-===//
//
// In the order in which the pass runs them. None uses a folder or a greedy
// driver: those evaluate float arithmetic in the IR's own type, before
// emulation can see it, and merge constants that have different locations.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LIB_IMPORT_STEPS_H
#define FMT_MLIR_LIB_IMPORT_STEPS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::fmt {

/// Inlines every call, and erases the functions that nothing outside the module
/// can call.
LogicalResult inlineAllCalls(ModuleOp module);

/// Rewrites or refuses the TOSA ops that upstream's patterns get wrong.
LogicalResult repairTosa(ModuleOp module);

/// Lowers TOSA ops with upstream's patterns.
LogicalResult lowerTosa(ModuleOp module);

/// Makes JAX's products widen their unsigned operands as such, or warns that it
/// cannot tell.
void repairUnsignedProducts(ModuleOp module);

/// Makes every integer type signless. Arguments, results and the operands of
/// foreign ops that were unsigned are marked as such.
LogicalResult makeIntegersSignless(ModuleOp module);

/// Rewrites the unregistered ops with upstream ones.
LogicalResult rewriteForeignOps(ModuleOp module);

/// Replaces each scf.forall with a nest of scf.for.
void serializeLoops(ModuleOp module);

/// Replaces the tensors of rank 0 in the bodies of linalg ops and of marked
/// loop nests with scalars.
void scalarizeBodies(ModuleOp module);

/// Rewrites cumulative ops that were lowered as windows over a padded tensor,
/// which take quadratic time, as loops that take linear time.
void recoverScans(ModuleOp module);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_IMPORT_STEPS_H
