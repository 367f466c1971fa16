add_fmt_library(FmtPolicy
  Accumulator.cpp
  Choice.cpp
  MatchReader.cpp
  Policy.cpp
  PolicyJSON.cpp
  PolicyPrinter.cpp
  PolicyReader.cpp

  LINK FmtFormat)
