add_fmt_library(FmtCodegen
  CallRuntime.cpp
  Counters.cpp
  EmitEntry.cpp
  Externals.cpp
  KernelFunction.cpp
  PackOperands.cpp
  Polls.cpp
  Schedule.cpp
  SelectTarget.cpp
  Target.cpp
  ToCpu.cpp
  ToLLVM.cpp
  Transpose.cpp
  VectorMemory.cpp
  Vectorize.cpp
  Vectorizer.cpp

  LINK FmtCommonCodegen FmtConversion FmtRuntime)
