add_fmt_library(FmtDialect
  Casts.cpp
  Constants.cpp
  ExplicitLoops.cpp
  Expr.cpp
  FastMath.cpp
  FloatOps.cpp
  FmtOps.cpp
  FmtTypes.cpp
  KernelOps.cpp
  LoopSizes.cpp
  Marks.cpp
  ModuleInfo.cpp
  Names.cpp
  Pipeline.cpp
  RegionResults.cpp

  LINK FmtFormat ${fmt_mlir} ${fmt_llvm})
