//===- Emitters.h - A format's rules as arith ops ---------------*- C++ -*-===//
//
// Branch-free code on scalars or vectors, specialised to one format. Both back
// ends use it. Values travel in f32 or f64.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_NUMERICS_EMITTERS_H
#define FMT_MLIR_NUMERICS_EMITTERS_H

#include "fmt-mlir/Dialect/Expr.h"
#include "fmt-mlir/Dialect/FmtTypes.h"
#include "fmt-mlir/Format/Counts.h"

namespace mlir::fmt {

struct EmittedRounding {
  /// Has the format's carrier type.
  Expr value;
  /// Whether each count goes up. Null where it cannot, and for the total.
  PerCount<Expr> events;
};

/// Rounds any `x`. A stochastic format needs `random`, an i32. A `layout`
/// replaces the format's own.
EmittedRounding emitRounding(FormatAttr format, Expr x, Expr random,
                             Expr layout = {});

/// Whether emitOrdinaryRounding would be wrong for `x`. Null if it is of no use
/// for this format.
Expr emitIsRare(FormatAttr format, Expr x, Expr layout = {});

/// Rounds zero or a value of the normal range, which takes far fewer ops and
/// can only count as inexact.
EmittedRounding emitOrdinaryRounding(FormatAttr format, Expr x, Expr random,
                                     Expr layout = {});

/// The bin of a HistogramLayout that `x` falls in, as an i32.
Expr emitHistogramBin(Expr x);

/// Between a value of the format, in its carrier type, and its code. A NaN
/// gets the format's usual code, or with `keepsNaN` its own sign and payload.
Expr emitEncode(FormatAttr format, Expr value, IntegerType codeType,
                bool keepsNaN = false);
Expr emitDecode(FormatAttr format, Expr code);

} // namespace mlir::fmt

#endif // FMT_MLIR_NUMERICS_EMITTERS_H
