add_fmt_library(FmtFlags
  ModelFlags.cpp

  LINK FmtDriver)
