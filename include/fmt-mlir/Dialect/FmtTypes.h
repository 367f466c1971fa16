//===- FmtTypes.h - The fmt dialect, its types and attributes ---*- C++ -*-===//

#ifndef FMT_MLIR_DIALECT_FMTTYPES_H
#define FMT_MLIR_DIALECT_FMTTYPES_H

#include "fmt-mlir/Format/Format.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/Operation.h"

#define GET_ATTRDEF_CLASSES
#include "fmt-mlir/Dialect/FmtAttributes.h.inc"

#include "fmt-mlir/Dialect/FmtDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "fmt-mlir/Dialect/FmtTypes.h.inc"

namespace mlir::fmt {

/// The format of a `!fmt.float`, or of a vector or tensor of them; else null.
FormatAttr getFormatOf(Type type);

/// Whether `type` is a builtin float type that f64 holds.
bool isSupportedFloat(Type type);

/// The scalar, vector or tensor `type` with another element type.
Type withElementType(Type type, Type element);

} // namespace mlir::fmt

#endif // FMT_MLIR_DIALECT_FMTTYPES_H
