add_fmt_library(FmtConversion
  Bodies.cpp
  CodeEmitter.cpp
  ExactArithmetic.cpp
  Expand.cpp
  Lower.cpp
  RandomBits.cpp
  RegionResults.cpp
  RoundingEmitter.cpp
  Probes.cpp
  Unwritten.cpp
  Watch.cpp
  WideSums.cpp

  LINK FmtDialect)
