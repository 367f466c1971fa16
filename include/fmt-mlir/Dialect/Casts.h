//===- Casts.h - Conversions between builtin floats -------------*- C++ -*-===//

#ifndef FMT_MLIR_DIALECT_CASTS_H
#define FMT_MLIR_DIALECT_CASTS_H

#include "fmt-mlir/Dialect/FmtOps.h"

namespace mlir::fmt {

/// Converts builtin floats to the type `element`. Each cast that this builds
/// gets the unit attribute `mark`, unless that is empty.
Value castFloats(ImplicitLocOpBuilder &builder, Value value, Type element,
                 StringRef mark = "");

/// Puts the casts that `edge` stands for before it, so that it only marks.
void spellOutCasts(EdgeOp edge);

/// Replaces `edge` by those casts.
void removeEdge(EdgeOp edge);

/// Replaces element types wherever they appear. `replace` gives null for those
/// that stay. Attributes that hold values are left alone.
void replaceElementTypes(Operation *root, function_ref<Type(Type)> replace);

} // namespace mlir::fmt

#endif // FMT_MLIR_DIALECT_CASTS_H
