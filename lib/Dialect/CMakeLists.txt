add_fmt_library(FmtDialect
  ExplicitLoops.cpp
  Expr.cpp
  FastMath.cpp
  FmtOps.cpp
  FmtTypes.cpp
  LoopSizes.cpp
  ModuleInfo.cpp

  LINK FmtFormat MLIR LLVM)
