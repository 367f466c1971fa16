add_fmt_library(FmtImport
  Builders.cpp
  DropCallbacks.cpp
  DropFastMath.cpp
  EraseDeadOps.cpp
  ForeignOps/ControlFlow.cpp
  ForeignOps/Elementwise.cpp
  ForeignOps/ForeignOp.cpp
  ForeignOps/Pooling.cpp
  ForeignOps/Reduce.cpp
  ForeignOps/Scan.cpp
  ForeignOps/Scatter.cpp
  ForeignOps/Sort.cpp
  ForeignOps/SpecialFunctions.cpp
  Import.cpp
  InlineCalls.cpp
  LoadResources.cpp
  LowerTosa.cpp
  MakeSignless.cpp
  RecoverScans.cpp
  RepairTosa.cpp
  RepairUnsignedProducts.cpp
  RewriteForeignOps.cpp
  ScalarizeBodies.cpp
  SerializeLoops.cpp

  LINK FmtDialect)
