add_fmt_library(FmtValidation
  Oracle.cpp
  Validate.cpp

  LINK FmtDriver)
