add_fmt_library(FmtJit
  Emit.cpp
  Jit.cpp
  ObjectCode.cpp
  Ptx.cpp

  LINK FmtRuntime FmtSupport)
