add_fmt_library(FmtDialect
  Casts.cpp
  ExplicitLoops.cpp
  Expr.cpp
  FastMath.cpp
  FloatOps.cpp
  FmtOps.cpp
  FmtTypes.cpp
  LoopSizes.cpp
  ModuleInfo.cpp
  Names.cpp

  LINK FmtFormat MLIR LLVM)
