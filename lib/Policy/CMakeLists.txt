add_fmt_library(FmtPolicy
  Accumulator.cpp
  MatchReader.cpp
  Policy.cpp
  PolicyJSON.cpp
  PolicyReader.cpp

  LINK FmtFormat)
