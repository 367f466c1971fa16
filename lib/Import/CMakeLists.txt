add_fmt_library(FmtImport
  Builders.cpp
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
  Simplify.cpp
  Sort.cpp
  SpecialFunctions.cpp
  Tosa.cpp
  TosaRepairs.cpp

  LINK FmtDialect)
