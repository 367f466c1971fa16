//===- Functions.cpp - The same bits on every machine ---------------------===//

#include "Functions.h"

#include "Emitters.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::fmt;
using namespace mlir::fmt::functions;

using UnaryEmitter = Expr (*)(Expr);

static UnaryEmitter findEmitter(StringRef name, Precision precision) {
  bool isNarrow = precision == Precision::Narrow;
  return llvm::StringSwitch<UnaryEmitter>(name)
      .Case("acos", emitAcos)
      .Case("acosh", emitAcosh)
      .Case("asin", emitAsin)
      .Case("asinh", emitAsinh)
      .Case("atan", emitAtan)
      .Case("atanh", emitAtanh)
      .Case("cbrt", emitCbrt)
      .Case("cos", isNarrow ? emitNarrowCos : emitCos)
      .Case("cosh", emitCosh)
      .Case("erf", isNarrow ? emitNarrowErf : emitErf)
      .Case("erfc", isNarrow ? emitNarrowErfc : emitErfc)
      .Case("exp", isNarrow ? emitNarrowExp : emitExp)
      .Case("exp2", emitExp2)
      .Case("expm1", isNarrow ? emitNarrowExpm1 : emitExpm1)
      .Case("log", isNarrow ? emitNarrowLog : emitLog)
      .Case("log10", emitLog10)
      .Case("log1p", isNarrow ? emitNarrowLog1p : emitLog1p)
      .Case("log2", emitLog2)
      .Case("sin", isNarrow ? emitNarrowSin : emitSin)
      .Case("sinh", emitSinh)
      .Case("tan", isNarrow ? emitNarrowTan : emitTan)
      .Case("tanh", isNarrow ? emitNarrowTanh : emitTanh)
      .Default(nullptr);
}

Expr fmt::emitFunction(StringRef name, ArrayRef<Expr> operands,
                       Precision precision) {
  if (name == "atan2")
    return emitAtan2(operands[0], operands[1]);
  if (name == "powf" || name == "fpowi")
    return emitPow(operands[0], operands[1]);
  UnaryEmitter emit = findEmitter(name, precision);
  return emit ? emit(operands.front()) : Expr();
}
