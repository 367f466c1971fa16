add_fmt_library(FmtConversion
  CountAbsorption.cpp
  Lower.cpp
  Probes.cpp
  ToUpstream.cpp
  Watch.cpp

  LINK FmtNumerics)
