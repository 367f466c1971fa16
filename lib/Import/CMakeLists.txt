add_fmt_library(FmtImport
  Builders.cpp
  Callbacks.cpp
  ControlFlow.cpp
  Elementwise.cpp
  Forall.cpp
  ForeignOp.cpp
  Import.cpp
  Inline.cpp
  Pooling.cpp
  Reduce.cpp
  Scan.cpp
  Scatter.cpp
  Signs.cpp
  Simplify.cpp
  Sort.cpp
  SpecialFunctions.cpp
  Tosa.cpp
  TosaRepairs.cpp

  LINK FmtDialect)
