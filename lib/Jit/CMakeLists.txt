add_fmt_library(FmtJit
  Jit.cpp
  ObjectCode.cpp

  LINK FmtRuntime FmtSupport)
