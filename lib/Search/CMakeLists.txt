add_fmt_library(FmtSearch
  Blame.cpp
  BlameFinding.cpp
  Findings.cpp
  Groups.cpp
  Operands.cpp
  Search.cpp
  Tune.cpp
  TuneFinding.cpp

  LINK FmtPolicy FmtReport)
