add_fmt_library(FmtComparison
  Compare.cpp

  LINK FmtDriver)
