add_fmt_library(FmtConversion
  Lower.cpp
  Probes.cpp
  ToUpstream.cpp
  Watch.cpp

  LINK FmtNumerics)
