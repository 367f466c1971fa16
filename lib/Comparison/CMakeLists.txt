add_fmt_library(FmtComparison
  Compare.cpp
  Metric.cpp

  LINK FmtDriver)
