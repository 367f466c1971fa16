//===- Proxies.h - What proxy types need beyond rules -----------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_PROXIES_H
#define FMT_MLIR_LIB_TRANSFORMS_PROXIES_H

#include "SiteBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::fmt {

/// Puts `!fmt.float` wherever a proxy stands. That leaves arithmetic, constants
/// and the entry function's signature for the functions below to repair.
LogicalResult replaceProxyTypes(ModuleOp module, ArrayRef<Proxy> proxies);

/// The proxy that the elements of `type` stand for, or null.
const Proxy *findProxy(ArrayRef<Proxy> proxies, Type type);

/// Puts carriers where replaceProxyTypes put `!fmt.float`, so that a value can
/// stay unrounded. Constants and the entry function's arguments keep theirs.
void replaceWithCarriers(ModuleOp module);

/// The carrier of a `!fmt.float`. Any other type comes back as it is.
Type getCarrier(Type element);

/// Gives a proxy argument its outer type, and returns the value that arrives.
Value openArgument(SiteBuilder &rounder, BlockArgument argument);

/// Returns `value` in place of `returned`, as the type `element` or, if that is
/// a proxy, as its outer type.
void closeResult(SiteBuilder &rounder, OpOperand &returned, Value value,
                 Type element);

/// Makes the functions' types agree with their arguments and results again.
void finishSignatures(ModuleOp module);

/// The value of `constant` in a builtin type.
Value openConstant(SiteBuilder &rounder, arith::ConstantOp constant);

/// Warns if the framework's rounding to the proxy type shows in `constant`.
void checkProxyConstant(Location loc, arith::ConstantOp constant);

/// Moves the exact conversions around `op` into its body, so that it takes and
/// gives `!fmt.float`.
void absorbConversions(SiteBuilder &rounder, linalg::GenericOp op);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_PROXIES_H
