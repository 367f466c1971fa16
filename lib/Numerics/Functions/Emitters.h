//===- Emitters.h - An emitter for each function ----------------*- C++ -*-===//
//
// Special values are as in Annex F of the C standard.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LIB_NUMERICS_FUNCTIONS_EMITTERS_H
#define FMT_MLIR_LIB_NUMERICS_FUNCTIONS_EMITTERS_H

#include "DoubleDouble.h"

namespace mlir::fmt::functions {

// Exponentials.cpp
Expr emitExp(Expr x);
Expr emitExp2(Expr x);
Expr emitExpm1(Expr x);
Expr emitSinh(Expr x);
Expr emitCosh(Expr x);
Expr emitTanh(Expr x);
/// exp(x), for |x| up to 800.
Scaled emitScaledExp(DoubleDouble x);
/// exp(x), for any x but NaN.
Expr emitRoundedExp(DoubleDouble x);

// Logarithms.cpp
Expr emitLog(Expr x);
Expr emitLog2(Expr x);
Expr emitLog10(Expr x);
Expr emitLog1p(Expr x);
Expr emitAsinh(Expr x);
Expr emitAcosh(Expr x);
Expr emitAtanh(Expr x);
/// log(x) to about 68 bits, for a finite x above 0.
DoubleDouble emitPreciseLog(Expr x);

// Powers.cpp
Expr emitPow(Expr x, Expr y);
Expr emitCbrt(Expr x);

// Trigonometric.cpp
Expr emitSin(Expr x);
Expr emitCos(Expr x);
Expr emitTan(Expr x);
Expr emitNarrowSin(Expr x);
Expr emitNarrowCos(Expr x);
Expr emitNarrowTan(Expr x);

// InverseTrigonometric.cpp
Expr emitAsin(Expr x);
Expr emitAcos(Expr x);
Expr emitAtan(Expr x);
Expr emitAtan2(Expr y, Expr x);

// ErrorFunctions.cpp
Expr emitErf(Expr x);
Expr emitErfc(Expr x);

// NarrowFunctions.cpp
Expr emitNarrowExp(Expr x);
Expr emitNarrowExpm1(Expr x);
Expr emitNarrowTanh(Expr x);
Expr emitNarrowLog(Expr x);
Expr emitNarrowLog1p(Expr x);
Expr emitNarrowErf(Expr x);
Expr emitNarrowErfc(Expr x);

} // namespace mlir::fmt::functions

#endif // FMT_MLIR_LIB_NUMERICS_FUNCTIONS_EMITTERS_H
